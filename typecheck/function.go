package typecheck

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/dsl"
	"github.com/gfqlc/gfqlc/dsl/ast"
	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/builtin"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// Functions checks the CREATE FUNCTION statements of the files, and reads their PTX. A function with a mistake has
// no PTX, but is listed so that its calls can still be checked.
func Functions(files []*ast.File, readFile func(name string) ([]byte, error)) ([]*typed.Function, diag.List) {
	var functions []*typed.Function
	var diags diag.List
	read := map[string]*source.File{} // functions of one file share it, so that it is linked once
	for _, file := range files {
		for _, syntax := range file.Functions {
			if len(functions) == maxFunctions {
				return functions, append(diags, errTooMany(syntax.Name.Span(file.Source), "the sources have", maxFunctions, "functions")).Sorted()
			}
			f, found := declareFunction(file.Source, syntax)
			if first := findFunction(functions, f.Name); first != nil {
				diags = append(diags, errRedeclared(f.Span, "function", f.Name, first.Span))
				continue
			}
			functions, diags = append(functions, f), append(diags, found...)
			if len(found) > 0 {
				continue
			}
			name := filepath.Clean(textOf(syntax.File))
			if !filepath.IsAbs(name) {
				name = filepath.Join(filepath.Dir(file.Source.Name), name)
			}
			if read[name] == nil {
				text, err := readFile(name)
				if err != nil {
					diags = append(diags, errFunctionFile(syntax.File.Span(file.Source), name, err))
					continue
				}
				if len(text) > dsl.MaxSourceBytes {
					diags = append(diags, errTooMany(syntax.File.Span(file.Source), "the file has", dsl.MaxSourceBytes>>20, "MiB"))
					continue
				}
				read[name] = &source.File{Name: name, Text: string(text)}
			}
			f.PTX = read[name]
		}
	}
	return functions, diags.Sorted()
}

func declareFunction(file *source.File, syntax *ast.Function) (f *typed.Function, diags diag.List) {
	f = &typed.Function{Name: syntax.Name.String(), Span: syntax.Name.Span(file), Column: syntax.Result.Column}
	if builtin.Lookup(builtin.Call, f.Name) != nil || builtin.Lookup(builtin.Aggregate, f.Name) != nil {
		diags = append(diags, errFunction(f.Span, "`"+f.Name+"` is a built-in function"))
	}
	resolve := func(part *ast.FunctionType) abi.Type {
		t, problem := resolveType(file, part.Type)
		scalar := t.Kind == abi.Bool || t.Kind.IsNumber() && !t.Kind.IsUnsigned()
		switch at := part.Span(file); {
		case problem != nil:
		case part.Column != f.Column:
			problem = errFunction(at, "the parameters and the result are all columns, or none is")
		case scalar:
			return t
		case t.Kind.IsUnsigned():
			problem = errFunction(at, "the integers of a function are signed")
		case f.Column:
			problem = errFunction(at, "a column holds numbers or `BOOL`")
		case part == syntax.Result:
			problem = errFunction(at, "a function returns a number or `BOOL`")
		case t.Kind == abi.String, t.Kind == abi.List && t.Elem.Kind.IsNumber() && !t.Elem.Kind.IsUnsigned():
			return t
		default:
			problem = errFunction(at, "a function takes numbers, lists of numbers, `STRING` and `BOOL`")
		}
		diags = append(diags, problem)
		return abi.Of(abi.Null) // it fits every use
	}
	for _, param := range syntax.Params {
		f.Params = append(f.Params, resolve(param))
	}
	f.Result = resolve(syntax.Result)
	if _, quoted := syntax.File.(*ast.Literal); !quoted || textOf(syntax.File) == "" {
		diags = append(diags, errFunction(syntax.File.Span(file), "`FROM` takes the name of a file, in quotes"))
	}
	return f, diags
}

// findFunction ignores case, as built-ins do.
func findFunction(functions []*typed.Function, name string) *typed.Function {
	if i := slices.IndexFunc(functions, func(f *typed.Function) bool { return strings.EqualFold(f.Name, name) }); i >= 0 {
		return functions[i]
	}
	return nil
}

func (c *checker) externCall(call *ast.Call, f *typed.Function) *typed.Expr {
	at, args := c.span(call), c.exprs(call.Args)
	switch {
	case call.Star:
		return c.fail(errStarArgument(at, f.Name))
	case call.Distinct:
		return c.fail(errDistinctArgument(at, f.Name))
	case len(args) != len(f.Params):
		return c.fail(errArgumentCount(at, f.Name, len(args), len(f.Params), len(f.Params)))
	}
	for i, want := range f.Params {
		args[i] = c.externArgument(args[i], want)
	}
	e := typed.Operation(typed.OpExtern, at, typed.Wide(f.Result), args...)
	e.Function, e.Type.Nullable = f, e.Type.Nullable || anyNullable(args...)
	return e
}

func (c *checker) externArgument(e *typed.Expr, want abi.Type) *typed.Expr {
	c.infer(e, want, certain)
	switch kind := want.Kind.Wide(); kind {
	case abi.Null:
		return e
	case abi.Double:
		return c.number(e)
	case abi.List:
		return c.needItems(e, want.Elem.Kind.Wide())
	default:
		return c.need(e, kind)
	}
}

// needItems makes sure that e is null or a list whose items are of a kind, or null. Lowering converts integers
// and ANY to floats, which saves a copy of the list.
func (c *checker) needItems(e *typed.Expr, kind abi.Kind) *typed.Expr {
	if e = c.need(e, abi.List); e.Type.Kind != abi.List || e.Type.Elem.Kind == kind {
		return e
	}
	want := abi.ListOf(typed.Widest(c.schema, kind))
	switch have := e.Type.Elem.Kind; {
	case isEmptyList(e):
		e.Type = want
		return e
	case kind == abi.Double && (have == abi.Int64 || have == abi.Any):
		return e
	case have == abi.Any || have == abi.Null:
		item := c.itemVar(e.Span, "", e)
		value := c.need(typed.Use(e.Span, item), kind)
		return overList(typed.OpComprehension, e.Span, abi.ListOf(want.Elem.OrNull()), []*typed.Var{item}, e, typed.Constant(e.Span, true), value)
	default:
		return c.fail(errWrongType(e, "`"+spell(want)+"`"))
	}
}
