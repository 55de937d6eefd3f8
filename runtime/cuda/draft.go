package cuda

import (
	"errors"
	"runtime"
	"unsafe"

	"github.com/gfqlc/gfqlc/runtime/driver"
)

// splitDriver is the first that is known to take jitSplitCompile.
const splitDriver = 13000

var _ driver.Drafter = (*device)(nil)

// LoadDraft goes through the linker. That has each function compiled by itself, and so lets several cores share them.
// The price is the standard calling convention, where the usual way gives each function one of its own.
func (d *device) LoadDraft(ptx, entry string) (driver.Kernel, error) {
	const leastCores, mostCores = 4, 16
	var version int32
	if err := d.api.call(cuDriverGetVersion, uintptr(unsafe.Pointer(&version))); err != nil {
		return nil, err
	}
	cores := min(runtime.GOMAXPROCS(0), mostCores)
	if version < splitDriver || cores < leastCores {
		return nil, errors.ErrUnsupported
	}
	// The linker keeps the addresses of its options.
	option, value, link := new(int32(jitSplitCompile)), new(uintptr(cores)), uintptr(0)
	var pinner runtime.Pinner
	pinner.Pin(option)
	pinner.Pin(value)
	defer pinner.Unpin()
	if err := d.call(cuLinkCreate, 1, uintptr(unsafe.Pointer(option)), uintptr(unsafe.Pointer(value)), uintptr(unsafe.Pointer(&link))); err != nil {
		return nil, err
	}
	defer d.call(cuLinkDestroy, link) //nolint:errcheck // it fails only with the context, which the next call reports
	err := d.call(cuLinkAddData, link, jitInputPTX, uintptr(unsafe.Pointer(cString(ptx))), uintptr(len(ptx)+1), uintptr(unsafe.Pointer(cString(entry))),
		1, uintptr(unsafe.Pointer(option)), uintptr(unsafe.Pointer(value)))
	if err != nil {
		return nil, err
	}
	var image *byte
	var size uintptr
	if err := d.call(cuLinkComplete, link, uintptr(unsafe.Pointer(&image)), uintptr(unsafe.Pointer(&size))); err != nil {
		return nil, err
	}
	return d.LoadCubin(unsafe.String(image, size), entry)
}

// LoadFinal goes through a library, which the driver compiles without the lock that launches need.
func (d *device) LoadFinal(ptx, entry string) (driver.Kernel, error) {
	if d.api[cuLibraryLoadData] == 0 {
		return d.Load(ptx, entry)
	}
	k, text := &kernel{device: d}, cString(ptx)
	defer runtime.KeepAlive(text)
	if err := d.call(cuLibraryLoadData, uintptr(unsafe.Pointer(&k.library)), uintptr(unsafe.Pointer(text)), 0, 0, 0, 0, 0, 0); err != nil {
		return nil, err
	}
	if err := d.call(cuLibraryGetModule, uintptr(unsafe.Pointer(&k.module)), k.library); err != nil {
		return nil, errors.Join(err, k.Unload())
	}
	return k.findEntry(entry)
}
