package cuda

import (
	"errors"
	"unsafe"

	"github.com/gfqlc/gfqlc/runtime/driver"
)

// stream keeps the arguments of its driver calls, so that they allocate nothing.
type stream struct {
	device *device
	handle uintptr
	// params[i] is &values[i]. The driver has copied the values when cuLaunchKernel returns.
	values []uint64
	params []*uint64
	launch [11]uintptr
}

func (d *device) NewStream() (driver.Stream, error) {
	s := &stream{device: d}
	if err := d.call(cuStreamCreate, uintptr(unsafe.Pointer(&s.handle)), streamNonBlocking); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *stream) Launch(k driver.Kernel, blocks, threads int, args ...uint64) error {
	own, ok := k.(*kernel)
	if !ok || own.device != s.device {
		return errors.New("cuda: the kernel belongs to another device")
	}
	if len(args) > len(s.values) {
		s.values, s.params = make([]uint64, len(args)), make([]*uint64, len(args))
		for i := range s.params {
			s.params[i] = &s.values[i]
		}
	}
	copy(s.values, args)
	s.launch = [...]uintptr{
		own.function,
		uintptr(blocks), 1, 1,
		uintptr(threads), 1, 1,
		0, // dynamic shared memory
		s.handle,
		uintptr(unsafe.Pointer(unsafe.SliceData(s.params))), // on the heap, which does not move, and held by s
		0, // extra
	}
	code, err := s.device.try(cuLaunchKernel, s.launch[:])
	if err != nil {
		return err
	}
	return s.device.api.check(cuLaunchKernel, code)
}

func (s *stream) Idle() (bool, error) {
	code, err := s.device.try(cuStreamQuery, unsafe.Slice(&s.handle, 1))
	if err != nil || code == errorNotReady {
		return false, err
	}
	return true, s.device.api.check(cuStreamQuery, code)
}

func (s *stream) Wait() error { return s.device.call(cuStreamSynchronize, s.handle) }

func (s *stream) Close() error { return s.device.call(cuStreamDestroy, s.handle) }
