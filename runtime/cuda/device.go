// Package cuda runs kernels on an NVIDIA GPU. It opens the driver's library when asked to, so a program needs
// neither cgo nor the CUDA toolkit to build, and starts on machines without a GPU.
package cuda

import (
	"bytes"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/gfqlc/gfqlc/runtime/driver"
)

// Kernels are PTX ISA 7.0 for sm_75, which came with these.
const (
	leastDriver     = 11000
	leastCapability = 75
)

var (
	library   = sync.OnceValues(openLibrary)
	errClosed = errors.New("cuda: the device is closed")
)

// Open is OpenNumber for the first GPU.
func Open() (driver.Device, error) { return OpenNumber(0) }

// OpenNumber opens one of the GPUs that the process can see, counting from 0. The error says what is missing or too old.
//
// It uses the GPU's primary context, which it shares with other CUDA libraries in the process. It leaves each
// thread's current context as it was.
func OpenNumber(number int) (driver.Device, error) {
	a, err := library()
	if err != nil {
		return nil, err
	}
	return open(a, number)
}

// List describes the GPUs that the process can see, by their numbers, and opens none. Those that are too old are among them.
func List() ([]driver.Info, error) {
	a, err := library()
	if err != nil {
		return nil, err
	}
	count, err := a.count()
	infos := make([]driver.Info, count)
	for number := range infos {
		d, err := a.find(number)
		if d == nil || d.info.Name == "" {
			return nil, err
		}
		infos[number] = d.info
	}
	return infos, err
}

// Adopt opens the GPU of the context that is current on the calling thread, to which the goroutine must be locked.
// The device works in that context from any thread.
//
// The context stays the caller's, and must outlive the device. Its owner, which may be nil, is kept reachable
// meanwhile, in case that has a finalizer.
func Adopt(owner any) (driver.Device, error) {
	a, err := library()
	if err != nil {
		return nil, err
	}
	return adopt(a, owner)
}

type device struct {
	api        *api
	handle     int32
	context    uintptr
	info       driver.Info
	capability int
	// adopted is set if the context is another's, whom owner stands for.
	adopted bool
	owner   any
	closed  atomic.Bool
}

func (a *api) count() (int, error) {
	if err := a.start(); err != nil {
		return 0, err
	}
	var count int32
	err := a.call(cuDeviceGetCount, uintptr(unsafe.Pointer(&count)))
	return int(count), err
}

// find returns a device without a context. One that cannot run the kernels comes with an error.
func (a *api) find(number int) (*device, error) {
	d := &device{api: a}
	if err := a.call(cuDeviceGet, uintptr(unsafe.Pointer(&d.handle)), uintptr(number)); err != nil {
		return nil, err
	}
	return d, d.inspect()
}

func open(a *api, number int) (driver.Device, error) {
	count, err := a.count()
	if err != nil {
		return nil, err
	}
	if number < 0 || number >= count {
		return nil, fmt.Errorf("there is no GPU %d: the process can see %d, numbered from 0", number, count)
	}
	d, err := a.find(number)
	if err != nil {
		return nil, err
	}
	if err := a.call(cuDevicePrimaryCtxRetain, uintptr(unsafe.Pointer(&d.context)), uintptr(d.handle)); err != nil {
		return nil, err
	}
	return d, nil
}

func adopt(a *api, owner any) (driver.Device, error) {
	if err := a.start(); err != nil {
		return nil, err
	}
	d := &device{api: a, adopted: true, owner: owner}
	if err := a.call(cuCtxGetCurrent, uintptr(unsafe.Pointer(&d.context))); err != nil {
		return nil, err
	}
	if d.context == 0 {
		return nil, errors.New("cuda: no context is current on this thread")
	}
	if err := a.call(cuCtxGetDevice, uintptr(unsafe.Pointer(&d.handle))); err != nil {
		return nil, err
	}
	if err := d.inspect(); err != nil {
		return nil, err
	}
	return d, nil
}

// start initializes the driver, and refuses one that cannot run the kernels.
func (a *api) start() error {
	if err := a.call(cuInit, 0); err != nil {
		return err
	}
	var version int32
	if err := a.call(cuDriverGetVersion, uintptr(unsafe.Pointer(&version))); err != nil {
		return err
	}
	if version < leastDriver {
		return fmt.Errorf("the NVIDIA driver is too old: it supports CUDA %d.%d, and gfqlc needs 11.0 or later",
			version/1000, version%1000/10)
	}
	return nil
}

// inspect fills in info, and refuses a GPU that cannot run the kernels.
func (d *device) inspect() error {
	var name [256]byte
	var memory uint64
	var processors, major, minor, canMap int32
	attribute := func(value *int32, which uintptr) error {
		return d.api.call(cuDeviceGetAttribute, uintptr(unsafe.Pointer(value)), which, uintptr(d.handle))
	}
	if err := errors.Join(
		d.api.call(cuDeviceGetName, uintptr(unsafe.Pointer(&name)), uintptr(len(name)), uintptr(d.handle)),
		d.api.call(cuDeviceTotalMem, uintptr(unsafe.Pointer(&memory)), uintptr(d.handle)),
		attribute(&processors, deviceMultiprocessorCount),
		attribute(&major, deviceCapabilityMajor),
		attribute(&minor, deviceCapabilityMinor),
		attribute(&canMap, deviceCanMapHostMemory),
	); err != nil {
		return err
	}
	d.info = driver.Info{Name: goString(name[:]), GPU: true, Processors: int(processors), Memory: int64(memory)}
	if d.capability = int(10*major + minor); d.capability < leastCapability {
		return fmt.Errorf("the %s is too old: its compute capability is %d.%d, and gfqlc needs 7.5 or later",
			d.info.Name, major, minor)
	}
	if canMap == 0 {
		return fmt.Errorf("the %s cannot map host memory, which gfqlc needs", d.info.Name)
	}
	return nil
}

func goString(buffer []byte) string {
	text, _, _ := bytes.Cut(buffer, []byte{0})
	return string(text)
}

func cString(text string) *byte { return &append([]byte(text), 0)[0] }

// call runs a function in the device's context.
//
//go:uintptrescapes
func (d *device) call(f function, args ...uintptr) error {
	code, err := d.try(f, args)
	if err != nil {
		return err
	}
	return d.api.check(f, code)
}

// try is call for arguments that are already on the heap, and allocates nothing.
//
// A context is current per OS thread, and a goroutine may change threads between any two calls. Locking costs no
// system call and no handoff as long as the goroutine does not block in Go code meanwhile.
func (d *device) try(f function, args []uintptr) (result, error) {
	if d.closed.Load() {
		return 0, errClosed
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if code := invoke(d.api[cuCtxPushCurrent], unsafe.Slice(&d.context, 1)); code != success {
		return 0, d.api.check(cuCtxPushCurrent, code)
	}
	code := invoke(d.api[f], args)
	// This pops what was just pushed, so it fails only with the context, which the next call reports. An error
	// here would hide that the function has taken effect.
	invoke(d.api[cuCtxPopCurrent], nowhere)
	return code, nil
}

// nowhere is a null pointer for a result that is not wanted.
var nowhere = []uintptr{0}

func (d *device) Info() driver.Info { return d.info }

func (d *device) Close() error {
	if d.closed.Swap(true) || d.adopted {
		return nil
	}
	return d.api.call(cuDevicePrimaryCtxRelease, uintptr(d.handle))
}
