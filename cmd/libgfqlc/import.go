//go:build cgo && unix

package main

// #include "interchange.h"
import "C"

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/cdata"

	"github.com/gfqlc/gfqlc/internal/frames"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/driver"
)

type frameList []frames.Frame

func (l frameList) release() {
	for _, frame := range l {
		frame.Release()
	}
}

func errInput(format string, args ...any) error {
	return fmt.Errorf("%w: %s", runtime.ErrArgument, fmt.Sprintf(format, args...))
}

// importFrames sorts columns into some number of frames, for a graph on a GPU or on none.
func importFrames(columns *C.gfqlc_columns, count C.size_t, frameCount, gpu int) (frameList, error) {
	list := make(frameList, frameCount)
	for _, c := range unsafe.Slice(columns, count) {
		var found frames.Frame
		var err error
		switch {
		case c.frame < 0 || int(c.frame) >= frameCount || c.data == nil:
			err = errInput("columns have no data, or are for a frame that this call does not take")
		case c.kind == C.GFQLC_ARROW_STREAM:
			found, err = importStream((*cdata.CArrowArrayStream)(c.data))
		case c.kind == C.GFQLC_ARROW_DEVICE && c.schema != nil:
			found, err = importDeviceArray(C.GoString(c.name), (*C.arrow_schema)(c.schema), (*C.arrow_device_array)(c.data), gpu)
		case c.kind == C.GFQLC_DLPACK:
			found, err = importTensor(C.GoString(c.name), (*C.dl_tensor)(c.data), gpu)
		default:
			err = errInput("columns are of no known kind, or lack their schema")
		}
		if err != nil {
			list.release()
			return nil, err
		}
		list[c.frame] = append(list[c.frame], found...)
	}
	return list, nil
}

func importStream(stream *cdata.CArrowArrayStream) (frames.Frame, error) {
	imported, err := cdata.ImportCRecordReader(stream, nil)
	if err != nil {
		return nil, errInput("reading an Arrow stream: %v", err)
	}
	reader := imported.(array.RecordReader)
	defer reader.Release()
	var frame frames.Frame
	for _, field := range reader.Schema().Fields() {
		frame = append(frame, frames.Column{Field: field})
	}
	for reader.Next() {
		for i, chunk := range reader.RecordBatch().Columns() {
			chunk.Retain()
			frame[i].Chunks = append(frame[i].Chunks, chunk)
		}
	}
	if err := reader.Err(); err != nil && !errors.Is(err, io.EOF) {
		frame.Release()
		return nil, errInput("reading an Arrow stream: %v", err)
	}
	return frame, nil
}

func checkDevice(kind, number, gpu int) error {
	switch {
	case kind != C.DEVICE_CUDA && kind != C.DEVICE_CUDA_MANAGED:
		return errInput("a column is on a device of type %d, where only CUDA's will do", kind)
	case gpu == noGPU:
		return errInput("a column is on GPU %d, and the graph on the CPU", number)
	case number != gpu:
		return errInput("a column is on GPU %d, and the graph on GPU %d", number, gpu)
	}
	return nil
}

// deviceTypes has the formats that can be read on a device, other than those of timestamps.
var deviceTypes = map[string]arrow.DataType{
	"b": arrow.FixedWidthTypes.Boolean, "tdD": arrow.FixedWidthTypes.Date32, "u": arrow.BinaryTypes.String, "U": arrow.BinaryTypes.LargeString,
	"c": arrow.PrimitiveTypes.Int8, "s": arrow.PrimitiveTypes.Int16, "i": arrow.PrimitiveTypes.Int32, "l": arrow.PrimitiveTypes.Int64,
	"C": arrow.PrimitiveTypes.Uint8, "S": arrow.PrimitiveTypes.Uint16, "I": arrow.PrimitiveTypes.Uint32, "L": arrow.PrimitiveTypes.Uint64,
	"f": arrow.PrimitiveTypes.Float32, "g": arrow.PrimitiveTypes.Float64,
}

var timeUnits = map[string]arrow.TimeUnit{"tss": arrow.Second, "tsm": arrow.Millisecond, "tsu": arrow.Microsecond, "tsn": arrow.Nanosecond}

