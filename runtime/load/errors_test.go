package load_test

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gfqlc/gfqlc"
	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/load"
)

// build loads the whole graph in the current folder, by a schema or else by inference.
func build(ctx context.Context, device *runtime.Device, schema string, loose files) error {
	program, err := gfqlc.Compile([]gfqlc.Source{{Name: "schema.gfql", Text: schema}},
		gfqlc.Options{InferSchema: func() (string, error) { return load.Infer(ctx, loose.nodes, loose.edges) }})
	if err != nil {
		return err
	}
	return loadAll(ctx, device, program.Schema(), "")
}

func loadAll(ctx context.Context, device *runtime.Device, schema, dir string) error {
	b, err := runtime.NewBuilder(schema)
	if err != nil {
		return err
	}
	if err := load.Files(ctx, b, dir); err != nil {
		return err
	}
	graph, err := b.Build(ctx, device)
	if err != nil {
		return err
	}
	return graph.Close()
}

const (
	oneColumn = "CREATE NODE TABLE N(id INT64 PRIMARY KEY, x %s); COPY N FROM 'n.csv';"
	simple    = `CREATE NODE TABLE N(id INT64 PRIMARY KEY); CREATE REL TABLE E(FROM N TO N, MANY_ONE);
		COPY N FROM 'n.csv'; COPY E FROM 'e.csv';`
	twoTables = `CREATE NODE TABLE A(id INT64 PRIMARY KEY); CREATE NODE TABLE B(id INT64 PRIMARY KEY);
		CREATE REL TABLE E(FROM A TO A, FROM A TO B);
		COPY A FROM 'a.csv'; COPY B FROM 'b.csv'; COPY E FROM 'e.csv';`
)

func typed(name string) string { return strings.Replace(oneColumn, "%s", name, 1) }

// numbered fills in a pattern with each number below n.
func numbered(pattern string, n int) string {
	var text []byte
	for i := range n {
		text = fmt.Appendf(text, pattern, i)
	}
	return string(text)
}

