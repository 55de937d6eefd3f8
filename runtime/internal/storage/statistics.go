package storage

import (
	"encoding/binary"
	"math"
	"math/rand/v2"

	"github.com/gfqlc/gfqlc/internal/statistics"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/driver"
)

// sampleRows is how many rows stand for a larger table. They make two billion pairs, so even a column of nearly
// distinct values shows some equal ones.
const sampleRows = 1 << 16

// Statistics measures the loaded tables, by reading them back one column at a time. The same graph always gives the same.
func (g *Graph) Statistics(device Device) (statistics.Graph, error) {
	s := &sampler{Graph: g, device: device}
	found := statistics.Graph{Nodes: map[string]statistics.Table{}, Rels: map[string]statistics.Table{}}
	for t, table := range g.Schema.Nodes {
		if g.selection.Has(NodeTable(t)) {
			found.Nodes[table.Name] = s.table(abi.NodeColumn, abi.NodeValid, t, table.Columns, g.nodes[t].columns, g.Nodes)
		}
	}
	for t, table := range g.Schema.Rels {
		if pairs, degrees := s.pairs(t); len(pairs) > 0 {
			rels := s.table(abi.RelColumn, abi.RelValid, t, table.Columns, g.rels[t].columns, g.Rels)
			rels.Pairs, rels.Degrees = pairs, degrees
			found.Rels[table.Name] = rels
		}
	}
	return found, s.err
}

// A sampler reads a graph's arrays. After the first error it reads zeros.
type sampler struct {
	*Graph
	device Device
	err    error
}

// read returns the items from first up to end of an array, whose address is biased; see abi.Binding.
func (s *sampler) read(array abi.Binding, width, first, end int) []byte {
	items := make([]byte, width*(end-first))
	if s.err == nil {
		s.err = s.device.Err()
	}
	if s.err == nil && len(items) > 0 {
		s.err = s.device.Download(items, driver.Addr(s.bindings[array]+uint64(width*first)))
	}
	return items
}

// pairs measures the loaded pairs of relationship table t.
func (s *sampler) pairs(t int) (map[string]map[string]int64, map[string]map[string]statistics.Degrees) {
	rows, degrees := map[string]map[string]int64{}, map[string]map[string]statistics.Degrees{}
	for i, pair := range s.Schema.Rels[t].Pairs {
		if !s.selection.Has(Table{t, i}) {
			continue
		}
		out := offsets(s.read(abi.Binding{Kind: abi.OutOffsets, Table: t, Index: i}, 4, s.Nodes[pair.From], s.Nodes[pair.From+1]+1))
		in := offsets(s.read(abi.Binding{Kind: abi.InOffsets, Table: t, Index: i}, 4, s.Nodes[pair.To], s.Nodes[pair.To+1]+1))
		moments := statistics.Degrees{Out: meanProduct(out, out), In: meanProduct(in, in)}
		if pair.From == pair.To {
			moments.Through = meanProduct(in, out)
		}
		from, to := s.Schema.Nodes[pair.From].Name, s.Schema.Nodes[pair.To].Name
		if rows[from] == nil {
			rows[from], degrees[from] = map[string]int64{}, map[string]statistics.Degrees{}
		}
		rows[from][to], degrees[from][to] = int64(out.at(out.nodes())-out.at(0)), moments
	}
	return rows, degrees
}

// offsets holds the bounds of the adjacency lists of one table's nodes.
type offsets []byte

func (o offsets) nodes() int         { return len(o)/4 - 1 }
func (o offsets) at(node int) uint64 { return uint64(binary.LittleEndian.Uint32(o[4*node:])) }

// meanProduct is the mean of a node's one degree times its other. It reads every node, since a sample would miss the few
// hubs that decide it. The sum is at most the square of the number of relationships, so it fits.
func meanProduct(a, b offsets) float64 {
	var sum uint64
	for node := range a.nodes() {
		sum += (a.at(node+1) - a.at(node)) * (b.at(node+1) - b.at(node))
	}
	return float64(sum) / float64(max(a.nodes(), 1))
}

// table describes table t, of those whose first numbers are given.
func (s *sampler) table(cellKind, validKind abi.BindingKind, t int, columns abi.Columns, stored []column, firsts []int) statistics.Table {
	first, end := firsts[t], firsts[t+1]
	found := statistics.Table{Rows: int64(end - first), Equal: map[string]float64{}, Histograms: map[string]statistics.Histogram{}}
	for i, field := range columns {
		if first == end || !cellIsValue(field.Type.Kind) || stored[i].omitted {
			continue
		}
		width := abi.CellBytes(field.Type.Kind)
		cells := s.read(abi.Binding{Kind: cellKind, Table: t, Index: i}, width, first, end)
		var valid []byte
		if field.Type.Nullable {
			valid = s.read(abi.Binding{Kind: validKind, Table: t, Index: i}, 1, first/8, (end+7)/8)
		}
		drawn := sample(end-first, func(row int) (cell uint64, ok bool) {
			var word [8]byte
			copy(word[:], cells[row*width:][:width])
			bit := first%8 + row
			return binary.LittleEndian.Uint64(word[:]), valid == nil || valid[bit/8]>>(bit%8)&1 != 0
		})
		found.Equal[field.Name] = chanceOfEqual(drawn, end-first)
		if values := numbers(drawn, field.Type.Kind); len(values) > 0 {
			found.Histograms[field.Name] = statistics.NewHistogram(values, min(end-first, sampleRows))
		}
	}
	return found
}

// cellIsValue reports whether equal values of a kind have equal cells, which the addresses of objects are not.
func cellIsValue(kind abi.Kind) bool {
	return kind.IsNumber() || kind == abi.Bool || kind == abi.String || kind == abi.Date || kind == abi.Timestamp
}

// sample returns the cells that are not null: all those of a small table, and those of sampleRows rows of a larger one.
// It draws with replacement, which leaves estimates unbiased in whatever order the rows are.
func sample(rows int, cell func(row int) (uint64, bool)) (drawn []uint64) {
	random := rand.New(rand.NewPCG(1, 1))
	for row := range min(rows, sampleRows) {
		if rows > sampleRows {
			row = random.IntN(rows)
		}
		if value, ok := cell(row); ok {
			drawn = append(drawn, value)
		}
	}
	return drawn
}

// chanceOfEqual takes the sample of a table with so many rows.
func chanceOfEqual(drawn []uint64, rows int) float64 {
	seen := map[uint64]float64{}
	var equalPairs float64
	for _, value := range drawn {
		equalPairs += 2 * seen[value]
		seen[value]++
	}
	if rows > sampleRows {
		return equalPairs / (sampleRows * (sampleRows - 1))
	}
	return (equalPairs + float64(len(drawn))) / (float64(rows) * float64(rows)) // each row also equals itself
}

// numbers decodes cells for a histogram, and leaves out NaN. It returns none for a kind that has no histogram.
func numbers(cells []uint64, kind abi.Kind) (values []float64) {
	if kind == abi.Bool || kind == abi.String {
		return nil
	}
	unused := 64 - 8*abi.CellBytes(kind)
	if kind.IsUnsigned() {
		unused = 0
	}
	for _, cell := range cells {
		value := float64(int64(cell<<unused) >> unused)
		switch kind {
		case abi.Float:
			value = float64(math.Float32frombits(uint32(cell)))
		case abi.Double:
			value = math.Float64frombits(cell)
		}
		if !math.IsNaN(value) {
			values = append(values, value)
		}
	}
	return values
}
