package gfqlc_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/gfqlc/gfqlc"
	"github.com/gfqlc/gfqlc/dsl/diag"
)

func TestWarnings(t *testing.T) {
	const schema = `CREATE NODE TABLE Person(id INT64 PRIMARY KEY, name STRING NOT NULL, age INT32);
		CREATE NODE TABLE Post(id INT64 PRIMARY KEY, text STRING);
		CREATE REL TABLE KNOWS(FROM Person TO Person);
		CREATE REL TABLE WROTE(FROM Person TO Post);
		CREATE REL TABLE ANSWERS(FROM Post TO Post, MANY_ONE);`
	// Each warning is given by its code and the text that it marks.
	cases := map[string]string{
		"MATCH (a:Person), (b:Post) RETURN a, b":                                   "G0801 (b:Post)",
		"MATCH (a:Person) MATCH (b:Person)-[:WROTE]->(c) RETURN a, c":              "G0801 (a:Person)",
		"MATCH (:Person {id: 1})-[:KNOWS]->(a) MATCH (b:Post) RETURN a, b":         "G0801 (b:Post)",
		"MATCH (a:Person) OPTIONAL MATCH (b:Post) RETURN a, b":                     "G0801 (b:Post)",
		"MATCH (a:Person) RETURN COUNT { MATCH (b:Post) WHERE b.id > a.age }":      "G0801 (b:Post)",
		"RETURN 1 AS x UNION MATCH (a:Person), (b:Post) RETURN a.id + b.id AS x":   "G0801 (b:Post)",
		"MATCH (a:Person) RETURN a.id AS x UNION MATCH (b:Post) RETURN b.id AS x":  "",
		"MATCH (a:Person), (b:Post) WHERE a.name = b.text RETURN a, b":             "",
		"MATCH (a:Person {id: 1}), (b:Post) RETURN a, b":                           "",
		"MATCH (a:Person), (b:Post) WHERE b.id IN [1, 2] RETURN a, b":              "",
		"MATCH (a:Person) WITH count(*) AS n MATCH (b:Post) RETURN n, b":           "",
		"MATCH (a:Person) WITH a LIMIT 3 MATCH (b:Post) RETURN a, b":               "",
		"MATCH p = (:Person {id: 1})-[:KNOWS*]->() RETURN p":                       "G0802 -[:KNOWS*]->",
		"MATCH (:Person {id: 1})-[:KNOWS*2..]->(b) RETURN DISTINCT b":              "",
		"MATCH p = (:Person {id: 1})-[:KNOWS*]->() RETURN p LIMIT 3":               "",
		"MATCH p = (:Person {id: 1})-[:KNOWS*..4]->() RETURN p":                    "",
		"MATCH (:Person {id: 1})-[:KNOWS*]->(b) RETURN DISTINCT b":                 "",
		"MATCH p = shortestPath((:Person {id: 1})-[*]-(:Person {id: 2})) RETURN p": "",
		"MATCH p = (:Post {id: 1})-[:ANSWERS*]->() RETURN p":                       "",
		"MATCH p = (:Post {id: 1})<-[:ANSWERS*]-() RETURN p":                       "",
		"MATCH p = (:Person {id: 1})-[:WROTE*]->() RETURN p":                       "",
		"CHAIN n({id: 1}), e_forward(to_fixed_point=true), n()":                    "",

		"MATCH (a:Person) RETURN CASE a.age WHEN 1 THEN 1 WHEN null THEN 0 END":                "G0803 null",
		"MATCH (a:Person {age: NULL}) RETURN a":                                                "G0803 NULL",
		"MATCH (a:Person) WHERE EXISTS { (a)-->(b) WHERE null <> b.id } RETURN a":              "G0803 null",
		"CHAIN n(), e_forward(hops=2), n({age: None})":                                         "G0803 None",
		"MATCH (a:Person) RETURN CASE WHEN a.age IS NULL THEN null END":                        "",
		"MATCH p = shortestPath((a:Person {id: 1})-[*]->(a)) RETURN p":                         "G0804 -[*]->",
		"MATCH p = allShortestPaths((:Person {id: $x})-[*]-(:Person {id: $x})) RETURN p":       "G0804 -[*]-",
		"MATCH (a:Person {id: 1}) WITH a, a AS b RETURN EXISTS { shortestPath((a)-[*]->(b)) }": "G0804 -[*]->",
		"MATCH p = shortestPath((a:Person {id: 1})-[*]->(b)) WHERE b = a RETURN p":             "G0804 -[*]->",
		"MATCH p = shortestPath((a:Person {id: 1})-[*0..]->(a)) RETURN p":                      "",
		"MATCH p = shortestPath((:Person {id: 1})-[*]->(:Post {id: 1})) RETURN p":              "",
	}
	for query, want := range cases {
		var got []string
		for _, d := range warningsOf(t, schema, query) {
			got = append(got, string(d.Code)+" "+d.Span.Text())
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("%s\nhas the warnings %q, want %q", query, got, want)
		}
	}
}

func warningsOf(t *testing.T, schema, query string) diag.List {
	t.Helper()
	program, err := gfqlc.Compile([]gfqlc.Source{{Name: "schema", Text: schema}, {Name: "query", Text: query}}, gfqlc.Options{})
	if err != nil {
		t.Fatal(err)
	}
	list, _ := errors.AsType[diag.List](program.Warnings())
	return list
}
