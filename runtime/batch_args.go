package runtime

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"unsafe"

	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/internal/layout"
)

// BatchArg takes the value of one parameter in each set of a batch.
type BatchArg struct {
	// direct is the box of the values that need no check and no object. They go straight to payloads.
	direct   *box
	payloads []uint64
	// given is 1 for each set that has its value in payloads. It lies where the list's tags will.
	given []byte
	// allGiven is set if every set has, whatever given says.
	allGiven bool
	// rest has the other values.
	rest []batchValue
}

type batchValue struct {
	set   int
	value Value
}

// Set gives the parameter its value in one set, once. Without that the value is null. It panics if there is no such set.
func (a *BatchArg) Set(set int, v Value) {
	// With no call in it, this is inlined into the caller's loop.
	if v.box == a.direct {
		a.payloads[set], a.given[set] = v.word, 1
	} else {
		a.given[set], a.rest = 0, append(a.rest, batchValue{set, v})
	}
}

// Ints returns the values of an INT64 parameter in all sets, for the caller to write in place of calling
// [BatchArg.Set]. It must write them all. Ints panics if the parameter has another type.
func (a *BatchArg) Ints() []int64 {
	if a.direct != intBox {
		panic("runtime: Ints of a parameter that is no INT64")
	}
	a.allGiven = true
	return unsafe.Slice((*int64)(unsafe.Pointer(unsafe.SliceData(a.payloads))), len(a.payloads))
}

// mark brings given up to date.
func (a *BatchArg) mark() {
	if a.allGiven {
		repeatByte(a.given, 1)
	}
}

func repeatByte(to []byte, value byte) {
	for n := copy(to, []byte{value}); n < len(to); n *= 2 {
		copy(to[n:], to[:n])
	}
}

// noBox is the box of no value.
var noBox = new(box)

// directBox returns the box whose every value suits a type as it is.
func directBox(t *abi.Type) *box {
	if t.Details != (abi.Details{}) {
		return noBox
	}
	switch t.Kind {
	case abi.Bool:
		return boolBox
	case abi.Int64:
		return intBox
	case abi.Double:
		return floatBox
	case abi.Date:
		return dateBox
	case abi.Timestamp:
		return timestampBox
	default:
		return noBox
	}
}

// forget lets go of what the argument refers to, and keeps its own memory.
func (a *BatchArg) forget() {
	clear(a.rest)
	*a = BatchArg{rest: a.rest[:0]}
}

// encode lays out a list for each parameter, without the sets that have a bad value.
func (b *BatchResult) encode(e *encoder, words []uint64, params []abi.Field, fill func([]BatchArg)) {
	b.batch.Errs = nil
	lists := make([]layout.Sequence, len(params))
	for i := range lists {
		lists[i] = e.objects.AddSequence(b.batch.Sets)
		words[2*i], words[2*i+1] = e.objects.Addr(lists[i]), uint64(abi.List)
	}
	args := slices.Grow(b.scratch.args[:0], len(params))[:len(params)]
	b.scratch.args = args
	for i := range args {
		args[i].direct = directBox(params[i].Type.Elem)
		args[i].payloads, args[i].given = e.objects.Items(lists[i])
		if params[i].Type.Elem.Nullable {
			clear(args[i].payloads)
		}
	}
	fill(args)
	for i := range args {
		if args[i].allGiven && len(args[i].rest) == 0 {
			repeatByte(args[i].given, byte(abi.Int64))
		} else {
			args[i].mark()
			b.complete(e, lists[i], &params[i], args[i].rest)
		}
		args[i].forget()
	}
	if b.batch.Errs != nil {
		sound := b.batch.Sound()
		for _, list := range lists {
			e.objects.Keep(list, sound)
		}
	}
}

// complete gives a parameter's list its tags, and the values that were put aside.
func (b *BatchResult) complete(e *encoder, list layout.Sequence, param *abi.Field, rest []batchValue) {
	t := param.Type.Elem
	fail := func(set int, err error) { b.batch.Fail(set, fmt.Errorf("parameter `$%s`: %w", param.Name, err)) }
	// The marks are 0 or 1, so one multiplication makes eight tags. The list's padding takes up the last word.
	marks := e.objects.Bytes[list.At+abi.ObjectHeader+8*list.Len:][:abi.Align(list.Len)]
	for ; len(marks) >= 8; marks = marks[8:] {
		binary.LittleEndian.PutUint64(marks, binary.LittleEndian.Uint64(marks)*uint64(t.Kind))
	}
	for _, item := range rest {
		payload, tag, err := e.encode(item.value, t, 0)
		if err != nil {
			fail(item.set, err)
		}
		payloads, tags := e.objects.Items(list)
		payloads[item.set], tags[item.set] = payload, byte(tag)
	}
	if _, tags := e.objects.Items(list); !t.Nullable && bytes.IndexByte(tags, byte(abi.Null)) >= 0 {
		_, _, err := e.encode(Value{}, t, 0)
		for set := range tags {
			if tags[set] == byte(abi.Null) {
				fail(set, err)
			}
		}
	}
}

// values returns the arguments of every set, set after set.
func (b *BatchResult) values(params []abi.Field, fill func([]BatchArg)) []Value {
	args := make([]BatchArg, len(params))
	for i := range args {
		args[i] = BatchArg{direct: directBox(&params[i].Type), payloads: make([]uint64, b.batch.Sets), given: make([]byte, b.batch.Sets)}
	}
	fill(args)
	values := make([]Value, b.batch.Sets*len(params))
	for i, arg := range args {
		arg.mark()
		for set, given := range arg.given {
			if given != 0 {
				values[set*len(params)+i] = Value{word: arg.payloads[set], box: arg.direct}
			}
		}
		for _, item := range arg.rest {
			values[item.set*len(params)+i] = item.value
		}
	}
	return values
}
