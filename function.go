package gfqlc

import (
	"errors"
	"os"

	"github.com/gfqlc/gfqlc/dsl/ast"
	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/ir/extern"
	"github.com/gfqlc/gfqlc/typecheck"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// declareFunctions checks each CREATE FUNCTION against its PTX, whether or not a query calls it.
func declareFunctions(files []*ast.File, readFile func(string) ([]byte, error)) ([]*typed.Function, diag.List) {
	if readFile == nil {
		readFile = readRegularFile
	}
	functions, diags := typecheck.Functions(files, readFile)
	for _, f := range functions {
		if f.PTX == nil {
			continue
		}
		if problem := extern.Check(f); problem != nil {
			diags = append(diags, problem)
		}
	}
	return functions, diags
}

// readRegularFile refuses pipes and devices, which may never end.
func readRegularFile(name string) ([]byte, error) {
	if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("not a regular file")
	}
	return readBounded(name)
}
