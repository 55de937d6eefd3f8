package csv_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/gfqlc/gfqlc"
	"github.com/gfqlc/gfqlc/internal/testdevice"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/csv"
)

// build loads the whole graph in the current folder, by a schema or else by inference.
func build(ctx context.Context, device *runtime.Device, schema string, files csv.Files) error {
	program, err := gfqlc.Compile([]gfqlc.Source{{Name: "schema.gfql", Text: schema}},
		gfqlc.Options{InferSchema: func() (string, error) { return csv.Infer(ctx, files) }})
	if err != nil {
		return err
	}
	b, err := runtime.NewBuilder(program.Schema())
	if err != nil {
		return err
	}
	if err := csv.Load(ctx, b, ""); err != nil {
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
		{typed("DOUBLE"), folder{"n.csv": "id,x\n1,\"1,234\"\n"}, [2]string{"n.csv:2:2:", "not a number"}, runtime.ErrType},
		{typed("INT64"), folder{"n.csv": "id;x\n1;12.000\n"}, [2]string{"n.csv:2:2:", "without separators"}, runtime.ErrType},
		{"", folder{"n.csv": "id;x;y\n1;12.000;1\n2;3;0,5\n"}, [2]string{"n.csv:3:3:", "line 2 may separate thousands"}, runtime.ErrType},
		{typed("DATE"), folder{"n.csv": "id,x\n1,03/04/2024\n"}, [2]string{"n.csv:2:2:", "year first"}, runtime.ErrType},
		{typed("DATE"), folder{"n.csv": "id,x\n1,2024-03-04 10:00\n"}, [2]string{"n.csv:2:2:", "not a date"}, runtime.ErrType},
		{typed("TIMESTAMP"), folder{"n.csv": "id,x\n1,2024-03-04T10:00:00.0000001\n"}, [2]string{"n.csv:2:2:", "microseconds"}, runtime.ErrUnsupported},
		{typed("INT64[]"), folder{"n.csv": "id,x\n1,1;two\n"}, [2]string{"n.csv:2:2:", `"two"`}, runtime.ErrType},
		{typed("STRING NOT NULL"), folder{"n.csv": "id,x\n1,\n"}, [2]string{"n.csv:2:2:", "null"}, runtime.ErrType},
		{typed("STRING"), folder{"n.csv": "id,x\n,a\n"}, [2]string{"n.csv:2:1:", "null"}, runtime.ErrType},
		{typed("STRING"), folder{"n.csv": "x,id\n\"a\nb\",1\n\nc,2\nd,1\n"}, [2]string{"n.csv:6:2:", "1"}, runtime.ErrDuplicateKey},
		{typed("STRING"), folder{"n.csv": "id,x\n1,a,b\n"}, [2]string{"n.csv:2:3:", "the row has 3"}, nil},
		{typed("STRING"), folder{"n.csv": "id,x\n1\n"}, [2]string{"n.csv:2:2:", "the row has 1"}, nil},
		{typed("STRING"), folder{"n.csv": "id,x\n1,\"a\n2,b\n"}, [2]string{"n.csv:2:2:", "never closed"}, nil},
		{typed("STRING"), folder{"n.csv": "id,x\n1,\"a\"b\n"}, [2]string{"n.csv:2:2:", "closing quote"}, nil},
		{typed("STRING"), folder{"n.csv": "id,x\n1,caf\xe9\n"}, [2]string{"n.csv:2:2:", "UTF-8"}, nil},
		{typed("STRING"), folder{"n.csv": "id,y\n"}, [2]string{"n.csv:1:", "no column holds `x`"}, nil},
		{typed("STRING"), folder{"n.csv": "id,x,x\n"}, [2]string{"n.csv:1:3:", "both named"}, nil},
		{typed("STRING"), folder{"n.csv": "id,x,:LABEL\n1,a,M\n"}, [2]string{"n.csv:2:3:", "no table"}, nil},
		{typed("STRING"), folder{"n.csv": ""}, [2]string{"n.csv:", "empty"}, nil},
		{typed("STRING"), folder{"n.csv": "PAR1...."}, [2]string{"n.csv:", "Parquet"}, runtime.ErrUnsupported},
		{simple, folder{"n.csv": zipped[:len(zipped)-6]}, [2]string{"n.csv:", "cut short"}, nil},
		{simple, folder{"n.csv": zipped[:12]}, [2]string{"n.csv:", "cut short"}, nil},
		{simple, folder{"n.csv": "id\n1\n", "e.csv": "dst,src\n1,1\n\n2,1\n"}, [2]string{"e.csv:4:1:", "2"}, runtime.ErrDangling},
		{simple, folder{"n.csv": "id\n1\n", "e.csv": "src,dst\n1,1\n1,1\n"}, [2]string{"e.csv:3:1:", "second"}, runtime.ErrMultiplicity},
		{simple, folder{"n.csv": "id\n1\n", "e.csv": "src\n1\n"}, [2]string{"e.csv:1:", "a source and a target"}, nil},
		{simple, folder{"n.csv": "id\n1\n", "e.csv": "1,1\n"}, [2]string{"e.csv:1:1:", "must name the columns"}, nil},
		{twoTables, folder{"a.csv": "id\n1\n", "b.csv": "id\n1\n", "e.csv": "a,b\n1,1\n"}, [2]string{"e.csv:2:2:", "both `A` and `B`"}, nil},
		{twoTables, folder{"a.csv": "id\n1\n", "b.csv": "id\n2\n", "e.csv": "x,y\n1,3\n"}, [2]string{"e.csv:2:2:", "3"}, runtime.ErrDangling},
		{twoTables, folder{"a.csv": "id\n1\n", "b.csv": "id\n2\n", "e.csv": ":START_ID(B),:END_ID\n"}, [2]string{"e.csv:1:1:", "`B` as its source"}, nil},
		{"", folder{"e.csv": "1,2\n2,3\n"}, [2]string{"e.csv:1:1:", "must name the columns"}, nil},
		{"", folder{"n.csv": "People\nid;name\n1;Ann\n"}, [2]string{"n.csv:2:2:", "first line"}, nil},
		{"", folder{"n.csv": "People,\nid,name\n1,Ann\n"}, [2]string{"n.csv:2:2:", "no name"}, nil},
		{"", folder{"n.csv": "id,x:int\n1,a\n"}, [2]string{"n.csv:2:2:", "not an integer"}, runtime.ErrType},
		{"", folder{"n.csv": "~id,~label\n1,A\n2,B\n", "e.csv": "~from,~to\n1,3\n"}, [2]string{"e.csv:2:2:", `"3"`}, runtime.ErrDangling},
	} {
		test.folder.enter(t)
		err := build(t.Context(), device.Device, test.schema, test.folder.loose())
		if err == nil || !strings.HasPrefix(err.Error(), test.want[0]) || !strings.Contains(err.Error()[len(test.want[0]):], test.want[1]) {
			t.Errorf("%q: got %v, want %q", test.folder, err, test.want)
		}
		if test.class != nil && !errors.Is(err, test.class) {
			t.Errorf("%q: %v does not match %q", test.folder, err, test.class)
		}
	}
}

func TestCancel(t *testing.T) {
	f := folder{"e.csv": "src,dst\n1,2\n"}
	f.enter(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := csv.Infer(ctx, f.loose()); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the context's error", err)
	}
}
