package storage

import (
	"strconv"

	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/internal/failure"
	"github.com/gfqlc/gfqlc/runtime/internal/layout"
)

// relationships resolves every endpoint first, because the numbering depends on how many rows are dropped.
func (b *builder) relationships() error {
	first, kept := []int{0}, map[Table]int{}
	for t := range b.Schema.Rels {
		count, err := b.resolveTable(t, kept)
		if err != nil {
			return err
		}
		first = append(first, first[t]+count)
	}
	for _, keys := range b.keys {
		if keys != nil {
			keys.Release()
		}
	}
	b.keys, b.graph.Rels = nil, first
	total := first[len(first)-1]
	if int64(total) > abi.MaxRels {
		return errTooManyRels
	}
	for _, kind := range []abi.BindingKind{abi.Targets, abi.Sources, abi.Incoming} {
		b.set(kind, 0, 0, b.alloc(4*total))
	}
	for t := range b.Schema.Rels {
		b.relTable(t, kept)
	}
	return nil
}

var errTooManyRels = failure.New(failure.ErrLimit, "the graph has more than %d relationships", int64(abi.MaxRels))

// resolveTable leaves an edge of package layout in the source column of each row, and counts those that are kept.
func (b *builder) resolveTable(t int, kept map[Table]int) (int, error) {
	table := &b.Schema.Rels[t]
	var left, entered layout.Bits
	if table.OneTarget {
		left = layout.NewBits(b.graph.Nodes.End())
	}
	if table.OneSource {
		entered = layout.NewBits(b.graph.Nodes.End())
	}
	count := 0
	for i, pair := range table.Pairs {
		at := Table{t, i}
		if int64(countRows(b.Parts[at])) > abi.MaxRels {
			return 0, errTooManyRels
		}
		for _, p := range b.Parts[at] {
			if b.stopped() {
				return 0, b.err
			}
			n, err := b.resolve(p, pair)
			if err != nil {
				return 0, err
			}
			if err := b.checkMultiplicity(p, pair, left, entered); err != nil {
				return 0, err
			}
			kept[at] += n
			p.Skipped = p.Len - n
		}
		count += kept[at]
	}
	return count, nil
}

func (b *builder) resolve(p *Part, pair abi.Pair) (int, error) {
	sources, targets := b.finder(pair.From), b.finder(pair.To)
	kept, row := layout.Resolve(p.Source.Cells, p.Target.Cells, sources, targets, p.SkipDangling)
	if row < 0 {
		return kept, nil
	}
	c, nodes := p.Source, &b.Schema.Nodes[pair.From]
	if !c.Cells.IsNull(row) && sources.Find(c.Cells.Words[row]) != abi.NoNode {
		c, nodes = p.Target, &b.Schema.Nodes[pair.To]
	}
	what := "key"
	if nodes.Key == abi.NoKey {
		what = "row"
	}
	key := b.FormatKey(abi.Null, 0, nil)
	if !c.Cells.IsNull(row) {
		key = b.FormatKey(c.Type.Kind.Wide(), c.Cells.Words[row], c.Strings)
	}
	return 0, c.Blame(row, failure.New(failure.ErrDangling, "`%s` has no node with the %s %v", nodes.Name, what, key))
}

func (b *builder) finder(table int) *layout.Finder {
	if keys := b.keys[table]; keys != nil {
		return keys.Finder()
	}
	first := b.graph.Nodes
	return layout.RowFinder(first[table], first[table+1]-first[table])
}

// checkMultiplicity marks the ends of a part's edges in whichever of the two sets is not nil.
func (b *builder) checkMultiplicity(p *Part, pair abi.Pair, left, entered layout.Bits) error {
	if left == nil && entered == nil {
		return nil
	}
	for row, edge := range p.Source.Cells.Words {
		if edge == layout.Dropped {
			continue
		}
		source, target := layout.Ends(edge)
		if left != nil && !left.Add(source) {
			return p.Source.Blame(row, b.errSecond("leaves", pair.From, source))
		}
		if entered != nil && !entered.Add(target) {
			return p.Target.Blame(row, b.errSecond("enters", pair.To, target))
		}
	}
	return nil
}

func (b *builder) errSecond(verb string, t int, node uint32) error {
	table, row := &b.Schema.Nodes[t], int(node)-b.graph.Nodes[t]
	name := strconv.Itoa(row)
	if keys := b.keys[t]; keys != nil {
		name = b.FormatKey(keys.Kind, keys.Words[row], keys.Strings)
	}
	return failure.New(failure.ErrMultiplicity, "a second relationship %s `%s` %v, and the table allows one", verb, table.Name, name)
}

func (b *builder) relTable(t int, kept map[Table]int) {
	table := &b.Schema.Rels[t]
	first, count := b.graph.Rels[t], b.graph.Rels[t+1]-b.graph.Rels[t]
	b.set(abi.RelFirst, t, 0, uint64(first))
	b.set(abi.RelCount, t, 0, uint64(count))
	columns := make([]placedColumn, len(table.Columns))
	for i, field := range table.Columns {
		columns[i] = b.newColumn(field.Type, first, count)
	}
	pairFirst := []int{first}
	for i := range table.Pairs {
		if b.stopped() {
			return
		}
		b.relPair(Table{t, i}, first, kept[Table{t, i}], columns)
		first += kept[Table{t, i}]
		pairFirst = append(pairFirst, first)
	}
	b.graph.Pairs = append(b.graph.Pairs, pairFirst)
	for i, column := range columns {
		b.bind(abi.RelColumn, abi.RelValid, t, i, column)
	}
}

// relPair numbers the relationships of one pair from first, and uploads both directions of their adjacency.
func (b *builder) relPair(at Table, first, count int, columns []placedColumn) {
	parts, pair := b.Parts[at], b.Schema.Rels[at.Index].Pairs[at.Pair]
	adjacency := layout.NewAdjacency(takeEdges(parts))
	defer adjacency.Release()
	direction := func(offsets, neighbours abi.BindingKind, table, origin int) {
		nodes := b.graph.Nodes[table : table+2]
		bounds := adjacency.Turn(nodes[0], nodes[1]-nodes[0], first, origin)
		b.set(offsets, at.Index, at.Pair, b.upload(layout.Bytes(bounds))-uint64(4*nodes[0]))
		layout.Release(bounds)
		b.write(b.graph.bindings[abi.Binding{Kind: neighbours}]+uint64(4*first), layout.Bytes(adjacency.Neighbours))
	}
	direction(abi.OutOffsets, abi.Targets, pair.From, 0)
	for i, column := range columns {
		cells := b.cells(parts, i)
		if count > 0 {
			b.fill(column, first, cells, adjacency.Origins)
		}
		layout.Release(cells.Words)
	}
	direction(abi.InOffsets, abi.Sources, pair.To, first)
	b.write(b.graph.bindings[abi.Binding{Kind: abi.Incoming}]+uint64(4*first), layout.Bytes(adjacency.Origins))
}

// takeEdges empties the endpoint columns of some parts. A lone part's targets become scratch space.
func takeEdges(parts []*Part) (edges, scratch []uint64) {
	runs := make([]layout.Cells, len(parts))
	for i, p := range parts {
		runs[i].Words = p.Source.Cells.Words
		if len(parts) == 1 {
			scratch = p.Target.Cells.Words
		} else {
			layout.Release(p.Target.Cells.Words)
		}
		p.Source.Cells, p.Target.Cells = layout.Cells{}, layout.Cells{}
	}
	return layout.Concat(runs).Words, scratch
}
