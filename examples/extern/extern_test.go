package extern_test

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gfqlc/gfqlc"
	"github.com/gfqlc/gfqlc/examples/extern"
	"github.com/gfqlc/gfqlc/internal/test/kerneltest"
	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/runtime"
)

func Example() {
	ctx := context.Background()
	device, err := runtime.Open() // a GPU if there is one, else the CPU
	if err != nil {
		log.Fatal(err)
	}
	graph, err := extern.Load(ctx, device, "data")
	if err != nil {
		log.Fatal(err)
	}
	rows, err := graph.Closest(ctx, extern.ClosestParams{ID: 1, Limit: 3})
	if err != nil {
		log.Fatal(err)
	}
	for _, row := range rows {
		fmt.Printf("%.3f %s\n", row.Similarity.V, row.Title)
	}
	if err := device.Close(); err != nil {
		log.Fatal(err)
	}
	// Output:
	// 0.988 Frontiers as bitmaps
	// 0.854 Triangles in skewed graphs
	// 0.711 A warp-wide hash table
}

// tolerance allows for sums of floats and for rsqrtf.
const tolerance = 1e-5

// survey returns a graph in which paper 0 cites all others, which are enough for several blocks. Every tenth has
// no topics.
func survey(t *testing.T) (*extern.Graph, []extern.Paper) {
	t.Helper()
	random := rand.New(rand.NewPCG(1, 2))
	var tables extern.Tables
	for id := range int64(3000) {
		paper := extern.Paper{ID: id, Title: fmt.Sprint("Paper ", id)}
		if id%10 != 9 {
			topics := make([]float32, 19)
			for i := range topics {
				topics[i] = float32(random.NormFloat64())
			}
			paper.Topics = runtime.Some(topics)
		}
		tables.Paper = append(tables.Paper, paper)
		if id > 0 {
			tables.Cites = append(tables.Cites, extern.CitesEdge{Source: 0, Target: id})
		}
	}
	graph, err := extern.New(t.Context(), testdevice.Open(t, testdevice.Options{}).Device, tables)
	if err != nil {
		t.Fatal(err)
	}
	return graph, tables.Paper
}

func cosine(a, b extern.Paper) float64 {
	var ab, aa, bb float64
	for i := range a.Topics.V {
		x, y := float64(a.Topics.V[i]), float64(b.Topics.V[i])
		ab, aa, bb = ab+x*y, aa+x*x, bb+y*y
	}
	return ab / math.Sqrt(aa*bb)
}

func withTopics(papers []extern.Paper) []extern.Paper {
	return slices.DeleteFunc(slices.Clone(papers), func(p extern.Paper) bool { return !p.Topics.Valid })
}

func near(got, want float64) bool { return math.Abs(got-want) <= tolerance*math.Abs(want) }

func TestClosest(t *testing.T) {
	const limit = 20
	graph, papers := survey(t)
	want := withTopics(papers[1:])
	slices.SortFunc(want, func(a, b extern.Paper) int { return cmp.Compare(cosine(papers[0], b), cosine(papers[0], a)) })
	got, err := graph.Closest(t.Context(), extern.ClosestParams{ID: 0, Limit: limit})
	if err != nil || len(got) != limit {
		t.Fatalf("got %d rows: %v", len(got), err)
	}
	for i, row := range got {
		if similarity := cosine(papers[0], want[i]); row.Title != want[i].Title || !near(row.Similarity.V, similarity) {
			t.Errorf("row %d is %v, want %s with %v", i, row, want[i].Title, similarity)
		}
	}
}

func TestAttention(t *testing.T) {
	const sharpness = 4
	graph, papers := survey(t)
	weight := func(cited extern.Paper) float64 { return math.Exp(sharpness * cosine(papers[0], cited)) }
	total := 0.0
	for _, cited := range withTopics(papers[1:]) {
		total += weight(cited)
	}
	got, err := graph.Attention(t.Context(), extern.AttentionParams{ID: 0, Sharpness: sharpness})
	if err != nil || len(got) != len(papers)-1 {
		t.Fatalf("got %d rows: %v", len(got), err)
	}
	for i, row := range got {
		cited := papers[i+1]
		if row.ID != cited.ID || row.Share.Valid != cited.Topics.Valid {
			t.Fatalf("row %d is %v, for %v", i, row, cited)
		}
		if row.Share.Valid && !near(row.Share.V, weight(cited)/total) {
			t.Fatalf("paper %d has the share %v, want %v", row.ID, row.Share.V, weight(cited)/total)
		}
	}
	if got, err := graph.Attention(t.Context(), extern.AttentionParams{ID: 1}); err != nil || len(got) > 0 {
		t.Errorf("for a paper that cites none, got %v, %v", got, err)
	}
}

func compile(t *testing.T) *gfqlc.Program {
	t.Helper()
	sources, err := gfqlc.ReadSources(".")
	if err != nil {
		t.Fatal(err)
	}
	program, err := gfqlc.Compile(sources, gfqlc.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return program
}

func TestKernelsAssemble(t *testing.T) {
	for _, query := range compile(t).Queries() {
		kerneltest.Assemble(t, query.PTX())
	}
}
