package cuda

import (
	_ "embed"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"unsafe"

	"github.com/gfqlc/gfqlc/runtime/driver"
)

const (
	warpSize    = 32
	maxThreads  = 1024
	jitLogBytes = 16 << 10
)

type kernel struct {
	device           *device
	module, function uintptr
	threads          int
}

var _ driver.CubinLoader = (*device)(nil)

func (d *device) Capability() int { return d.capability }

// LoadCubin leaves it to the driver to tell an image from PTX.
func (d *device) LoadCubin(image, entry string) (driver.Kernel, error) { return d.Load(image, entry) }

func (d *device) Load(ptx, entry string) (driver.Kernel, error) {
	k := &kernel{device: d}
	if err := k.compile(ptx); err != nil {
		return nil, err
	}
	var threads int32
	err := d.call(cuModuleGetFunction, uintptr(unsafe.Pointer(&k.function)), k.module, uintptr(unsafe.Pointer(cString(entry))))
	if err == nil {
		// The attribute allows for the function's registers, so a block of that size always fits on a processor.
		err = d.call(cuFuncGetAttribute, uintptr(unsafe.Pointer(&threads)), funcMaxThreadsPerBlock, k.function)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("entry %s: %w", entry, err), k.Unload())
	}
	k.threads = min(int(threads), maxThreads) / warpSize * warpSize
	return k, nil
}

//go:embed probe.ptx
var probePTX string

// Probe reports why a GPU cannot run PTX, if it cannot. The driver's compiler is a library of its own, which a
// container may lack, and CUDA_DISABLE_PTX_JIT turns it off. Only loading a module shows either.
func Probe(gpu driver.Device) error {
	k, err := gpu.Load(probePTX, "probe")
	if err != nil {
		return fmt.Errorf("the NVIDIA driver cannot compile PTX: %w", err)
	}
	return k.Unload()
}

func (k *kernel) compile(ptx string) error {
	log := make([]byte, jitLogBytes)
	var pinner runtime.Pinner // the log's address is stored as a number, where the collector does not see it
	pinner.Pin(&log[0])
	defer pinner.Unpin()
	options := [...]int32{jitErrorLogBuffer, jitErrorLogBufferSize}
	values := [...]uintptr{uintptr(unsafe.Pointer(&log[0])), jitLogBytes}
	err := k.device.call(cuModuleLoadDataEx, uintptr(unsafe.Pointer(&k.module)), uintptr(unsafe.Pointer(cString(ptx))),
		uintptr(len(options)), uintptr(unsafe.Pointer(&options)), uintptr(unsafe.Pointer(&values)))
	if text := strings.TrimSpace(goString(log)); err != nil && text != "" {
		return fmt.Errorf("%w\n%s", err, text)
	}
	return err
}

func (k *kernel) Threads() int { return k.threads }

func (k *kernel) Unload() error { return k.device.call(cuModuleUnload, k.module) }
