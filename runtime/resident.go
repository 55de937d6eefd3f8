package runtime

import (
	"cmp"
	"fmt"
	"sync"
	"time"

	"github.com/gfqlc/gfqlc/internal/tuning"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// Resident configures resident mode. A zero takes the default.
type Resident struct {
	// Coordinators is the number of calls that run at once, from 1 to 32. Further calls wait. The default is 8.
	Coordinators int
	// Processors caps the multiprocessors that the kernel takes, coordinators included. The default is all.
	Processors int
	// Idle is how long the kernel stays without a call. The default is 100 ms.
	Idle time.Duration
}

const defaultIdle = 100 * time.Millisecond

// WithResident keeps a package's kernel running on the device, so that its calls need no launch.
func WithResident(config Resident) Option {
	return func(s *tuning.Settings) {
		s.Resident = &tuning.Resident{
			Coordinators: cmp.Or(config.Coordinators, defaultCalls), Processors: config.Processors, Idle: cmp.Or(config.Idle, defaultIdle),
		}
	}
}

// residentKernel is a package's resident kernel, on no device.
type residentKernel struct {
	read func() (residentCode, error)
}

type residentCode struct {
	abi.Resident
	ptx     string
	origins []origin
}

// seat is a query's place in a resident kernel.
type seat struct {
	kernel *residentKernel
	number uint32
}

// SetResidentKernel names the kernel that serves some queries in resident mode. The descriptor is the JSON text
// that the compiler writes, and lists them in the same order. Like [NewQuery], it reads nothing until it is used.
func SetResidentKernel(descriptor, ptx string, queries ...*Query) {
	SetResidentKernelFunc(func() (string, string, error) { return descriptor, ptx, nil }, queries...)
}

// SetResidentKernelFunc is [SetResidentKernel] for a kernel that is yet to be compiled. It calls compile at most
// once, when a device in resident mode first needs the kernel.
func SetResidentKernelFunc(compile func() (descriptor, ptx string, err error), queries ...*Query) {
	var origins []origin
	for _, q := range queries {
		origins = append(origins, q.origin)
	}
	kernel := &residentKernel{sync.OnceValues(func() (code residentCode, err error) {
		var descriptor string
		if descriptor, code.ptx, err = compile(); err != nil {
			return code, err
		}
		if err := parseVersioned(descriptor, &code.Resident); err != nil {
			return code, fmt.Errorf("reading a resident kernel's descriptor: %w", err)
		}
		if len(code.Queries) != len(origins) {
			return code, fmt.Errorf("a resident kernel serves %d queries, and was given %d", len(code.Queries), len(origins))
		}
		code.origins = origins
		return code, nil
	})}
	for i, q := range queries {
		q.seat.Store(&seat{kernel, uint32(i)})
	}
}
