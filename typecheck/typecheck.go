// Package typecheck resolves the names in a syntax tree and gives every expression its type. It turns table
// statements into a schema, and queries into the form of package typed. It is the compiler's own and no API.
package typecheck

import (
	"slices"

	"github.com/gfqlc/gfqlc/dsl/ast"
	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// Options adjusts how queries are checked.
type Options struct {
	// Lenient gives unknown labels, types and properties, patterns that the schema rules out, and comparisons of
	// unrelated types their meaning in openCypher, where they would be errors.
	Lenient bool
	// Frames, unless nil, has queries checked as on data frames.
	Frames *Frames
	// ParamTypes are the types of the values that the parameters will have. A directive comes before them, and so
	// does inference, unless checking is lenient or it would change a number.
	ParamTypes map[string]abi.Type
	// DeclaredTypes settle the types of some parameters as a directive does, but a query need not have them.
	DeclaredTypes map[string]abi.Type
	// Functions are the users' functions that queries may call.
	Functions []*typed.Function
	// BuildChain must be set if a query has a chain.
	BuildChain ChainBuilder
}

// Queries checks the queries of the files, and returns those that have no diagnostic. A query without a header has
// an empty name.
func Queries(files []*ast.File, schema *abi.Schema, options Options) ([]*typed.Query, diag.List) {
	// Every use of a table that failed to parse would repeat that one mistake.
	if slices.ContainsFunc(files, func(f *ast.File) bool { return f.LostTable }) {
		options.Lenient = true
	}
	var queries []*typed.Query
	var diags diag.List
	names, digest := map[string]source.Span{}, schema.Digest()
	for _, file := range files {
		for _, syntax := range file.Queries {
			if len(diags) >= maxReports {
				return queries, diags.Sorted()
			}
			if len(queries) == maxQueries {
				return nil, append(diags, errTooMany(syntax.First().Span(file.Source), "the sources have", maxQueries, "queries")).Sorted()
			}
			query, found := checkQuery(file.Source, syntax, schema, options)
			if header := syntax.Header; header != nil {
				at := header.Name.Span(file.Source)
				if first, taken := names[query.Name]; taken {
					found = append(found, errRedeclared(at, "query", query.Name, first))
				} else {
					names[query.Name] = at
				}
			}
			if diags = append(diags, found[:min(len(found), maxReports)]...); len(found) == 0 {
				query.SchemaDigest = digest
				queries = append(queries, query)
			}
		}
	}
	return queries, diags.Sorted()
}

// checkQuery checks a query again for as long as that teaches it more about the parameters, or about its repertoire.
func checkQuery(file *source.File, syntax *ast.Query, schema *abi.Schema, options Options) (*typed.Query, diag.List) {
	query := &typed.Query{Doc: syntax.Doc, Span: syntax.Span(file), Schema: schema}
	params, diags := declareParams(file, syntax, options)
	if header := syntax.Header; header != nil {
		query.Name = header.Name.String()
		query.One = header.Mode != nil && header.Mode.String() == "one"
	}
	for work := 0; ; {
		before := query.Repertoire
		c := &checker{
			file: file, schema: schema, lenient: options.Lenient, frames: options.Frames, params: params, functions: options.Functions, buildChain: options.BuildChain,
			work: work, repertoire: &query.Repertoire, graphs: map[string]*subgraph{}, closedGraphs: map[subgraph]bool{},
			scope: varScope{}, facts: map[*typed.Var]fact{}, unresolved: map[*typed.Expr][]candidate{}, withNaN: map[*typed.Expr]*typed.Expr{},
			madeThrough: map[*typed.Expr]string{},
		}
		clauses, columns := c.statement(syntax.Clauses)
		if c.frames != nil && c.returned == nil && len(c.diags) == 0 && c.limit == nil {
			clauses, columns = c.frameRows(query.Span, clauses, columns)
		}
		if work = c.work; c.limit != nil {
			return query, append(diags, c.limit)
		}
		if query.Repertoire.Exceeds(before) || params.advance(options.Lenient) {
			continue
		}
		// A mistake may be what hid a parameter, or its type.
		if diags = append(diags, c.diags...); len(diags) == 0 {
			diags = params.unused(file, syntax)
		}
		if len(diags) == 0 {
			diags = params.untyped()
		}
		query.Params, query.Sets, query.Clauses, query.Vars = params.fields(), c.sets, clauses, c.vars
		if query.Absent = c.absent; c.frames == nil && c.returned != nil {
			g := c.returned
			query.Subgraph = &abi.Subgraph{NodeColumns: g.added(abi.Node), RelColumns: g.added(abi.Rel)}
		}
		if h := syntax.Header; len(diags) == 0 && h != nil && h.Mode != nil && (h.Mode.String() == "graph") != (c.returned != nil) {
			diags = append(diags, errWrongMode(h.Mode.Span(file), c.returned != nil))
		}
		for _, column := range columns {
			column.expr.Type = c.declaredType(column.expr)
			query.Columns = append(query.Columns, typed.Column{Name: column.name, Expr: column.expr})
		}
		if c.onFrames() && len(diags) == 0 {
			c.traceFrames(query)
		}
		return query, diags
	}
}
