//go:build cgo && unix

package main

// #include "interchange.h"
import "C"

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"
	"unsafe"

	"github.com/gfqlc/gfqlc/internal/crash"
	"github.com/gfqlc/gfqlc/internal/frames"
	"github.com/gfqlc/gfqlc/runtime"
)

// reply runs the body of an entry, and writes what comes of it into the call. No panic gets past it.
func reply(call *C.gfqlc_call, body func() (outcome, error)) C.int32_t {
	var o outcome
	if err := crash.Catch(func() (err error) { o, err = body(); return err }); err != nil {
		failure := frames.Classify(err)
		call.text, call.line, call.column = C.CString(strings.ReplaceAll(failure.Message, "\x00", `\0`)), C.int32_t(failure.Line), C.int32_t(failure.Column)
		setName(call, failure.Code)
		return C.int32_t(failure.Status)
	}
	if o.inline {
		call.integer = C.int64_t(o.integer)
		setName(call, o.name)
		return C.GFQLC_INTEGER
	}
	if o.text != "" {
		call.text = C.CString(o.text)
	}
	switch object := o.object.(type) {
	case nil:
	case stillRunning:
		call.handle = object.handle
		return C.GFQLC_PENDING
	case *job:
		call.handle = C.gfqlc_handle(newHandle(object))
		return C.GFQLC_PENDING
	default:
		call.handle = C.gfqlc_handle(newHandle(object))
	}
	return C.GFQLC_OK
}

// stillRunning is a job that has its handle already.
type stillRunning struct{ handle C.gfqlc_handle }

// longestName leaves room for the zero byte.
const longestName = len(C.gfqlc_call{}.name) - 1

func setName(call *C.gfqlc_call, name string) {
	copy(unsafe.Slice((*byte)(unsafe.Pointer(&call.name[0])), longestName), name)
}

// schedule does work that may be long: on this thread, unless the caller takes a job.
func schedule(call *C.gfqlc_call, borrows bool, w work) (outcome, error) {
	if call.flags&(C.GFQLC_YIELD|C.GFQLC_BACKGROUND) == 0 {
		return w(context.Background())
	}
	return outcome{object: start(w, borrows)}, nil
}

func described(object, description any) (outcome, error) {
	text, _ := json.Marshal(description) // plain data
	return outcome{object: object, text: string(text)}, nil
}

// decode leaves a value as it is for no text.
func decode(text *C.char, what string, into any) error {
	if text == nil {
		return nil
	}
	decoder := json.NewDecoder(strings.NewReader(C.GoString(text)))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		return fmt.Errorf("%w: the %s: %w", runtime.ErrArgument, what, err)
	}
	return nil
}

//export goWait
func goWait(call *C.gfqlc_call, handle C.gfqlc_handle, microseconds C.int64_t) C.int32_t {
	return reply(call, func() (outcome, error) {
		j, err := lookUp[*job](uint64(handle), "job")
		if err != nil {
			return outcome{}, err
		}
		select {
		case <-j.done:
		case <-time.After(min(time.Duration(microseconds), time.Hour) * time.Microsecond):
			return outcome{object: stillRunning{handle}}, nil
		}
		if !handles.CompareAndDelete(uint64(handle), j) {
			return outcome{}, errStale("job")
		}
		return j.outcome, j.err
	})
}

//export goRelease
func goRelease(handle C.gfqlc_handle) C.int32_t {
	if err := crash.Catch(func() error { return release(uint64(handle)) }); err != nil {
		return C.int32_t(frames.Classify(err).Status)
	}
	return C.GFQLC_OK
}
