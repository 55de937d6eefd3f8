package runtime

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"unsafe"

	"github.com/gfqlc/gfqlc/runtime/abi"
)

// BatchArg takes the value of one parameter in each set of a batch.
type BatchArg struct {
	// direct is the box of the values that need no check and no object. They go straight to payloads.
	direct   *box
	payloads []uint64
	// given is 1 for each set that has its value in payloads. It lies where the list's tags will.
	given []byte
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
	if len(a.given) > 0 {
		a.given[0] = 1
		for n := 1; n < len(a.given); n *= 2 {
			copy(a.given[n:], a.given[:n])
		}
	}
	return unsafe.Slice((*int64)(unsafe.Pointer(unsafe.SliceData(a.payloads))), len(a.payloads))
}

// noBox is the box of no value.
var noBox = new(box)

// directBox returns the box whose every value suits a type as it is.
func directBox(t *abi.Type) *box {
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

// items returns the payloads and tags of a sequence. They are valid until the encoder makes another object.
func (e *encoder) items(s sequence) (payloads []uint64, tags []byte) {
	items := e.objects[s.at+abi.ObjectHeader:]
	return unsafe.Slice((*uint64)(unsafe.Pointer(unsafe.SliceData(items))), s.length), items[8*s.length:][:s.length]
}

// encode lays out a list for each parameter, without the sets that have a bad value.
func (b *BatchResult) encode(e *encoder, words []uint64, params []abi.Field, fill func([]BatchArg)) {
	b.errs = nil
	lists := make([]sequence, len(params))
	for i := range lists {
		lists[i] = e.sequence(b.sets)
		words[2*i], words[2*i+1] = e.base+uint64(lists[i].at), uint64(abi.List)
	}
	args := resized(b.scratch.args, len(params))
	b.scratch.args = args
	for i := range args {
		args[i].direct = directBox(params[i].Type.Elem)
		args[i].payloads, args[i].given = e.items(lists[i])
		if params[i].Type.Elem.Nullable {
			clear(args[i].payloads)
		}
	}
	fill(args)
	for i := range args {
		b.complete(e, lists[i], &params[i], args[i].rest)
		args[i].forget()
	}
	if b.errs != nil {
		sent := b.sent()
		for _, list := range lists {
			e.keepItems(list, sent)
		}
	}
}

// complete gives a parameter's list its tags, and the values that were put aside.
func (b *BatchResult) complete(e *encoder, list sequence, param *abi.Field, rest []batchValue) {
	t := param.Type.Elem
	fail := func(set int, err error) { b.fail(set, fmt.Errorf("parameter `$%s`: %w", param.Name, err)) }
	// The marks are 0 or 1, so one multiplication makes eight tags. The list's padding takes up the last word.
	marks := e.objects[list.at+abi.ObjectHeader+8*list.length:][:abi.Align(list.length)]
	for ; len(marks) >= 8; marks = marks[8:] {
		binary.LittleEndian.PutUint64(marks, binary.LittleEndian.Uint64(marks)*uint64(t.Kind))
	}
	for _, item := range rest {
		payload, tag, err := e.encode(item.value, t, 0)
		if err != nil {
			fail(item.set, err)
		}
		payloads, tags := e.items(list)
		payloads[item.set], tags[item.set] = payload, byte(tag)
	}
	if _, tags := e.items(list); !t.Nullable && bytes.IndexByte(tags, byte(abi.Null)) >= 0 {
		_, _, err := e.encode(Value{}, t, 0)
		for set := range tags {
			if tags[set] == byte(abi.Null) {
				fail(set, err)
			}
		}
	}
}

// keepItems shortens a list to the items at some positions, which ascend.
func (e *encoder) keepItems(list sequence, positions []uint64) {
	payloads, tags := e.items(list)
	for to, from := range positions {
		payloads[to], tags[to] = payloads[from], tags[from]
	}
	binary.LittleEndian.PutUint32(e.objects[list.at:], uint32(len(positions)))
}

// values returns the arguments of every set, set after set.
func (b *BatchResult) values(params []abi.Field, fill func([]BatchArg)) []Value {
	args := make([]BatchArg, len(params))
	for i := range args {
		args[i] = BatchArg{direct: directBox(&params[i].Type), payloads: make([]uint64, b.sets), given: make([]byte, b.sets)}
	}
	fill(args)
	values := make([]Value, b.sets*len(params))
	for i, arg := range args {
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
