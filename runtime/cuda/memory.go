package cuda

import (
	"errors"
	"unsafe"

	"github.com/gfqlc/gfqlc/runtime/driver"
)

func (d *device) Alloc(bytes int) (driver.Addr, error) {
	var addr driver.Addr
	err := d.call(cuMemAlloc, uintptr(unsafe.Pointer(&addr)), uintptr(max(bytes, 1))) // the driver refuses 0
	return addr, err
}

func (d *device) Free(addr driver.Addr) error { return d.call(cuMemFree, uintptr(addr)) }

// AllocMapped does not ask for write combining, which would make the host's reads uncached.
func (d *device) AllocMapped(bytes int) (driver.Mapped, error) {
	var host *byte
	if err := d.call(cuMemHostAlloc, uintptr(unsafe.Pointer(&host)), uintptr(max(bytes, 1)), hostAllocDeviceMap); err != nil {
		return driver.Mapped{}, err
	}
	mapped := driver.Mapped{Host: unsafe.Slice(host, max(bytes, 1))[:bytes]}
	if err := d.call(cuMemHostGetDevicePointer, uintptr(unsafe.Pointer(&mapped.Addr)), uintptr(unsafe.Pointer(host)), 0); err != nil {
		return driver.Mapped{}, errors.Join(err, d.FreeMapped(mapped))
	}
	return mapped, nil
}

func (d *device) FreeMapped(m driver.Mapped) error {
	return d.call(cuMemFreeHost, uintptr(unsafe.Pointer(unsafe.SliceData(m.Host))))
}

func (d *device) Upload(to driver.Addr, data []byte) error {
	if len(data) == 0 {
		return nil
	}
	if err := d.call(cuMemcpyHtoD, uintptr(to), uintptr(unsafe.Pointer(&data[0])), uintptr(len(data))); err != nil {
		return err
	}
	return d.finish()
}

func (d *device) Download(data []byte, from driver.Addr) error {
	if len(data) == 0 {
		return nil
	}
	return d.call(cuMemcpyDtoH, uintptr(unsafe.Pointer(&data[0])), uintptr(from), uintptr(len(data)))
}

// finish waits for the default stream. A copy from pageable memory may return before it has taken
// effect, and the streams of launches are not ordered after it.
func (d *device) finish() error { return d.call(cuStreamSynchronize, 0) }
