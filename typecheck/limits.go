package typecheck

import (
	"fmt"

	"github.com/gfqlc/gfqlc/dsl/ast"
	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// The limits of one query.
const (
	maxDepth   = 2000 // of an expression's typed tree
	maxVars    = 5000
	maxRels    = 256  // of one MATCH, or edge steps of one chain
	maxClauses = 1000 // of a query or a subquery, with all the sides of its UNION
	// maxReports ends the checking of a query, and of a program. Each may search all names for a likely one.
	maxReports = 100
	// maxWork bounds the expressions that are visited. Some are visited again, which nesting could multiply. Passes
	// over the schema or the scope count as the number of expressions that would take as long.
	maxWork = 1_000_000
)

// The limits of a schema. A pattern without labels makes code for each table and each pair.
const (
	maxTables  = 2000
	maxPairs   = 10_000
	maxColumns = 10_000 // of one table
	maxLabels  = 1000   // of one table
)

// maxQueries bounds the memory of a program, which keeps every stage of each.
const maxQueries = 2000

// maxFunctions bounds how often PTX is read, which is once for each function.
const maxFunctions = 256

func (c *checker) exceed(d *diag.Diagnostic) {
	if c.limit == nil {
		c.limit = d
	}
}

// descend counts levels of an expression, and returns what leaves them.
func (c *checker) descend(at source.Span, levels int) (ascend func()) {
	if c.depth += levels; c.depth > maxDepth {
		c.exceed(errTooDeep(at))
	}
	return func() { c.depth -= levels }
}

// spend counts a unit of work, and reports whether to go on.
func (c *checker) spend(at source.Span) bool {
	if c.work++; c.work > maxWork {
		c.exceed(errTooComplex(at))
	}
	return c.limit == nil && len(c.diags) < maxReports
}

func checkSchemaSize(files []*ast.File) *diag.Diagnostic {
	tables, pairs := 0, 0
	for _, file := range files {
		for _, table := range file.Tables {
			columns := 0
			for _, part := range table.Parts {
				if part.Pair != nil {
					pairs++
				} else if part.Column != nil {
					columns++
				}
			}
			tables++
			switch at := table.Name.Span(file.Source); {
			case tables > maxTables:
				return errTooMany(at, "the schema has", maxTables, "tables")
			case pairs > maxPairs:
				return errTooMany(at, "the schema has", maxPairs, "`FROM .. TO` pairs")
			case columns > maxColumns:
				return errTooMany(at, "the table has", maxColumns, "columns")
			case table.Labels != nil && len(table.Labels.Names) > maxLabels:
				return errTooMany(at, "the table has", maxLabels, "labels")
			}
		}
	}
	return nil
}

func errTooMany(at source.Span, owner string, most int, what string) *diag.Diagnostic {
	return diag.Limit(at, fmt.Sprintf("%s more than %d %s", owner, most, what))
}

func errTooDeep(at source.Span) *diag.Diagnostic {
	return diag.Limit(at, fmt.Sprintf("an expression is more than %d operators deep", maxDepth))
}

func errTooComplex(at source.Span) *diag.Diagnostic {
	return diag.Limit(at, fmt.Sprintf("checking the query takes more than %d steps", maxWork))
}

func errListDepth(at source.Span) *diag.Diagnostic {
	return diag.Limit(at, fmt.Sprintf("lists nest more than %d deep", abi.MaxDepth))
}