func importDeviceArray(name string, schema *C.arrow_schema, on *C.arrow_device_array, gpu int) (frames.Frame, error) {
	if err := checkDevice(int(on.device_type), int(on.device_id), gpu); err != nil {
		return nil, err
	}
	if on.sync_event != nil {
		if code := C.wait_for_event(on.sync_event); code != 0 {
			return nil, fmt.Errorf("waiting for an array to be written: CUDA error %d", code)
		}
	}
	if C.GoString(schema.format) != "+s" {
		column, err := deviceColumn(name, schema, &on.array)
		return frames.Frame{column}, err
	}
	var frame frames.Frame
	for i, child := range unsafe.Slice(on.array.children, on.array.n_children) {
		field := unsafe.Slice(schema.children, schema.n_children)[i]
		column, err := deviceColumn(C.GoString(field.name), field, child)
		if err != nil {
			return nil, err
		}
		column.OnDevice.Offset, column.OnDevice.Len = column.OnDevice.Offset+int(on.array.offset), int(on.array.length)
		frame = append(frame, column)
	}
	return frame, nil
}

func deviceColumn(name string, schema *C.arrow_schema, a *C.arrow_array) (frames.Column, error) {
	cells := &runtime.Array{Format: C.GoString(schema.format), Len: int(a.length), Offset: int(a.offset)}
	t := deviceTypes[cells.Format]
	if unit, zone, ok := strings.Cut(cells.Format, ":"); ok && strings.HasPrefix(unit, "ts") {
		t = &arrow.TimestampType{Unit: timeUnits[unit], TimeZone: zone}
	}
	if t == nil || a.n_buffers < 2 {
		return frames.Column{}, fmt.Errorf("%w: the column `%s` on the GPU has the Arrow format %q", runtime.ErrUnsupported, name, cells.Format)
	}
	buffers := unsafe.Slice((*driver.Addr)(unsafe.Pointer(a.buffers)), a.n_buffers)
	if cells.Values.Device = buffers[len(buffers)-1]; a.null_count != 0 {
		cells.Valid.Device = buffers[0]
	}
	if len(buffers) > 2 {
		cells.Offsets.Device = buffers[1]
	}
	if a.dictionary != nil && schema.dictionary != nil {
		values, err := deviceColumn(name, schema.dictionary, a.dictionary)
		if err != nil {
			return values, err
		}
		cells.Dictionary, t = values.OnDevice, values.Field.Type
	}
	return frames.Column{Field: arrow.Field{Name: name, Type: t}, OnDevice: cells}, nil
}

// tensorFormats goes by DLPack's code and bits.
var tensorFormats = map[[2]int]string{
	{C.DL_INT, 8}: "c", {C.DL_INT, 16}: "s", {C.DL_INT, 32}: "i", {C.DL_INT, 64}: "l",
	{C.DL_UINT, 8}: "C", {C.DL_UINT, 16}: "S", {C.DL_UINT, 32}: "I", {C.DL_UINT, 64}: "L",
	{C.DL_FLOAT, 32}: "f", {C.DL_FLOAT, 64}: "g",
}

func importTensor(name string, t *C.dl_tensor, gpu int) (frames.Frame, error) {
	if err := checkDevice(int(t.device_type), int(t.device_id), gpu); err != nil {
		return nil, err
	}
	format := tensorFormats[[2]int{int(t.code), int(t.bits)}]
	switch {
	case format == "" || t.lanes != 1:
		return nil, fmt.Errorf("%w: the tensor `%s` holds neither integers nor floats of 32 or 64 bits", runtime.ErrUnsupported, name)
	case t.ndim != 1 || t.strides != nil && *t.strides != 1 && *t.shape > 1:
		return nil, errInput("the tensor `%s` must have one dimension, and be contiguous", name)
	}
	cells := &runtime.Array{Format: format, Len: int(*t.shape), Values: runtime.Buffer{Device: driver.Addr(uint64(t.data) + uint64(t.byte_offset))}}
	return frames.Frame{{Field: arrow.Field{Name: name, Type: deviceTypes[format]}, OnDevice: cells}}, nil
}
