package fuzz

import (
	"strings"

	"github.com/gfqlc/gfqlc/dsl/ast"
	"github.com/gfqlc/gfqlc/dsl/source"
)

// queryEdits drop a piece of syntax with the word or mark that ties it in, or replace an expression by a part of it.
func queryEdits(t trial) (edits []func(*trial)) {
	seen := map[string]bool{}
	add := func(query string) {
		if query = strings.ReplaceAll(strings.TrimSpace(query), "\n\n", "\n"); len(query) < len(t.query) && !seen[query] {
			seen[query] = true
			edits = append(edits, func(t *trial) { t.query = query })
		}
	}
	walk(t.query, func(n ast.Node, span source.Span) {
		before, after := t.query[:span.Start], t.query[span.End:]
		if _, isUnion := n.(*ast.Union); isUnion {
			add(before)
			add(after)
		}
		add(before + strings.TrimPrefix(after, "\n"))
		add(before + strings.TrimPrefix(after, ", "))
		add(before + strings.TrimPrefix(after, " = "))
		for _, lead := range []string{", ", ":", "|", " WHERE ", " ORDER BY ", " SKIP ", " LIMIT ", " ELSE "} {
			add(strings.TrimSuffix(before, lead) + after)
		}
		if _, isExpr := n.(ast.Expr); isExpr {
			for _, child := range children(n) {
				add(before + child.Span(span.File).Text() + after)
			}
			add(before + "1" + after)
			add(before + "true" + after)
		}
	})
	for _, word := range []string{"OPTIONAL ", "DISTINCT ", " DESC"} {
		add(strings.Replace(t.query, word, "", 1))
	}
	return edits
}
