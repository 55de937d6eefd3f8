package storage

import (
	"encoding/binary"
	"math/rand/v2"

	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/driver"
)

// sampleRows is how many rows stand for a larger table. They make two billion pairs, so even a column of nearly
// distinct values shows some equal ones.
const sampleRows = 1 << 16

// Statistics measures the loaded tables, by reading them back one column at a time. The same graph always gives the same.
func (g *Graph) Statistics(device Device) (abi.Statistics, error) {
	s := &sampler{Graph: g, device: device}
	found := abi.Statistics{Nodes: map[string]abi.TableStatistics{}, Rels: map[string]abi.TableStatistics{}}
	for t, table := range g.Schema.Nodes {
		if g.selection.Has(NodeTable(t)) {
			found.Nodes[table.Name] = s.table(abi.NodeColumn, abi.NodeValid, t, table.Columns, g.Nodes)
		}
	}
	for t, table := range g.Schema.Rels {
		if pairs := s.pairs(t); len(pairs) > 0 {
			rels := s.table(abi.RelColumn, abi.RelValid, t, table.Columns, g.Rels)
			rels.Pairs = pairs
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

func (s *sampler) pairs(t int) map[string]map[string]int64 {
	pairs := map[string]map[string]int64{}
	for i, pair := range s.Schema.Rels[t].Pairs {
		if !s.selection.Has(Table{t, i}) {
			continue
		}
		offset := func(node int) int64 {
			return int64(binary.LittleEndian.Uint32(s.read(abi.Binding{Kind: abi.OutOffsets, Table: t, Index: i}, 4, node, node+1)))
		}
		from, to := s.Schema.Nodes[pair.From].Name, s.Schema.Nodes[pair.To].Name
		if pairs[from] == nil {
			pairs[from] = map[string]int64{}
		}
		pairs[from][to] = offset(s.Nodes[pair.From+1]) - offset(s.Nodes[pair.From])
	}
	return pairs
}

// table describes table t, of those whose first numbers are given.
func (s *sampler) table(cellKind, validKind abi.BindingKind, t int, columns abi.Columns, firsts []int) abi.TableStatistics {
	first, end := firsts[t], firsts[t+1]
	found := abi.TableStatistics{Rows: int64(end - first), Equal: map[string]float64{}}
	for i, field := range columns {
		if first == end || !cellIsValue(field.Type.Kind) {
			continue
		}
		width := abi.CellBytes(field.Type.Kind)
		cells := s.read(abi.Binding{Kind: cellKind, Table: t, Index: i}, width, first, end)
		var valid []byte
		if field.Type.Nullable {
			valid = s.read(abi.Binding{Kind: validKind, Table: t, Index: i}, 1, first/8, (end+7)/8)
		}
		found.Equal[field.Name] = chanceOfEqual(end-first, func(row int) (cell uint64, ok bool) {
			var word [8]byte
			copy(word[:], cells[row*width:][:width])
			bit := first%8 + row
			return binary.LittleEndian.Uint64(word[:]), valid == nil || valid[bit/8]>>(bit%8)&1 != 0
		})
	}
	return found
}

// cellIsValue reports whether equal values of a kind have equal cells, which the addresses of objects are not.
func cellIsValue(kind abi.Kind) bool {
	return kind.IsNumber() || kind == abi.Bool || kind == abi.String || kind == abi.Date || kind == abi.Timestamp
}

// chanceOfEqual is exact for a small table. A larger one is sampled with replacement, which leaves the estimate
// unbiased in whatever order the rows are.
func chanceOfEqual(rows int, cell func(row int) (uint64, bool)) float64 {
	draws, random := min(rows, sampleRows), rand.New(rand.NewPCG(1, 1))
	seen := map[uint64]float64{}
	var equalPairs, values float64
	for row := range draws {
		if rows > sampleRows {
			row = random.IntN(rows)
		}
		if value, ok := cell(row); ok {
			equalPairs += 2 * seen[value]
			seen[value]++
			values++
		}
	}
	n := float64(draws)
	if rows > sampleRows {
		return equalPairs / (n * (n - 1))
	}
	return (equalPairs + values) / (n * n) // each row also equals itself
}
