package typecheck

import (
	"regexp"
	"slices"

	"github.com/gfqlc/gfqlc/dsl/chain"
	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

type searchedCell struct {
	name  string
	value typed.Term
}

var numeral = regexp.MustCompile(`^[0-9.-]+$`)

// searchCells tests whether one of some cells has a text, and is never null. Unless they are named, those are the strings
// and, for a term that may be a numeral, the integers.
func (t *ChainChecker) searchCells(at source.Span, cells []searchedCell, s chain.Search, named []chain.Name) *typed.Expr {
	for _, name := range named {
		if !slices.ContainsFunc(cells, func(cell searchedCell) bool { return cell.name == name.Text }) {
			return t.fail(diag.New(diag.UnknownProperty, name.Span, "there is no column `%s` to search", name.Text))
		}
	}
	term, written := s.Pattern.Data.(string)
	var tests []*typed.Expr
	for _, cell := range cells {
		text, kind := cell.value, cell.value().Type.Kind
		switch {
		case named != nil && !slices.ContainsFunc(named, func(name chain.Name) bool { return name.Text == cell.name }), kind == abi.Null:
			continue
		case kind == abi.String:
		case kind == abi.Bool && named != nil:
			text = func() *typed.Expr {
				return t.cases(at, cell.value(), typed.Constant(at, "True"), typed.Logic(typed.OpNot, at, cell.value()), typed.Constant(at, "False"), typed.Constant(at, nil))
			}
		case kind == abi.Int64 && (named != nil || numeral.MatchString(term) || !written && !s.Regex):
			text = func() *typed.Expr { return t.call(at, "toString", cell.value()) }
		case named != nil:
			return t.fail(diag.Unsupported(at, "a search in `"+cell.name+"`, which holds neither strings, integers nor booleans"))
		default:
			continue
		}
		tests = append(tests, t.searchCell(at, text, s))
	}
	if len(tests) == 0 {
		return typed.Constant(at, false)
	}
	return t.coalesce(at, []*typed.Expr{connectAll(typed.OpOr, at, tests), typed.Constant(at, false)})
}

// searchAny checks GFQL's searchAny(element, term, options).
func (c *checker) searchAny(at source.Span, args []*typed.Expr) *typed.Expr {
	x, term := args[0], c.need(args[1], abi.String)
	s := chain.Search{Pattern: &chain.Value{Span: term.Span, Data: term.Text}, Flags: "i"}
	switch kind := x.Type.Kind; {
	case anyInvalid(x, term):
		return invalidAt(at)
	case kind != abi.Node && kind != abi.Rel && len(x.Type.Fields) == 0:
		return c.fail(errWrongType(x, "a node or a relationship"))
	case term.Op == typed.OpParam:
		s.Pattern.Data = chain.Param(term.Text)
	case term.Op != typed.OpString:
		return c.fail(diag.Unsupported(term.Span, "a computed term in `searchAny`").WithHelp("write a string or a parameter"))
	}
	var named []chain.Name
	if len(args) > 2 {
		var problem *diag.Diagnostic
		if named, problem = searchOptions(args[2], &s); problem != nil {
			return c.fail(problem)
		}
	}
	return c.once(x, func(x typed.Term) *typed.Expr {
		var cells []searchedCell
		for _, name := range slices.Compact(slices.Sorted(slices.Values(c.keysOf(x().Type)))) {
			if name != RowColumn {
				cells = append(cells, searchedCell{name, func() *typed.Expr { return c.property(at, x(), name, at) }})
			}
		}
		return (&ChainChecker{checker: c}).searchCells(at, cells, s, named)
	})
}

func searchOptions(options *typed.Expr, s *chain.Search) (columns []chain.Name, _ *diag.Diagnostic) {
	wrong := diag.New(diag.BadArgument, options.Span, "the options of `searchAny` are `caseSensitive`, `regex` and `columns`, written out in a map")
	if options.Op != typed.OpMap {
		return nil, wrong
	}
	for i, value := range options.Args {
		switch name := options.Names[i]; {
		case name == "regex" && value.Op == typed.OpBool:
			s.Regex = value.Int != 0
		case name == "caseSensitive" && value.Op == typed.OpBool:
			if value.Int != 0 {
				s.Flags = ""
			}
		case name == "columns" && value.Op == typed.OpList && len(value.Args) > 0:
			for _, column := range value.Args {
				if column.Op != typed.OpString {
					return nil, wrong
				}
				columns = append(columns, chain.Name{Span: column.Span, Text: column.Text})
			}
		default:
			return nil, wrong
		}
	}
	return columns, nil
}
