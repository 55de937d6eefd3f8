package module

import (
	"fmt"

	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/driver"
)

// Resident is the module of a resident kernel, which serves several queries.
type Resident struct {
	compile func() (descriptor, ptx string, err error)
	// origins has those of its queries, in order.
	origins []origin
}

// ResidentEntry says which resident kernel serves a query, and by what number that kernel knows it.
type ResidentEntry struct {
	Kernel *Resident
	Number uint32
}

// NewResident returns a kernel that serves no query yet. Each load of it calls compile.
func NewResident(compile func() (descriptor, ptx string, err error)) *Resident {
	return &Resident{compile: compile}
}

// Serve adds the next of the descriptor's queries. All must be added before any is called.
func (r *Resident) Serve(q *Query) {
	q.resident.Store(&ResidentEntry{r, uint32(len(r.origins))})
	r.origins = append(r.origins, q.origin)
}

// Load returns the kernel on a device, with its descriptor.
func (r *Resident) Load(device driver.Device) (kernel driver.Kernel, descriptor abi.Resident, err error) {
	text, ptx, err := r.compile()
	if err != nil {
		return nil, descriptor, err
	}
	if err := parseDescriptor(text, &descriptor); err != nil {
		return nil, descriptor, fmt.Errorf("reading its descriptor: %w", err)
	}
	if len(descriptor.Queries) != len(r.origins) {
		return nil, descriptor, fmt.Errorf("it serves %d queries, and was given %d", len(descriptor.Queries), len(r.origins))
	}
	kernel, err = load(device, ptx, descriptor.Entry, r.origins...)
	return kernel, descriptor, err
}
