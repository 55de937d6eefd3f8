package load_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/gfqlc/gfqlc/internal/ddl"
	"github.com/gfqlc/gfqlc/internal/test/querytest"
	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/runtime/load"
)

// loosely gives as nodes what has a name that starts with n, and the rest as edges. A folder is one input.
func (f folder) loosely(options map[string]string) (loose files) {
	for _, name := range []string{"n", "n2", "e", "e2"} {
		for path := range f {
			if top, _, _ := strings.Cut(path, "/"); top == name && name[0] == 'n' {
				loose.nodes = append(loose.nodes, load.File{Path: name, Options: options})
				break
			} else if top == name {
				loose.edges = append(loose.edges, load.File{Path: name, Options: options})
				break
			}
		}
	}
	return loose
}

const (
	allNodes = "MATCH (n) RETURN n"
	allEdges = "MATCH (a)-[r]->(b) RETURN a.id, r, b.id"
	byName   = "MATCH (a)-->(b) RETURN a.name, b.name"
	matrix   = "%%MatrixMarket matrix coordinate "
)

// Each graph is loaded by the schema that inference prints.
func TestInferredGraphs(t *testing.T) {
	device := testdevice.Open(t, testdevice.Options{})
	for name, test := range map[string]struct {
		folder      folder
		options     map[string]string
		query, want string
	}{
		"endpoints by a word": {
			folder{"e": "txn,to_account,from_account\n7,2,1\n"}, nil, allEdges, "1 | [:EDGE {txn: 7}] | 2",
		},
		"the only columns that could be keys": {
			folder{"e": "at,payer,fee,payee,paid\n2024-01-01,1,0.5,2,true\n"}, nil, "MATCH (a)-->(b) RETURN a.id, b.id", "1 | 2",
		},
		"numbers at one end and names at the other": {
			folder{"e": "src,dst\n1,a\n2,a\n"}, nil, "MATCH (n) RETURN n.id", "'1'; '2'; 'a'",
		},
		"spaces around keys": {
			folder{"e": "src,dst\n a ,b\na,\" b\"\n"}, nil, "MATCH (n) RETURN n.id", "' b'; 'a'; 'b'",
		},
		"parts by name": {
			folder{"e/0": "payer,payee\n", "e/1": "payer,payee\n1,2\n", "e/2": "payee,payer\n4,3\n", "e/3": "", "e/4": gzipped(t, "")},
			nil, allEdges, "1 | [:EDGE] | 2; 3 | [:EDGE] | 4",
		},
		"the key of parts by name": {
			folder{"n/a": "name,city\nx,y\n", "n/b": "city,name\nx,y\n", "e": "src,dst\nx,y\n"}, nil, byName, "'x' | 'y'",
		},
		"a header in a file of its own": {
			folder{"n/a": "x,Ann\n", "n/a_header": ":ID,name\n", "n/b": "y,Bo\n"}, nil, allNodes, "({id: 'x', name: 'Ann'}); ({id: 'y', name: 'Bo'})",
		},
		"a file that was split": {
			folder{"e/a": "dst,src\n2,1\n", "e/b": "3,2\n"}, nil, allEdges, "1 | [:EDGE] | 2; 2 | [:EDGE] | 3",
		},
		"a first row of listed keys": {
			folder{"n": "name\nann\nbo\n", "e": "ann,bo\n"}, nil, byName, "'ann' | 'bo'",
		},
		"a first row of other words": {
			folder{"n": "name\nann\nbo\n", "e": "payer,payee\nann,bo\n"}, nil, byName, "'ann' | 'bo'",
		},
		"missing values": {
			folder{"n": "v,country\n9,NA\nNA,DE\n"}, nil, allNodes, "({country: 'DE'}); ({country: 'NA', v: 9})",
		},
		"named missing values": {
			folder{"n": "v,w\n9,?\n-,a\n"}, map[string]string{"null_strings": "-,?"}, allNodes, "({v: 9}); ({w: 'a'})",
		},
		"named types": {
			folder{"n": "a,b,c\n1,1.000000000000000001,\"[1,2]\"\n"}, map[string]string{"types": "a:STRING,b:double,c:INT64[]"},
			allNodes, "({a: '1', b: 1.0, c: [1, 2]})",
		},
		"Total among other names": {
			folder{"n": "name,v\nTotal,1\nShell,2\n"}, nil, "MATCH (n) RETURN sum(n.v)", "3",
		},
		"Total kept": {
			folder{"n": "name,v\nShell,2\nTotal,1\n"}, map[string]string{"totals": "keep"}, "MATCH (n) RETURN sum(n.v)", "3",
		},
		"sums without a label": {
			folder{"n": "name,v,w\na,5,2\n,7,1\n,12,1.5\n"}, map[string]string{"totals": "skip"}, "MATCH (n) RETURN sum(n.v), sum(n.w)", "12 | 3",
		},
		"sums kept": {
			folder{"n": "name,v\na,5\nb,7\n,12\n"}, map[string]string{"totals": "keep"}, "MATCH (n) RETURN sum(n.v)", "24",
		},
		"a last row without a name": {
			folder{"n": "name,v\na,5\nb,7\n,12\n,3\n"}, nil, "MATCH (n) RETURN sum(n.v)", "27",
		},
		"a key that is a sum": {
			folder{"n": "name,id\na,1\nb,2\n,3\n"}, nil, "MATCH (n) RETURN n.id", "1; 2; 3",
		},
		"empty rows": {
			folder{"n": "a,b\nx,1\n\"\",\n,\n\n"}, nil, allNodes, "({a: ''}); ({a: 'x', b: 1})",
		},
		"empty rows among quoted text": {
			folder{"n": "\"a\"\n\"x\"\n\n", "n2": "\"a\",\"b\"\n,\n"}, nil, allNodes, "({a: 'x'})",
		},
		"a row of nulls": {
			folder{"n": "\"a\",b\nx,1\n\"\",\n,\n\n"}, nil, allNodes, "(); ({a: ''}); ({a: 'x', b: 1})",
		},
		"a header of words": {
			folder{"n": "species,habitat\nfox,wood\nowl,barn\n", "e": "src,dst\nfox,owl\n"}, nil, "MATCH (n) RETURN n.habitat", "'barn'; 'wood'",
		},
		"a key that is also its column's name": {
			folder{"n": "word,kind\n" + numbered("w%d,noun\n", 200) + "word,noun\n", "e": "src,dst\nword,w1\n"}, nil, "MATCH (a)-->() RETURN a.word", "'word'",
		},
		"a header in a comment": {
			folder{"n": "# name,city\nAnn,Oslo\n"}, map[string]string{"skip": "0"}, "MATCH (n) RETURN n.city", "'Oslo'",
		},
		"JSON of mixed types": {
			folder{"n": `{"a": 9, "l": [1, "1"], "k:date": "x"}` + "\n" + `{"a": "9"}`}, nil, allNodes, "({a: '9'}); ({a: 9, `k:date`: 'x', l: [1, '1']})",
		},
		"neo4j-admin's labels": {
			folder{"n": ":ID{label:C},kind:LABEL,:LABEL,more:label\n1,A,B,D\n"}, nil, allNodes, "(:A:B:C:D {id: 1})",
		},
		"neo4j-admin's types": {
			folder{"e": ":START_ID,:END_ID,kind:TYPE,:TYPE\n1,2,K,\n1,2,,L\n"}, nil, allEdges, "1 | [:K] | 2; 1 | [:L] | 2",
		},
		"neo4j-admin's zones and types": {
			folder{"n": "id:ID{id-type:string},a:datetime{timezone:+02:00},l:string[],b:boolean\n1,2018-05-10T10:30,[x],true\n2,2018-05-10T10:30+01:00[Europe/London],,no\n"},
			nil, allNodes, "({a: 2018-05-10T10:30+01:00[Europe/London], b: false, id: '2'}); ({a: 2018-05-10T10:30+02:00, b: true, id: '1', l: ['[x]']})",
		},
		"key spaces under one label": {
			folder{"n": ":ID(A),name,:LABEL\n1,a,P\n", "n2": ":ID(B),name,:LABEL\n1,b,P\n", "e": ":START_ID(A),:END_ID(B)\n1,1\n", "e2": ":START_ID(B),:END_ID(A)\n1,1\n"},
			nil, "MATCH (a:P)-->(b:P) RETURN a.name, b.name", "'a' | 'b'; 'b' | 'a'",
		},
		"Neptune's names": {
			folder{"n": "~id,ns\\:x:String(single),ns\\:date,rdf:type\nv,a,b,c\n"}, nil, allNodes, "({id: 'v', `ns:date`: 'b', `ns:x`: 'a', `rdf:type`: 'c'})",
		},
		"a role in a plain name": {
			folder{"n": "user:id,team:id\n1,2\n"}, nil, allNodes, "({`team:id`: 2, `user:id`: 1})",
		},
		"a symmetric matrix": {
			folder{"e": matrix + "real symmetric\r\n% note\r\n\r\n2 2 2\r\n1 1 1\r\n2 1 3\r\n"}, nil, "MATCH (a)-[r]->(b) RETURN a.id, b.id, r.column3",
			"1 | 1 | 1.0; 1 | 2 | 3.0; 2 | 1 | 3.0",
		},
		"a skew-symmetric matrix": {
			folder{"e": matrix + "integer skew-symmetric\n2 2 1\n2 1 -3"}, nil, "MATCH (a)-[r]->() RETURN a.id, r.column3", "1 | 3; 2 | -3",
		},
		"a matrix with an empty row": {
			folder{"e": matrix + "pattern general\n3 3 1\n1 2\n"}, nil, "MATCH (n) RETURN n.id", "1; 2; 3",
		},
	} {
		t.Run(name, func(t *testing.T) {
			test.folder.enter(t)
			loose := test.folder.loosely(test.options)
			inferred, err := load.Infer(t.Context(), loose.nodes, loose.edges)
			if err != nil {
				t.Fatal(err)
			}
			schema, err := ddl.Statements(inferred)
			if err != nil {
				t.Fatal(err)
			}
			compiled, err := querytest.Case{Schema: schema, Dir: ".", Query: test.query}.Compile()
			if err != nil {
				t.Fatal(err)
			}
			table, err := compiled.Run(t.Context(), device.Device)
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(strings.Split(test.want, "; "), table.SortedLines(), cmpopts.EquateEmpty()); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestAmbiguousFilesAreRefused(t *testing.T) {
	device := testdevice.Open(t, testdevice.Options{})
	for _, test := range []struct {
		folder       folder
		place, cause string
	}{
		{folder{"e": "txn,payer,payee\n9,1,2\n"}, "e:1:", "--option source="},
		{folder{"e": "src_ip,src_port,dst_ip,dst_port\na,1,b,2\n"}, "e:1:", "--option source="},
		{folder{"e": "payer,payee,from,to\n1,2,2024-01-01,2024-02-01\n"}, "e:1:", "--option source="},
		{folder{"e": "home,away,score1,score2,n1,n2\na,b,1,2,3,4\n"}, "e:1:", "--option source="},
		{folder{"e": "payer,payee\n1,2\n", "e2": "payee,payer\n1,2\n"}, "e2:1:1:", "opposite order"},
		{folder{"n": "rank,user\n2,1\n1,2\n", "e": "src,dst\n1,2\n"}, "n:1:1:", "--option key="},
		{folder{"e": "ann,bo\ncy,di\n"}, "e:1:1:", "--option header="},
		{folder{"e": "n1,n2\nn2,n3\n"}, "e:1:1:", "--option header="},
		{folder{"n": "ann,30\nbo,41\n"}, "n:1:1:", "--option header="},
		{folder{"n": "alice,london\nbob,paris\n", "e": "src,dst\nbob,alice\n"}, "n:1:1:", "--option header="},
		{folder{"n": "alice,london\nbob,paris\n", "n2": ":ID,:LABEL\nacme,Firm\n", "e": "src,dst\nalice,acme\n"}, "n:1:1:", "endpoint at e:2:1"},
		{folder{"n": "alice,london\nbob,paris\ncy,london\n"}, "n:1:1:", "--option header="},
		{folder{"n": "alice,true\nbob,false\n"}, "n:1:1:", "--option header="},
		{folder{"n": "name,v,mean\na,5,1\nb,7,2\n,12,1.5\n"}, "n:4:1:", "--option totals="},
		{folder{"n": "name;v\na;0,1\nb;0,2\n;0,3\n;\n"}, "n:4:1:", "--option totals="},
		{folder{"n": "name,v\n" + numbered("a,%d\n", 50_000) + ",1249975000\n"}, "n:50002:1:", "--option totals="},
		{folder{"e": "payer,payee,memo\n1,2,rent\n"}, "e:1:", "--option source="},
		{folder{"e": `{"txn": 9, "payer": 1, "payee": 2}`}, "e:", "--option source="},
		{folder{"n": "a@example.com,Ann\nb@example.com,Bo\n"}, "n:1:1:", "--option header="},
		{folder{"e": "src,amount\n1,2\n"}, "e:1:", "--option source="},
		{folder{"n": "id,price\n1,$9.50\n2,\"-$1,200\"\n3,NA\n"}, "n:2:2:", "--option types=price:STRING"},
		{folder{"n": "id;share\n1;12,5 %\n2;7 €\n"}, "n:2:2:", "sort as text"},
		{folder{"n": "v\n5\n-\n"}, "n:3:1:", "among numbers"},
		{folder{"n": "v\ntrue\n?\nfalse\n"}, "n:3:1:", "among booleans"},
		{folder{"n": "name,v\na,5\nTotal (1 row):,5\n"}, "n:3:1:", "--option totals="},
		{folder{"n": "u7,Ann\nu8,Bo\n"}, "n:1:1:", "--option header="},
		{folder{"n": "name\nSmith, Jo\nLee, Ann\n"}, "n:2:2:", "quotes"},
		{folder{"n": "# name,city\nAnn,Oslo\n"}, "n:1:1:", "--option skip="},
		{folder{"n/a": "id,name\nx,Ann\n", "n/b": "y,Bo\n"}, "b:1:1:", "none of the names"},
		{folder{"n/a": "id,name\n", "n/b": "1,Bo,2\n"}, "b:1:", "3 cells"},
		{folder{"n/a": "id\n1\n", "n/_delta_log/0.json": ""}, "n:", "Delta"},
		{folder{"e": "Lee, A;Ray, B\nRay, B;Doe, C\n"}, "e:1:1:", "--option delim="},
		{folder{"e": "src,dst\na,b\ndst,src\nc,d\n"}, "e:3:1:", "another order"},
		{folder{"n": "name\nAnn\nname\nBo\n"}, "n:3:1:", "repeats the header"},
		{folder{"n": "name,v\na,5\nb,7\nTotal,12\n\n"}, "n:4:1:", "--option totals="},
		{folder{"n": "id,v\n1,5\n2,7\nИтого,12\n"}, "n:4:1:", "--option types=id:STRING"},
		{folder{"n": "v\n" + numbered("%d\n", 50_000) + "#DIV/0!\n"}, "n:50002:1:", "--option null_strings=#DIV/0!"},
		{folder{"n": "v\n?\n?\n?\n1\n2\n"}, "n:2:1:", "among numbers"},
		{folder{"n": "v\n2024-01-01\n2024-01-02\n45382\n"}, "n:4:1:", "among dates"},
		{folder{"n": "v\n\"100,200,300\"\n"}, "n:2:1:", "--option decimal=."},
		{folder{"n": "a;v\n1;100,200,300\n"}, "n:2:2:", "--option decimal=."},
		{folder{"n": "a\tv\n1\t1,5\n"}, "n:2:2:", "--option decimal=,"},
		{folder{"n": "v\n90071992547409.93\n"}, "n:2:1:", "--option types=v:DOUBLE"},
		{folder{"n": "v\n1e-400\n"}, "n:2:1:", "round"},
		{folder{"n": "v\n0.5\n9007199254740993\n"}, "n:3:1:", "round"},
		{folder{"n": `{"v": 18446744073709551615}`}, "n:1:1:", "round"},
		{folder{"n": `{"v": {"w": [1.000000000000000001]}}`}, "n:1:1:", "round"},
		{folder{"n": ":ID,b:boolean\n1,yes\n"}, "n:2:2:", "only true is true"},
		{folder{"n": "a:ID,b:ID\n1,2\n"}, "n:1:2:", "composite"},
		{folder{"n": ":ID,a:datetime{timezone:Nowhere/Else}\n"}, "n:1:2:", "Nowhere/Else"},
		{folder{"e": ":START_ID,:END_ID,:TYPE,:TYPE\n1,2,K,L\n"}, "e:2:3:", "two types"},
		{folder{"e": "[1,2]\n[2,3]\n"}, "e:", "JSON"},
		{folder{"e": "1 2 {'weight': 4}\n"}, "e:1:1:", "NetworkX"},
		{folder{"e": matrix + "pattern general\n2 2 2\n1 2\n"}, "e:4:1:", "cut short"},
		{folder{"e": matrix + "pattern general\n2 2 1\n1 3\n"}, "e:3:2:", "from 1 to 2"},
		{folder{"e": matrix + "pattern general\n2 3 1\n1 3\n"}, "e:2:", "not square"},
		{folder{"e": matrix + "pattern general\n2000000000 2000000000 0\n"}, "e:2:1:", "too large"},
		{folder{"e": "%%MatrixMarket matrix array real general\n1 1\n5\n"}, "e:", "coordinate"},
	} {
		test.folder.enter(t)
		err := build(t.Context(), device.Device, "", test.folder.loosely(nil))
		if err == nil || !strings.Contains(err.Error(), test.place+" ") || !strings.Contains(err.Error(), test.cause) {
			t.Errorf("%.99q: got %v, want %s and %q", test.folder, err, test.place, test.cause)
		}
	}
}
