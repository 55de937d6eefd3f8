package csv_test

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"fmt"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"

	"github.com/gfqlc/gfqlc/internal/querytest"
	"github.com/gfqlc/gfqlc/internal/testdevice"
	"github.com/gfqlc/gfqlc/runtime/csv"
)

func gzipped(t *testing.T, text string) string {
	t.Helper()
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	if _, err := w.Write([]byte(text)); err != nil {
		t.Fatal(err)
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func inUTF16(order binary.AppendByteOrder, text string) string {
	var out []byte
	for _, unit := range utf16.Encode([]rune("\uFEFF" + text)) {
		out = order.AppendUint16(out, unit)
	}
	return string(out)
}

// reader compiles a query once, and returns a check of its rows on some files.
func reader(t *testing.T, schema, query string) func(f folder, want ...string) {
	t.Helper()
	device := testdevice.Open(t, testdevice.Options{})
	compiled, err := querytest.Case{Schema: schema, Dir: ".", Query: query}.Compile()
	if err != nil {
		t.Fatal(err)
	}
	return func(f folder, want ...string) {
		t.Helper()
		f.enter(t)
		if table, err := compiled.Run(t.Context(), device.Device); err != nil {
			t.Errorf("%q: %v", f, err)
		} else if diff := cmp.Diff(want, table.SortedLines()); diff != "" {
			t.Errorf("%q: %s", f, diff)
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	check := reader(t, "CREATE NODE TABLE N(id INT64 PRIMARY KEY, fullName STRING, x DOUBLE); COPY N FROM 'n.csv';",
		"MATCH (n:N) RETURN n.id, n.fullName, n.x")
	const clean = "id,fullName,x\n1,Zoë 🦊,1.5\n2,,\n"
	for _, text := range []string{
		clean,
		strings.TrimSpace(clean),
		gzipped(t, clean),
		"\uFEFF" + clean,
		inUTF16(binary.LittleEndian, clean),
		inUTF16(binary.BigEndian, clean),
		strings.ReplaceAll(clean, "\n", "\r\n"),
		strings.ReplaceAll(clean, "\n", "\r"),
		strings.ReplaceAll(clean, "\n", "\n\n,,\n"),
		strings.ReplaceAll(clean, "\n", ",\n"),
		strings.ReplaceAll(clean, ",", "\t"),
		strings.ReplaceAll(clean, ",", ", "),
		"sep=;\nid;fullName;x\n1;Zoë 🦊;1,5\n2;;\n",
		" X ,extra, Full Name ,ID\n 1.5 ,a,\"Zoë 🦊\", 1\n,b,,2.0\n",
		":ID,fullName:string,x:double,:LABEL\n1,Zoë 🦊,1.5,N\n2,,,\n",
	} {
		check(folder{"n.csv": text}, "1 | 'Zoë 🦊' | 1.5", "2 | null | null")
	}
}

func TestCells(t *testing.T) {
	for name, cells := range map[string]map[string]string{
		"INT64":     {"+7": "7", "007": "7", "-9223372036854775808": "-9223372036854775808", `""`: "null"},
		"FLOAT":     {"0.25": "0.25", "-inf": "-Infinity"},
		"BOOL":      {"Yes": "true", "0": "false"},
		"STRING":    {`""`: "''", " a ": "' a '", `5" disk`: `'5" disk'`, "\"a,\"\"b\"\"\nc\"": `'a,"b"\nc'`, "NA": "'NA'"},
		"DATE":      {"1969/7/20": "1969-07-20", "2024-02-29 00:00:00": "2024-02-29"},
		"TIMESTAMP": {"2024-03-31 14:30": "2024-03-31T14:30Z", "2024-03-31T00:30:01.25+01:00": "2024-03-30T23:30:01.250Z"},
		"INTERVAL":  {"P1Y2DT3H": "P1Y2DT3H"},
		"STRING[]":  {"a;b": "['a', 'b']", `""`: "[]", "": "null"},
	} {
		check := reader(t, typed(name), "MATCH (n:N) RETURN n.x")
		for cell, want := range cells {
			check(folder{"n.csv": "id,x\n1," + cell + "\n"}, want)
		}
	}
}

const people = `CREATE NODE TABLE Person(id INT64 PRIMARY KEY); CREATE NODE TABLE City(id STRING PRIMARY KEY);
	CREATE REL TABLE E(FROM Person TO Person, w INT64);`

func TestEndpointColumns(t *testing.T) {
	const query = "MATCH (a)-[e:E]->(b) RETURN a.id, b.id, e.w"
	check := reader(t, people+"COPY E FROM 'e.csv';", query)
	for _, text := range []string{
		"src,dst,w\n1,2,3\n", "w,TO,FROM\n3,2,1\n", "w,a,b\n3,1,2\n", "Person.id|Person.id|w\n1|2|3\n",
		"Person2Id,Person1Id,w\n2,1,3\n", "~id,~to,~from,~label,w:Int\n9,2,1,E,3\n", ":END_ID,:START_ID,w\n2,1,3\n",
	} {
		check(folder{"e.csv": text}, "1 | 2 | 3")
	}
	for options, text := range map[string]string{
		"source='b', target='a'":  "a,b,w\n2,1,3\n",
		"source='b'":              "a,b,w\n2,1,3\n",
		"header=false, delim=':'": "1:2:3\n",
	} {
		reader(t, people+"COPY E FROM 'e.csv' ("+options+");", query)(folder{"e.csv": text}, "1 | 2 | 3")
	}
}

func TestKeysKeepAllTheirBits(t *testing.T) {
	reader(t, simple, "MATCH (a)-[:E]->(b) RETURN a.id, b.id")(
		folder{"n.csv": "id\n9007199254740992\n9007199254740993\n", "e.csv": "src,dst\n9007199254740993,9007199254740992\n"},
		"9007199254740993 | 9007199254740992")
}

func TestSkipDangling(t *testing.T) {
	schema := people + "COPY Person FROM 'n.csv'; COPY E FROM 'e.csv' (dangling='skip');"
	reader(t, schema, "MATCH ()-[e:E]->() RETURN e.w")(
		folder{"n.csv": "id\n1\n", "e.csv": "src,dst,w\n1,2,10\n1,1,20\n,1,30\nx,1,40\n"}, "20")
}

func TestRowsFindTheirPair(t *testing.T) {
	check := reader(t, twoTables, "MATCH (a)-[:E]->(b:B) RETURN a.id, b.id")
	check(folder{"a.csv": "id\n1\n", "b.csv": "id\n2\n", "e.csv": "src,dst\n1,1\n1,2\n"}, "1 | 2")
	check(folder{"a.csv": "id\n1\n", "b.csv": "id\n1\n", "e.csv": ":START_ID(A),:END_ID(B)\n1,1\n"}, "1 | 1")
	check(folder{"a.csv": "id\n1\n", "b.csv": ":ID(other)\n1\n", "e.csv": ":START_ID,:END_ID(other)\n1,1\n"}, "1 | 1")
}

func TestRowsFindTheirTable(t *testing.T) {
	reader(t, people+"COPY Person FROM 'n.csv'; COPY City FROM 'n.csv';", "MATCH (c:City) RETURN c.id")(
		folder{"n.csv": "~id,~label\n1,Person\n2,City\n"}, "'2'")
}

func TestOnlyNeededFilesAreOpened(t *testing.T) {
	reader(t, simple, "MATCH (n:N) RETURN n.id")(folder{"n.csv": "id\n1\n"}, "1")
}

func TestEndpointsAreNodesEvenIfNoEdgeIsRead(t *testing.T) {
	reader(t, people+"COPY E FROM 'e.csv';", "MATCH (n:Person) RETURN n.id")(
		folder{"e.csv": "src,dst,w\n3,1,\n1,2,\n"}, "1", "2", "3")
}

func FuzzInferAndLoad(f *testing.F) {
	f.Add("id,x\n1,\"a\"\n2,2024-01-01\n", "src,dst,w\n1,2,0.5\n")
	f.Add("~id,~label,x:Int[]\n1,A;B,1;2\nb,,\n", "~from,~to,~label\n1,b,R\n")
	f.Add("sep=|\n:ID(A)|:LABEL\n1|A\n", ":START_ID(A)|:END_ID(B)\n1|1\n")
	device := testdevice.Open(f, testdevice.Options{})
	f.Fuzz(func(t *testing.T, nodes, edges string) {
		files := folder{"n.csv": nodes, "e.csv": edges}
		files.enter(t)
		err := build(t.Context(), device.Device, "", files.loose())
		if err != nil && !strings.HasPrefix(err.Error(), "n.csv:") && !strings.HasPrefix(err.Error(), "e.csv:") {
			t.Errorf("the error names no file: %v", err)
		}
	})
}

func BenchmarkEdges(b *testing.B) {
	const nodes, edges = 100_000, 1_000_000
	nodeText, edgeText := []byte("id\n"), []byte("src,dst\n")
	for i := range nodes {
		nodeText = fmt.Appendf(nodeText, "%d\n", i)
	}
	for i := range edges {
		edgeText = fmt.Appendf(edgeText, "%d,%d\n", i%nodes, i*7919%(nodes-9))
	}
	folder{"n.csv": string(nodeText), "e.csv": string(edgeText)}.enter(b)
	device := testdevice.Open(b, testdevice.Options{})
	for b.Loop() {
		if err := build(b.Context(), device.Device, strings.Replace(simple, ", MANY_ONE", "", 1), csv.Files{}); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(edges*b.N)/b.Elapsed().Seconds(), "edges/s")
}
