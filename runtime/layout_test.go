package runtime_test

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/internal/test/testdevice/fake"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/driver"
)

// sizes bounds the rows of a random graph's tables, by its seed.
var sizes = []int{2, 8, 8, 70, 70, 700}

// drawGraph returns a random graph, and its rows in a builder.
func drawGraph(t testing.TB, seed uint64, size int) (*model, *runtime.Builder) {
	m := &model{Rand: rand.New(rand.NewPCG(seed, 0)), strings: map[string]bool{}}
	m.drawSchema()
	b := newBuilder(t, m.schema)
	m.drawRows(b, size)
	return m, b
}

func TestLayoutMatchesTheModel(t *testing.T) {
	for name, options := range map[string]testdevice.Options{"host": {}, "kernels": {AlwaysMerge: true}} {
		device := testdevice.Open(t, options)
		for seed := range uint64(100) {
			t.Run(fmt.Sprint(name, seed), func(t *testing.T) {
				m, b := drawGraph(t, seed, sizes[seed%6])
				if got := checkGraph(t, m, build(t, b, device), device); !slices.Equal(got, m.sortedStrings()) {
					t.Errorf("the dictionary is %q, want %q", got, m.sortedStrings())
				}
			})
		}
	}
}

// checkGraph compares a graph's arrays with its model, and returns the strings of its dictionary.
func checkGraph(t *testing.T, m *model, g *runtime.Graph, device *testdevice.Device) []string {
	v := &view{T: t, model: m, facts: map[abi.Binding]uint64{}}
	v.Memory = func(addr uint64, size int) []byte {
		data := make([]byte, size)
		if err := device.Driver.Download(data, driver.Addr(addr)); err != nil {
			t.Fatal(err)
		}
		return data
	}
	bindings := m.bindings()
	values, err := g.Bind(t.Context(), &abi.Descriptor{Schema: m.schema.Digest(), Bindings: bindings})
	if err != nil {
		t.Fatal(err)
	}
	for i, binding := range bindings {
		v.facts[binding] = values[i]
	}
	v.checkNodes()
	v.checkRelationships()
	return v.checkDictionary(g)
}

// view reads a graph as a kernel would, and compares it with its model.
type view struct {
	*testing.T
	fake.Memory
	model *model
	facts map[abi.Binding]uint64
}

func (v *view) fact(kind abi.BindingKind, table, index int) uint64 {
	return v.facts[abi.Binding{Kind: kind, Table: table, Index: index}]
}

// item reads a signed item of an array, and checks that 16 bytes beyond it can be read too.
func (v *view) item(array uint64, width, i int) int64 {
	word := binary.LittleEndian.Uint64(v.Memory(array+uint64(width*i), width+16))
	return int64(word<<(64-8*width)) >> (64 - 8*width)
}

