package load_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/load"
)

// folder maps the names of files to their text.
type folder map[string]string

// enter writes the files to a new folder, and makes that the current one.
func (f folder) enter(t testing.TB) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range f {
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

type files struct{ nodes, edges []load.File }

// loose names the files n.csv and e.csv, where they exist. Formats are known by content, so those names serve for all.
func (f folder) loose() (loose files) {
	if _, ok := f["n.csv"]; ok {
		loose.nodes = []load.File{{Path: "n.csv"}}
	}
	if _, ok := f["e.csv"]; ok {
		loose.edges = []load.File{{Path: "e.csv"}}
	}
	return loose
}

// inferTables gives a line for each table. A star marks the key.
func inferTables(t *testing.T, loose files) []string {
	t.Helper()
	text, err := load.Infer(t.Context(), loose.nodes, loose.edges)
	if err != nil {
		t.Fatal(err)
	}
	var schema abi.Schema
	if err := json.Unmarshal([]byte(text), &schema); err != nil {
		t.Fatal(err)
	}
	columns := func(columns abi.Columns, key int) (text string) {
		for i, c := range columns {
			text += fmt.Sprintf(" %s:%v", c.Name, c.Type.NotNull())
			if i == key {
				text += "*"
			}
		}
		return text
	}
	var lines []string
	for _, table := range schema.Nodes {
		lines = append(lines, fmt.Sprint(table.Name, table.Labels)+columns(table.Columns, table.Key))
	}
	for _, table := range schema.Rels {
		line := table.Name
		for _, pair := range table.Pairs {
			line += " " + schema.Nodes[pair.From].Name + ">" + schema.Nodes[pair.To].Name
		}
		lines = append(lines, line+columns(table.Columns, abi.NoKey))
	}
	return lines
}

func TestInferColumnType(t *testing.T) {
	for cells, want := range map[string]string{
		"1 -2 0":                          "INT64",
		"9223372036854775807":             "INT64",
		"-9223372036854775808":            "INT64",
		"9223372036854775808":             "STRING",
		"1 2.5 1e3 NaN -.5":               "DOUBLE",
		"0.10000000000000001 1e-320":      "DOUBLE",
		"1.000000000000000056e-01":        "DOUBLE",
		"1 \u22122":                       "INT64",
		"1 1e+05":                         "DOUBLE",
		"1 007":                           "STRING",
		"00.5":                            "STRING",
		`"1,234.5" 5`:                     "DOUBLE",
		"12\u00a0000":                     "INT64",
		`"1,2" "3,4,5" 6`:                 "STRING",
		"+5 -3":                           "INT64",
		"+2.5":                            "DOUBLE",
		"+47 +1":                          "STRING",
		"1 NA NULL":                       "INT64",
		"1.5 nan n/a":                     "DOUBLE",
		"2024-02-29 NaN NaT":              "DATE",
		"true None":                       "BOOL",
		"NA NO":                           "STRING",
		"NA":                              "STRING",
		"1984 Dune Emma":                  "STRING",
		"10115 20095 01067 SW1A":          "STRING",
		"1.2 1.3 1.3.1":                   "STRING",
		"yes no maybe":                    "STRING",
		"+15551234":                       "STRING",
		"0x10":                            "STRING",
		"1_000":                           "STRING",
		"Nan":                             "STRING",
		"true FALSE":                      "BOOL",
		"y n":                             "STRING",
		"2024-02-29":                      "DATE",
		"2023-02-29":                      "STRING",
		"03/04/2024":                      "DATE",
		"31.01.2024 1-Feb-2024":           "DATE",
		"1/31/24":                         "STRING",
		"2024.1.2":                        "STRING",
		"Yes no":                          "BOOL",
		"NO NO":                           "STRING",
		"May":                             "STRING",
		"10.0.0.1":                        "STRING",
		"2024-02-29 2024-03-01T10:30":     "TIMESTAMP",
		"2024-03-01T10:30:00.123456789Z":  "DATETIME",
		"":                                "STRING",
		strings.Repeat("1 ", 1e5) + "1.5": "DOUBLE",
	} {
		f := folder{"n.csv": "x\n" + strings.ReplaceAll(cells, " ", "\n")}
		f.enter(t)
		if got := inferTables(t, f.loose()); got[0] != "Node[] x:"+want {
			t.Errorf("%.40s: got %s, want %s", cells, got, want)
		}
	}
}

func TestInferTables(t *testing.T) {
	for name, test := range map[string]struct {
		folder folder
		files  *files
		want   []string
	}{
		"endpoints": {
			folder: folder{"e.csv": "w,Target,Source\n0.5,a,1\n"},
			want:   []string{"Node[] id:STRING*", "EDGE Node>Node w:DOUBLE"},
		},
		"endpoints from pandas": {
			folder: folder{"e.csv": "src,dst\n1,2.0\n2,1.0\n"},
			want:   []string{"Node[] id:INT64*", "EDGE Node>Node"},
		},
		"endpoints from R and NumPy": {
			folder: folder{"e.csv": "1e+05 2.000000000000000000e+00\n"},
			want:   []string{"Node[] id:INT64*", "EDGE Node>Node"},
		},
		"an edge list with only comments": {
			folder: folder{"e.csv": "# Nodes: 0 Edges: 0\n"},
			want:   []string{"Node[] id:INT64*", "EDGE Node>Node"},
		},
		"the other types of neo4j-admin": {
			folder: folder{"n.csv": ":ID,a:localdatetime,b:duration,c:time,d:localtime,e:point{crs:WGS-84}\n1,,,,,\n"},
			want:   []string{"Node[] id:INT64* a:LOCALDATETIME b:INTERVAL c:TIME d:LOCALTIME e:STRING"},
		},
		"labelled endpoints": {
			folder: folder{"e.csv": "user,film\n1,a\n"},
			files:  &files{edges: []load.File{{Path: "e.csv", Label: "SAW", Options: map[string]string{"from": "User", "to": "Film"}}}},
			want:   []string{"User[User] id:INT64*", "Film[Film] id:STRING*", "SAW User>Film"},
		},
		"first column as key": {
			folder: folder{"n.csv": "code,size\n1.5,2\n", "e.csv": "a,b\n1.5,1.5\n"},
			want:   []string{"Node[] code:STRING* size:INT64", "EDGE Node>Node"},
		},
		"Neptune": {
			folder: folder{
				"n.csv": "~id,~label,zip:String,seen:Date,tags:Int[]\n1,A,123,2024-01-01T10:00:00,1;2\nx,B;A,,,\n3,A;B,,,\n",
				"e.csv": "~id,~from,~to,~label,w:Float\n7,1,x,R,1\n8,3,3,S,\n9,1,1,R,\n",
			},
			want: []string{
				"A_2[A] id:STRING* zip:STRING seen:TIMESTAMP tags:INT64[]",
				"A_B[A B] id:STRING* zip:STRING seen:TIMESTAMP tags:INT64[]",
				"R A_2>A_B A_2>A_2 id:INT64 w:DOUBLE",
				"S A_B>A_B id:INT64 w:DOUBLE",
			},
		},
		"neo4j-admin": {
			folder: folder{
				"p.csv": "pid:ID(P)|:IGNORE|rdf:type\n1|x|y\n", "q.csv": ":ID(Q)|:LABEL\n1|Film\n",
				"e.csv": ":END_ID(Q)|:START_ID(P)|:TYPE\n1|1|SAW\n",
			},
			files: &files{nodes: []load.File{{Path: "p.csv"}, {Path: "q.csv"}}, edges: []load.File{{Path: "e.csv"}}},
			want:  []string{"P[P] pid:INT64* rdf:type:STRING", "Film[Film] id:INT64*", "SAW P>Film"},
		},
		"keys and endpoints named after their tables": {
			folder: folder{"p.csv": "name,person_id\na,1\n", "c.csv": "name,CityId\nb,1\n", "e.csv": "since,PersonId,CityId\n7,1,1\n"},
			files:  &files{nodes: []load.File{{Path: "p.csv", Label: "Person"}, {Path: "c.csv", Label: "City"}}, edges: []load.File{{Path: "e.csv"}}},
			want:   []string{"Person[Person] name:STRING person_id:INT64*", "City[City] name:STRING CityId:INT64*", "EDGE Person>City since:INT64"},
		},
		"whole keys in any spelling": {
			folder: folder{
				"n.csv": "id,:LABEL\n1\u00a0234\u00a0567,A\n\u22121,A\n2.0,B\n1e+05,B\n", "e.csv": "src,dst\n1234567,2\n-1,100000\n",
			},
			want: []string{"A[A] id:INT64*", "B[B] id:INT64*", "EDGE A>B"},
		},
		"numbered endpoints": {
			folder: folder{"e.csv": "at|Person1Id|Person2Id\n2024-01-01|1|2\n"},
			want:   []string{"Node[] id:INT64*", "EDGE Node>Node at:DATE"},
		},
		"a key named outright": {
			folder: folder{"n.csv": "id,email\n1,a\n"},
			files:  &files{nodes: []load.File{{Path: "n.csv", Options: map[string]string{"key": "Email"}}}},
			want:   []string{"Node[] id:INT64 email:STRING*"},
		},
		"an index from pandas": {
			folder: folder{"e.csv": ",a,b\n0,1,2\n"},
			want:   []string{"Node[] id:INT64*", "EDGE Node>Node column1:INT64"},
		},
		"a weighted edge list": {
			folder: folder{"e.csv": "1 2 0.5\n"},
			want:   []string{"Node[] id:INT64*", "EDGE Node>Node column3:DOUBLE"},
		},
		"JSON Lines": {
			folder: folder{"n.csv": `{"id": 1, "zip": "123", "at": "2024-01-01", "l": [[1], []], "holes": [1, null]}
				{"id": 2, "late": 1.5, "map": {"a": 1}, "mixed": 1, "none": null, "odd": 1}
				{"id": 3, "mixed": "a", "odd": [1]}`},
			want: []string{"Node[] id:INT64* zip:STRING at:DATE l:INT64[][] holes:ANY?[] late:DOUBLE map:ANY mixed:ANY none:STRING odd:ANY"},
		},
		"two files for a table": {
			folder: folder{"a.csv": "id,x\n1,1\n", "b.csv": "y,X,ID\ntrue,0.5,2\n"},
			files:  &files{nodes: []load.File{{Path: "a.csv", Label: "T"}, {Path: "b.csv", Label: "T"}}},
			want:   []string{"T[T] id:INT64* x:DOUBLE y:BOOL"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			test.folder.enter(t)
			if test.files == nil {
				test.files = new(test.folder.loose())
			}
			if diff := cmp.Diff(test.want, inferTables(t, *test.files)); diff != "" {
				t.Error(diff)
			}
		})
	}
}
