package runtime_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

func writeFile(t testing.TB, path string, data []byte) {
	t.Helper()
	if err := os.WriteFile(path, data, 0o666); err != nil {
		t.Fatal(err)
	}
}

func TestKernelsOpenWhatTheHostBuilt(t *testing.T) {
	host, kernels := testdevice.Open(t, testdevice.Options{}), testdevice.Open(t, testdevice.Options{AlwaysMerge: true})
	for seed := range uint64(24) {
		m, b := drawGraph(t, seed, sizes[seed%6])
		path := save(t, build(t, b, host))
		g := open(t, kernels, path, toJSON(t, m.schema))
		if checkGraph(t, m, g, kernels); !bytes.Equal(readFile(t, path), readFile(t, save(t, g))) {
			t.Errorf("graph %d is saved otherwise after kernels have built it", seed)
		}
	}
}

func TestCutsAndFlippedBitsAreRefused(t *testing.T) {
	device := testdevice.Open(t, testdevice.Options{})
	path := save(t, build(t, socialRows(t), device))
	whole := readFile(t, path)
	try := func(data []byte, class error, text string) {
		t.Helper()
		writeFile(t, path, data)
		_, err := runtime.OpenGraph(t.Context(), device.Device, path, "")
		wantError(t, err, class, text)
	}
	for at := range whole {
		if at > int(binary.LittleEndian.Uint64(whole[16:])) && at%16 > 0 {
			continue // one checksum covers the manifest
		}
		try(whole[:at], runtime.ErrDamaged, "cut short")
		flipped := slices.Clone(whole)
		if flipped[at] ^= 1 << (at % 8); at > 8 && at < 12 {
			try(flipped, runtime.ErrVersion, "use a later gfqlc")
		} else {
			try(flipped, runtime.ErrDamaged, path)
		}
	}
	try(append(whole, 0), runtime.ErrDamaged, "goes on after its end")
	try([]byte("id,name\n1,Ann\n"), runtime.ErrDamaged, "not a saved graph")
	binary.LittleEndian.PutUint32(whole[8:], 2)
	try(whole, runtime.ErrVersion, "has format 2")
}

func cloneSchema(s abi.Schema) abi.Schema {
	s.Nodes, s.Rels = slices.Clone(s.Nodes), slices.Clone(s.Rels)
	for i := range s.Nodes {
		s.Nodes[i].Columns = slices.Clone(s.Nodes[i].Columns)
	}
	for i := range s.Rels {
		s.Rels[i].Columns, s.Rels[i].Pairs = slices.Clone(s.Rels[i].Columns), slices.Clone(s.Rels[i].Pairs)
	}
	return s
}

func TestASchemaMayGrow(t *testing.T) {
	device := testdevice.Open(t, testdevice.Options{})
	path := save(t, build(t, socialRows(t), device))
	grown := cloneSchema(socialSchema)
	person := &grown.Nodes[0]
	person.Columns, person.Key = abi.Columns{{Name: "tags", Type: abi.ListOf(stringType).OrNull(), Default: `["A", "Z"]`}, person.Columns[1], person.Columns[0]}, 2
	grown.Nodes = slices.Insert(grown.Nodes, 0, abi.NodeTable{Name: "City", Columns: abi.Columns{{Name: "name", Type: stringType}}})
	grown.Rels[0].Pairs = []abi.Pair{{From: 1, To: 0}, {From: 1, To: 2}, {From: 1, To: 1}}
	grown.Rels[0].Columns = append(grown.Rels[0].Columns, abi.Field{Name: "since", Type: abi.Of(abi.Date).OrNull()},
		abi.Field{Name: "note", Type: stringType, Default: `"Be"`, Indexed: true}, abi.Field{Name: "row", Type: intType, Serial: true})
	grown.Rels = slices.Insert(grown.Rels, 0, abi.RelTable{Name: "IN", Pairs: []abi.Pair{{From: 1, To: 0}}})

	b := newBuilder(t, grown)
	fillSocial(b)
	if !bytes.Equal(readFile(t, save(t, open(t, device, path, toJSON(t, grown)))), readFile(t, save(t, build(t, b, device)))) {
		t.Error("the opened graph differs from one that is built with the new schema")
	}
}

