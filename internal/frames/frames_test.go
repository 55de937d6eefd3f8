package frames

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/runtime"
)

func column(t *testing.T, name string, typ arrow.DataType, cells string) Column {
	chunk, _, err := array.FromJSON(memory.DefaultAllocator, typ, strings.NewReader(cells))
	if err != nil {
		t.Fatal(err)
	}
	return Column{Field: arrow.Field{Name: name, Type: typ}, Chunks: []arrow.Array{chunk}}
}

func shop(t *testing.T, dropIn bool) *Graph {
	integers, text := arrow.PrimitiveTypes.Int64, arrow.BinaryTypes.String
	edges := Frame{column(t, "payer", integers, "[2, 1, 1]"), column(t, "payee", integers, "[3, 3, 2]"), column(t, "type", text, `["A", "B", null]`)}
	nodes := Frame{
		column(t, "id", integers, "[3, 1, 2]"), column(t, "name", text, `["pear", "plum", null]`),
		column(t, "label__Shop", arrow.FixedWidthTypes.Boolean, "[false, true, null]"), column(t, "p", arrow.PrimitiveTypes.Float32, `[0.1, 0.2, "NaN"]`),
	}
	g, err := New(t.Context(), testdevice.Open(t, testdevice.Options{}).Device, edges, nodes, Options{Names: Names{"payer", "payee", "id"}, DropIn: dropIn})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { g.Close() })
	return g
}

// ask spells the columns of an answer, and then its absent names.
func ask(t *testing.T, g *Graph, query string) (string, error) {
	s, err := g.Prepare(Text{Source: query}, nil)
	if err != nil {
		return "", err
	}
	result, err := s.Run(t.Context(), nil)
	if err != nil {
		return "", err
	}
	defer result.Close()
	answer, err := s.Answer(result)
	if err != nil {
		return "", err
	}
	var parts []string
	for _, table := range answer.Tables {
		for i, cells := range table.Columns() {
			parts = append(parts, fmt.Sprint(table.ColumnName(i), cells))
		}
	}
	return strings.Join(append(parts, answer.Absent...), " "), nil
}

func TestTheModelOfFrames(t *testing.T) {
	g := shop(t, true)
	for query, want := range map[string]string{
		"MATCH (a:Shop)-[r]->(b) RETURN b, type(r) AS t, r.payee AS d, a.nope AS x": `b[0 2] t["B" (null)] d[3 2] x[(null) (null)] nope`,
		"MATCH (a) RETURN a.p = 0.2 AS is, searchAny(a, 'PL') AS has, keys(a) AS k": `is[false true (null)] has[false true false] k[["id" "name" "p"] ["id" "name" "p"] ["id"]]`,
		"MATCH (a) RETURN a.id AS x UNION ALL RETURN 0 AS x":                        "x[3 1 2 0]",
		"GRAPH { MATCH (a {id: 1})-[r:B]->(b) }":                                    "[0 1] a[false true] b[true false] [1] r[true]",
		"CHAIN e_forward({payer: 2}), n({type: isna()})":                            "[0 2] [0] type",
	} {
		if got, err := ask(t, g, query); got != want || err != nil {
			t.Errorf("%s\n got %s, %v\nwant %s", query, got, err, want)
		}
	}
	if _, err := ask(t, g, "CHAIN n({name: 1})"); err == nil || Classify(err).Code != "G0304" {
		t.Errorf("a string was compared with a number: %v", err)
	}
}

func TestColumnsAreLoadedWhenTheyAreRead(t *testing.T) {
	g := shop(t, false)
	if _, err := ask(t, g, "CHAIN n({name: 'plum'}), e()"); err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(g.Describe().Loaded); got != "map[edges:[] nodes:[id name]]" {
		t.Errorf("loaded %s", got)
	}
	g.Close()
	if _, err := ask(t, g, "RETURN 1"); !errors.Is(err, runtime.ErrClosed) {
		t.Errorf("a closed graph gives %v", err)
	}
}

func TestSortPositions(t *testing.T) {
	for _, count := range []int{0, 5, 200_000} {
		var positions []int64
		for _, n := range rand.New(rand.NewPCG(1, 2)).Perm(3 * count)[:count] {
			positions = append(positions, int64(n-count))
		}
		sides := sortPositions(slices.Clone(positions), true, true)
		for i, side := range sides {
			for at, row := range side.rows {
				if want := []int64{^row, row}[i]; row < 0 || positions[side.origins[at]] != want || at > 0 && side.rows[at-1] >= row {
					t.Fatalf("of %d, side %d has %d at %d", count, i, row, at)
				}
			}
		}
		if got := len(sides[0].rows) + len(sides[1].rows); got != count {
			t.Errorf("%d of %d are left", got, count)
		}
	}
}
