package expr

import (
	"fmt"

	"github.com/gfqlc/gfqlc/ir/extern"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// Foreign generates calls of a user's function. A BOOL or a number is in C form when the low bytes of a word hold
// its C type.
type Foreign struct {
	*value.Env
	*typed.Function
}

// Call passes words, each cut to the width of its parameter, and returns the result's, if there is one.
func (f Foreign) Call(words ...kernel.U64) (result kernel.U64) {
	linked, problem := extern.Link(f.Function)
	if problem != nil {
		panic(problem)
	}
	// Each goes in a register, since a literal would have to be formatted to suit the parameter's type.
	args := make([]kernel.Value, len(words))
	for i, word := range words {
		if linked.Params[i] == kernel.TypeU32 {
			args[i] = word.U32().Var()
		} else {
			args[i] = word.Var()
		}
	}
	switch callee := f.B.Link(linked); {
	case len(linked.Results) == 0:
		f.B.Call(callee, nil, args...)
	case linked.Results[0] == kernel.TypeU32:
		var narrow kernel.U32
		f.B.Call(callee, kernel.Refs{&narrow}, args...)
		result = narrow.U64()
	default:
		f.B.Call(callee, kernel.Refs{&result}, args...)
	}
	return result
}

// extern calls a function for one row.
func (l *Evaluator) extern(e *typed.Expr, args []value.Value) value.Value {
	f := Foreign{l.Env, e.Function}
	return l.Unless(f.AnyNull(args), e.Type, func() value.Value {
		var words []kernel.U64
		for i, t := range f.Params {
			switch arg := args[i].Present(); t.Kind {
			case abi.String:
				f.expect(arg.Is(abi.String), t.Kind)
				words = append(words, arg.Str().Bytes().Addr(), arg.Str().Len().U64())
			case abi.List:
				f.expect(arg.Is(abi.List), t.Kind)
				words = append(words, f.array(arg, t.Elem.Kind), arg.Seq().Len().U64())
			default:
				words = append(words, f.ToC(arg, t.Kind))
			}
		}
		return f.FromC(f.Call(words...))
	})
}

// AnyNull holds where an argument is null, so that the function is not called.
func (f Foreign) AnyNull(args []value.Value) kernel.Bool {
	null := f.B.Bool(false)
	for _, arg := range args {
		null = null.Or(arg.Null)
	}
	return null
}

// expect costs nothing unless the value is an ANY.
func (f Foreign) expect(holds kernel.Bool, kind abi.Kind) {
	f.FailIf(holds.Not(), abi.FaultType, fmt.Sprintf("`%s` is given another type where it takes %s", f.Name, kind))
}

// ToC converts a value that is not null. An integer comes out sign-extended, as C passes a narrow one.
func (f Foreign) ToC(v value.Value, kind abi.Kind) kernel.U64 {
	if kind.Wide() == abi.Double {
		f.expect(v.Is(abi.Double).Or(v.Is(abi.Int64)), kind)
		if kind == abi.Float {
			return AsFloat(v).Single().U64()
		}
		return AsFloat(v).Bits()
	}
	f.expect(v.Is(kind.Wide()), kind)
	if kind != kind.Wide() {
		f.FailIf(extended(v.Bits, kind).Ne(v.Int()), abi.FaultOverflow,
			fmt.Sprintf("`%s` is given an integer that does not fit %s", f.Name, kind))
	}
	return v.Bits
}

// extended reads the low bytes of a word as an integer of a kind.
func extended(word kernel.U64, kind abi.Kind) kernel.I64 {
	spare := uint32(64 - 8*extern.Bytes(kind))
	return word.Shl(spare).I64().Shr(spare)
}

// FromC converts a result.
func (f Foreign) FromC(word kernel.U64) value.Value {
	switch kind := f.Result.Kind; kind {
	case abi.Bool:
		return value.Bool(word.Mask(0xff).IsNot(0))
	case abi.Float:
		return value.Float(kernel.FromSingle(word.U32()))
	case abi.Double:
		return value.Float(kernel.FromBits(word))
	default:
		return value.Int(extended(word, kind))
	}
}

// StoreC writes item i of a C array.
func StoreC(array kernel.U64, kind abi.Kind, i kernel.U32, word kernel.U64) {
	switch at := value.At(array).Index(i, extern.Bytes(kind)); extern.Bytes(kind) {
	case 1:
		at.StoreU8(word.U32())
	case 2:
		at.StoreU16(word.U32())
	case 4:
		at.Store(word.U32())
	default:
		at.Store(word)
	}
}

// array returns the address of a list's items as a C array. The payloads of a sequence are one already if they
// have the very kind.
func (f Foreign) array(list value.Value, kind abi.Kind) kernel.U64 {
	items, elem := list.Seq(), list.Elem()
	each := func(body func(i kernel.U32, item value.Value)) {
		f.Each(items, elem, func(i kernel.U32, item value.Value, _ *kernel.Label) {
			f.FailIf(item.Null, abi.FaultArgument, fmt.Sprintf("`%s` is given a list that holds null", f.Name))
			body(i, item.Present())
		})
	}
	if elem.Kind.Wide() == kind {
		if elem.Nullable {
			each(func(kernel.U32, value.Value) {})
		}
		return items.Addr.Plus(abi.ObjectHeader)
	}
	array := f.scratch(items.Len().U64().Times(uint64(extern.Bytes(kind))))
	each(func(i kernel.U32, item value.Value) { StoreC(array, kind, i, f.ToC(item, kind)) })
	return array
}

// scratchAlign lets a function read a converted list as float4.
const scratchAlign = 16

// scratch returns memory that is good until the lane comes by here again. A lane keeps it for all its rows, so the
// heap grows with the threads that run and not with the calls.
func (f Foreign) scratch(bytes kernel.U64) kernel.U64 {
	b := f.B
	var address, capacity kernel.U64
	b.AtStart(func() { address, capacity = b.U64(0).Var(), b.U64(0).Var() })
	b.If(bytes.Gt(capacity), func() {
		larger := bytes.Max(capacity.Times(2)).RoundUp(scratchAlign)
		address.Set(f.Alloc(larger.Plus(scratchAlign - abi.ObjectAlign)).RoundUp(scratchAlign))
		capacity.Set(larger)
	})
	return address
}
