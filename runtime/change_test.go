package runtime_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

func putPeople(b *runtime.Builder, name string, ids ...any) {
	people := b.Nodes("Person")
	fill(people.Column("id"), ids...)
	for range ids {
		fill(people.Column("name"), name)
	}
	people.EndRows(len(ids))
}

// putLikes takes sources and targets in turn.
func putLikes(likes *runtime.Part, ends ...any) {
	for i := 0; i < len(ends); i += 2 {
		fill(likes.Source(), ends[i])
		fill(likes.Target(), ends[i+1])
		likes.EndRows(1)
	}
}

func sameGraphs(t *testing.T, got, want *runtime.Graph) {
	t.Helper()
	if got, want := readFile(t, save(t, got)), readFile(t, save(t, want)); !bytes.Equal(got, want) {
		t.Errorf("the graph is saved as\n%q, want\n%q", got, want)
	}
}

// The host's builder, the kernels that build, and a change all blame the same cell in the same words.
func TestABadChangeIsBlamedAsALoadIs(t *testing.T) {
	host, kernels := testdevice.Open(t, testdevice.Options{}), testdevice.Open(t, testdevice.Options{AlwaysMerge: true})
	schema := cloneSchema(socialSchema)
	schema.Rels[0].OneTarget, schema.Rels[0].OneSource = true, true
	likes := func(b *runtime.Builder, to string) *runtime.Part { return b.Relationships("LIKES", "Person", to) }
	for want, add := range map[string]func(*runtime.Builder){
		"row 2: `id` of `Person`: duplicate key 5":                              func(b *runtime.Builder) { putPeople(b, "new", 5, 6, 5) },
		"row 1: `id` of `Person`: expected INT64, found STRING":                 func(b *runtime.Builder) { putPeople(b, "new", 5, "6") },
		"row 1: `target` of `LIKES`: `Person` has no node with the key 7":       func(b *runtime.Builder) { putLikes(likes(b, "Person"), 20, 10, 20, 7) },
		"row 0: `source` of `LIKES`: `Person` has no node with the key null":    func(b *runtime.Builder) { putLikes(likes(b, "Person"), nil, 7) },
		"row 0: `target` of `LIKES`: `Tag` has no node with the row 1":          func(b *runtime.Builder) { putLikes(likes(b, "Tag"), 20, 1) },
		"row 0: `source` of `LIKES`: a second relationship leaves `Person` 10,": func(b *runtime.Builder) { putLikes(likes(b, "Tag"), 10, 0) },
		"row 1: `target` of `LIKES`: a second relationship enters `Tag` 0,": func(b *runtime.Builder) {
			putPeople(b, "new", 5)
			putLikes(likes(b, "Tag"), 20, 0, 5, 0)
		},
	} {
		start := func() *runtime.Builder {
			b := newBuilder(t, schema)
			fillSocial(b)
			return b
		}
		for _, device := range []*testdevice.Device{host, kernels} {
			b := start()
			add(b)
			_, err := b.Build(t.Context(), device.Device)
			wantError(t, err, nil, want)
		}
		g := build(t, start(), host)
		c := g.NewChange()
		add(c.Put)
		_, err := g.Apply(t.Context(), c)
		if wantError(t, err, nil, want); !errors.As(err, new(*runtime.DataError)) {
			t.Errorf("%v is no DataError", err)
		}
		sameGraphs(t, g, build(t, start(), host))
	}
}

func TestMisusedChanges(t *testing.T) {
	g := build(t, socialRows(t), testdevice.Open(t, testdevice.Options{}))
	for want, misuse := range map[string]func(*runtime.Change){
		"duplicate key 10":                     func(c *runtime.Change) { putPeople(c.Put, "twice", 10, 20, 10) },
		"no node table `Nobody`":               func(c *runtime.Change) { c.DeleteNodes("Nobody").Key().Append(valueOf(1)) },
		"`LIKES` has no property `stars`":      func(c *runtime.Change) { c.DeleteRelationships("LIKES", "Person", "Tag").Column("stars") },
		"7 is neither":                         func(c *runtime.Change) { c.Delete(valueOf(7)) },
		"no suitable NODE with the ID 3":       func(c *runtime.Change) { c.Delete(runtime.NodeValue(runtime.Node{ID: 3})) },
		"returns no node or relationship":      func(c *runtime.Change) { c.DeleteSelected(runtime.Selection{Query: newQuery(t, abi.Descriptor{}, "")}) },
		"a Change is applied only once":        func(c *runtime.Change) { apply(t, g, c) },
		"started on a graph of another schema": func(c *runtime.Change) { c.Put = newBuilder(t, abi.Schema{}) },
	} {
		c := g.NewChange()
		misuse(c)
		_, err := g.Apply(t.Context(), c)
		wantError(t, err, nil, want)
	}
}

