package typed

import (
	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// Function is a user's function in PTX, as CREATE FUNCTION declares it.
type Function struct {
	Name string
	Span source.Span
	// Params and Result are as declared, narrow kinds included. Neither is nullable.
	Params []abi.Type
	Result abi.Type
	// Column is set for the form that takes all rows at once, and is called by whole blocks.
	Column bool
	// PTX is the file that defines it.
	PTX *source.File
}
