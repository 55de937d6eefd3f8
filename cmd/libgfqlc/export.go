//go:build cgo && unix

package main

// #include "interchange.h"
import "C"

import (
	"context"
	"fmt"
	"math"
	"sync"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow/cdata"

	"github.com/gfqlc/gfqlc/internal/frames"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

//export goResultArrow
func goResultArrow(call *C.gfqlc_call, handle C.gfqlc_handle, table C.int32_t, array, schema unsafe.Pointer) C.int32_t {
	return reply(call, func() (outcome, error) {
		answer, err := lookUp[*frames.Answer](uint64(handle), "result")
		if err != nil {
			return outcome{}, err
		}
		if table < 0 || int(table) >= len(answer.Tables) || array == nil || schema == nil {
			return outcome{}, errInput("the result has no table %d, or there is nowhere to put it", table)
		}
		*(*C.arrow_array)(array), *(*C.arrow_schema)(schema) = C.arrow_array{}, C.arrow_schema{}
		cdata.ExportArrowRecordBatch(answer.Tables[table], (*cdata.CArrowArray)(array), (*cdata.CArrowSchema)(schema))
		C.guard_release((*C.arrow_array)(array))
		return outcome{}, nil
	})
}

// A deviceResult stays open while its own handle or that of one of its tensors does.
type deviceResult struct {
	fields []abi.Field
	gpu    int

	mu     sync.Mutex
	result *runtime.DeviceResult
	users  int
}

func (r *deviceResult) Close() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.users--; r.users == 0 {
		r.result.Close()
	}
	return nil
}

func (r request) answerOnDevice(ctx context.Context, s frames.Statement) (outcome, error) {
	result, err := s.RunOnDevice(ctx, r.args)
	if err != nil {
		return outcome{}, err
	}
	fields := s.Descriptor().Columns
	var names []string
	for _, field := range fields {
		names = append(names, field.Name)
	}
	return described(&deviceResult{fields: fields, gpu: r.graph.gpu, result: result, users: 1},
		map[string]any{"kind": "tensors", "columns": names, "absent": s.Absent()})
}

//export goResultTensor
func goResultTensor(call *C.gfqlc_call, handle C.gfqlc_handle, column C.int32_t, to *unsafe.Pointer) C.int32_t {
	return reply(call, func() (outcome, error) {
		r, err := lookUp[*deviceResult](uint64(handle), "result")
		if err != nil {
			return outcome{}, err
		}
		if column < 0 || int(column) >= len(r.fields) || to == nil {
			return outcome{}, errInput("the result has no column %d, or there is nowhere to put it", column)
		}
		tensor, err := r.tensor(int(column))
		*to = unsafe.Pointer(tensor)
		return outcome{}, err
	})
}

// tensor shares the memory of a GPU. That of the CPU device has addresses of its own, and is copied.
func (r *deviceResult) tensor(index int) (*C.dl_managed, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.users == 0 {
		return nil, errStale("result")
	}
	field, column := r.fields[index], runtime.NewDeviceColumn(r.result, index, payloadOf)
	if nulls, err := column.HasNull(); err != nil {
		return nil, err
	} else if nulls {
		return nil, errInput("`%s` has a null, which a tensor cannot hold; return `coalesce(.., 0)`", field.Name)
	}
	var words []uint64
	if r.gpu == noGPU {
		var err error
		if words, err = column.Download(); err != nil {
			return nil, err
		}
	}
	managed := C.new_tensor(C.int64_t(column.Len))
	if managed == nil {
		return nil, fmt.Errorf("%w: there is no room for a tensor", runtime.ErrOutOfMemory)
	}
	t := &managed.tensor
	if field.Type.Kind.Wide() == abi.Double {
		t.code = C.DL_FLOAT
	}
	if r.gpu == noGPU {
		t.data = C.uintptr_t(uintptr(C.CBytes(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), 8*len(words)))))
		return managed, nil
	}
	r.users++
	t.data, t.device_type, t.device_id, managed.owner = C.uintptr_t(column.Data), C.DEVICE_CUDA, C.int32_t(r.gpu), C.gfqlc_handle(newHandle(r))
	return managed, nil
}

func payloadOf(c runtime.Cell) uint64 {
	switch v := c.Value(); {
	case v.Kind() == runtime.KindFloat:
		return math.Float64bits(v.Float())
	case v.Kind() == runtime.KindInt:
		return uint64(v.Int())
	case v.Bool():
		return 1
	default:
		return 0
	}
}
