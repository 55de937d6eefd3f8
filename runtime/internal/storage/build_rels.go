package storage

import (
	"cmp"
	"strconv"

	"github.com/gfqlc/gfqlc/runtime/abi"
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
	b.graph.targets, b.graph.sources, b.graph.incoming = b.padded(4*total), b.padded(4*total), b.padded(4*total)
	for t := range b.Schema.Rels {
		b.relTable(t, kept)
	}
	return nil
}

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
			if err := cmp.Or(p.Source.gather(), p.Target.gather()); err != nil {
				return 0, err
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
	sources, targets := b.finder(pair.From, p.ByRow), b.finder(pair.To, p.ByRow)
	kept, row := layout.Resolve(p.Source.Cells, p.Target.Cells, sources, targets, p.SkipDangling)
	if row < 0 {
		return kept, nil
	}
	if !p.Source.Cells.IsNull(row) && sources.Find(p.Source.Cells.Words[row]) != abi.NoNode {
		return 0, b.errDangling(p.Target, row, pair.To)
	}
	return 0, b.errDangling(p.Source, row, pair.From)
}

func (b *builder) finder(table int, byRow bool) *layout.Finder {
	if keys := b.keys[table]; keys != nil && !byRow {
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
		name = b.FormatKey(table.Columns[table.Key].Type, keys.Words[row], keys.Strings)
	}
	return errSecond(verb, table, name)
}

func (b *builder) relTable(t int, kept map[Table]int) {
	table, stored, numbers := &b.Schema.Rels[t], &b.graph.rels[t], b.graph.Rels.span(t)
	columns := make([]*layout.Column, len(table.Columns))
	for i, field := range table.Columns {
		if !stored.columns[i].omitted {
			columns[i] = b.newColumn(&stored.columns[i], field.Type, numbers, columnsOf(b.relParts(t), i))
		}
	}
	first := Numbering{numbers.first}
	for i := range table.Pairs {
		if b.stopped() {
			return
		}
		first = append(first, first[i]+kept[Table{t, i}])
		b.relPair(Table{t, i}, first.span(i), columns)
	}
	b.graph.Pairs = append(b.graph.Pairs, first)
	for i, column := range columns {
		b.endColumn(&stored.columns[i], column)
	}
}

// relPair gives the relationships of one pair their numbers, and uploads both directions of their adjacency.
func (b *builder) relPair(at Table, numbers span, columns []*layout.Column) {
	parts, pair, g, first := b.Parts[at], b.Schema.Rels[at.Index].Pairs[at.Pair], b.graph, numbers.first
	stored, adjacency := &g.rels[at.Index], layout.NewAdjacency(takeEdges(parts))
	defer adjacency.Release()
	direction := func(neighbours *array, nodes span, origin int) *array {
		bounds := adjacency.Turn(nodes.first, nodes.len(), first, origin)
		defer layout.Release(bounds)
		b.write(neighbours.at(4*first), layout.Bytes(adjacency.Neighbours))
		return b.store(layout.Bytes(bounds))
	}
	stored.out[at.Pair] = direction(g.targets, g.Nodes.span(pair.From), 0)
	order := adjacency.Origins
	if adjacency.Unmoved {
		order = nil
	}
	for i, column := range columns {
		if column == nil { // it is omitted
			continue
		}
		cells := b.cells(columnsOf(parts, i))
		if numbers.len() > 0 {
			b.fill(&stored.columns[i], column, first, cells, order)
		}
		layout.Release(cells.Words)
	}
	stored.in[at.Pair] = direction(g.sources, g.Nodes.span(pair.To), first)
	b.write(g.incoming.at(4*first), layout.Bytes(adjacency.Origins))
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
