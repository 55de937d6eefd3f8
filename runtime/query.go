package runtime

import "github.com/gfqlc/gfqlc/runtime/internal/module"

// Query is a compiled query. It belongs to no device, and runs on any graph of the schema that it was compiled for.
// On any other it fails with [ErrSchema].
//
// A device loads the kernel at the first call, and keeps it for as long as the Query is reachable.
type Query module.Query

func (q *Query) module() *module.Query { return (*module.Query)(q) }

// NewQuery returns the query for a descriptor, which is the JSON text that the compiler writes, and its PTX.
// It reads neither, so it suits a package-level variable; what is wrong with them is an error of each use.
//
// Its faults are placed by the query's name and a line within the query, as in <Circle>:2:7.
func NewQuery(descriptor, ptx string) *Query { return NewQueryAt(descriptor, ptx, "", 0) }

// NewQueryAt is [NewQuery] for a query that starts on a line of a file, where its faults and its code are then placed.
func NewQueryAt(descriptor, ptx, file string, line int) *Query {
	return (*Query)(module.NewQuery(descriptor, ptx, file, line))
}

// SetResidentKernel names the kernel that serves some queries in resident mode. The descriptor is the JSON text
// that the compiler writes, and lists them in the same order. Like [NewQuery], it reads nothing until it is used.
func SetResidentKernel(descriptor, ptx string, queries ...*Query) {
	kernel := module.NewResident(func() (string, string, error) { return descriptor, ptx, nil })
	for _, q := range queries {
		kernel.Serve(q.module())
	}
}

// RegisterCubins takes the contents of the files that `gfqlc generate --cubin` writes. A GPU that one suits loads it
// in place of the very PTX that it was made from. One that is damaged, or that the driver refuses, is passed over.
func RegisterCubins(files ...string) { module.RegisterCubins(files...) }