func TestChangesLeaveNothingBehind(t *testing.T) {
	device := testdevice.Open(t, testdevice.Options{})
	g := build(t, socialRows(t), device)
	var held []int64
	for i := range 400 {
		c := g.NewChange()
		putPeople(c.Put, fmt.Sprint("secret ", i, strings.Repeat(".", 1000)), 10)
		next := apply(t, g, c)
		if err := g.Close(); err != nil {
			t.Fatal(err)
		}
		if g, held = next, append(held, device.Stats().Memory); i == 199 {
			device.Driver.Take()
		}
	}
	if calls := device.Driver.Take(); calls.Allocs+calls.Frees > 0 || held[399] > held[199] {
		t.Errorf("the last 200 changes took the memory from %d to %d bytes, with the calls %+v", held[199], held[399], calls)
	}
	if saved := readFile(t, save(t, g)); bytes.Count(saved, []byte("secret")) != 1 || !bytes.Contains(saved, []byte("secret 399")) {
		t.Error("the file has names that were replaced, or lacks the last")
	}
	if err := g.Close(); err != nil || device.Stats().Memory != 0 {
		t.Errorf("closing gave %v, and left %d bytes", err, device.Stats().Memory)
	}
}

// Wherever memory runs out or the caller gives up, the old graph is as it was and nothing else stays.
func TestAChangeThatStops(t *testing.T) {
	try := func(ctx context.Context, limit int64) error {
		device := testdevice.Open(t, testdevice.Options{MemoryLimit: limit})
		g := build(t, socialRows(t), device)
		c := g.NewChange()
		putPeople(c.Put, "Cy", 15)
		putLikes(c.Put.Relationships("LIKES", "Person", "Tag"), 15, 0)
		gone := c.DeleteNodes("Person")
		fill(gone.Key(), 20)
		gone.EndRows(1)
		before := readFile(t, save(t, g))
		next, err := g.Apply(ctx, c)
		if err == nil {
			_ = next.Close()
		}
		if !bytes.Equal(before, readFile(t, save(t, g))) || g.Close() != nil || device.Stats().Memory != 0 {
			t.Fatalf("after %v the graph has changed, or %d bytes are left", err, device.Stats().Memory)
		}
		return errors.Join(err, device.Close())
	}
	for limit := int64(600); ; limit += limit / 4 {
		if err := try(t.Context(), limit); err == nil {
			break
		} else if !errors.Is(err, runtime.ErrOutOfMemory) {
			t.Fatal(err)
		}
	}
	for asks := 0; ; asks += 13 {
		if err := try(&endingContext{t.Context(), asks}, 0); err == nil {
			break
		} else if !errors.Is(err, context.Canceled) {
			t.Fatal(err)
		}
	}
}

// Each writer puts a node of its own, puts one that all share, and replaces an edge that all share. Merged in any way that no
// order of single changes gives, that leaves a duplicate or a second edge.
func TestLiveChangesAreSerializable(t *testing.T) {
	const writers = 24
	device := testdevice.Open(t, testdevice.Options{})
	first := build(t, socialRows(t), device)
	live := runtime.NewLive(first)
	apply := func(fill func(*runtime.Change)) error {
		c := live.NewChange()
		fill(c)
		return live.Apply(t.Context(), c)
	}
	err := live.View(func(held *runtime.Graph) error {
		var group sync.WaitGroup
		for w := range writers {
			group.Go(func() {
				if err := errors.Join(
					apply(func(c *runtime.Change) { putPeople(c.Put, "own", 100+w) }),
					apply(func(c *runtime.Change) { putPeople(c.Put, "Bo", 20) }),
					apply(func(c *runtime.Change) {
						putLikes(c.DeleteRelationships("LIKES", "Person", "Person"), 10, 20)
						putLikes(c.Put.Relationships("LIKES", "Person", "Person"), 10, 20)
					}),
					apply(func(c *runtime.Change) {
						gone := c.DeleteNodes("Person")
						fill(gone.Key(), 100+w)
						gone.EndRows(1)
					}),
				); err != nil {
					t.Error(err)
				}
				wantError(t, apply(func(c *runtime.Change) {
					putPeople(c.Put, "bad", 200+w)
					putLikes(c.Put.Relationships("LIKES", "Person", "Person"), 10, 100+w)
				}), runtime.ErrDangling, fmt.Sprint(100+w))
			})
		}
		group.Wait()
		sameGraphs(t, held, build(t, socialRows(t), testdevice.Open(t, testdevice.Options{})))
		return nil
	})
	wantError(t, first.Save(t.Context(), "unused"), runtime.ErrClosed, "closed")

	b := newBuilder(t, socialSchema)
	putPeople(b, "Ann", 10)
	putPeople(b, "Bo", 20)
	b.Nodes("Tag").EndRows(1)
	putLikes(b.Relationships("LIKES", "Person", "Person"), 10, 20)
	want := build(t, b, testdevice.Open(t, testdevice.Options{}))
	if err := errors.Join(err, live.View(func(g *runtime.Graph) error { sameGraphs(t, g, want); return nil }), live.Close()); err != nil {
		t.Fatal(err)
	}
	if wantError(t, apply(func(*runtime.Change) {}), runtime.ErrClosed, "closed"); device.Stats().Memory != 0 {
		t.Errorf("%d bytes are left", device.Stats().Memory)
	}
}
