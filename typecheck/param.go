package typecheck

import (
	"maps"
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/dsl/ast"
	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// A parameter without a type is an invalid operand. The places that meet one say what they expected, and the query
// is checked again with what was learned. So any use can settle a parameter, whichever comes first in the text.

// evidence is how sure a use is of the type that it expects.
type evidence bool

const (
	// guessed is for a use that would accept other types too, as "$x > 0" would a float.
	guessed evidence = false
	certain evidence = true
)

type param struct {
	name  string
	index int
	first source.Span
	// Each of these types is nil until it is known. Given is that of the value, from the options.
	settled, given, guess *abi.Type
	declared              bool
	// nullable is set if the query tests for null, or the value is null. A declared type ignores it.
	nullable bool
}

func (p *param) typ() abi.Type {
	switch {
	case p.settled == nil:
		return abi.Of(typed.Invalid)
	case p.nullable && !p.declared:
		return p.settled.OrNull()
	default:
		return *p.settled
	}
}

// params are the parameters of a query. They outlast a pass.
type params struct {
	// list is in the order of first use.
	list   []*param
	byName map[string]*param
	// learned is set when a pass finds out something that its earlier part did not know.
	learned bool
	options Options
	// declared holds the types that directives give.
	declared map[string]abi.Type
}

// named returns a parameter, and adds it at its first use.
func (ps *params) named(at source.Span, name string) *param {
	p := ps.byName[name]
	if p != nil {
		return p
	}
	p = &param{name: name, index: len(ps.list), first: at}
	if given, ok := ps.options.ParamTypes[name]; ok {
		p.given, p.nullable = &given, given.Nullable
		if ps.options.Lenient {
			p.settled = p.given
		}
	}
	if t, ok := ps.declared[name]; ok {
		p.settled, p.declared = &t, true
	}
	ps.list, ps.byName[name] = append(ps.list, p), p
	return p
}

func declareParams(file *source.File, query *ast.Query, options Options) (*params, diag.List) {
	ps := &params{byName: map[string]*param{}, options: options, declared: map[string]abi.Type{}}
	maps.Copy(ps.declared, options.DeclaredTypes)
	var diags diag.List
	seen := map[string]source.Span{}
	for _, decl := range query.Params {
		name, at := decl.Name(), decl.Span(file)
		t, problem := resolveType(file, decl.Type)
		switch first, taken := seen[name]; {
		case problem != nil:
			diags = append(diags, problem)
		case taken:
			diags = append(diags, errRedeclared(at, "parameter", "$"+name, first))
		default:
			t.Nullable = decl.Nullable
			ps.declared[name], seen[name] = t, at
		}
	}
	for i, token := range query.Tokens {
		// A file of JSON is one token, without a type.
		if raw, isParam := strings.CutPrefix(token.Value, "$"); isParam && token.Type != 0 {
			ps.named(ast.At{Tokens: query.Tokens[i : i+1]}.Span(file), ast.Unquote(raw))
		}
	}
	return ps, diags
}

// unused reports the directives without a parameter. Those in a chain's strings are known only once it is checked.
func (ps *params) unused(file *source.File, query *ast.Query) diag.List {
	var diags diag.List
	for _, decl := range query.Params {
		if ps.byName[decl.Name()] == nil {
			diags = append(diags, errUnusedParam(decl.Span(file), decl.Name(), ps.fields()))
		}
	}
	return diags
}

// advance reports whether another pass is needed. If the last one learned nothing, it turns to weaker evidence.
func (ps *params) advance(lenient bool) bool {
	fallbacks := []func(*param) *abi.Type{
		func(p *param) *abi.Type { return p.given },
		func(p *param) *abi.Type { return p.guess },
	}
	if lenient {
		fallbacks = append(fallbacks, func(*param) *abi.Type { return new(typed.Anything) })
	}
	again := ps.learned
	ps.learned = false
	for i := 0; !again && i < len(fallbacks); i++ {
		for _, p := range ps.list {
			if p.settled == nil {
				p.settled = fallbacks[i](p)
				again = again || p.settled != nil
			}
		}
	}
	return again
}

func (ps *params) untyped() diag.List {
	var diags diag.List
	for _, p := range ps.list {
		if p.settled == nil {
			diags = append(diags, errUntypedParam(p.first, p.name))
		}
	}
	return diags
}

func (ps *params) fields() []abi.Field {
	var fields []abi.Field
	for _, p := range ps.list {
		fields = append(fields, abi.Field{Name: p.name, Type: p.typ()})
	}
	return fields
}

func (c *checker) param(at source.Span, name string) *typed.Expr {
	p := c.params.named(at, name)
	c.repertoire.Admit(p.typ())
	return &typed.Expr{Op: typed.OpParam, Span: at, Type: typed.Wide(p.typ()), Int: int64(p.index), Text: p.name}
}

// expectNull notes that the query is prepared for e to be null, which a parameter then may be.
func (c *checker) expectNull(e *typed.Expr) {
	if e = c.origin(e); e.Op != typed.OpParam {
		return
	}
	if p := c.params.list[e.Int]; !p.nullable && !p.declared {
		p.nullable, c.params.learned = true, true
	}
}

func (c *checker) inferKind(e *typed.Expr, kind abi.Kind, how evidence) {
	if kind == abi.List || kind == abi.Map {
		how = guessed // another use may tell what is inside
	}
	c.infer(e, typed.Widest(c.schema, kind), how)
}

// infer passes the type that is expected of e, if that is invalid, down to the parameters that it depends on.
func (c *checker) infer(e *typed.Expr, want abi.Type, how evidence) {
	if !isInvalid(e) || !canPass(want) || !c.spend(e.Span) {
		return
	}
	switch want = want.NotNull(); e.Op {
	case typed.OpParam:
		c.params.learn(c.params.list[e.Int], want, how)
	case typed.OpVar:
		if f := c.facts[e.Var]; f.item {
			c.infer(f.source, abi.ListOf(want), how)
		} else if f.source != nil {
			c.infer(f.source, want, how)
		}
	case typed.OpList:
		if want.Kind == abi.List {
			for _, item := range e.Args {
				c.infer(item, *want.Elem, how)
			}
		}
	case typed.OpCoalesce, typed.OpCase:
		for i, arg := range e.Args {
			if e.Op == typed.OpCoalesce || i%2 == 1 || i == len(e.Args)-1 {
				c.infer(arg, want, how)
			}
		}
	case typed.OpLet:
		c.infer(e.Args[1], want, how)
	case typed.OpCall:
		c.inferFromResult(e, want.Kind, how)
	default:
	}
}

func (ps *params) learn(p *param, want abi.Type, how evidence) {
	switch {
	case p.settled != nil:
	case how == certain && want.Kind != abi.Any:
		if p.given != nil {
			want = fitted(want, *p.given)
		}
		p.settled, ps.learned = &want, true
	case p.guess == nil:
		p.guess = &want
	}
}

// fitted returns the type that a use expects, except in the parts where the given value would change by taking it.
func fitted(want, given abi.Type) abi.Type {
	switch {
	case keepsItsType(given, want):
		given.Nullable = given.Nullable || want.Nullable
		return given
	case want.Kind == abi.Uint64: // a float, or the text of a large number, may be negative or have a fraction
		want.Kind = abi.Decimal
	case want.Kind == abi.List && given.Kind == abi.List:
		if given.Elem.Kind == abi.Any && want.Elem.Kind.Wide() == abi.Double { // integers among floats
			return given
		}
		want.Elem = new(fitted(*want.Elem, *given.Elem))
	case want.Kind == abi.Map && given.Kind == abi.Map:
		want.Fields = slices.Clone(want.Fields)
		for i, field := range want.Fields {
			if at := slices.IndexFunc(given.Fields, func(f abi.Field) bool { return f.Name == field.Name }); at >= 0 {
				want.Fields[i].Type = fitted(field.Type, given.Fields[at].Type)
			}
		}
	}
	return want
}

// keepsItsType reports whether a value would change by taking the type of what it is compared with. An integer column may
// well be compared with 2.5, and an integer that is compared with a float must still divide as an integer. Only a float
// beside an exact number gives way, since it stands for the digits that were written.
func keepsItsType(given, peer abi.Type) bool {
	if isNumeric(given.Kind) && isNumeric(peer.Kind) {
		return given.Kind != peer.Kind && (given.Kind != abi.Double || peer.Kind == abi.Int64)
	}
	return peer.Kind == abi.Interval && given.Kind == abi.Interval && given.Unit == abi.Nanosecond
}

// canPass reports whether a caller can supply a value of type t.
func canPass(t abi.Type) bool {
	switch t.Kind {
	case typed.Invalid, abi.Null, abi.Node, abi.Rel, abi.Path:
		return false
	case abi.List:
		return canPass(*t.Elem)
	default:
		return !slices.ContainsFunc(t.Fields, func(f abi.Field) bool { return !canPass(f.Type) })
	}
}
