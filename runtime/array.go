package runtime

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unsafe"

	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/driver"
	"github.com/gfqlc/gfqlc/runtime/internal/failure"
	"github.com/gfqlc/gfqlc/runtime/internal/layout"
	"github.com/gfqlc/gfqlc/runtime/internal/storage"
)

// Array is consecutive cells in Arrow's layout, in the memory of the host or of the device that the graph will be on.
type Array struct {
	// Format is a format string of Arrow's C data interface:
	//
	//   - b for booleans, of one bit each;
	//   - c, s, i and l for integers of 8 to 64 bits, and C, S, I and L for unsigned ones;
	//   - f and g for floats of 32 and 64 bits;
	//   - d:P,S for decimals of 128 bits, with P digits of which S are decimals;
	//   - tdD for dates, and tss:, tsm:, tsu: and tsn: for timestamps, whose zone is ignored;
	//   - u and U for strings with offsets of 32 and 64 bits.
	//
	// Package load/arrow takes all other types.
	Format string
	// Len is the number of cells, and Offset the number of those in the buffers that come before them.
	Len, Offset int
	// Valid, if it is set, has a bit for each cell, which is clear for a null. Offsets is for strings.
	Valid, Offsets, Values Buffer
	// Dictionary, unless nil, has the values, and the cells are integers that index it.
	Dictionary *Array
}

// Buffer is memory of the host, or else the address of device memory, which must be large enough and whose writing has ended.
type Buffer struct {
	Host   []byte
	Device driver.Addr
}

func (b Buffer) isSet() bool { return len(b.Host) > 0 || b.Device != 0 }

// ArrayOf returns an array that shares the memory of some numbers. Set its Format to read them as dates or timestamps.
func ArrayOf[T int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64 | float32 | float64](values []T) Array {
	var zero T
	formats := map[any]string{
		int8(0): "c", int16(0): "s", int32(0): "i", int64(0): "l", uint8(0): "C", uint16(0): "S", uint32(0): "I", uint64(0): "L",
		float32(0): "f", float64(0): "g",
	}
	memory := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(zero)))
	return Array{Format: formats[zero], Len: len(values), Values: Buffer{Host: memory}}
}

// A format says how an array holds its cells. For strings, kind is that of their offsets.
type format struct {
	kind     abi.Kind
	unsigned bool
	text     bool
	// unit is that of a timestamp.
	unit time.Duration
	// scale is that of a decimal.
	scale int
}

var formats = map[string]format{
	"b": {kind: abi.Bool}, "c": {kind: abi.Int8}, "s": {kind: abi.Int16}, "i": {kind: abi.Int32}, "l": {kind: abi.Int64},
	"C": {kind: abi.Int8, unsigned: true}, "S": {kind: abi.Int16, unsigned: true},
	"I": {kind: abi.Int32, unsigned: true}, "L": {kind: abi.Int64, unsigned: true},
	"f": {kind: abi.Float}, "g": {kind: abi.Double}, "tdD": {kind: abi.Date},
	"tss": {kind: abi.Timestamp, unit: time.Second}, "tsm": {kind: abi.Timestamp, unit: time.Millisecond},
	"tsu": {kind: abi.Timestamp, unit: time.Microsecond}, "tsn": {kind: abi.Timestamp, unit: time.Nanosecond},
	"u": {kind: abi.Int32, text: true}, "U": {kind: abi.Int64, text: true},
}

func parseFormat(text string) (f format, ok bool) {
	if match := decimalFormat.FindStringSubmatch(text); match != nil {
		scale, _ := strconv.Atoi(match[1]) // the pattern has found digits
		return format{kind: abi.Decimal, scale: scale}, true
	}
	name, _, _ := strings.Cut(text, ":")
	f, ok = formats[name]
	return f, ok
}

func (f format) width() int {
	if f.kind == abi.Decimal {
		return decimalBytes
	}
	return abi.CellBytes(f.kind)
}

// A downloader copies from the device that a graph is built on.
type downloader func(data []byte, from driver.Addr) error

// An arrayReader reads an Array. It has the validity on the host, and the other buffers once it has fetched them.
type arrayReader struct {
	Array
	format
	download downloader
	// valid starts with the byte that has the first cell's bit.
	valid []byte
	// cells starts with the first cell or, of booleans, with its byte. The strings' bytes start at the first offset.
	cells, bytes []byte
	dictionary   *arrayReader
}

func errArray(format string, args ...any) error {
	return failure.New(ErrArgument, "the array %s", fmt.Sprintf(format, args...))
}

