package extern

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// scalars gives the C type and the size of each kind that is passed by value, or as an item.
var scalars = map[abi.Kind]struct {
	name  string
	bytes int
}{
	abi.Bool: {"bool", 1}, abi.Int8: {"int8_t", 1}, abi.Int16: {"int16_t", 2}, abi.Int32: {"int32_t", 4},
	abi.Int64: {"int64_t", 8}, abi.Float: {"float", 4}, abi.Double: {"double", 8},
}

// Bytes returns the size in C of a BOOL or a number. One of fewer than 4 is passed as 4.
func Bytes(kind abi.Kind) int { return scalars[kind].bytes }

// parameter is a parameter or a result in C.
type parameter struct {
	text  string
	bits  int
	float bool
}

func byValue(kind abi.Kind, name string) parameter {
	return parameter{strings.TrimSpace(scalars[kind].name + " " + name), 8 * max(Bytes(kind), 4), kind.Wide() == abi.Double}
}

func pointer(to, name string) parameter { return parameter{text: to + " *" + name, bits: 64} }

func count(name string) parameter { return parameter{text: "int " + name, bits: 32} }

// signature is the calling convention, as docs/functions.md gives it. Lowering passes the arguments in this order.
type signature struct{ params, results []parameter }

func signatureOf(f *typed.Function) (s signature) {
	for i, t := range f.Params {
		name := fmt.Sprintf("arg%d", i+1)
		switch {
		case f.Column:
			s.params = append(s.params, pointer("const "+scalars[t.Kind].name, name))
		case t.Kind == abi.String:
			s.params = append(s.params, pointer("const char", name), count(name+"_length"))
		case t.Kind == abi.List:
			s.params = append(s.params, pointer("const "+scalars[t.Elem.Kind].name, name), count(name+"_length"))
		default:
			s.params = append(s.params, byValue(t.Kind, name))
		}
	}
	if f.Column {
		s.params = append(s.params, pointer(scalars[f.Result.Kind].name, "out"), count("rows"), count("block"), count("blocks"))
	} else {
		s.results = []parameter{byValue(f.Result.Kind, "")}
	}
	return s
}

// declaration formats the signature in CUDA C++.
func (s signature) declaration(name string) string {
	result, params := "void", make([]string, len(s.params))
	if len(s.results) > 0 {
		result = s.results[0].text
	}
	for i, p := range s.params {
		params[i] = p.text
	}
	return fmt.Sprintf(`extern "C" __device__ %s %s(%s)`, result, name, strings.Join(params, ", "))
}

func registerTypes(params []parameter) []kernel.Type {
	types := make([]kernel.Type, len(params))
	for i, p := range params {
		types[i] = kernel.TypeU32
		if p.bits == 64 {
			types[i] = kernel.TypeU64
		}
	}
	return types
}

// compare returns the first way in which a function differs from the signature.
func (s signature) compare(f *item) *flaw {
	params, results := split(f.params), split(f.results)
	switch name := f.names[0]; {
	case len(params) != len(s.params):
		return flawAt(name, "it takes %s, not %d", plural(len(params), "parameter"), len(s.params))
	case len(results) != len(s.results):
		return flawAt(name, "it returns %s, not %d", plural(len(results), "value"), len(s.results))
	}
	for i, want := range s.params {
		if found := want.misfit(params[i]); found != "" {
			return flawAt(placeOf(params[i], f), "parameter %d is %s, not `%s`", i+1, found, want.text)
		}
	}
	for i, want := range s.results {
		if found := want.misfit(results[i]); found != "" {
			return flawAt(placeOf(results[i], f), "the result is %s, not `%s`", found, want.text)
		}
	}
	return nil
}

func placeOf(declared []token, f *item) token {
	if at := slices.IndexFunc(declared, token.isName); at >= 0 {
		return declared[at]
	}
	return f.names[0]
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

var typePattern = regexp.MustCompile(`^\.([bsuf])(\d+)$`)

// misfit describes a parameter in PTX if it cannot be p. One that is untyped, as nvcc's are, tells only its width.
func (p parameter) misfit(declared []token) string {
	if slices.ContainsFunc(declared, func(t token) bool { return t.text == "[" }) {
		return "a struct"
	}
	for _, t := range declared {
		switch groups := typePattern.FindStringSubmatch(t.text); {
		case groups == nil:
		case number(groups[2]) != p.bits:
			return groups[2] + " bits wide"
		case groups[1] != "b" && (groups[1] == "f") != p.float:
			return "a `" + t.text + "`"
		default:
			return ""
		}
	}
	return "of no type that C has"
}
