package load_test

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"fmt"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/klauspost/compress/zstd"

	"github.com/gfqlc/gfqlc/internal/test/querytest"
	"github.com/gfqlc/gfqlc/internal/test/testdevice"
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

func zstdOf(t *testing.T, text string) string {
	t.Helper()
	w, err := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1))
	if err != nil {
		t.Fatal(err)
	}
	return string(w.EncodeAll([]byte(text), nil))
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
			t.Errorf("%.99q: %v", f, err)
		} else if diff := cmp.Diff(want, table.SortedLines(), cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("%.99q: %s", f, diff)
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
		zstdOf(t, clean),
		"Details,,\n" + strings.Replace(clean, "2,,", "\uFEFFid,fullName,x\n2,,NA", 1),
		"People, as of 2024\n\n" + clean,
		"People,,\n,,\n" + clean,
		"People\nExported,2024-01-01\n\n" + clean,
		"People, all\n\nid;fullName;x\n1;Zoë 🦊;1,5\n2;;\n",
		"# exported today\n# by a script\n" + clean,
		"#" + clean,
		"code,fullName,x\n1,Zoë 🦊,1.5\n2,,\n",
		`{"id": 1, "x": 1.5, "full_name": "Zo\u00eb 🦊", "more": {"a": ["}"]}}` + "\r\n\n" + `{"id": "2", "x": null}`,
		gzipped(t, `{"id":2.0}`+"\n"+`{"id":1,"x":"1.5","fullName":"Zoë 🦊"}`),
		"\uFEFF" + clean,
		inUTF16(binary.LittleEndian, clean),
		inUTF16(binary.BigEndian, clean),
		strings.ReplaceAll(clean, "\n", "\r\n"),
		strings.ReplaceAll(clean, "\n", "\r"),
		strings.ReplaceAll(clean, "\n", "\n\n,,\n"),
		strings.ReplaceAll(clean, "\n", ",\n"),
		strings.ReplaceAll(clean, ",", "\t"),
		strings.ReplaceAll(clean, ",", ", "),
		"id, fullName,\"x\"\n1, Zoë 🦊,\"1.5\"\n2,,\n",
		"id, fullName, x\n2,,\n1, Zoë 🦊, 1.5\n",
		"People, all\nid;fullName;x\n1;Zoë 🦊;1,5\n2;;\n",
		"id;fullName;x;a, cm;b, cm\n1;Zoë 🦊;1,5;2,5;3\n2;;;1,5;2,5\n",
		"sep=;\nid;fullName;x\n1;Zoë 🦊;1,5\n2;;\n",
		" X ,extra, Full Name ,ID\n 1.5 ,a,\"Zoë 🦊\", 1\n,b,,2.0\n",
		":ID,fullName:string,x:double,:LABEL\n1,Zoë 🦊,1.5,N\n2,,,\n",
	} {
		check(folder{"n.csv": text}, "1 | 'Zoë 🦊' | 1.5", "2 | null | null")
	}
}

func TestCommasThatTieWithTheDelimiter(t *testing.T) {
	check := reader(t, "CREATE NODE TABLE N(id INT64 PRIMARY KEY); CREATE REL TABLE E(FROM N TO N, w DOUBLE); COPY E FROM 'e.csv';",
		"MATCH (a)-[e:E]->(b) RETURN a.id, b.id, e.w")
	for _, text := range []string{
		"from, a;to, b;w\n1,0;2;0,5\n", "Roads, all\nsrc;dst;w\n1;2;0,5\n", "1 2 0,5\n", "1;2;0,5\n", "1, 2, 0.5\n", "1,2,0.5,a;b;c;d\n",
	} {
		check(folder{"e.csv": text}, "1 | 2 | 0.5")
	}
}

