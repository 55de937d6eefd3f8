package kernel

import "slices"

// Linked is a function that comes as PTX, with all that it needs.
type Linked struct {
	Name string
	// Params and Results have 32 or 64 bits.
	Params, Results []Type
	// Parts are statements of a module, each after those that it needs. Functions from one file share the parts
	// that are equal.
	Parts []string
	// Needs is what the file was written for.
	Needs Level
}

// Level is a version of PTX and an architecture.
type Level struct {
	Major, Minor int
	// Arch and Variant are 90 and "a" for sm_90a.
	Arch    int
	Variant string
}

// Max returns the later version with the later architecture.
func (l Level) Max(other Level) Level {
	if other.Major > l.Major || other.Major == l.Major && other.Minor > l.Minor {
		l.Major, l.Minor = other.Major, other.Minor
	}
	// The variant "a" includes "f", and both include the plain architecture.
	if other.Arch > l.Arch || other.Arch == l.Arch && other.Variant != "" && l.Variant != "a" {
		l.Arch, l.Variant = other.Arch, other.Variant
	}
	return l
}

// Link returns the function by which to call linked code. Its name must settle all else.
func (b *Builder) Link(code *Linked) *Func {
	return b.define(code.Name, nil, func() {
		f := b.block.Func
		f.Linked = code
		for _, t := range code.Params {
			f.Params = append(f.Params, b.newReg(t))
		}
		for _, t := range code.Results {
			f.Results = append(f.Results, Operand{Type: t})
		}
	})
}

// AtStart runs body with code going to the start of the current function, to declare variables that outlive every
// loop. It must use no value but constants.
func (b *Builder) AtStart(body func()) {
	top := b.block.Func.Body
	top.Instrs = slices.Insert(top.Instrs, 0, &Instr{Op: OpInline, Body: b.nested(body)})
}
