package typecheck

import (
	"slices"

	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/builtin"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// property checks x.key.
func (c *checker) property(at source.Span, x *typed.Expr, key string, keyAt source.Span) *typed.Expr {
	switch kind := x.Type.Kind; {
	case kind == abi.Node || kind == abi.Rel:
		if e := c.graph.addedValue(at, kind, x, key); e != nil {
			return e
		}
	case kind == abi.Any && (c.graph.added(abi.Node).Index(key) >= 0 || c.graph.added(abi.Rel).Index(key) >= 0):
		return c.once(x, func(x typed.Term) *typed.Expr {
			var args []*typed.Expr
			for _, kind := range []abi.Kind{abi.Node, abi.Rel} {
				if e := c.graph.addedValue(at, kind, x(), key); e != nil {
					args = append(args, typed.InSet(at, e.Set, x()), e)
				}
			}
			return c.cases(at, append(args, c.storedProperty(at, x(), key, keyAt))...)
		})
	}
	return c.storedProperty(at, x, key, keyAt)
}

// storedProperty is property without the columns that the query has added.
func (c *checker) storedProperty(at source.Span, x *typed.Expr, key string, keyAt source.Span) *typed.Expr {
	e := propertyOf(at, typed.Anything, x, key)
	switch x.Type.Kind {
	case typed.Invalid:
		if builtin.Lookup(builtin.Field, key) == nil { // a temporal value would do as well as a map
			c.inferKind(x, abi.Map, guessed)
		}
	case abi.Null:
		e.Type = x.Type
	case abi.Any:
		c.declaredProperty(typed.Widest(c.schema, abi.Node), key)
		c.declaredProperty(typed.Widest(c.schema, abi.Rel), key)
		if field := builtin.Lookup(builtin.Field, key); field != nil {
			e.Overloads = c.resolved(c.candidates(field, e.Args), e.Args)
		}
	case abi.Date, abi.Timestamp, abi.Interval, abi.LocalTime, abi.Time, abi.LocalDateTime, abi.DateTime:
		return c.temporalField(at, x, key, keyAt)
	case abi.Node, abi.Rel, abi.Map:
		t, found := c.declaredProperty(x.Type, key)
		if !found && !c.lenient {
			return c.fail(errUnknownProperty(keyAt, key, c.owners(x.Type), c.keysOf(x.Type)))
		}
		if e.Type = typed.Wide(t); !found && x.Type.Kind != abi.Map {
			c.noteAbsent(key)
		}
		return c.frameCell(e)
	default:
		return c.fail(errWrongType(x, "a node, a relationship, a map or a temporal value"))
	}
	return e
}

// layouts returns the columns of each table that a node or a relationship can be in, or the fields of a map.
func (c *checker) layouts(t abi.Type) []abi.Columns {
	if t.Kind == abi.Map {
		return []abi.Columns{t.Fields}
	}
	layouts := make([]abi.Columns, len(t.Tables))
	for i, table := range t.Tables {
		if t.Kind == abi.Node {
			layouts[i] = c.schema.Nodes[table].Columns
		} else {
			layouts[i] = c.schema.Rels[table].Columns
		}
	}
	return layouts
}

// declaredProperty returns the type of a key of a node, a relationship or a map, with its numbers as narrow as they
// were declared. It is the type of null if there is no such key. The columns join the repertoire.
func (c *checker) declaredProperty(owner abi.Type, key string) (t abi.Type, found bool) {
	if owner.Kind == abi.Map && owner.Elem != nil {
		return owner.Elem.OrNull(), true
	} else if owner.Kind == abi.Map && len(owner.Fields) == 0 {
		return typed.Anything, true
	}
	t, nullable := abi.Of(abi.Null), owner.Nullable
	scanned := 0
	for _, columns := range c.layouts(owner) {
		scanned += 16 + len(columns)
		i := columns.Index(key)
		if i >= 0 && owner.Kind != abi.Map {
			c.repertoire.Admit(columns[i].Type)
		}
		switch {
		case i < 0:
			nullable = true
		case found:
			t = typed.Unite(t, columns[i].Type)
		default:
			t, found = columns[i].Type, true
		}
	}
	c.work += scanned / 512
	t.Nullable = t.Nullable || nullable
	return t, found
}

// declaredType returns the type of e, but as narrow as the column if e is no more than a property.
func (c *checker) declaredType(e *typed.Expr) abi.Type {
	origin := c.origin(e)
	if stored := c.withNaN[origin]; stored != nil && c.frames != nil {
		return c.declaredType(stored).OrNull()
	} else if declared := c.facts[origin.Var].declared; declared != nil {
		return declared.OrNull()
	}
	if origin.Op != typed.OpProperty || origin.Args[0].Type.Kind != abi.Node && origin.Args[0].Type.Kind != abi.Rel {
		return e.Type
	}
	t, _ := c.declaredProperty(origin.Args[0].Type, origin.Text)
	t.Nullable = e.Type.Nullable
	return t
}

func (c *checker) keysOf(t abi.Type) []string {
	var keys []string
	if t.Kind != abi.Map {
		keys = fieldNames(c.graph.added(t.Kind))
	}
	for _, columns := range c.layouts(t) {
		keys = append(keys, fieldNames(columns)...)
	}
	return keys
}

// owners names what lacks a property.
func (c *checker) owners(t abi.Type) []string {
	if t.Kind == abi.Map {
		return []string{t.NotNull().String()}
	}
	return c.tableNames(t.Kind, t.Tables)
}

func (c *checker) temporalField(at source.Span, x *typed.Expr, key string, keyAt source.Span) *typed.Expr {
	fits := func(name string) bool {
		field := builtin.Lookup(builtin.Field, name)
		return field != nil && len(c.candidates(field, []*typed.Expr{x})) > 0
	}
	if fits(key) {
		return c.apply(at, builtin.Lookup(builtin.Field, key), x)
	}
	fields := slices.DeleteFunc(builtin.Names(builtin.Field), func(name string) bool { return !fits(name) })
	return c.fail(errUnknownProperty(keyAt, key, []string{x.Type.Kind.String()}, fields))
}

// index checks x[index]. With a key that is written out it is a property, which has a more exact type.
func (c *checker) index(at source.Span, x, index *typed.Expr) *typed.Expr {
	if kind := x.Type.Kind; index.Op == typed.OpString && (kind == abi.Node || kind == abi.Rel || kind == abi.Map) {
		return c.property(at, x, index.Text, index.Span)
	}
	if index.Type.Kind != abi.Int64 && len(c.addedTo(x)) > 0 {
		if x.Type.Kind == abi.Any {
			return c.once(x, func(x typed.Term) *typed.Expr { return c.operate(at, builtin.Subscript, c.openedIfAdded(at, x), index) })
		}
		x = c.allProperties(at, x)
	}
	return c.operate(at, builtin.Subscript, x, index)
}