func (v *view) same(what string, got, want any) {
	if !reflect.DeepEqual(got, want) {
		v.Helper()
		v.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

func (v *view) checkDictionary(g *runtime.Graph) (texts []string) {
	for at := v.fact(abi.Dictionary, 0, 0); at != v.fact(abi.DictionaryEnd, 0, 0); {
		texts = append(texts, v.Read(abi.String, at).Text)
		v.same("the host's copy", g.Text(uint32((at-v.fact(abi.Dictionary, 0, 0))/abi.ObjectAlign)), texts[len(texts)-1])
		at += uint64(abi.StringBytes(len(texts[len(texts)-1])))
	}
	v.same("dictionary", texts, slices.Compact(slices.Sorted(slices.Values(texts))))
	return texts
}

func (v *view) checkRow(cells, valid abi.BindingKind, table, number int, columns abi.Columns, want []fake.Datum) {
	for i, column := range columns {
		kind, got := column.Type.Kind, fake.Datum{}
		word := uint64(v.item(v.fact(cells, table, i), abi.CellBytes(kind), number))
		switch {
		case column.Type.Nullable && v.item(v.fact(valid, table, i), 4, number/32)>>(number%32)&1 == 0:
			got.Word = word
		case kind == abi.String:
			got = v.Read(kind, v.fact(abi.Dictionary, 0, 0)+word*abi.ObjectAlign)
		case kind == abi.Float:
			got = v.Read(abi.Double, math.Float64bits(float64(math.Float32frombits(uint32(word)))))
		case kind == abi.Any:
			got = v.Read(abi.List, word).Items[0]
		default:
			got = v.Read(kind.Wide(), word)
		}
		v.same("a cell", got, want[i])
	}
}

func (v *view) checkNodes() {
	first := 0
	for t, table := range v.model.schema.Nodes {
		rows := v.model.nodes[t]
		v.same("first node", int(v.fact(abi.NodeFirst, t, 0)), first)
		v.same("node count", int(v.fact(abi.NodeCount, t, 0)), len(rows))
		for i, row := range rows {
			v.checkRow(abi.NodeColumn, abi.NodeValid, t, first+i, table.Columns, row)
		}
		if table.Key != abi.NoKey {
			v.checkKeys(t, table.Key, first)
		}
		v.checkIndexes(abi.NodeColumn, t, table.Columns, rows)
		first += len(rows)
	}
	v.same("node total", int(v.fact(abi.NodeTotal, 0, 0)), first)
}

func (v *view) checkIndexes(cells abi.BindingKind, t int, columns abi.Columns, rows [][]fake.Datum) {
	for i, column := range columns {
		if !column.Indexed {
			continue
		}
		item := func(kind, at int) int { return int(v.item(v.fact(indexKinds[cells][kind], t, i), 4, at)) }
		mask := uint32(v.fact(indexKinds[cells][0], t, i))
		got, want := slices.Repeat([]int{-1}, len(rows)), make([]int, len(rows))
		for bucket := range int(mask) + 2 {
			for at, end := item(1, bucket), item(1, bucket+1); at < end; at++ {
				got[item(2, at)] = bucket
			}
		}
		for row := range rows {
			switch cell := rows[row][i]; cell.Tag {
			case abi.Null:
				want[row] = int(mask) + 1
			case abi.String:
				want[row] = int(abi.HashBytes(cell.Text) & mask)
			default:
				want[row] = int(abi.HashWord(cell.Word) & mask)
			}
		}
		v.same("the bucket of each row", got, want)
		v.same("entries, and enough buckets", []any{item(1, int(mask)+2), len(rows) <= 4*int(mask+1)}, []any{len(rows), true})
	}
}

func (v *view) checkKeys(t, column, first int) {
	mask, rows, empty := uint32(v.fact(abi.KeyMask, t, 0)), v.model.nodes[t], 0
	if mask == 0 && len(rows) > 0 {
		for i, row := range rows {
			v.same("a key that counts up", row[column].Tag == abi.Int64 && row[column].Word == v.fact(abi.KeySlots, t, 0)+uint64(i), true)
		}
		return
	}
	slot := func(at uint32) uint32 { return uint32(v.item(v.fact(abi.KeySlots, t, 0), 4, int(at&mask))) }
	for at := range mask + 1 {
		if slot(at) == abi.NoNode {
			empty++
		}
	}
	v.same("full slots", int(mask)+1-empty, len(rows))
	v.same("a power of two, at most half full", mask&(mask+1) == 0 && empty >= len(rows), true)
	for i, row := range rows {
		at := abi.HashWord(row[column].Word)
		if row[column].Tag == abi.String {
			at = abi.HashBytes(row[column].Text)
		}
		for ; slot(at) != uint32(first+i); at++ {
			v.same("a probe meets an empty slot", slot(at) == abi.NoNode, false)
		}
	}
}

func (v *view) checkRelationships() {
	first := 0
	for t, table := range v.model.schema.Rels {
		v.same("first relationship", int(v.fact(abi.RelFirst, t, 0)), first)
		var rows [][]fake.Datum
		for i := range table.Pairs {
			v.checkPair(t, i, first)
			first += len(v.model.edges[t][i])
			for _, e := range v.model.edges[t][i] {
				rows = append(rows, e.cells)
			}
		}
		v.checkIndexes(abi.RelColumn, t, table.Columns, rows)
		v.same("end of the table", int(v.fact(abi.RelFirst, t, 0)+v.fact(abi.RelCount, t, 0)), first)
	}
}

func (v *view) checkPair(t, index, first int) {
	table, edges := v.model.schema.Rels[t], v.model.edges[t][index]
	pair := table.Pairs[index]
	slices.SortStableFunc(edges, func(a, b edge) int { return cmp.Or(a.source-b.source, a.target-b.target) })
	incoming := make([]int, len(edges))
	for i := range incoming {
		incoming[i] = i
	}
	slices.SortStableFunc(incoming, func(a, b int) int { return edges[a].target - edges[b].target })

	item := func(kind abi.BindingKind, i int) int { return int(v.item(v.fact(kind, 0, 0), 4, first+i)) }
	from, to := int(v.fact(abi.NodeFirst, pair.From, 0)), int(v.fact(abi.NodeFirst, pair.To, 0))
	leaving, entering := make([]int, len(v.model.nodes[pair.From])+1), make([]int, len(v.model.nodes[pair.To])+1)
	for i, e := range edges {
		v.same("target", item(abi.Targets, i), to+e.target)
		v.same("source", item(abi.Sources, i), from+edges[incoming[i]].source)
		v.same("incoming", item(abi.Incoming, i), first+incoming[i])
		v.checkRow(abi.RelColumn, abi.RelValid, t, first+i, table.Columns, e.cells)
		leaving[e.source]++
		entering[e.target]++
	}
	offsets := func(kind abi.BindingKind, firstNode int, degrees []int) {
		at := first
		for n, degree := range degrees {
			v.same(string(kind), int(v.item(v.fact(kind, t, index), 4, firstNode+n)), at)
			at += degree
		}
	}
	offsets(abi.OutOffsets, from, leaving)
	offsets(abi.InOffsets, to, entering)
}
