package function

import (
	"encoding/binary"
	"math"

	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

var conversions = family{
	"to_boolean_bool":   itself,
	"to_boolean_int":    func(c Call) value.Value { return value.Bool(c.Args[0].Int().IsNot(0)) },
	"to_boolean_string": parseBool,

	"to_integer_int":    itself,
	"to_integer_bool":   func(c Call) value.Value { return value.Int(c.Args[0].Int()) },
	"to_integer_float":  func(c Call) value.Value { return value.Int(truncate(c.Env, c.Args[0].Float())) },
	"to_integer_string": parseInteger,

	"to_float_float":  itself,
	"to_float_string": parseFloat,

	"to_string_string": itself,
	"to_string_float":  formatFloat,
	"to_string_int":    formatInteger,
	"to_string_bool": func(c Call) value.Value {
		return value.Str{Addr: kernel.Select(c.Args[0].Bool(), c.Text("true").Addr, c.Text("false").Addr)}.Value()
	},
}

func truncate(e *value.Env, x kernel.F64) kernel.I64 {
	fits := x.Ge(e.B.F64(math.MinInt64)).And(x.Lt(e.B.F64(-math.MinInt64)))
	e.FailIf(fits.Not(), abi.FaultOverflow, "a float is not in the range of integers")
	return x.I64()
}

func formatInteger(c Call) value.Value {
	n := c.Args[0].Int()
	return makeText(c.Env, "format_integer", kernel.Refs{&n}, func() kernel.U64 {
		w := newWriter(c.Env, c.B.U64(uint64(len("-9223372036854775808"))))
		w.integer(n)
		return w.finish()
	})
}

func parseBool(c Call) value.Value {
	s := c.Args[0].Str()
	length := s.Len()
	return c.Unless(length.Within(4, 5).Not(), c.Result, func() value.Value {
		capitals := s.Bytes().U64().Mask(^uint64(0x2020202020))
		isWord := func(word string) kernel.Bool {
			var padded [8]byte
			copy(padded[:], word)
			return capitals.Is(binary.LittleEndian.Uint64(padded[:])).And(length.Is(uint32(len(word))))
		}
		isTrue := isWord("TRUE")
		return value.Bool(isTrue).OrNullIf(isTrue.Or(isWord("FALSE")).Not())
	})
}

// A numeral is a decimal number in a string, with an optional sign, point and exponent. Its magnitude is
// 0.digits * 10^point, where the digits run from first to end, start with one that is not 0, and may have the
// point among them. Zero has no digits.
type numeral struct {
	valid, minus kernel.Bool
	first, end   kernel.U32
	point        kernel.I64
}

func scanNumeral(e *value.Env, s value.Str) (n numeral) {
	b := e.B
	results := kernel.Refs{&n.valid, &n.minus, &n.first, &n.end, &n.point}
	e.Routine("scan_numeral", kernel.Refs{&s.Addr}, results, func(done *kernel.Label) {
		r := newReader(e, s, b.U32(0))
		n.minus.Set(r.sign())
		_, whole := r.number(allDigits)
		dot := r.at.Fixed()
		r.accept('.')
		_, fraction := r.number(allDigits)
		done.BreakIf(whole.Add(fraction).Is(0))
		n.end.Set(r.at)
		n.first.Set(dot.Sub(whole))
		b.Loop("zero", func(loop *kernel.Label) {
			loop.BreakIf(n.first.Eq(n.end))
			loop.BreakIf(s.Byte(n.first).Above('0'))
			n.first.Set(n.first.Plus(1))
		})
		n.point.Set(dot.I64().Sub(n.first.I64()).Add(n.first.Gt(dot).U64().I64()))
		b.If(r.acceptLetter('E'), func() {
			minus := r.sign()
			exponent, count := r.number(allDigits)
			done.BreakIf(count.Is(0))
			// No run of zeros in a string makes up for more than this.
			n.point.Set(n.point.Add(negatedIf(minus, exponent.Min(b.I64(2*value.MaxLength)))))
		})
		n.valid.Set(r.atEnd())
	})
	return n
}

func (n numeral) eachDigit(s value.Str, body func(digit kernel.U32, loop *kernel.Label)) {
	b := s.Addr.Builder()
	b.For("digit", n.first, n.end, func(i kernel.U32, loop *kernel.Label) {
		c := s.Byte(i)
		b.If(c.IsNot('.'), func() { body(c.Minus('0'), loop) })
	})
}

// parseInteger drops the fraction of the decimal itself, since going through a float would lose digits.
func parseInteger(c Call) value.Value {
	const mostDigits = 19
	b, s := c.B, c.Args[0].Str()
	var result kernel.I64
	var valid kernel.Bool
	c.Routine("parse_integer", kernel.Refs{&s.Addr}, kernel.Refs{&result, &valid}, func(done *kernel.Label) {
		n := scanNumeral(c.Env, s)
		valid.Set(n.valid)
		done.BreakUnless(n.valid.And(n.first.Ne(n.end)).And(n.point.Above(0)))
		overflowIf(c.Env, n.point.Above(mostDigits))
		size, left := b.U64(0).Var(), n.point.U32().Var()
		n.eachDigit(s, func(digit kernel.U32, loop *kernel.Label) {
			loop.BreakIf(left.Is(0))
			size.Set(size.Times(10).Add(digit.U64()))
			left.Set(left.Minus(1))
		})
		b.For("zero", b.U32(0), left, func(kernel.U32, *kernel.Label) { size.Set(size.Times(10)) })
		overflowIf(c.Env, size.Gt(n.minus.U64().Plus(math.MaxInt64)))
		result.Set(negatedIf(n.minus, size.I64()))
	})
	return value.Int(result).OrNullIf(valid.Not())
}

func parseFloat(c Call) value.Value {
	const (
		// A number halfway between two floats has at most 768 digits, so later ones only break ties.
		mostDigits = 770
		// Past these a number is zero or infinite.
		leastPoint, mostPoint = -330, 310
		// Room for 64 bits times 5^(mostDigits-leastPoint).
		bits = 2688
	)
	b, s := c.B, c.Args[0].Str()
	var result kernel.F64
	var valid kernel.Bool
	c.Routine("parse_float", kernel.Refs{&s.Addr}, kernel.Refs{&result, &valid}, func(done *kernel.Label) {
		n := scanNumeral(c.Env, s)
		b.If(n.valid.Not(), func() {
			isNaN := c.SameText(s, c.Text("NaN"))
			valid.Set(isNaN.Or(c.SameText(s, c.Text("Infinity"))).Or(c.SameText(s, c.Text("-Infinity"))))
			infinity := kernel.Select(n.minus, b.F64(math.Inf(-1)), b.F64(math.Inf(1)))
			result.Set(kernel.Select(isNaN, b.F64(math.NaN()), infinity))
			done.Break()
		})
		valid.Set(b.Bool(true))
		b.If(n.first.Ne(n.end), func() {
			digits, count, truncated := newNatural(b, bits), b.I32(0).Var(), b.Bool(false).Var()
			digits.set(b.U64(0))
			n.eachDigit(s, func(digit kernel.U32, _ *kernel.Label) {
				b.IfElse(count.Below(mostDigits), func() {
					digits.multiplyAdd(b.U32(10), digit)
					count.Set(count.Plus(1))
				}, func() { truncated.Set(truncated.Or(digit.IsNot(0))) })
			})
			point := n.point.Max(b.I64(leastPoint)).Min(b.I64(mostPoint)).I32()
			result.Set(nearestFloat(digits, point.Sub(count), truncated))
		})
		result.Set(kernel.Select(n.minus, result.Neg(), result))
	})
	return value.Float(result).OrNullIf(valid.Not())
}
