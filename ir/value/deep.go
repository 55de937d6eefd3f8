package value

import (
	"fmt"

	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// A descent walks nested sequences without recursion. It follows two at once: those being compared, or one and
// its copy.
type descent struct {
	e     *Env
	stack kernel.Ptr
	// depth counts the open sequences. The innermost is in registers, and the stack holds those around it.
	depth, next   kernel.U32
	first, second Seq
}

const descentFrame = 24

func (e *Env) newDescent() *descent {
	b := e.B
	return &descent{
		e: e, stack: b.Local("stack", descentFrame*abi.MaxDepth), depth: b.U32(0).Var(), next: b.U32(0).Var(),
		first: Seq{b.U64(0).Var()}, second: Seq{b.U64(0).Var()},
	}
}

func (d *descent) enter(first, second Seq) {
	d.e.FailIf(d.depth.Is(abi.MaxDepth), abi.FaultLimit, fmt.Sprintf("a value is nested more than %d deep", abi.MaxDepth))
	frame := d.stack.Index(d.depth, descentFrame)
	frame.Store(d.first.Addr)
	frame.Plus(8).Store(d.second.Addr)
	frame.Plus(16).Store(d.next)
	d.first.Addr.Set(first.Addr)
	d.second.Addr.Set(second.Addr)
	d.next.Set(d.next.Like(0))
	d.depth.Set(d.depth.Plus(1))
}

// advance returns the position of the next item, after leaving the sequences that have none left. It calls
// exhausted before it leaves one, and goes to finished after the last.
func (d *descent) advance(length func() kernel.U32, exhausted func(), finished *kernel.Label) kernel.U32 {
	d.e.Tick()
	d.e.B.Loop("ascend", func(found *kernel.Label) {
		finished.BreakIf(d.depth.Is(0))
		found.BreakIf(d.next.Lt(length()))
		if exhausted != nil {
			exhausted()
		}
		d.depth.Set(d.depth.Minus(1))
		frame := d.stack.Index(d.depth, descentFrame)
		d.first.Addr.Set(frame.U64())
		d.second.Addr.Set(frame.Plus(8).U64())
		d.next.Set(frame.Plus(16).U32())
	})
	at := d.next.Fixed()
	d.next.Set(at.Plus(1))
	return at
}

// cursor returns a variable that starts as the value with this tag and payload.
func (e *Env) cursor(tag kernel.U32, bits kernel.U64) Value {
	v := e.Var(typed.Anything)
	e.Set(v, Tagged(typed.Anything, tag, bits))
	return v
}

// relateDeeply relates values item by item.
func (e *Env) relateDeeply(r relation, a, c Value) (outcome kernel.I32) {
	b := e.B
	xTag, xBits, yTag, yBits := a.Tag(), a.Bits, c.Tag(), c.Bits
	e.Routine(string(r), kernel.Refs{&xTag, &xBits, &yTag, &yBits}, kernel.Refs{&outcome}, func(done *kernel.Label) {
		// A difference settles it. An unknown settles a comparison too, but equality looks on for a difference.
		settle := func(found kernel.I32) {
			b.If(found.IsNot(0), func() {
				outcome.Set(found)
				done.BreakUnless(b.Bool(r == equality).And(found.Is(unknown)))
			})
		}
		x, y, d := e.cursor(xTag, xBits), e.cursor(yTag, yBits), e.newDescent()
		b.Loop("pair", func(*kernel.Label) {
			b.IfElse(x.tag.Eq(y.tag).And(isSequence(x.tag)).And(e.Holds(x, abi.Decimal).Not()), func() {
				switch r {
				case equality:
					settle(Sign(x.Seq().Len(), y.Seq().Len()))
				case comparison:
					ordered := x.Is(abi.List)
					if e.Repertoire.HasComposites() {
						ordered = ordered.Or(x.tag.Above(uint32(abi.Path)))
					}
					settle(kernel.Select(ordered, b.I32(0), b.I32(unknown)))
				case ordering:
					b.If(x.Is(abi.Interval), func() { settle(relateFloats(r, meanLength(x.Seq()), meanLength(y.Seq()))) })
				}
				d.enter(x.Seq(), y.Seq())
			}, func() { settle(e.relateScalars(r, x, y)) })
			shorter := func() kernel.U32 { return d.first.Len().Min(d.second.Len()) }
			at := d.advance(shorter, func() { settle(Sign(d.first.Len(), d.second.Len())) }, done)
			e.Set(x, d.first.Item(at, typed.Anything))
			e.Set(y, d.second.Item(at, typed.Anything))
		})
	})
	return outcome
}

// meanLength is the microseconds of an interval, with months of the Gregorian calendar's mean length.
func meanLength(interval Seq) kernel.F64 {
	b := interval.Addr.Builder()
	total := b.F64(0)
	for i, unit := range []float64{2629746e6, 86400e6, 1} {
		total = interval.payload(b.U32(uint32(i))).U64().I64().F64().MulAdd(b.F64(unit), total)
	}
	return total
}

// Hash folds a value into a hash state. Values that are Alike have the same effect, if their types are the same
// and they are either both Interned or both not.
func (e *Env) Hash(state kernel.U64, v Value) kernel.U64 {
	switch {
	case v.Kind() == abi.Null:
		return state
	case v.Kind() == abi.Decimal:
		return Mix(state, e.Unless(v.Null, abi.Of(abi.Int64), func() Value { return Int(e.hashDecimal(v).I64()) }).Payload())
	case v.Kind() > abi.String:
		return Mix(state, e.hashDeeply(v))
	}
	return Mix(state, e.hashWord(v))
}

// hashWord stands for a scalar, or for the length of a sequence.
func (e *Env) hashWord(v Value) kernel.U64 {
	b := e.B
	if v.Interned || v.Kind() < abi.String && v.Kind() != abi.Double {
		return v.Payload()
	}
	word := v.Payload().Var()
	b.If(v.Is(abi.Double), func() {
		// A whole float is like its integer, and -0.0 like 0.0.
		x := v.Float()
		word.Set(kernel.Select(x.IsNaN(), b.U64(1), kernel.Select(x.I64().F64().Eq(x), x.I64().U64(), v.Bits)))
	})
	b.If(v.Is(abi.String), func() { word.Set(v.Str().Hash().U64()) })
	if v.Kind() == abi.Any {
		b.If(isSequence(v.tag), func() { word.Set(v.Seq().Len().U64()) })
	}
	return word
}

func (e *Env) hashDeeply(v Value) (state kernel.U64) {
	tag, bits := v.Tag(), v.Bits
	e.Routine("hash", kernel.Refs{&tag, &bits}, kernel.Refs{&state}, func(done *kernel.Label) {
		x, d := e.cursor(tag, bits), e.newDescent()
		e.B.Loop("item", func(*kernel.Label) {
			e.simplify(x)
			state.Set(Mix(state, e.hashWord(x)))
			e.B.If(isSequence(x.tag), func() { d.enter(x.Seq(), x.Seq()) })
			e.Set(x, d.first.Item(d.advance(d.first.Len, nil, done), typed.Anything))
		})
	})
	return state
}
