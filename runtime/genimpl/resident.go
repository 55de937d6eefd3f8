package genimpl

import (
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/internal/module"
)

// SetResidentKernel is runtime.SetResidentKernel for a kernel that is yet to be compiled. A device in resident mode
// calls compile whenever it loads the kernel.
func SetResidentKernel(compile func() (descriptor, ptx string, err error), queries ...*runtime.Query) {
	kernel := module.NewResident(compile)
	for _, q := range queries {
		kernel.Serve((*module.Query)(q))
	}
}
