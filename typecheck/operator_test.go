package typecheck

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gfqlc/gfqlc/typecheck/typed"
)

func depthOf(e *typed.Expr) (depth int) {
	for _, arg := range e.Args {
		depth = max(depth, depthOf(arg))
	}
	return depth + 1
}

// The limit on steps makes sure that the work is linear.
func TestLongChainsAreShallowAndKeepTheirOrder(t *testing.T) {
	const terms = 10_000
	for _, c := range []struct{ before, term, between, after string }{
		{"", "p.id = %d", " OR ", ""}, {"", "p.id <> %d", " AND ", ""}, {"", "p.id < %d", " XOR ", ""},
		{"", "p.id = %d AND true", " OR ", ""}, {"", "p.id * %d", " + ", ""}, {"", "%d", " - ", ""}, {"", "%d", " + ", " + $x"},
		{"CASE p.id ", "WHEN %d THEN 'a'", " ", " END"},
	} {
		parts := make([]string, terms)
		for i := range parts {
			parts[i] = fmt.Sprintf(c.term, i)
		}
		q := mustCheck(t, Options{}, "MATCH (p:Person) RETURN "+c.before+strings.Join(parts, c.between)+c.after+" AS x")
		next, depth := int64(0), 0
		visit := func(e *typed.Expr) bool {
			if e.Op == typed.OpInt && e.Int == next {
				next++
			}
			depth = max(depth, depthOf(e))
			return true
		}
		typed.WalkClauses(q.Clauses, visit)
		q.Columns[0].Expr.Walk(visit)
		if next != terms || depth > 300 {
			t.Errorf("%s%s: %d terms are in order, and the depth is %d", c.term, c.between, next, depth)
		}
	}
}