func TestAFirstRowOfNumbersIsNoHeader(t *testing.T) {
	check := reader(t, "CREATE NODE TABLE N(id INT64 PRIMARY KEY); CREATE REL TABLE E(FROM N TO N); COPY E FROM 'e.csv';",
		"MATCH (a)-[:E]->(b) RETURN count(*), sum(a.id), sum(b.id)")
	for text, want := range map[string]string{
		"\u22121 \u22122\n3 5\n":             "2 | 2 | 3",
		"\u22121,\u22122\n3,5\n":             "2 | 2 | 3",
		"1 2 \u22120,5\n3 5 \u22121,5\n":     "2 | 4 | 7",
		"\"1,000,000\",\"2,000,000\"\n3,5\n": "2 | 1000003 | 2000005",
		"1.000.000;2.000.000\n3;5\n":         "2 | 1000003 | 2000005",
		"1\u00a0000;2\u00a0000\n3;5\n":       "2 | 1003 | 2005",
	} {
		check(folder{"e.csv": text}, want)
	}
}

func TestOnlyNeptuneEscapesTheListDelimiter(t *testing.T) {
	check := reader(t, typed("STRING[]"), "MATCH (n:N) RETURN size(n.x), size(n.x[0])")
	check(folder{"n.csv": "~id,x:String[]\n1,a\\;b\\;c;d\n"}, "2 | 5")
	check(folder{"n.csv": "id,x\n1,a\\;b\\;c;d\n"}, "4 | 2")
}

func TestCells(t *testing.T) {
	for name, cells := range map[string]map[string]string{
		"INT64":  {"+7": "7", "007": "7", "-9223372036854775808": "-9223372036854775808", `""`: "null", `"1,234,567"`: "1234567"},
		"INT32":  {"1e+05": "100000", "\u22127": "-7", "NA": "null", `\N`: "null"},
		"DOUBLE": {`"1,234.5"`: "1234.5", `"1.234,5"`: "1234.5", "\"1\u00a0234,5\"": "1234.5", `"-0,125"`: "-0.125"},
		"ANY":    {"7": "7", "007": "'007'", "true": "true"},
		"FLOAT":  {"0.25": "0.25", "\u22121.125": "-1.125", "-inf": "-Infinity"},
		"BOOL":   {"Yes": "true", "0": "false"},
		"STRING": {`""`: "''", " a ": "' a '", `5" disk`: `'5" disk'`, "\"a,\"\"b\"\"\nc\"": `'a,"b"\nc'`, "NA": "'NA'"},
		"DATE":   {"1969/7/20": "1969-07-20", "20/7/1969": "1969-07-20", "19690720": "1969-07-20", "2024-02-29 00:00:00": "2024-02-29"},

		"TIMESTAMP": {"2024-03-31 14:30": "2024-03-31T14:30Z", "2024-03-31T00:30:01.25+01:00": "2024-03-30T23:30:01.250Z"},
		"INTERVAL": {
			"P1Y2DT3H": "P1Y2DT3H", "1 year 2 mons 3 days 04:05:06.5": "P1Y2M3DT4H5M6.5S", "-1 days +02:00:00": "P-1DT2H", "-00:08:09": "PT-8M-9S",
			`"1 day, 0:00:01"`: "P1DT1S", "010 Hours": "PT10H",
		},

		"DECIMAL(18, 2)": {"90071992547409.93": "90071992547409.93", `"1.234,5"`: "1234.50", "\u22127": "-7.00", "1.500e1": "15.00", "NA": "null"},
		"UINT64":         {"18446744073709551615": "18446744073709551615"},
		"UUID":           {"{0A1B2C3D-0000-4000-8000-00000000ABCD}": "'0a1b2c3d-0000-4000-8000-00000000abcd'"},
		"TIMESTAMP_NS('Europe/Berlin')": {
			"2024-07-01 12:00:00.000000001": "2024-07-01T12:00:00.000000001+02:00[Europe/Berlin]", "2024-01-31 23:00:00+00": "2024-02-01T00:00+01:00[Europe/Berlin]",
		},
		"LOCALTIME":                         {"2:30 PM": "14:30"},
		"DOUBLE[2]":                         {`"[1.5, 2]"`: "[1.5, 2.0]"},
		"STRUCT(x DECIMAL(4, 2), y STRING)": {`"{'y': 'a, b', 'x': 1.5}"`: "{x: 1.50, y: 'a, b'}", "{x: 1}": "{x: 1.00, y: null}"},
		"MAP(STRING, INT64)":                {`"{k=1, l m=2}"`: "{k: 1, `l m`: 2}", "{`a:``b`: 1}": "{`a:``b`: 1}"},

		"INT64[]":   {`"[100, 200,300]"`: "[100, 200, 300]", `"{1,2}"`: "[1, 2]", "[1;2]": "[1, 2]", "NA": "null"},
		"INT64[][]": {`"[[1, 2], []]"`: "[[1, 2], []]"},
		"ANY[]":     {`"[1, '1', None]"`: "[1, '1', null]"},
		"STRING[]": {
			"a;b": "['a', 'b']", `""`: "[]", "": "null", "[]": "[]", "[a];[b]": "['[a]', '[b]']", `"[5'-cap, 3'-end]"`: `['5\'-cap', '3\'-end']`,
			`"['a, b', ""it's"", '\xe9\']', '']"`: `['a, b', 'it\'s', 'é\']', '']`, `"[""\ud83e\udd8a"",""null""]"`: "['🦊', 'null']", "['a' 'b']": "['a', 'b']",
		},
	} {
		check := reader(t, typed(name), "MATCH (n:N) RETURN n.x")
		for cell, want := range cells {
			check(folder{"n.csv": "id,x\n1," + cell + "\n"}, want)
		}
	}
}

