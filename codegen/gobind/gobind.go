// Package gobind writes the Go package for a schema and its compiled queries.
//
// Names and text from the sources reach Go code in three ways only: as identifiers that this package makes up,
// as quoted strings, and as cleaned line comments.
//
// It is the compiler's own and no API.
package gobind

import (
	"fmt"
	"go/token"

	"github.com/dave/jennifer/jen"

	"github.com/gfqlc/gfqlc/runtime/abi"
)

const (
	runtimePath = "github.com/gfqlc/gfqlc/runtime"
	implPath    = runtimePath + "/genimpl"
	loadPath    = runtimePath + "/load"
	arrowPath   = loadPath + "/arrow"
	arrayPath   = "github.com/apache/arrow-go/v18/arrow/array"
)

// Package is what to generate.
type Package struct {
	Name    string
	Schema  *abi.Schema
	Queries []Query
	// Resident is nil if no query is to be resident.
	Resident *Resident
	// Arrow asks for a constructor from Arrow records.
	Arrow bool
}

// Query is one compiled query. Its descriptor names it.
type Query struct {
	Descriptor *abi.Descriptor
	// File and Line are where the query starts. Only the Go code has them.
	File string
	Line int
	// Doc is the query's comment, without comment markers.
	Doc string
	// One is set for :one.
	One bool
	PTX string
	// A query with parameters has either a Batch, or in NoBatch the reason why not.
	Batch   *Batch
	NoBatch string
}

// Generate returns the files of a package, by their names. The same input always gives the same bytes.
func Generate(p Package) (map[string][]byte, error) {
	if !token.IsIdentifier(p.Name) || p.Name == "_" {
		return nil, fmt.Errorf("%q cannot be the name of a Go package", p.Name)
	}
	g := &generator{
		Package: p, globals: newNameSet("Graph", "Load", "New", "Querier", "Tables"), files: map[string][]byte{},
		methods: newNameSet(),
	}
	if p.Arrow {
		g.globals.pick("FromArrow")
		g.globals.pick("ArrowTables")
	}
	queries, err := g.nameQueries()
	if err != nil {
		return nil, err
	}
	g.nameTables()

	if len(queries) > 0 {
		f := g.newFile()
		writeQuerier(f, queries)
		for _, q := range queries {
			g.writeQuery(f, q)
		}
		for _, q := range queries {
			if q.Descriptor.Subgraph != nil {
				g.writeSubgraphColumns(f, q)
			}
		}
		if p.Resident != nil {
			g.writeResident(f, queries)
		}
		g.addGo(queriesFile, f)
	}
	// The graph's file comes last, because it holds the types that the queries turned out to need.
	f := g.newFile()
	g.writeGraph(f, queries)
	g.writeRecords(f)
	g.addGo(graphFile, f)
	schema := *p.Schema
	schema.Version = abi.Version
	g.addJSON(schemaFile, schema)
	if g.err != nil {
		return nil, g.err
	}
	return g.files, nil
}

type generator struct {
	Package
	// globals has the exported names of the package. Each unexported name is made from one of those and a prefix
	// or suffix that keeps it apart from the others.
	globals *nameSet
	// methods has the names of the queries' methods.
	methods *nameSet
	// nodes and rels have a record for each table, and records has these and the records of maps.
	nodes, rels []*record
	records     []*record

	files map[string][]byte
	err   error
}

// rt returns a name of the runtime package.
func rt(name string) *jen.Statement { return jen.Qual(runtimePath, name) }

// helper returns a function of the package that serves generated code.
func helper(name string) *jen.Statement { return jen.Qual(implPath, name) }

// lines is a braced list with one item a line.
var lines = jen.Options{Open: "{", Close: "}", Separator: ",", Multi: true}

func returnOnError(results ...jen.Code) *jen.Statement {
	return jen.If(jen.Err().Op("!=").Nil()).Block(jen.Return(append(results, jen.Err())...))
}
