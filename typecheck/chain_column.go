package typecheck

import (
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/dsl/chain"
	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// A chain sees all tables of a kind as one. Its columns are, in order of precedence: those that the query added, the
// properties of any table, and these, which are derived.
const (
	labelPrefix  = "label__"
	typeColumn   = "type"
	sourceColumn = "src"
	targetColumn = "dst"
)

// Elements is the nodes or the relationships that a stage of a chain sees.
type Elements struct {
	// Kind is abi.Node or abi.Rel.
	Kind   abi.Kind
	Tables []int
	// Set is nil for all elements of the tables.
	Set   *typed.Set
	Added []AddedColumn
}

// AddedColumn is a column that the query has given to elements.
type AddedColumn struct {
	Name  string
	Value func(x *typed.Var) *typed.Expr
	// Flagged, if set, holds those of the elements in Elements.Set for which the value is true.
	Flagged *typed.Set
}

// Column returns the added column of a name, or nil.
func (s Elements) Column(name string) *AddedColumn {
	if i := slices.IndexFunc(s.Added, func(column AddedColumn) bool { return column.Name == name }); i >= 0 {
		return &s.Added[i]
	}
	return nil
}

// isDerived reports whether no added column and no property has this name.
func (t *ChainChecker) isDerived(s Elements, name string) bool {
	_, stored := t.declaredProperty(typed.Widest(t.schema, s.Kind), name)
	return !stored && s.Column(name) == nil
}

// Cell gives a column of an element. It is null where the element's table lacks it.
func (t *ChainChecker) Cell(s Elements, x *typed.Var, column chain.Name) *typed.Expr {
	at, name := column.Span, column.Text
	if !t.spend(at) {
		return invalidAt(at)
	}
	if added := s.Column(name); added != nil {
		value := added.Value(x)
		value.Span = at
		return value
	}
	label, isLabel := strings.CutPrefix(name, labelPrefix)
	switch {
	case !t.isDerived(s, name):
		declared, found := t.declaredProperty(x.Type, name)
		if !found {
			null := typed.Constant(at, nil)
			declared, _ = t.declaredProperty(typed.Widest(t.schema, s.Kind), name)
			t.lacking[null] = typed.Wide(declared)
			return null
		}
		return propertyOf(at, typed.Wide(declared), typed.Use(at, x), name)
	case name == chain.KeyColumn:
		return t.nodeKey(typed.Use(at, x))
	case t.onFrames() && !isLabel: // a frame has only its own columns
		t.noteAbsent(name)
		return typed.Constant(at, nil)
	case name == typeColumn:
		return t.tableName(at, x)
	case s.Kind == abi.Rel && name == sourceColumn:
		return t.nodeKey(t.ends(at, x)[0])
	case s.Kind == abi.Rel && name == targetColumn:
		return t.nodeKey(t.ends(at, x)[1])
	case isLabel && t.isStoredLabel(s.Kind, label):
		return labelTest(at, typed.Use(at, x), label)
	case isLabel && !slices.Contains(t.allLabels(s.Kind), label) && !t.isDerived(s, typeColumn): // a data frame's way
		return t.compare(typed.OpEqual, at, t.Cell(s, x, chain.Name{Span: at, Text: typeColumn}), typed.Constant(at, label))
	case isLabel && t.onFrames():
		t.noteAbsent(name)
		return typed.Constant(at, nil)
	case isLabel && (t.lenient || slices.Contains(t.allLabels(s.Kind), label)):
		return labelTest(at, typed.Use(at, x), label)
	case isLabel:
		return t.fail(errUnknownLabel(at, label, s.Kind, t.allLabels(abi.Node), t.allLabels(abi.Rel)))
	case t.lenient:
		t.noteAbsent(name)
		return typed.Constant(at, nil)
	default:
		shown, hidden := t.columnsOf(s)
		return t.fail(errUnknownProperty(at, name, t.tableNames(s.Kind, typed.Widest(t.schema, s.Kind).Tables), append(shown, hidden...)))
	}
}

// isStoredLabel reports whether the columns of some table can give an element a label.
func (t *ChainChecker) isStoredLabel(kind abi.Kind, label string) bool {
	return slices.ContainsFunc(typed.Widest(t.schema, kind).Tables, func(table int) bool {
		some, all := t.schema.HasLabel(kind, table, label)
		return some && !all
	})
}

// Flag checks a column that chooses the elements of rows.
func (t *ChainChecker) Flag(s Elements, x *typed.Var, column chain.Name) *typed.Expr {
	return t.need(t.Cell(s, x, column), abi.Bool)
}

func (t *ChainChecker) tableName(at source.Span, x *typed.Var) *typed.Expr {
	if x.Type.Kind == abi.Rel {
		return t.call(at, "type", typed.Use(at, x))
	}
	if len(x.Type.Tables) == 0 {
		return typed.Constant(at, "")
	}
	return t.byTable(at, x.Type.Tables, func() *typed.Expr { return typed.Use(at, x) },
		func(table int) *typed.Expr { return typed.Constant(at, t.schema.Nodes[table].Name) })
}

// columnsOf lists the columns that a table of the elements shows, and the others that it can be asked for.
func (t *ChainChecker) columnsOf(s Elements) (shown, hidden []string) {
	stored := func(tables []int) (names []string) {
		for _, columns := range t.layouts(abi.Type{Kind: s.Kind, Tables: tables}) {
			names = append(names, fieldNames(columns)...)
		}
		return names
	}
	if s.Kind == abi.Rel && !t.onFrames() {
		shown = []string{sourceColumn, targetColumn}
	}
	if len(s.Tables) == 0 { // nothing can match, and the empty table still needs columns
		s.Tables = typed.Widest(t.schema, s.Kind).Tables
	}
	shown = append(shown, stored(s.Tables)...)
	for _, column := range s.Added {
		shown = append(shown, column.Name)
	}
	if !t.onFrames() {
		hidden = append(stored(typed.Widest(t.schema, s.Kind).Tables), typeColumn)
		for _, label := range t.allLabels(s.Kind) {
			hidden = append(hidden, labelPrefix+label)
		}
	}
	seen := map[string]bool{RowColumn: t.onFrames()}
	repeated := func(name string) bool {
		was := seen[name]
		seen[name] = true
		return was
	}
	return slices.DeleteFunc(shown, repeated), slices.DeleteFunc(hidden, repeated)
}

// WithoutNaN makes NaN null, as it is in a data frame.
func (t *ChainChecker) WithoutNaN(e *typed.Expr) *typed.Expr { return t.withoutNaN(e) }

func (c *checker) withoutNaN(e *typed.Expr) *typed.Expr {
	if e.Type.Kind != abi.Double && e.Type.Kind != abi.Any {
		return e
	}
	without := c.once(e, func(value typed.Term) *typed.Expr {
		return c.cases(e.Span, c.compare(typed.OpNotEqual, e.Span, value(), value()), typed.Constant(e.Span, nil), value())
	})
	c.withNaN[without] = e
	return without
}
