package lower_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gfqlc/gfqlc/internal/test/querytest"
	"github.com/gfqlc/gfqlc/internal/test/testdevice"
)

func TestWholeElementsOfWideTables(t *testing.T) {
	sizes := map[int]int{}
	for _, width := range []int{100, 5000} {
		var columns strings.Builder
		for i := range width {
			fmt.Fprintf(&columns, ", c%d %s", i, []string{"INT32", "STRING", "DOUBLE[]"}[i%3])
		}
		compiled, err := querytest.Case{
			Schema: fmt.Sprintf("CREATE NODE TABLE N(id INT64%s); CREATE REL TABLE E(FROM N TO N%[1]s);", &columns),
			Data:   "CREATE (:N {id: 1, c0: 7, c97: 'a'})-[:E {c98: [0.5]}]->(:N {id: 2})",
			Query:  "MATCH (n)-[e]->() RETURN n, properties(e), keys(n), n['c' + toString(96 + n.id)]",
		}.Compile()
		if err != nil {
			t.Fatal(err)
		}
		got, err := compiled.Run(t.Context(), testdevice.Open(t, testdevice.Options{}).Device)
		if err != nil {
			t.Fatal(err)
		}
		if want := []string{"(:N {c0: 7, c97: 'a', id: 1}) | {c98: [0.5]} | ['c0', 'c97', 'id'] | 'a'"}; !slices.Equal(got.Lines(), want) {
			t.Errorf("%d columns: got %q, want %q", width, got.Lines(), want)
		}
		sizes[width] = strings.Count(compiled.PTX(), ";")
	}
	if sizes[5000] > sizes[100] {
		t.Errorf("the kernel grows with the table: %v instructions", sizes)
	}
}
