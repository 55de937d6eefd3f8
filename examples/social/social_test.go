package social_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/gfqlc/gfqlc"
	"github.com/gfqlc/gfqlc/examples/social"
	"github.com/gfqlc/gfqlc/internal/test/querytest"
	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/runtime"
)

func Example() {
	ctx := context.Background()
	device, err := runtime.Open() // a GPU if there is one, else the CPU
	if err != nil {
		log.Fatal(err)
	}
	graph, err := social.Load(ctx, device, "data")
	if err != nil {
		log.Fatal(err)
	}
	rows, err := graph.Circle(ctx, social.CircleParams{ID: 2, Limit: 4})
	if err != nil {
		log.Fatal(err)
	}
	for _, row := range rows {
		fmt.Println(row.Name, row.Born)
	}
	if err := device.Close(); err != nil {
		log.Fatal(err)
	}
	// Output:
	// Amara 1988-03-14
	// Chiyo 1979-07-30
	// Dagny null
	// Emeka 1995-01-21
}

func load(t *testing.T, options ...runtime.BuildOption) *social.Graph {
	t.Helper()
	graph, err := social.Load(t.Context(), testdevice.Open(t, testdevice.Options{}).Device, "data", options...)
	if err != nil {
		t.Fatal(err)
	}
	return graph
}

func TestProfile(t *testing.T) {
	graph := load(t)
	for id, want := range map[int64]social.ProfileRow{
		1: {
			Name: "Amara", Born: runtime.Some(runtime.DateOf(1988, time.March, 14)),
			Emails: runtime.Some([]string{"amara@example.com", "a.okoye@example.org"}), City: "Lagos",
		},
		4: {Name: "Dagny", City: "Tromsø"},
	} {
		got, err := graph.Profile(t.Context(), social.ProfileParams{ID: id})
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Error(err, diff)
		}
	}
	if _, err := graph.Profile(t.Context(), social.ProfileParams{ID: 99}); !errors.Is(err, runtime.ErrNoRows) {
		t.Errorf("for an unknown person, got %v", err)
	}
}

func TestSeparation(t *testing.T) {
	graph := load(t)
	if got, err := graph.Separation(t.Context(), social.SeparationParams{From: 9, To: 8}); err != nil || got.Steps != 5 {
		t.Errorf("got %d steps, want 5: %v", got.Steps, err)
	}
	if _, err := graph.Separation(t.Context(), social.SeparationParams{From: 1, To: 10}); !errors.Is(err, runtime.ErrNoRows) {
		t.Errorf("for a person without friends, got %v", err)
	}
}

func TestPopular(t *testing.T) {
	want := []social.PopularRow{
		{Author: "Dagny", Text: "The sun is back for twenty minutes.", At: time.Date(2024, 1, 21, 11, 2, 0, 0, time.UTC), Likes: 4},
		{Author: "Inês", Text: "Thesis handed in.", At: time.Date(2024, 3, 1, 7, 15, 0, 0, time.UTC), Likes: 3},
		{Author: "Amara", Text: "First harmattan haze of the year.", At: time.Date(2024, 1, 5, 8, 30, 0, 0, time.UTC), Likes: 2},
	}
	graph := load(t, runtime.ForQueries(social.PopularQuery))
	got, err := graph.Popular(t.Context())
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Error(err, diff)
	}
	if _, err := graph.Circle(t.Context(), social.CircleParams{ID: 1, Limit: 1}); !errors.Is(err, runtime.ErrNotLoaded) {
		t.Errorf("for a query that the graph was not loaded for, got %v", err)
	}
}

func TestFromSlices(t *testing.T) {
	graph, err := social.New(t.Context(), testdevice.Open(t, testdevice.Options{}).Device, social.Tables{
		Person: []social.Person{{ID: 1, Name: "A"}, {ID: 2, Name: "B"}, {ID: 3, Name: "C"}, {ID: 4, Name: "D"}},
		Knows:  []social.KnowsEdge{{Source: 1, Target: 2}, {Source: 3, Target: 2}, {Source: 3, Target: 4}},
	})
	if err != nil {
		t.Fatal(err)
	}
	got, err := graph.Circle(t.Context(), social.CircleParams{ID: 1, Limit: 10})
	if diff := cmp.Diff([]social.CircleRow{{Name: "B"}, {Name: "C"}}, got); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestGeneratedFilesAreCurrent(t *testing.T) {
	querytest.CheckGenerated(t, "social", gfqlc.Options{})
}
