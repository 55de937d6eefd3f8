package chain

import (
	"maps"
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/dsl/ast"
	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/dsl/source"
)

// Procedure is a call of graphistry.* in Cypher, as the chain that adds its columns to the nodes.
type Procedure struct {
	*Query
	// Columns names those, in the order in which the call yields them.
	Columns []string
}

// callOptions are the entries of a procedure's map that are not its algorithm's own. Those may stand beside them, or
// under params.
var callOptions = []string{"out_col", "params", "directed", "kind", "use_vids", "G"}

// ParseProcedure takes the parts of the name between graphistry and write, and the arguments. The query is nil if there
// are diagnostics.
func ParseProcedure(at source.Span, name []Name, args []ast.Expr, spanOf func(ast.Node) source.Span) (Procedure, diag.List) {
	d, p := &decoder{python: true}, Procedure{}
	var stage Stage
	switch {
	case len(name) == 1 && name[0].Text == "degree":
		if len(args) > 0 {
			d.report(diag.New(diag.BadArgument, spanOf(args[0]), "`graphistry.degree` takes no arguments"))
		}
		p.Columns = []string{"degree", "degree_in", "degree_out"}
		stage = &Degrees{At{at}, &Name{at, p.Columns[1]}, &Name{at, p.Columns[2]}, &Name{at, p.Columns[0]}}
	case len(name) == 2 && libraries[name[0].Text] != nil:
		f := &fields{decoder: d, span: at, owner: "graphistry." + name[0].Text}
		stage = f.algorithm(name[0].Text, &name[1], f.splitOptions(args, spanOf))
	default:
		d.report(diag.Unsupported(at, "this procedure of `graphistry`").
			WithHelp("there are `graphistry.degree`, and the algorithms of `graphistry.%s`", strings.Join(slices.Sorted(maps.Keys(libraries)), "`, `graphistry.")))
	}
	if len(d.diags) > 0 {
		return Procedure{}, d.diags.Sorted()
	}
	if a, ok := stage.(*Algorithm); ok {
		for _, column := range a.Columns {
			if column.Text != "" {
				p.Columns = append(p.Columns, column.Text)
			}
		}
	}
	p.Query = &Query{Span: at, Result: &Chain{Span: at, Stages: []Stage{stage}}}
	return p, nil
}

// splitOptions reads a procedure's arguments into f, and returns the options of its algorithm.
func (f *fields) splitOptions(args []ast.Expr, spanOf func(ast.Node) source.Span) *fields {
	if len(args) > 1 {
		f.report(diag.New(diag.BadArgument, spanOf(args[1]), "the procedures of `graphistry` take one map of options"))
	}
	if len(args) > 0 {
		f.entries, _ = as[object](f.decoder, f.written(args[0], spanOf), "a map of options, written out")
	}
	params := f.nested("params", f.owner)
	params.entries = f.extend(params.entries, slices.DeleteFunc(slices.Clone(f.entries), func(e entry) bool { return slices.Contains(callOptions, e.key.Text) }))
	return params
}

// written converts literals, parameters, and lists and maps of them.
func (d *decoder) written(e ast.Expr, spanOf func(ast.Node) source.Span) *Value {
	v := &Value{Span: spanOf(e)}
	switch e := e.(type) {
	case *ast.Literal:
		v.Data = e.Value
	case *ast.Param:
		v.Data = Param(e.Name)
	case *ast.List:
		items := make([]*Value, len(e.Items))
		for i, item := range e.Items {
			items[i] = d.written(item, spanOf)
		}
		v.Data = items
	case *ast.Map:
		entries := object{}
		for _, each := range e.Entries {
			entries = d.extend(entries, object{{Name{spanOf(each.Key), each.Key.String()}, d.written(each.Value, spanOf)}})
		}
		v.Data = entries
	default:
		d.report(diag.Unsupported(v.Span, "an expression among the options of a procedure of `graphistry`").
			WithHelp("write a literal or a parameter, or call `algo.*`, whose options are expressions"))
	}
	return v
}
