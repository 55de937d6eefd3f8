package layout

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
)

// The runtime checks whole graphs against a model. These tests are large enough to be split among goroutines.

func TestTurnSortsStably(t *testing.T) {
	testTurns(t, false)
	testTurns(t, true)
}

func testTurns(t *testing.T, inOrder bool) {
	const first, nodes, base = 1000, 5000, 77
	type numbered struct{ source, target, origin uint32 }
	random := rand.New(rand.NewPCG(1, 2))
	edges, want := make([]uint64, 3*grain), []numbered{}
	for i := range edges {
		e := numbered{first + random.Uint32N(1+random.Uint32N(nodes)), first + random.Uint32N(nodes), uint32(i)}
		if edges[i] = Dropped; i%9 != 0 {
			edges[i], want = join(e.source, e.target), append(want, e)
		}
	}
	if inOrder {
		slices.Sort(edges)
		edges = edges[:len(want)]
		for i, edge := range edges {
			want[i].source, want[i].target = Ends(edge)
			want[i].origin = uint32(i)
		}
	}
	a := NewAdjacency(edges, nil)
	for _, origin := range []int{0, base} {
		slices.SortFunc(want, func(a, b numbered) int {
			return cmp.Or(cmp.Compare(a.source, b.source), cmp.Compare(a.target, b.target), cmp.Compare(a.origin, b.origin))
		})
		var got []numbered
		offsets := a.Turn(first, nodes, base, origin)
		for n := range uint32(nodes) {
			for at := offsets[n] - base; at < offsets[n+1]-base; at++ {
				got = append(got, numbered{first + n, a.Neighbours[at], a.Origins[at]})
			}
		}
		if !slices.Equal(got, want) || a.Unmoved != (inOrder && origin == 0) {
			t.Fatalf("the turn from origin %d differs from a comparison sort", origin)
		}
		for i, e := range want {
			want[i] = numbered{e.target, e.source, uint32(base + i)}
		}
	}
}

func TestDictionaryMergesRuns(t *testing.T) {
	sets, texts := []*Strings{{}, {}, {}}, make([][]string, 3)
	for s, set := range sets {
		for i := range grain + 1 {
			texts[s] = append(texts[s], fmt.Sprint("prefix ", i*(s+1)))
			set.Intern(texts[s][i])
		}
	}
	dictionary, _ := NewDictionary(sets)
	var cells []uint32
	for s, set := range sets {
		for i, text := range texts[s] {
			if cells = append(cells, set.cells[i]); dictionary.Text(set.cells[i]) != text {
				t.Fatalf("%q has the cell of another string", text)
			}
		}
	}
	slices.Sort(cells)
	cells = slices.Compact(cells)
	for i := range len(cells) - 1 {
		if a, b := dictionary.Text(cells[i]), dictionary.Text(cells[i+1]); a >= b {
			t.Fatalf("%q lies before %q", a, b)
		}
	}
}

func TestQueuesShareASet(t *testing.T) {
	const rows = 20_000
	text := func(column, row int) string {
		n := row * (column + 1) % rows
		return strings.Repeat("x", n%(longestQueued+20)) + fmt.Sprint(n)
	}
	var set Strings
	var columns [4]Cells
	var group sync.WaitGroup
	for c := range columns {
		group.Go(func() {
			var q Queue
			for row := range rows {
				q.Append(&columns[c], &set, text(c, row))
			}
			q.Flush(&columns[c], &set)
		})
	}
	group.Wait()
	if set.Len() != rows {
		t.Errorf("the set has %d strings, want %d", set.Len(), rows)
	}
	for c, cells := range columns {
		for row, word := range cells.Words {
			if got := set.Text(uint32(word)); got != text(c, row) {
				t.Fatalf("row %d of column %d has %q, want %q", row, c, got, text(c, row))
			}
		}
	}
}

func TestResolveReportsTheFirstDanglingRow(t *testing.T) {
	for _, skip := range []bool{false, true} {
		sources, targets := Cells{Words: make([]uint64, 3*grain)}, Cells{Words: make([]uint64, 3*grain)}
		sources.Words[2*grain], targets.Words[grain+5] = 1, 1
		kept, dangling := Resolve(sources, targets, RowFinder(3, 1), RowFinder(4, 1), skip)
		if skip && (kept != 3*grain-2 || dangling != -1) || !skip && dangling != grain+5 {
			t.Errorf("with skip %v, kept %d and blamed row %d", skip, kept, dangling)
		}
	}
}