func TestMissingColumnsHaveTheirDefaults(t *testing.T) {
	check := reader(t, `CREATE NODE TABLE N(id SERIAL PRIMARY KEY, name STRING, fee DECIMAL(4, 2) NOT NULL DEFAULT 0.1);
		CREATE REL TABLE E(FROM N TO N, since DATE DEFAULT '2020-01-31'); COPY N FROM 'n'; COPY E FROM 'e';`,
		"MATCH (n:N) OPTIONAL MATCH (n)-[e:E]->() RETURN n.id, n.name, n.fee, e.since")
	for _, f := range []folder{
		{"n": "name\na\nb\n", "e": "src,dst\n1,0\n"},
		{"n": `{"name": "a"}` + "\n" + `{"name": "b"}`, "e": "1 0\n"},
		{"n/0": "name,fee\na,0.10\n", "n/1": "name\nb\n", "e": "src,dst\n1,0\n"},
	} {
		check(f, "0 | 'a' | 0.10 | null", "1 | 'b' | 0.10 | 2020-01-31")
	}
	check(folder{"n": "id,name,fee\n7,a,2\n", "e": "src,dst,since\n7,7,\n"}, "7 | 'a' | 2.00 | null")
}

const people = `CREATE NODE TABLE Person(id INT64 PRIMARY KEY); CREATE NODE TABLE City(id STRING PRIMARY KEY);
	CREATE REL TABLE E(FROM Person TO Person, w INT64);`

