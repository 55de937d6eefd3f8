// Package extern takes a user's function out of a PTX file, as nvcc writes it, to be linked into a kernel. It
// defines the C calling convention, and holds the function to it. It is the compiler's own and no API.
package extern

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// Check reports why a function cannot be linked as it is declared, or returns nil.
func Check(f *typed.Function) *diag.Diagnostic {
	_, problem := Link(f)
	return problem
}

// Link returns a function with what it needs of its file, under names that no other file and no kernel has.
func Link(f *typed.Function) (*kernel.Linked, *diag.Diagnostic) {
	m, flaw := read(f.PTX.Text)
	if flaw != nil {
		return nil, report(f, flaw.at, "`%s` cannot be read as PTX: %s", f.PTX.Name, flaw.message).
			WithHelp("make it with `nvcc -ptx -rdc=true`")
	}
	want := signatureOf(f)
	root := m.named[f.Name]
	if root == nil || root.kind != function || !root.defined {
		return nil, m.missing(f, want.declaration(f.Name))
	}
	if flaw := want.compare(root); flaw != nil {
		return nil, report(f, flaw.at, "`%s` in `%s` does not fit its declaration: %s", f.Name, f.PTX.Name, flaw.message).
			WithHelp("the declaration stands for `%s`", want.declaration(f.Name))
	}
	needed, problem := m.needs(f, root)
	if problem != nil {
		return nil, problem
	}
	prefix := m.prefix()
	return &kernel.Linked{
		Name: prefix + f.Name, Params: registerTypes(want.params), Results: registerTypes(want.results),
		Parts: m.parts(needed, prefix), Needs: m.level,
	}, nil
}

// report blames the declaration, and shows the place in the PTX unless that is the zero token.
func report(f *typed.Function, at token, format string, args ...any) *diag.Diagnostic {
	d := diag.New(diag.BadFunction, f.Span, format, args...)
	if at != (token{}) {
		return d.WithLabel(at.span(f.PTX), "here")
	}
	return d
}

// missing explains why the file has no such function.
func (m *module) missing(f *typed.Function, declaration string) *diag.Diagnostic {
	at, help := token{}, "define it as `"+declaration+"`, and compile with `nvcc -ptx -rdc=true`"
	var others []string
	for _, name := range slices.Sorted(maps.Keys(m.named)) {
		switch it := m.named[name]; {
		case it.kind == variable || !it.defined:
		case name != f.Name && !isMangled(name, f.Name):
			others = append(others, name)
		case it.kind == entry:
			at, help = it.names[0], "it is `__global__`; define it as `"+declaration+"`"
		default:
			at, help = it.names[0], "C++ has mangled its name; define it as `"+declaration+"`"
		}
	}
	if i := slices.IndexFunc(others, func(name string) bool { return strings.EqualFold(name, f.Name) }); i >= 0 && at.text == "" {
		at, help = m.named[others[i]].names[0], "did you mean `"+others[i]+"`?"
	}
	return report(f, at, "`%s` defines no device function `%s`", f.PTX.Name, f.Name).WithHelp("%s", help)
}

// isMangled reports whether a symbol is what C++ makes of a function's name.
func isMangled(symbol, name string) bool {
	return strings.HasPrefix(symbol, "_Z") && strings.Contains(symbol, strconv.Itoa(len(name))+name)
}
