package storage

import (
	"math"

	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/internal/layout"
)

// A form says how a cell holds its payload, as the kernels number it.
type form int

const (
	formInt8 form = iota
	formInt16
	formInt32
	formWord
	formUint8
	formUint16
	formUint32
	formFloat
	formString
	formStringWord
)

// formOf returns the form of a kind's cells.
func formOf(kind abi.Kind, unsigned bool) form {
	switch width := abi.CellBytes(kind); {
	case kind == abi.Float:
		return formFloat
	case kind == abi.String:
		return formString
	case width == 8:
		return formWord
	case unsigned:
		return formUint8 + form(width/2)
	default:
		return formInt8 + form(width/2)
	}
}

func cellForm(t abi.Type) form { return formOf(t.Kind, t.Kind.IsUnsigned()) }

// Widen turns numbers of a kind into payloads.
func Widen(words []uint64, cells []byte, kind abi.Kind, unsigned bool) {
	widen(words, cells, formOf(kind, unsigned))
}

// widen goes backwards, so the cells may lie at the start of the words.
func widen(words []uint64, cells []byte, f form) {
	switch f {
	case formInt8:
		widenIntegers[int8](words, cells)
	case formInt16:
		widenIntegers[int16](words, cells)
	case formInt32:
		widenIntegers[int32](words, cells)
	case formUint8:
		widenIntegers[uint8](words, cells)
	case formUint16:
		widenIntegers[uint16](words, cells)
	case formUint32, formString:
		widenIntegers[uint32](words, cells)
	case formFloat:
		from := layout.As[float32](cells)[:len(words)]
		for i := len(words) - 1; i >= 0; i-- {
			words[i] = math.Float64bits(float64(from[i]))
		}
	default:
		copy(layout.Bytes(words), cells)
	}
}

func widenIntegers[T int8 | int16 | int32 | uint8 | uint16 | uint32](words []uint64, cells []byte) {
	from := layout.As[T](cells)[:len(words)]
	for i := len(words) - 1; i >= 0; i-- {
		words[i] = uint64(from[i])
	}
}