func TestEndpointColumns(t *testing.T) {
	const query = "MATCH (a)-[e:E]->(b) RETURN a.id, b.id, e.w"
	check := reader(t, people+"COPY E FROM 'e.csv';", query)
	for _, text := range []string{
		"src,dst,w\n1,2,3\n", "w,TO,FROM\n3,2,1\n", "w,a,b\n3,1,2\n", "Person.id|Person.id|w\n1|2|3\n",
		"txn_id,from_account,to_account,w\n9,1,2,3\n", "TargetNode,SourceNode,w\n2,1,3\n", "dstip,srcip,w\n2,1,3\n", "edge_id,end_node,start_node,w\n9,2,1,3\n", "to,payer,w\n2,1,3\n",
		"note,a,at,b,weight,w\nx,1,2024-01-01,2,7,3\n", "to_n,to_id,from_n,from_id,w\n8,2,9,1,3\n", "a,b,year_to,year_from,w\n1,2,8,9,3\n",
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

func TestEndpointsNamedAfterTheirTables(t *testing.T) {
	check := reader(t, `CREATE NODE TABLE Person(id INT64 PRIMARY KEY); CREATE NODE TABLE City(id INT64 PRIMARY KEY);
		CREATE REL TABLE E(FROM Person TO City); COPY E FROM 'e.csv';`, "MATCH (a:Person)-->(b:City) RETURN a.id, b.id")
	for _, header := range []string{"city,person", "city,resident", "home_city,who", "CityId,PersonId"} {
		check(folder{"e.csv": header + "\n2,1\n"}, "1 | 2")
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

func TestNamedEncodings(t *testing.T) {
	for name, test := range map[string][2]string{
		"windows-1250": {"id,x\n1,\xa3\xf3d\x9f\n", "'Łódź'"},
		"cp1251":       {"id,x\n" + numbered("-1%d,a\n", 30_000) + "1,\xcc\xee\xf1\xea\xe2\xe0", "'Москва'"},
		"cp850":        {"id,x\n1,caf\x82\n", "'café'"},
		"Shift_JIS":    {"id|x\n1|\x83\x7c\n", "'ポ'"},
		"utf-16le":     {inUTF16(binary.LittleEndian, "id,x\n1,🦊")[2:], "'🦊'"},
		"latin1":       {"\uFEFFid,x\n1,café\n", "'café'"},
	} {
		reader(t, withOptions("STRING", "encoding='"+name+"'"), "MATCH (n:N) WHERE n.id = 1 RETURN n.x")(folder{"n.csv": test[0]}, test[1])
	}
}

func withOptions(name, options string) string {
	return strings.TrimSuffix(typed(name), ";") + " (" + options + ");"
}

func TestOptionsSettleAmbiguity(t *testing.T) {
	for _, test := range []struct{ name, options, text, want string }{
		{"DATE", "date_order='dmy'", "id,x\n1,03/04/2024\n", "2024-04-03"},
		{"DATE", "date_order='mdy'", "id,x\n1,03/04/2024\n", "2024-03-04"},
		{"INT64", "decimal=','", "id;x\n1;12.000\n", "12000"},
		{"DOUBLE", "decimal='.'", "id,x\n1,\"1,234\"\n", "1234.0"},
		{"DOUBLE", "decimal=','", `{"id": 1, "x": 1.234}`, "1.234"},
		{"STRING", "null_strings=['-', 'n.a.']", "id,x\n1, n.a.\n", "null"},
		{"INT64", "null_strings='-999'", `{"id": 1, "x": -999}`, "null"},
		{"INT64", "totals='skip'", "id,x\n1,5\nSubtotal,5\n2,1\nTOTAL:,6\n", "5"},
		{"INT64[]", "list_delim=','", "id,x\n1,\"100,200\"\n", "[100, 200]"},
		{"INT64", "skip=2", "id,x\r\n9,9\r\nx,id\r\n5,1\r\n", "5"},
		{"INT64", "key='code'", "x,code\n5,1\n", "5"},
		{"INT64", "key='column2', header=false", "5,1\n", "5"},
		{"INT64", "format='csv'", "{\"a,id,x\n0,1,5\n", "5"},
	} {
		reader(t, withOptions(test.name, test.options), "MATCH (n:N {id: 1}) RETURN n.x")(folder{"n.csv": test.text}, test.want)
	}
}

func TestAnyDateInAnyPartShowsTheOrder(t *testing.T) {
	check := reader(t, typed("DATE"), "MATCH (n:N {id: 1}) RETURN n.x")
	check(folder{"n.csv": "id,x\n1,03/04/2024\n" + numbered("-1%d,1/2/2024\n", 20_000) + "2,12/31/2024\n"}, "2024-03-04")
	check(folder{"n.csv/a": "id,x\n1,03/04/2024\n", "n.csv/b": "id,x\n2,31/12/2024\n"}, "2024-04-03")
}

func TestEdgeLists(t *testing.T) {
	const schema = "CREATE NODE TABLE N(id %s PRIMARY KEY); CREATE REL TABLE E(FROM N TO N); COPY E FROM 'e.csv';"
	const query = "MATCH (a)-[:E]->(b) RETURN a.id, b.id"
	check := reader(t, fmt.Sprintf(schema, "INT64"), query)
	for _, text := range []string{
		"1 2\n2 3", "1\t2\r\n2\t3\r\n", "1,2\n2,3\n", "  1   2 \n2\t 3\n", "1 2 0.5\n2 3 1\n", "1\t2\n2 3\n",
		"# Directed graph, \"roads\n# Nodes: 3 Edges: 2\n# FromNodeId\tToNodeId\n1\t2\n#9\t9\n2\t3\n# end",
		"#made by hand\n#9 9\n1 2\n2 3\n", "a b\n1 2\n# note\n2 3\n", "# dst,src\n2,1\n3,2\n", "#,src,dst\n0,1,2\n1,2,3\n",
		strings.Repeat("# a long licence\n", 250) + "1 2\n2 3\n", "% sym unweighted\n% 2 3 3\n1 2\n2 3\n", "src,dst\n1,2\nSRC,Dst\n2,3\n",
		"My edges\nsrc,dst\n1,2\n2,3\n",
	} {
		check(folder{"e.csv": text}, "1 | 2", "2 | 3")
	}
	check(folder{"e.csv": "# nothing yet\n"})

	check = reader(t, fmt.Sprintf(schema, "STRING"), query)
	check(folder{"e.csv": "a b\nb c\n"}, "'a' | 'b'", "'b' | 'c'")
	check(folder{"e.csv": "a7,b8\na9,c3\n"}, "'a7' | 'b8'", "'a9' | 'c3'")
	check(folder{"e.csv": "a,b,NA\nb,c,5\n"}, "'a' | 'b'", "'b' | 'c'")
	check(folder{"e.csv": "Lee, A\tRay, B\nRay, B\tDoe, C\n"}, "'Lee, A' | 'Ray, B'", "'Ray, B' | 'Doe, C'")
	check(folder{"e.csv": "# tags\n#go\t#c\n# more\n#c\tc\n"}, "'#c' | 'c'", "'#go' | '#c'")
	check(folder{"e.csv": "from\tto\nNew York\tSan Jose\n"}, "'New York' | 'San Jose'")
}

func TestPartFiles(t *testing.T) {
	parts := folder{
		"in[1]/part-0.csv": "id,x\n1,a\n", "in[1]/part-1.gz": gzipped(t, "x,id\nb,2\n"), "in[1]/part-2.jsonl": `{"id": 3, "x": "c"}`,
		"in[1]/part-3.jsonl": `{"id": 4}`, "in[1]/_SUCCESS": "", "_temporary/part-0.csv": "id,x\n9,z\n",
		"in[1]/part-4.csv": "", "in[1]/.part-0.crc": "\x00",
	}
	for _, name := range []string{"in[1]", "in*/part-*", "in*/*", "*/*"} {
		reader(t, strings.Replace(typed("STRING"), "n.csv", name, 1), "MATCH (n:N) RETURN n.id, n.x")(parts, "1 | 'a'", "2 | 'b'", "3 | 'c'", "4 | null")
	}
}

func TestManyChunksKeepEveryRow(t *testing.T) {
	const rows = 40_000
	reader(t, `CREATE NODE TABLE N(id STRING PRIMARY KEY); CREATE REL TABLE E(FROM N TO N, w INT64, text STRING); COPY E FROM 'e.csv';`,
		`MATCH (a)-[e:E]->(b) WHERE a.id = 'a' + toString(e.w) AND b.id = 'b' + toString(e.w) AND e.text = a.id + '\n"' RETURN count(*)`)(
		folder{"e.csv": "src,dst,w,text\n" + numbered("a%d,b%[1]d,%[1]d,\"a%[1]d\n\"\"\"\n", rows)}, fmt.Sprint(rows))
}
