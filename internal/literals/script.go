package literals

import (
	"maps"
	"slices"

	"github.com/gfqlc/gfqlc/dsl"
	"github.com/gfqlc/gfqlc/dsl/ast"
	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/dsl/source"
)

// Script is the graph that a script of CREATE clauses builds. Its property values are those of Parse, but
// never null.
type Script struct {
	Nodes []ScriptNode
	Rels  []ScriptRel
}

// ScriptNode is a node of a Script.
type ScriptNode struct {
	// Labels are sorted and distinct.
	Labels     []string
	Properties map[string]any
}

// ScriptRel is a relationship of a Script.
type ScriptRel struct {
	Type string
	// From and To are indexes into Script.Nodes.
	From, To   int
	Properties map[string]any
}

// ParseScript reads a data script. Whatever is more than CREATE clauses with literal values is unsupported.
func ParseScript(file *source.File) (*Script, diag.List) {
	tree, diags := dsl.ParseScript(file)
	r := &scriptReader{valuer: valuer{file: file, other: errBeyondScript}, diags: diags}
	for _, table := range tree.Tables {
		r.report(errBeyondScript(table.First().Span(file)))
	}
	for _, statement := range tree.Copies {
		r.report(errBeyondScript(statement.First().Span(file)))
	}
	for _, function := range tree.Functions {
		r.report(errBeyondScript(function.First().Span(file)))
	}
	for _, query := range tree.Queries {
		r.statement(query)
	}
	if len(r.diags) > 0 {
		return nil, r.diags.Sorted()
	}
	return &r.script, nil
}

type scriptReader struct {
	valuer
	script Script
	diags  diag.List
	// names holds the variables of the statement: the index of a node, or noNode.
	names map[string]int
}

const noNode = -1

func (r *scriptReader) report(d *diag.Diagnostic) {
	if len(r.diags) < maxReports {
		r.diags = append(r.diags, d)
	}
}

func (r *scriptReader) statement(query *ast.Query) {
	r.names = map[string]int{}
	for _, clause := range query.Clauses {
		create, ok := clause.(*ast.Create)
		if !ok {
			r.report(errBeyondScript(clause.First().Span(r.file)))
			return
		}
		for _, pattern := range create.Patterns {
			if !isPlain(pattern) {
				r.report(errCreate(pattern.Span(r.file), "a pattern that searches or tests cannot be created"))
				continue
			}
			left := r.node(pattern.Chain.Start, len(pattern.Chain.Steps) == 0)
			for _, step := range pattern.Chain.Steps {
				right := r.node(step.Node, false)
				r.rel(step.Rel, left, right)
				left = right
			}
			r.define(pattern.Name, noNode)
		}
	}
}

// isPlain reports whether a pattern is only nodes with relationships between them.
func isPlain(pattern *ast.Pattern) bool {
	plain := func(node *ast.NodePattern) bool { return node != nil && node.Where == nil }
	return pattern.Shortest == "" && pattern.Selector == nil && plain(pattern.Chain.Start) &&
		!slices.ContainsFunc(pattern.Chain.Steps, func(s *ast.Step) bool {
			return s.Rel == nil || s.Rel.Where != nil || s.Repeats != nil || !plain(s.Node)
		})
}

func (r *scriptReader) define(name *ast.Name, node int) {
	if name == nil {
		return
	}
	if _, taken := r.names[name.String()]; taken {
		r.report(errCreate(name.Span(r.file), "`"+name.String()+"` has been created already"))
		return
	}
	r.names[name.String()] = node
}

// node returns the index of a node. A bare name at the end of a relationship refers to the node that has it.
func (r *scriptReader) node(syntax *ast.NodePattern, alone bool) int {
	if syntax.Name != nil && syntax.Labels == nil && syntax.Properties == nil && !alone {
		if index, known := r.names[syntax.Name.String()]; known && index != noNode {
			return index
		}
	}
	labels := map[string]bool{}
	r.labels(syntax.Labels, labels)
	index := len(r.script.Nodes)
	r.define(syntax.Name, index)
	r.script.Nodes = append(r.script.Nodes, ScriptNode{Labels: slices.Sorted(maps.Keys(labels)), Properties: r.properties(syntax.Properties)})
	return index
}

func (r *scriptReader) rel(syntax *ast.RelPattern, left, right int) {
	if syntax.Types == nil || syntax.Range != nil || syntax.Leftward == syntax.Rightward {
		r.report(errCreate(syntax.Span(r.file), "a new relationship has one type, one direction and no range"))
		return
	}
	if syntax.Leftward {
		left, right = right, left
	}
	r.define(syntax.Name, noNode)
	r.script.Rels = append(r.script.Rels, ScriptRel{Type: r.single(syntax.Types), From: left, To: right, Properties: r.properties(syntax.Properties)})
}

// labels adds those of A:B or A&B, which may be nil, to a set.
func (r *scriptReader) labels(e ast.LabelExpr, into map[string]bool) {
	if list, ok := e.(*ast.LabelList); ok && list.All {
		for _, term := range list.Terms {
			r.labels(term, into)
		}
	} else if e != nil {
		into[r.single(e)] = true
	}
}

func (r *scriptReader) single(e ast.LabelExpr) string {
	choice, ok := e.(*ast.Choice)
	if !ok || len(choice.Names) > 1 {
		r.report(errCreate(e.Span(r.file), "`CREATE` cannot choose between labels or types"))
		return ""
	}
	return choice.Names[0].String()
}

func (r *scriptReader) properties(syntax ast.Expr) map[string]any {
	if syntax == nil {
		return nil
	}
	value, problem := r.value(syntax)
	if problem != nil {
		r.report(problem)
		return nil
	}
	properties, _ := value.(map[string]any) // the grammar admits no other literal
	maps.DeleteFunc(properties, func(_ string, value any) bool { return value == nil })
	return properties
}
