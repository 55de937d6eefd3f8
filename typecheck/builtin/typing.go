package builtin

import (
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

var (
	aNull      = always(abi.Of(abi.Null))
	aBool      = always(abi.Of(abi.Bool))
	anInt      = always(abi.Of(abi.Int64))
	aFloat     = always(abi.Of(abi.Double))
	aString    = always(abi.Of(abi.String))
	aDate      = always(abi.Of(abi.Date))
	aTimestamp = always(abi.Of(abi.Timestamp))
	aDateTime  = always(abi.Of(abi.DateTime))
	aDecimal   = always(abi.Of(abi.Decimal))
	aUUID      = always(abi.Type{Kind: abi.String, Details: abi.Details{UUID: true}})
	anInterval = always(abi.Of(abi.Interval))
	aMap       = always(abi.Of(abi.Map))
	someTexts  = always(abi.ListOf(abi.Of(abi.String)))
	anything   = always(typed.Anything)
)

func always(t abi.Type) Typing { return func(*abi.Schema, []abi.Type) abi.Type { return t } }

func maybe(kind abi.Kind) Typing { return always(abi.Of(kind).OrNull()) }

// idOf names a kind in the ID of an overload.
func idOf(kind abi.Kind) string { return strings.ToLower(kind.String()) }

func theFirst(_ *abi.Schema, args []abi.Type) abi.Type { return args[0] }

func anItem(_ *abi.Schema, args []abi.Type) abi.Type { return args[0].Elem.OrNull() }

// joined is a list of the items of the arguments that are lists, and of the other arguments themselves.
func joined(_ *abi.Schema, args []abi.Type) abi.Type {
	items := func(t abi.Type) abi.Type {
		if t.Kind == abi.List {
			return *t.Elem
		}
		return t
	}
	return abi.ListOf(typed.Unite(items(args[0]), items(args[1])))
}

func aValue(_ *abi.Schema, args []abi.Type) abi.Type {
	if len(args[0].Fields) == 0 {
		return typed.Anything
	}
	t := abi.Of(abi.Null)
	for _, f := range args[0].Fields {
		t = typed.Unite(t, f.Type)
	}
	return t
}

func listOfAll(kind abi.Kind) Typing {
	return func(schema *abi.Schema, _ []abi.Type) abi.Type { return abi.ListOf(typed.Widest(schema, kind)) }
}

// anEndpoint is a node of the tables that end picks from the pairs of a relationship.
func anEndpoint(end func(abi.Pair) int) Typing {
	return func(schema *abi.Schema, args []abi.Type) abi.Type {
		var tables []int
		for _, table := range args[0].Tables {
			for _, pair := range schema.Rels[table].Pairs {
				tables = append(tables, end(pair))
			}
		}
		slices.Sort(tables)
		return abi.Type{Kind: abi.Node, Tables: slices.Compact(tables)}
	}
}
