package runtime

import (
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/internal/layout"
)

// relationships resolves every endpoint first, because the numbering depends on how many rows are dropped.
func (a *assembly) relationships() error {
	first, kept := []int{0}, map[place]int{}
	for t := range a.schema.Rels {
		count, err := a.resolveTable(t, kept)
		if err != nil {
			return err
		}
		first = append(first, first[t]+count)
	}
	for _, keys := range a.keys {
		if keys != nil {
			keys.Release()
		}
	}
	a.keys, a.graph.relFirst = nil, first
	total := first[len(first)-1]
	if int64(total) > abi.MaxRels {
		return errTooManyRels
	}
	for _, kind := range []abi.BindingKind{abi.Targets, abi.Sources, abi.Incoming} {
		a.set(kind, 0, 0, a.alloc(4*total))
	}
	for t := range a.schema.Rels {
		a.relTable(t, kept)
	}
	return nil
}

var errTooManyRels = classed(ErrLimit, "the graph has more than %d relationships", int64(abi.MaxRels))

// resolveTable leaves an edge of package layout in the source column of each row, and counts those that are kept.
func (a *assembly) resolveTable(t int, kept map[place]int) (int, error) {
	table := &a.schema.Rels[t]
	var left, entered layout.Bits
	if table.OneTarget {
		left = layout.NewBits(a.graph.nodeTotal())
	}
	if table.OneSource {
		entered = layout.NewBits(a.graph.nodeTotal())
	}
	count := 0
	for i, pair := range table.Pairs {
		at := place{t, i}
		if int64(countRows(a.parts[at])) > abi.MaxRels {
			return 0, errTooManyRels
		}
		for _, p := range a.parts[at] {
			if a.stopped() {
				return 0, a.err
			}
			n, err := a.resolve(p, pair)
			if err != nil {
				return 0, err
			}
			if err := a.checkMultiplicity(p, pair, left, entered); err != nil {
				return 0, err
			}
			if kept[at] += n; p.skipped != nil {
				*p.skipped += p.rows - n
			}
		}
		count += kept[at]
	}
	return count, nil
}

func (a *assembly) resolve(p *Part, pair abi.Pair) (int, error) {
	sources, targets := a.finder(pair.From), a.finder(pair.To)
	kept, row := layout.Resolve(p.source.cells, p.target.cells, sources, targets, p.skipDangling)
	if row < 0 {
		return kept, nil
	}
	c, nodes := p.source, &a.schema.Nodes[pair.From]
	if !c.cells.IsNull(row) && sources.Find(c.cells.Words[row]) != abi.NoNode {
		c, nodes = p.target, &a.schema.Nodes[pair.To]
	}
	what := "key"
	if nodes.Key == abi.NoKey {
		what = "row"
	}
	var key Value
	if !c.cells.IsNull(row) {
		key = keyValue(c.field.Type.Kind.Wide(), c.cells.Words[row], c.strings)
	}
	return 0, c.blame(row, classed(ErrDangling, "`%s` has no node with the %s %v", nodes.Name, what, key))
}

func (a *assembly) finder(table int) *layout.Finder {
	if keys := a.keys[table]; keys != nil {
		return keys.Finder()
	}
	first := a.graph.nodeFirst
	return layout.RowFinder(first[table], first[table+1]-first[table])
}

// checkMultiplicity marks the ends of a part's edges in whichever of the two sets is not nil.
func (a *assembly) checkMultiplicity(p *Part, pair abi.Pair, left, entered layout.Bits) error {
	if left == nil && entered == nil {
		return nil
	}
	for row, edge := range p.source.cells.Words {
		if edge == layout.Dropped {
			continue
		}
		source, target := layout.Ends(edge)
		if left != nil && !left.Add(source) {
			return p.source.blame(row, a.errSecond("leaves", pair.From, source))
		}
		if entered != nil && !entered.Add(target) {
			return p.target.blame(row, a.errSecond("enters", pair.To, target))
		}
	}
	return nil
}

func (a *assembly) errSecond(verb string, t int, node uint32) error {
	table, row := &a.schema.Nodes[t], int(node)-a.graph.nodeFirst[t]
	name := IntValue(row)
	if keys := a.keys[t]; keys != nil {
		name = keyValue(keys.Kind, keys.Words[row], keys.Strings)
	}
	return classed(ErrMultiplicity, "a second relationship %s `%s` %v, and the table allows one", verb, table.Name, name)
}

func (a *assembly) relTable(t int, kept map[place]int) {
	table := &a.schema.Rels[t]
	first, count := a.graph.relFirst[t], a.graph.relFirst[t+1]-a.graph.relFirst[t]
	a.set(abi.RelFirst, t, 0, uint64(first))
	a.set(abi.RelCount, t, 0, uint64(count))
	columns := make([]placedColumn, len(table.Columns))
	for i, field := range table.Columns {
		columns[i] = a.newColumn(field.Type, first, count)
	}
	pairFirst := []int{first}
	for i := range table.Pairs {
		if a.stopped() {
			return
		}
		a.relPair(place{t, i}, first, kept[place{t, i}], columns)
		first += kept[place{t, i}]
		pairFirst = append(pairFirst, first)
	}
	a.graph.pairFirst = append(a.graph.pairFirst, pairFirst)
	for i, column := range columns {
		a.bind(abi.RelColumn, abi.RelValid, t, i, column)
	}
}

// relPair numbers the relationships of one pair from first, and uploads both directions of their adjacency.
func (a *assembly) relPair(at place, first, count int, columns []placedColumn) {
	parts, pair := a.parts[at], a.schema.Rels[at.table].Pairs[at.pair]
	adjacency := layout.NewAdjacency(takeEdges(parts))
	defer adjacency.Release()
	direction := func(offsets, neighbours abi.BindingKind, table, origin int) {
		nodes := a.graph.nodeFirst[table : table+2]
		bounds := adjacency.Turn(nodes[0], nodes[1]-nodes[0], first, origin)
		a.set(offsets, at.table, at.pair, a.upload(layout.Bytes(bounds))-uint64(4*nodes[0]))
		layout.Release(bounds)
		a.write(a.graph.facts[abi.Binding{Kind: neighbours}]+uint64(4*first), layout.Bytes(adjacency.Neighbours))
	}
	direction(abi.OutOffsets, abi.Targets, pair.From, 0)
	for i, column := range columns {
		cells := a.cells(parts, i)
		if count > 0 {
			a.fill(column, first, cells, adjacency.Origins)
		}
		layout.Release(cells.Words)
	}
	direction(abi.InOffsets, abi.Sources, pair.To, first)
	a.write(a.graph.facts[abi.Binding{Kind: abi.Incoming}]+uint64(4*first), layout.Bytes(adjacency.Origins))
}

// takeEdges empties the endpoint columns of some parts. A lone part's targets become scratch space.
func takeEdges(parts []*Part) (edges, scratch []uint64) {
	runs := make([]layout.Cells, len(parts))
	for i, p := range parts {
		runs[i].Words = p.source.cells.Words
		if len(parts) == 1 {
			scratch = p.target.cells.Words
		} else {
			layout.Release(p.target.cells.Words)
		}
		p.source.cells, p.target.cells = layout.Cells{}, layout.Cells{}
	}
	return layout.Concat(runs).Words, scratch
}
