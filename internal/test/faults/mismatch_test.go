package faults

import (
	"errors"
	"strings"
	"testing"

	"github.com/gfqlc/gfqlc"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

func checkRefused(t *testing.T, err, class error, text string) {
	t.Helper()
	if !errors.Is(err, class) || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want an error of class %q that says %q", err, class, text)
	}
}

func TestOutputOfAnotherVersionIsRefused(t *testing.T) {
	files, err := program().GoPackage("faults")
	succeed(t, err)
	stale := func(file string) string { return strings.Replace(string(files[file]), abi.Version, "another", 1) }
	const remedy = "run `go generate`"
	q := runtime.NewQuery(stale("query_versions.gen.json"), string(files["query_versions.gen.ptx"]))
	_, err = runtime.NewBuilder(stale("schema.gen.json"))
	checkRefused(t, err, runtime.ErrVersion, remedy)
	_, err = runtime.NewBuilder(program().Schema(), runtime.ForQueries(q))
	checkRefused(t, err, runtime.ErrVersion, remedy)
	inBothModes(t, func(t *testing.T, m mode) {
		g := mustLoad(t, m.open(t, 0))
		_, err := g.Call(t.Context(), q, runtime.IntValue(0))
		checkRefused(t, err, runtime.ErrVersion, remedy)
		succeed(t, g.isSound(t.Context()))
	})

	current := runtime.NewQuery(string(files["query_versions.gen.json"]), string(files["query_versions.gen.ptx"]))
	runtime.SetResidentKernel(stale("resident.gen.json"), string(files["resident.gen.ptx"]), current)
	_, err = mustLoad(t, resident.open(t, 0)).Call(t.Context(), current, runtime.IntValue(0))
	checkRefused(t, err, runtime.ErrVersion, remedy)
}

func TestQueryOfAnotherSchemaIsRefused(t *testing.T) {
	const (
		person = "CREATE NODE TABLE Person(id INT64 PRIMARY KEY, age INT64 NOT NULL, salary INT64 NOT NULL);"
		firm   = "CREATE NODE TABLE Firm(id INT64 PRIMARY KEY);"
		works  = "CREATE REL TABLE WORKS(FROM Person TO Firm, since DATE, MANY_ONE);"
		schema = person + firm + works
		unread = "other tables, labels, columns or endpoints differ"
	)
	compile := func(text string) *gfqlc.Program {
		p, err := gfqlc.Compile([]gfqlc.Source{{Name: "q.gfql", Text: text}}, gfqlc.Options{})
		succeed(t, err)
		return p
	}
	q := compile(schema + "MATCH (p:Person {id: $id})-[w]->() RETURN p.age, w.since").Queries()[0]
	device, args := launched.open(t, 0), map[string]runtime.Value{"id": runtime.IntValue(1)}
	call := func(schema string) (errs [3]error) {
		text := compile(schema).Schema()
		_, errs[0] = runtime.NewBuilder(text, runtime.ForQueries(q.Runtime()))
		b, err := runtime.NewBuilder(text)
		succeed(t, err)
		g, err := b.Build(t.Context(), device.Device)
		succeed(t, err)
		defer g.Close()
		result, err := q.Call(t.Context(), g, args)
		if errs[1] = err; err == nil {
			result.Close()
		}
		batch, err := q.CallBatch(t.Context(), g, []map[string]runtime.Value{args})
		if errs[2] = err; err == nil {
			batch.Close()
		}
		return errs
	}
	for name, c := range map[string]struct{ old, new, text string }{
		"order of columns": {"age INT64 NOT NULL, salary", "salary INT64 NOT NULL, age", "`Person.age INT64` where the graph has `Person.salary INT64`"},
		"type":             {"age INT64", "age INT32", "has `Person.age INT32`"},
		"nullability":      {"age INT64 NOT NULL", "age INT64", "has `Person.age INT64?`"},
		"lost column":      {"since DATE,", "", "`WORKS.since DATE?` where the graph has nothing"},
		"order of tables":  {person + firm, firm + person, "has `Firm"},
		"key":              {"id INT64 PRIMARY KEY, age INT64 NOT NULL", "id INT64 NOT NULL, age INT64 PRIMARY KEY", "has `Person.age INT64`"},
		"endpoints":        {"FROM Person TO Firm", "FROM Person TO Person", "has `WORKS FROM Person TO Person"},
		"multiplicity":     {"MANY_ONE", "MANY_MANY", "has `WORKS FROM Person TO Firm, MANY_MANY`"},
		"own labels":       {"salary INT64 NOT NULL)", "salary INT64 NOT NULL) LABELS (Adult)", "has `Person (:Person:Adult)`"},
		"others' labels":   {"Firm(id INT64 PRIMARY KEY)", "Firm(id INT64 PRIMARY KEY) LABELS (Person)", unread},
		"another pair":     {"TO Firm,", "TO Firm, FROM Person TO Person,", unread},
		"another table":    {works, works + "CREATE REL TABLE OWNS(FROM Person TO Firm);", unread},
	} {
		t.Run(name, func(t *testing.T) {
			for _, err := range call(strings.Replace(schema, c.old, c.new, 1)) {
				checkRefused(t, err, runtime.ErrSchema, c.text)
			}
		})
	}
	errs := call(schema + "COPY Person FROM 'elsewhere.csv';")
	succeed(t, errors.Join(errs[:]...))
}
