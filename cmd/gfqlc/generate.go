package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc"
	"github.com/gfqlc/gfqlc/dsl"
	"github.com/gfqlc/gfqlc/internal/outdir"
)

// packageFlags say where a Go package goes.
type packageFlags struct {
	Output  string `short:"o" placeholder:"DIR" default:"." help:"The folder to write to (default: the current one)."`
	Package string `placeholder:"NAME" help:"The Go package's name (default: that of the folder's Go files, or of the folder)."`
}

func (f *packageFlags) packageName() (string, error) {
	if f.Package != "" {
		return f.Package, nil
	}
	name, err := outdir.PackageName(f.Output)
	if err != nil {
		return "", usageError{err}
	}
	return name, nil
}

type generateCommand struct {
	sourceFlags
	packageFlags
	Check bool `help:"Write nothing, and fail if the generated files are stale."`
	Arrow bool `help:"Also write FromArrow, which builds a graph from Arrow records in memory."`

	Resident   []string `xor:"resident" placeholder:"NAME" help:"The queries of the resident kernel (default: all)."`
	NoResident bool     `xor:"resident" help:"Write no resident kernel."`
}

func (c *generateCommand) Run() error {
	program, err := c.compile()
	if err != nil {
		return err
	}
	name, err := c.packageName()
	if err != nil {
		return err
	}
	files, err := program.GoPackage(name)
	if err != nil {
		return err
	}
	changes, err := outdir.Compare(c.Output, files)
	if err != nil {
		return err
	}
	stale := slices.Concat(changes.Write, changes.Remove)
	switch {
	case len(stale) == 0:
		return nil
	case c.Check:
		return fmt.Errorf("stale in %s: %s; run `gfqlc generate`", c.Output, strings.Join(stale, ", "))
	default:
		return changes.Apply()
	}
}

// compile names the sources from the output folder. Their names are part of the output, which must not depend
// on where the command ran.
func (c *generateCommand) compile() (*gfqlc.Program, error) {
	sources, err := c.read()
	if err != nil {
		return nil, err
	}
	renamed := slices.Clone(sources)
	for i := range renamed {
		if renamed[i].Name, err = relative(c.Output, renamed[i].Name); err != nil {
			return nil, err
		}
	}
	options := gfqlc.Options{Lenient: c.Lenient, Resident: c.Resident, Arrow: c.Arrow}
	if c.NoResident {
		options.Resident = []string{}
	}
	fromOutput := options
	fromOutput.ReadFile = c.readFromOutput
	if program, err := gfqlc.Compile(renamed, fromOutput); err == nil {
		return program, nil
	} else if errors.Is(err, gfqlc.ErrUnknownQuery) {
		return nil, usageError{err}
	}
	return gfqlc.Compile(sources, options) // for reports with the names that the user gave
}

// readFromOutput reads the PTX of a function, whose path follows from the name of its source.
func (c *generateCommand) readFromOutput(name string) ([]byte, error) {
	dir, err := filepath.Abs(c.Output)
	if err != nil {
		return nil, err
	}
	if !filepath.IsAbs(name) {
		name = filepath.Join(dir, name)
	}
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() || info.Size() > dsl.MaxSourceBytes {
		return nil, os.ErrInvalid // the second compilation gives the reason
	}
	return os.ReadFile(name)
}

func relative(dir, path string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	if path, err = filepath.Abs(path); err != nil {
		return "", err
	}
	if path, err := filepath.Rel(dir, path); err == nil {
		return filepath.ToSlash(path), nil
	}
	return filepath.Base(path), nil // it is on another volume
}
