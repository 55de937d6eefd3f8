//go:build cgo && unix

package main

import (
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/gfqlc/gfqlc/runtime"
)

// handles has the objects that C holds. No number is given out twice, so a stale one finds nothing.
var (
	handles    sync.Map
	lastHandle atomic.Uint64
)

func newHandle(object any) uint64 {
	handle := lastHandle.Add(1)
	handles.Store(handle, object)
	return handle
}

func lookUp[T any](handle uint64, what string) (T, error) {
	found, _ := handles.Load(handle)
	object, ok := found.(T)
	if !ok {
		return object, errStale(what)
	}
	return object, nil
}

func errStale(what string) error {
	return fmt.Errorf("%w: the %s has been released, or the handle is of something else", runtime.ErrClosed, what)
}

func release(handle uint64) error {
	object, ok := handles.LoadAndDelete(handle)
	if !ok {
		return errStale("object")
	}
	return closeObject(object)
}

func closeObject(object any) error {
	if closer, ok := object.(interface{ Close() error }); ok {
		return closer.Close()
	}
	return nil
}
