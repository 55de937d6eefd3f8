//go:build (amd64 || arm64) && !nocuda

package main

import (
	"fmt"
	"runtime"

	"github.com/ebitengine/purego"
)

// openSynchronize returns a function that waits for all work in the first GPU's primary context, by the driver's call
// that PyTorch's synchronize makes. The caller's goroutine keeps its thread until release.
func openSynchronize() (synchronize func() error, release func(), err error) {
	library, err := purego.Dlopen("libcuda.so.1", purego.RTLD_NOW)
	if err != nil {
		return nil, nil, err
	}
	var (
		retain     func(context *uintptr, device int32) int32
		letGo      func(device int32) int32
		setCurrent func(context uintptr) int32
		wait       func() int32
		context    uintptr
	)
	purego.RegisterLibFunc(&retain, library, "cuDevicePrimaryCtxRetain")
	purego.RegisterLibFunc(&letGo, library, "cuDevicePrimaryCtxRelease_v2")
	purego.RegisterLibFunc(&setCurrent, library, "cuCtxSetCurrent")
	purego.RegisterLibFunc(&wait, library, "cuCtxSynchronize")
	check := func(code int32) error {
		if code != 0 {
			return fmt.Errorf("CUDA error %d", code)
		}
		return nil
	}
	if err := check(retain(&context, 0)); err != nil {
		return nil, nil, err
	}
	runtime.LockOSThread()
	setCurrent(context) // if this fails, so does each wait
	return func() error { return check(wait()) }, func() {
		setCurrent(0)
		letGo(0)
		runtime.UnlockOSThread()
	}, nil
}