func TestErrors(t *testing.T) {
	device := testdevice.Open(t, testdevice.Options{})
	zipped := gzipped(t, "id\n"+strings.Repeat("1\n", 100))
	for _, test := range []struct {
		schema string
		folder folder
		// want is the start of the message, then a part of the rest.
		want  [2]string
		class error
	}{
		{typed("INT64"), folder{"n.csv": "x,id\n1,1\n\n1.5,2\n"}, [2]string{"n.csv:4:1: `x` of `N`", "not an integer"}, runtime.ErrType},
		{typed("INT64"), folder{"n.csv": "id,x\n1,9223372036854775808\n"}, [2]string{"n.csv:2:2:", "64 bits"}, runtime.ErrType},
		{typed("INT8"), folder{"n.csv": "id,x\n1,128\n"}, [2]string{"n.csv:2:2:", "INT8"}, runtime.ErrOverflow},
		{typed("DOUBLE"), folder{"n.csv": "id,x\n1,\"1,234\"\n"}, [2]string{"n.csv:2:2:", "decimal='.'"}, runtime.ErrType},
		{typed("INT64"), folder{"n.csv": "id;x\n1;12.000\n"}, [2]string{"n.csv:2:2:", "decimal=','"}, runtime.ErrType},
		{"", folder{"n.csv": "id;x;y\n1;12.000;1\n2;3;0,5\n"}, [2]string{"n.csv:2:2:", "decimal=','"}, runtime.ErrType},
		{typed("DATE"), folder{"n.csv": "id,x\n1,03/04/2024\n"}, [2]string{"n.csv:2:2:", "date_order='dmy'"}, runtime.ErrType},
		{"", folder{"n.csv": "id,x\n1,03/04/2024\n"}, [2]string{"n.csv:2:2:", "--option date_order=dmy"}, runtime.ErrType},
		{"", folder{"n.csv": "id,x\n1,03/04/2024\n2,13/1/2024\n3,1/13/2024\n"}, [2]string{"n.csv:2:2:", "both kinds"}, runtime.ErrType},
		{"", folder{"n.csv": "id,x\n1,\"12,000\"\n"}, [2]string{"n.csv:2:2:", "decimal='.'"}, runtime.ErrType},
		{"", folder{"n.csv": "id;x\n1;12.000\n2;1.234.567\n"}, [2]string{"n.csv:2:2:", "decimal=','"}, runtime.ErrType},
		{"", folder{"n.csv": "# note\n{\"id\": 1}\n"}, [2]string{"n.csv:1:1:", "not JSON"}, nil},
		{typed("DATE"), folder{"n.csv": "id,x\n1,3/31/24\n"}, [2]string{"n.csv:2:2:", "four digits"}, runtime.ErrType},
		{typed("DATE"), folder{"n.csv": "id,x\n1,45382\n"}, [2]string{"n.csv:2:2:", "but a number"}, runtime.ErrType},
		{typed("INT64"), folder{"n.csv": `{"id": 1, "x": 9007199254740993.0}`}, [2]string{"n.csv:1:2:", "rounded"}, runtime.ErrType},
		{typed("INT64"), folder{"n.csv": `{"id": 1, "x": [1]}`}, [2]string{"n.csv:1:2:", "found LIST"}, runtime.ErrType},
		{typed("INT64"), folder{"n.csv": `{"id": 1, "x": 1, "x": 2}`}, [2]string{"n.csv:1:2:", "twice"}, nil},
		{typed("INT64"), folder{"n.csv": "{\"id\": 1}\n\n{\"id\": 2, \"x"}, [2]string{"n.csv:3:13:", "cut short"}, nil},
		{typed("INT64"), folder{"n.csv": "{\"id\": 1}\n{\"id\": x}"}, [2]string{"n.csv:2:8:", "not JSON"}, nil},
		{typed("INT64"), folder{"n.csv": "{\"id\": 1}\n7"}, [2]string{"n.csv:2:1:", "not a JSON object"}, nil},
		{typed("INT64"), folder{"n.csv": `[{"id": 1}]`}, [2]string{"n.csv:", "JSON Lines"}, runtime.ErrUnsupported},
		{typed("DATE"), folder{"n.csv": "id,x\n1,2024-03-04 10:00\n"}, [2]string{"n.csv:2:2:", "not a date"}, runtime.ErrType},
		{typed("TIMESTAMP"), folder{"n.csv": "id,x\n1,2024-03-04T10:00:00.0000001\n"}, [2]string{"n.csv:2:2:", "TIMESTAMP_NS"}, runtime.ErrUnsupported},
		{typed("INT64[]"), folder{"n.csv": "id,x\n1,1;two\n"}, [2]string{"n.csv:2:2:", `"two"`}, runtime.ErrType},
		{typed("STRING NOT NULL"), folder{"n.csv": "id,x\n1,\n"}, [2]string{"n.csv:2:2:", "null"}, runtime.ErrType},
		{typed("STRING"), folder{"n.csv": "id,x\n,a\n"}, [2]string{"n.csv:2:1:", "null"}, runtime.ErrType},
		{typed("STRING"), folder{"n.csv": "x,id\n\"a\nb\",1\n\nc,2\nd,1\n"}, [2]string{"n.csv:6:2:", "1"}, runtime.ErrDuplicateKey},
		{typed("STRING"), folder{"n.csv": "id,x\n1,a,b\n"}, [2]string{"n.csv:2:3:", "the row has 3"}, nil},
		{typed("STRING"), folder{"n.csv": "id,x\n1\n"}, [2]string{"n.csv:2:2:", "the row has 1"}, nil},
		{typed("STRING"), folder{"n.csv": "id,x\n1,\"a\n2,b\n"}, [2]string{"n.csv:2:2:", "never closed"}, nil},
		{typed("STRING"), folder{"n.csv": "id,x\n1,\"a\"b\n"}, [2]string{"n.csv:2:2:", "closing quote"}, nil},
		{typed("STRING"), folder{"n.csv": "id,x\n1,é\n2,caf\xe9\n"}, [2]string{"n.csv:3:2:", "UTF-8"}, nil},
		{typed("STRING"), folder{"n.csv": "id,x\n1,\xcc\xee\xf1\xea\xe2\xe0\n"}, [2]string{"n.csv:2:2:", "encoding="}, nil},
		{typed("STRING"), folder{"n.csv": inUTF16(binary.LittleEndian, "id,x\n1,ab")[:19]}, [2]string{"n.csv:2:2:", "damaged"}, nil},
		{typed("STRING"), folder{"n.csv": inUTF16(binary.LittleEndian, "id,x\n1,ab")[2:]}, [2]string{"n.csv:1:1:", "encoding='utf-16le'"}, nil},
		{typed("STRING"), folder{"n.csv": "id,x\n1,\xa3\xf3d\x9f\n"}, [2]string{"n.csv:2:2:", "encoding="}, nil},
		{withOptions("STRING", "encoding='shift_jis'"), folder{"n.csv": "id,x\n1,a\x93\n"}, [2]string{"n.csv:2:2:", "damaged"}, nil},
		{withOptions("STRING", "encoding='utf-8'"), folder{"n.csv": "id,x\n1,caf\xe9\n"}, [2]string{"n.csv:2:2:", "UTF-8"}, nil},
		{withOptions("STRING", "encoding='klingon'"), folder{"n.csv": "id,x\n"}, [2]string{"n.csv:", "no encoding"}, nil},
		{typed("DATE"), folder{"n.csv": "id,x\n1,03.04.2024\n2,04.13.2024\n"}, [2]string{"n.csv:3:2:", "date_order="}, runtime.ErrType},
		{typed("DATE") + "COPY N FROM 'm.csv';", folder{"n.csv": "id,y\n1,\n", "m.csv": "id,y\n2,\n"}, [2]string{"n.csv:1:", "no column holds `x`"}, nil},
		{typed("INT64[]"), folder{"n.csv": "id,x\n1,\"100,200,300\"\n"}, [2]string{"n.csv:2:2:", "list_delim=','"}, runtime.ErrType},
		{typed("DOUBLE[]"), folder{"n.csv": "id,x\n1,\"1,5\"\n"}, [2]string{"n.csv:2:2:", "list_delim=','"}, runtime.ErrType},
		{typed("INT64[]"), folder{"n.csv": "id,x\n1,[1 234]\n"}, [2]string{"n.csv:2:2:", "list_delim"}, runtime.ErrType},
		{typed("INT64[][]"), folder{"n.csv": "id,x\n1,1;2\n"}, [2]string{"n.csv:2:2:", "list of lists"}, runtime.ErrType},
		{typed("DOUBLE"), folder{"n.csv": "id;x\n1;1.200\n2;34\n"}, [2]string{"n.csv:2:2:", "decimal=','"}, runtime.ErrType},
		{typed("DOUBLE"), folder{"n.csv": "id\tx\n" + numbered("%d\t1.234\n", 200) + "-1\t0,5\n"}, [2]string{"n.csv:202:2:", "decimal=','"}, runtime.ErrType},
		{typed("DATE"), folder{"n.csv": "id,x\n1,2024-03-01T22:00-02:00\n"}, [2]string{"n.csv:2:2:", "time of day"}, runtime.ErrType},
		{
			"CREATE NODE TABLE N(name STRING PRIMARY KEY, city STRING); COPY N FROM 'n.csv';",
			folder{"n.csv": "alice,london\nbob,paris\n"},
			[2]string{"n.csv:1:1:", "header=false"},
			nil,
		},
		{
			"CREATE NODE TABLE N(name STRING, city STRING); COPY N FROM 'a.csv'; COPY N FROM 'b.csv';",
			folder{"a.csv": "name,city\ncy,rome\n", "b.csv": "alice,london\nbob,paris\n"},
			[2]string{"b.csv:1:1:", "header=false"},
			nil,
		},
		{typed("INT64"), folder{"n.csv": "id,x\n1,5\nTotal,5\n"}, [2]string{"n.csv:3:1:", "totals='skip'"}, nil},
		{typed("INT64"), folder{"n.csv": "row,code,x\n1,2,5\n"}, [2]string{"n.csv:1:1:", "key='row'"}, nil},
		{people + "COPY E FROM 'e.csv';", folder{"e.csv": "n,a,b,w\n9,1,2,3\n"}, [2]string{"e.csv:1:", "source="}, nil},
		{people + "COPY E FROM 'a'; COPY E FROM 'b';", folder{"a": "a,b,w\n1,2,\n", "b": "b,a\n2,1\n"}, [2]string{"b:1:1:", "opposite order"}, nil},
		{typed("STRING"), folder{"n.csv": "id,x\n1,café"[:len("id,x\n1,café")-1]}, [2]string{"n.csv:2:2:", "UTF-8"}, nil},
		{typed("STRING"), folder{"n.csv": "id,x\n1,\x81\x41\n"}, [2]string{"n.csv:2:2:", "UTF-8"}, nil},
		{typed("STRING"), folder{"n.csv": "id,x\n1,a\n2"}, [2]string{"n.csv:3:2:", "cut short"}, nil},
		{typed("STRING"), folder{"n.csv": "id,y\n"}, [2]string{"n.csv:1:", "no column holds `x`"}, nil},
		{typed("STRING"), folder{"n.csv/a": "id,y\n", "n.csv/b": "id\n"}, [2]string{filepath.FromSlash("n.csv/a:1:"), "no column holds `x`"}, nil},
		{typed("STRING"), folder{"n.csv": "id,x,x\n"}, [2]string{"n.csv:1:3:", "both named"}, nil},
		{typed("STRING"), folder{"n.csv": "id,x,:LABEL\n1,a,M\n"}, [2]string{"n.csv:2:3:", "no table"}, nil},
		{typed("STRING"), folder{"n.csv": ""}, [2]string{"n.csv:", "empty"}, nil},
		{typed("STRING"), folder{"n.csv": "PAR1...."}, [2]string{"n.csv:", "does not link parquet"}, runtime.ErrUnsupported},
		{simple, folder{"e.csv": "", "n.csv": zipped[:len(zipped)-6]}, [2]string{"n.csv:102:1:", "cut short"}, nil},
		{simple, folder{"e.csv": "", "n.csv": zipped[:12]}, [2]string{"n.csv:1:1:", "cut short"}, nil},
		{simple, folder{"e.csv": "", "n.csv": zstdOf(t, "id\n1\n")[:12]}, [2]string{"n.csv:1:1:", "cut short"}, nil},
		{"", folder{"n.csv": zipped[:1]}, [2]string{"n.csv:1:1:", "cut short"}, nil},
		{"", folder{"n.csv": "ARROW1"}, [2]string{"n.csv:1:1:", "cut short"}, nil},
		{"", folder{"n.csv": "BZh91AY&SY"}, [2]string{"n.csv:", "bzip2"}, runtime.ErrUnsupported},
		{"", folder{"n.csv": gzipped(t, strings.Repeat("a", 257)+"ustar\x00")}, [2]string{"n.csv:", "tar archive"}, runtime.ErrUnsupported},
		{simple, folder{}, [2]string{"n.csv:", ""}, fs.ErrNotExist},
		{simple, folder{"n.csv": "id\n1\n", "e.csv": "dst,src\n1,1\n\n2,1\n"}, [2]string{"e.csv:4:1:", "2"}, runtime.ErrDangling},
		{simple, folder{"n.csv": "id\n1\n", "e.csv": "src,dst\n1,1\n1,1\n"}, [2]string{"e.csv:3:1:", "second"}, runtime.ErrMultiplicity},
		{simple, folder{"n.csv": "id\n1\n", "e.csv": "src\n1\n"}, [2]string{"e.csv:1:", "a source and a target"}, nil},
		{simple, folder{"n.csv": "id\n1\n", "e.csv": "0,1\n1,1\n"}, [2]string{"e.csv:1:1:", "header=false"}, nil},
		{twoTables, folder{"a.csv": "id\n1\n", "b.csv": "id\n1\n", "e.csv": "a,b\n1,1\n"}, [2]string{"e.csv:2:2:", "both `A` and `B`"}, nil},
		{twoTables, folder{"a.csv": "id\n1\n", "b.csv": "id\n2\n", "e.csv": "x,y\n1,3\n"}, [2]string{"e.csv:2:2:", "3"}, runtime.ErrDangling},
		{twoTables, folder{"a.csv": "id\n1\n", "b.csv": "id\n2\n", "e.csv": ":START_ID(B),:END_ID\n"}, [2]string{"e.csv:1:1:", "`B` as its source"}, nil},
		{"", folder{"n.csv": "1,2\n2,3\n"}, [2]string{"n.csv:1:1:", "header=false"}, nil},
		{"", folder{"e.csv": "ann bo\ncy di\n"}, [2]string{"e.csv:1:1:", "a header or a relationship"}, nil},
		{"", folder{"e.csv": "# list\n1 2\n3\n"}, [2]string{"e.csv:3:2:", "the first has 2"}, nil},
		{"", folder{"n.csv": "name\nAnn\nSmith, Jo\nBo\n"}, [2]string{"n.csv:3:2:", "quotes"}, nil},
		{"", folder{"n.csv": "a,b\nc,d,e,f\ng,h,i,j\n"}, [2]string{"n.csv:2:3:", "the row has 4"}, nil},
		{"", folder{"n.csv": "id,\n1,Ann\n"}, [2]string{"n.csv:2:2:", "no name"}, nil},
		{"", folder{"n.csv": ":LABEL\n" + numbered("L%d\n", 1001)}, [2]string{"n.csv:1002:1:", "at most 1000"}, runtime.ErrLimit},
		// Of the mistakes in many chunks, the first is reported.
		{simple, folder{"e.csv": "", "n.csv": "id\n" + numbered("%d\n", 60_000) + strings.Repeat("x\n", 200_000)}, [2]string{"n.csv:60002:1:", "integer"}, runtime.ErrType},
		{simple, folder{"n.csv": "id\n" + numbered("%d\n\n", 60_000) + "7\n", "e.csv": "src,dst\n"}, [2]string{"n.csv:120002:1:", "7"}, runtime.ErrDuplicateKey},
		{"", folder{"n.csv": "id,x:int\n1,a\n"}, [2]string{"n.csv:2:2:", "not an integer"}, runtime.ErrType},
		{"", folder{"n.csv": "~id,~label\n1,A\n2,B\n", "e.csv": "~from,~to\n1,3\n"}, [2]string{"e.csv:2:2:", `"3"`}, runtime.ErrDangling},
	} {
		test.folder.enter(t)
		err := build(t.Context(), device.Device, test.schema, test.folder.loose())
		if err == nil || !strings.HasPrefix(err.Error(), test.want[0]) || !strings.Contains(err.Error()[len(test.want[0]):], test.want[1]) {
			t.Errorf("%.99q: got %v, want %q", test.folder, err, test.want)
		}
		if test.class != nil && !errors.Is(err, test.class) {
			t.Errorf("%.99q: %v does not match %q", test.folder, err, test.class)
		}
	}
}

func TestCancel(t *testing.T) {
	f := folder{"e.csv": "src,dst\n1,2\n"}
	f.enter(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := load.Infer(ctx, nil, f.loose().edges); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the context's error", err)
	}
}
