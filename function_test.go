package gfqlc_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/gfqlc/gfqlc"
)

const (
	declareHalf = "CREATE FUNCTION half(DOUBLE) RETURNS DOUBLE FROM 'lib/half.ptx';"
	halfPTX     = `.version 7.0
.target sm_75
.address_size 64
.visible .func (.param .b64 result) half(.param .b64 x)
{
	.reg .f64 %fd<3>;
	ld.param.f64 %fd1, [x];
	mul.f64 %fd2, %fd1, 0d3FE0000000000000;
	st.param.f64 [result], %fd2;
	ret;
}
`
)

func TestFunctionFiles(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, fstest.MapFS{"lib/half.ptx": {Data: []byte(halfPTX)}}); err != nil {
		t.Fatal(err)
	}
	beside := filepath.Join(dir, "q.gfql")
	embedded := func(name string) ([]byte, error) {
		return fstest.MapFS{"pkg/lib/half.ptx": {Data: []byte(halfPTX)}}.ReadFile(filepath.ToSlash(name))
	}
	for name, c := range map[string]struct {
		source   gfqlc.Source
		readFile func(string) ([]byte, error)
		want     string
	}{
		"beside the source":  {source: gfqlc.Source{Name: beside, Text: declareHalf}},
		"through the option": {source: gfqlc.Source{Name: "pkg/q.gfql", Text: declareHalf}, readFile: embedded},
		"only through it":    {source: gfqlc.Source{Name: beside, Text: declareHalf}, readFile: embedded, want: "cannot read"},
		"missing":            {source: gfqlc.Source{Name: "q.gfql", Text: declareHalf + "RETURN half(1)"}, want: "q.gfql:1:50"},
		"a folder":           {source: gfqlc.Source{Name: beside, Text: strings.Replace(declareHalf, "/half.ptx", "", 1)}, want: "not a regular file"},
		"another signature":  {source: gfqlc.Source{Name: beside, Text: strings.Replace(declareHalf, "(DOUBLE)", "()", 1)}, want: "does not fit its declaration"},
	} {
		_, err := gfqlc.Compile([]gfqlc.Source{c.source}, gfqlc.Options{ReadFile: c.readFile})
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
}
