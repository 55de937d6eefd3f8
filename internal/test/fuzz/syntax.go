package fuzz

import (
	"reflect"
	"strings"

	"github.com/gfqlc/gfqlc/dsl"
	"github.com/gfqlc/gfqlc/dsl/ast"
	"github.com/gfqlc/gfqlc/dsl/source"
)

// walk visits each piece of a query before the pieces inside it, and nothing if the query does not parse.
func walk(query string, visit func(ast.Node, source.Span)) {
	file, _ := dsl.Parse(&source.File{Text: query})
	var descend func(parent ast.Node)
	descend = func(parent ast.Node) {
		for _, n := range children(parent) {
			visit(n, n.Span(file.Source))
			descend(n)
		}
	}
	for _, q := range file.Queries {
		descend(q)
	}
}

func children(n ast.Node) []ast.Node { return nodesIn(reflect.ValueOf(n).Elem()) }

// nodesIn lists the nearest pieces of syntax inside a value.
func nodesIn(v reflect.Value) (nodes []ast.Node) {
	switch v.Kind() {
	case reflect.Interface, reflect.Pointer:
		if n, ok := v.Interface().(ast.Node); ok && !v.IsNil() {
			return []ast.Node{n}
		}
	case reflect.Slice:
		for i := range v.Len() {
			nodes = append(nodes, nodesIn(v.Index(i))...)
		}
	case reflect.Struct:
		for i := range v.NumField() {
			nodes = append(nodes, nodesIn(v.Field(i))...)
		}
	default:
	}
	return nodes
}

// withoutPropertyMaps blanks the maps in the patterns of a query.
func withoutPropertyMaps(query string) string {
	text := []byte(query)
	walk(query, func(n ast.Node, at source.Span) {
		var properties ast.Expr
		switch n := n.(type) {
		case *ast.NodePattern:
			properties = n.Properties
		case *ast.RelPattern:
			properties = n.Properties
		}
		if properties != nil {
			span := properties.Span(at.File)
			copy(text[span.Start:], strings.Repeat(" ", span.End-span.Start))
		}
	})
	return string(text)
}