func TestASchemaThatDoesNotFit(t *testing.T) {
	device := testdevice.Open(t, testdevice.Options{})
	b := socialRows(t)
	likes := b.Relationships("LIKES", "Person", "Tag")
	fill(likes.Source(), 10)
	fill(likes.Target(), 0)
	likes.EndRows(1)
	path := save(t, build(t, b, device))
	for text, alter := range map[string]func(*abi.Schema){
		"lacks the node table `Tag`":                         func(s *abi.Schema) { s.Nodes[1].Name = "Topic" },
		"lacks the relationship table `LIKES`":               func(s *abi.Schema) { s.Rels = nil },
		"lacks `LIKES` from `Person` to `Tag`":               func(s *abi.Schema) { s.Rels[0].Pairs = s.Rels[0].Pairs[:1] },
		"lacks the column `name` of `Person`":                func(s *abi.Schema) { s.Nodes[0].Columns = s.Nodes[0].Columns[:1] },
		"is of type INT16, and was saved as INT8":            func(s *abi.Schema) { s.Rels[0].Columns[0].Type.Kind = abi.Int16 },
		"has the key `name`, and was saved with the key `id": func(s *abi.Schema) { s.Nodes[0].Key = 1 },
		"cannot be null, and was saved with nulls":           func(s *abi.Schema) { s.Rels[0].Columns[0].Type.Nullable = false },
		"`n` of `Tag` was not saved, and cannot be null":     func(s *abi.Schema) { s.Nodes[1].Columns = abi.Columns{{Name: "n", Type: intType}} },
		"a second relationship leaves `Person` 10":           func(s *abi.Schema) { s.Rels[0].OneTarget = true },
	} {
		schema := cloneSchema(socialSchema)
		alter(&schema)
		_, err := runtime.OpenGraph(t.Context(), device.Device, path, toJSON(t, schema))
		wantError(t, err, runtime.ErrSchema, text)
	}
}

// endingContext is cancelled once it has been asked so many times.
type endingContext struct {
	context.Context
	asks int
}

func (c *endingContext) Err() error {
	if c.asks--; c.asks < 0 {
		return context.Canceled
	}
	return nil
}

func TestASaveThatStopsLeavesTheEarlierFile(t *testing.T) {
	g := build(t, socialRows(t), testdevice.Open(t, testdevice.Options{}))
	path := filepath.Join(t.TempDir(), "social.graph")
	if err := os.WriteFile(path, []byte("earlier"), 0o600); err != nil {
		t.Fatal(err)
	}
	before, _ := os.Stat(path)
	stops := 0
	for ; ; stops++ {
		err := g.Save(&endingContext{t.Context(), stops}, path)
		if files, _ := os.ReadDir(filepath.Dir(path)); len(files) != 1 {
			t.Fatalf("the folder has %v", files)
		}
		if err == nil {
			break
		}
		if !errors.Is(err, context.Canceled) || string(readFile(t, path)) != "earlier" {
			t.Fatalf("after %v the file has %q", err, readFile(t, path))
		}
	}
	if after, _ := os.Stat(path); stops < 5 || after.Mode() != before.Mode() || !bytes.Equal(readFile(t, path), readFile(t, save(t, g))) {
		t.Errorf("after %d stops the file has the mode %v, or other bytes", stops, after.Mode())
	}
	wantError(t, g.Save(t.Context(), filepath.Dir(path)), nil, "not a regular file")
}

func TestAPartOfAGraphIsNeitherSavedNorAddedTo(t *testing.T) {
	device := testdevice.Open(t, testdevice.Options{})
	people := runtime.ForQueries(newQuery(t, abi.Descriptor{Bindings: []abi.Binding{{Kind: abi.NodeCount}}}, ""))
	g, err := runtime.OpenGraph(t.Context(), device.Device, save(t, build(t, socialRows(t), device)), "", people)
	if err != nil {
		t.Fatal(err)
	}
	wantError(t, g.Save(t.Context(), filepath.Join(t.TempDir(), "part")), runtime.ErrNotLoaded, "lacks `Tag`")
	c := g.NewChange()
	c.Put.Nodes("Tag").EndRows(1)
	_, err = g.Apply(t.Context(), c)
	wantError(t, err, runtime.ErrNotLoaded, "`Tag`")
}