func newArrayReader(a Array, download downloader) (r *arrayReader, err error) {
	f, ok := parseFormat(a.Format)
	if !ok {
		return nil, failure.New(ErrUnsupported, "an array cannot have the format %q", a.Format)
	}
	if a.Len < 0 || a.Offset < 0 || int64(a.Len) > abi.MaxRels || int64(a.Offset) > abi.MaxRels {
		return nil, errArray("has a length or an offset that is out of range")
	}
	r = &arrayReader{Array: a, format: f, download: download}
	if a.Dictionary != nil {
		if f.text || f.kind.Wide() != abi.Int64 || a.Dictionary.Dictionary != nil {
			return nil, errArray("has a dictionary, which needs integers as indexes and can have none of its own")
		}
		if r.dictionary, err = newArrayReader(*a.Dictionary, download); err != nil {
			return nil, err
		}
	}
	if a.Valid.isSet() {
		r.valid, err = r.bits(a.Valid)
	}
	return r, err
}

// read returns some bytes of a buffer, aligned for any cell.
func (r *arrayReader) read(b Buffer, from, to int) ([]byte, error) {
	switch {
	case from == to:
		return nil, nil
	case b.Host == nil && b.Device != 0:
		data := layout.Bytes(make([]uint64, (to-from+7)/8))[:to-from]
		return data, r.download(data, b.Device+driver.Addr(from))
	case to > len(b.Host):
		return nil, errArray("has a buffer of %d bytes, and needs %d", len(b.Host), to)
	}
	return b.Host[from:to], nil
}

func (r *arrayReader) bits(b Buffer) ([]byte, error) {
	if r.Len == 0 {
		return nil, nil
	}
	return r.read(b, r.Offset/8, (r.Offset+r.Len+7)/8)
}

func (r *arrayReader) bit(bits []byte, row int) bool {
	at := r.Offset%8 + row
	return bits[at/8]>>(at%8)&1 != 0
}

func (r *arrayReader) isNull(row int) bool { return r.valid != nil && !r.bit(r.valid, row) }

// fetch makes the cells readable.
func (r *arrayReader) fetch() (err error) {
	switch {
	case r.Len == 0 || r.cells != nil:
		return nil
	case r.kind == abi.Bool:
		r.cells, err = r.bits(r.Values)
	case !r.text:
		r.cells, err = r.read(r.Values, r.Offset*r.width(), (r.Offset+r.Len)*r.width())
	default:
		if r.cells, err = r.read(r.Offsets, r.Offset*r.width(), (r.Offset+r.Len+1)*r.width()); err != nil {
			return err
		}
		if r.offset(0) < 0 || r.kind == abi.Int32 && !slices.IsSorted(layout.As[int32](r.cells)) || r.kind == abi.Int64 && !slices.IsSorted(layout.As[int64](r.cells)) {
			return errArray("has offsets that do not ascend")
		}
		r.bytes, err = r.read(r.Values, r.offset(0), r.offset(r.Len))
	}
	if err == nil && r.dictionary != nil {
		return r.dictionary.fetch()
	}
	return err
}

// word returns the payload of a number.
func (r *arrayReader) word(row int) uint64 {
	var word [1]uint64
	storage.Widen(word[:], r.cells[row*r.width():], r.kind, r.unsigned)
	return word[0]
}

func (r *arrayReader) string(row int) string {
	return layout.View(r.bytes[r.offset(row)-r.offset(0) : r.offset(row+1)-r.offset(0)])
}

func (r *arrayReader) offset(row int) int {
	if r.kind == abi.Int32 {
		return int(int32(binary.LittleEndian.Uint32(r.cells[4*row:])))
	}
	return int(binary.LittleEndian.Uint64(r.cells[8*row:]))
}

// entry returns the row of the dictionary that a cell means.
func (r *arrayReader) entry(row int) (int, error) {
	if index := r.word(row); index < uint64(r.dictionary.Len) {
		return int(index), nil
	}
	return 0, errArray("has an index outside its dictionary")
}

func (r *arrayReader) value(row int) (Value, error) {
	switch {
	case r.isNull(row):
		return Value{}, nil
	case r.dictionary != nil:
		entry, err := r.entry(row)
		if err != nil {
			return Value{}, err
		}
		return r.dictionary.value(entry)
	case r.text:
		return StringValue(r.string(row)), nil
	case r.kind == abi.Bool:
		return BoolValue(r.bit(r.cells, row)), nil
	case r.kind == abi.Timestamp:
		count, inSecond := int64(r.word(row)), int64(time.Second/r.unit)
		at := time.Unix(count/inSecond, count%inSecond*int64(r.unit)).UTC()
		if at.Nanosecond()%1000 != 0 {
			return DateTimeValue(at), nil
		}
		return TimestampValue(at), nil
	case r.kind == abi.Decimal:
		d := r.decimal(row)
		return UnscaledValue(d.High, d.Low, d.Scale), nil
	case r.unsigned:
		return UintValue(r.word(row)), nil
	}
	return Cell{word: r.word(row), tag: r.kind.Wide()}.Value(), nil
}
