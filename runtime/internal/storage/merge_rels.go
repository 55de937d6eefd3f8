package storage

import (
	"slices"

	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/internal/layout"
)

// edgesOf returns the edges of some parts' rows, between the nodes of a graph. An end that it lacks is abi.NoNode.
func (m *merge) edgesOf(g *Graph, parts []*Part, pair abi.Pair) *array {
	var targets []*Column
	for _, p := range parts {
		targets = append(targets, p.Target)
	}
	sources := m.stage(sourcesOf(parts))
	edges := sources.payloads
	m.find(g, pair.From, parts[0].ByRow, sources, removal{}, edges.at(4), 8)
	entered := m.stage(targets)
	m.find(g, pair.To, parts[0].ByRow, entered, removal{}, edges.at(0), 8)
	m.release(entered)
	return edges
}

func (m *merge) markGoneRels() (gone removal) {
	old, total := m.old, m.old.Rels.End()
	start := func() {
		if gone.bits == nil {
			gone = m.newRemoval(total)
		}
	}
	if len(m.DeletedRels) > 0 {
		start()
		m.markNumbers(gone, m.DeletedRels)
	}
	if m.goneNodes.bits != nil {
		start()
		m.launch("mark", total, gone.bits, 0, m.goneNodes.bits, old.targets, 0)
		m.launch("mark", total, gone.bits, old.incoming, m.goneNodes.bits, old.sources, 0)
	}
	for t, table := range m.Schema.Rels {
		for i, pair := range table.Pairs {
			if parts := m.Deleted[Table{t, i}]; countRows(parts) > 0 {
				start()
				offsets := old.rels[t].out[i].at(-4 * old.Nodes[pair.From])
				m.launch("markEdges", countRows(parts), gone.bits, m.edgesOf(old, parts, pair), offsets, old.targets)
				m.discardKeys(pair, countRows(parts))
			}
		}
	}
	return gone
}

// discardKeys notes endpoints that may have put strings into the dictionary which no node has.
func (m *merge) discardKeys(pair abi.Pair, rows int) {
	if m.KeyStrings[pair.From] != nil || m.KeyStrings[pair.To] != nil {
		m.next.garbage.rows += rows
	}
}

// sortEdges returns the edges that a pair gets, each with its row. Those that are skipped are left off the end.
func (m *merge) sortEdges(parts []*Part, pair abi.Pair) sortedEdges {
	s := sortedEdges{count: countRows(parts)}
	if int64(s.count) > abi.MaxRels {
		m.fail(errTooManyRels)
	}
	if s.count == 0 || m.stopped() {
		return sortedEdges{}
	}
	dangling, skipped := m.flag(), 0
	s.edges = m.edgesOf(m.next, parts, pair)
	m.launch("settle", s.count, s.edges, dangling)
	for _, p := range parts {
		p.Skipped = 0
	}
	if m.raised(dangling) {
		skipped = m.skipDangling(parts, pair, s.edges)
		m.discardKeys(pair, skipped)
	}
	s = m.sort(s, m.next.Nodes[pair.From+1], m.next.Nodes[pair.To+1])
	s.count -= skipped
	return s
}

// skipDangling counts the rows that gave no edge, and fails at the first whose part does not allow that.
func (m *merge) skipDangling(parts []*Part, pair abi.Pair, edges *array) (skipped int) {
	all := read[uint64](m.job, edges.at(0), countRows(parts))
	for _, p := range parts {
		for row, edge := range all[:p.Len] {
			if edge != layout.Dropped {
				continue
			}
			if !p.SkipDangling {
				m.blameDangling(p, row, pair)
				return 0
			}
			p.Skipped++
		}
		all, skipped = all[p.Len:], skipped+p.Skipped
	}
	return skipped
}

func (m *merge) blameDangling(p *Part, row int, pair abi.Pair) {
	source, _ := layout.Ends(read[uint64](m.job, m.edgesOf(m.next, []*Part{p}, pair).at(8*row), 1)[0])
	if source == abi.NoNode {
		m.fail(m.errDangling(p.Source, row, pair.From))
	} else {
		m.fail(m.errDangling(p.Target, row, pair.To))
	}
}

// A pairChange is what happens to the relationships of a pair.
type pairChange struct {
	at Table
	abi.Pair
	out, in listSet
	kept    int
}

// numberRels sorts the new edges, and numbers the relationships of the next graph. It returns the pairs of each table.
func (m *merge) numberRels(gone removal) (pairs [][]*pairChange) {
	bounds := []int{0}
	for _, first := range m.old.Pairs {
		bounds = append(bounds, first[1:]...)
	}
	kept, at, next := Numbering(m.keptBefore(bounds, m.old.Rels.End(), gone)), 0, m.next
	next.Rels, next.Pairs, pairs = Numbering{0}, nil, make([][]*pairChange, len(m.Schema.Rels))
	for t, table := range m.Schema.Rels {
		first := Numbering{next.Rels[t]}
		for i, pair := range table.Pairs {
			p := &pairChange{at: Table{t, i}, Pair: pair, kept: kept.span(at).len()}
			added := m.sortEdges(m.Parts[p.at], pair)
			first, at = append(first, first[i]+p.kept+added.count), at+1
			untouched := added.count == 0 && p.kept == m.old.Pairs[t].span(i).len() && first[i] == m.old.Pairs[t][i]
			set := func(offsets **array, near, far int) listSet {
				old, now := m.old.Nodes.span(near), next.Nodes.span(near)
				same := untouched && old.len() == now.len() && m.goneNodes.bits == nil
				return listSet{offsets: offsets, old: old, next: now, farEnd: m.old.Nodes[far+1], untouched: same}
			}
			p.out, p.in = set(&next.rels[t].out[i], pair.From, pair.To), set(&next.rels[t].in[i], pair.To, pair.From)
			p.out.added, pairs[t] = added, append(pairs[t], p)
		}
		next.Rels, next.Pairs = append(next.Rels, first.End()), append(next.Pairs, first)
	}
	if int64(next.Rels.End()) > abi.MaxRels {
		m.fail(errTooManyRels)
	}
	return pairs
}

func (m *merge) mergeRels() {
	old, next, gone := m.old, m.next, m.markGoneRels()
	pairs := m.numberRels(gone)
	if m.stopped() {
		return
	}
	out := lists{neighbours: old.targets, oldNumbers: m.oldNodes, count: old.Rels.End()}
	in, kept := out, 0
	for _, p := range slices.Concat(pairs...) {
		out.sets, in.sets, kept = append(out.sets, &p.out), append(in.sets, &p.in), kept+p.kept
	}
	if in.neighbours = old.sources; kept < out.count {
		out.removed, in.removed = gone, m.newRemoval(in.count)
		m.launch("mark", in.count, in.removed.bits, 0, gone.bits, old.incoming, 0)
	}
	touched := kept < out.count || kept < next.Rels.End()
	renumbered := func(from *array, moved, values splice) *array {
		if !touched && !values.moves() {
			return from
		}
		to := m.computed(4 * next.Rels.End())
		m.launch("renumber", out.count, to, from, moved, 0, 0, values)
		return to
	}

	rels := m.mergeLists(out)
	next.targets = renumbered(old.targets, rels, m.nodes)
	for t := range pairs {
		m.mergeRelColumns(t, pairs[t], rels, out.removed)
	}
	for _, p := range slices.Concat(pairs...) {
		if s := p.out.added; s.count > 0 {
			m.launch("enter", s.count, next.targets, s.edges, p.out.positions, 0, 0)
			m.drop(s.values)
			p.in.added = m.sort(sortedEdges{s.edges, p.out.positions, s.count}, p.in.next.end, 0)
		}
	}
	positions := m.mergeLists(in)
	next.sources, next.incoming = renumbered(old.sources, positions, m.nodes), renumbered(old.incoming, positions, rels)
	for _, s := range in.sets {
		m.launch("enter", s.added.count, next.sources, s.added.edges, s.positions, next.incoming, s.added.values)
	}
	for t := range pairs {
		m.checkMultiplicity(t, pairs[t])
	}
}

func (m *merge) mergeRelColumns(t int, pairs []*pairChange, moved splice, gone removal) {
	change := tableChange{old: m.old.Rels.span(t), next: m.next.Rels.span(t), moved: moved, stale: gone}
	for _, p := range pairs {
		if change.kept += p.kept; p.out.added.count > 0 {
			change.arrivals = append(change.arrivals, arrival{m.Parts[p.at], p.out.added.values, p.out.positions, p.out.added.count})
		}
		for _, part := range m.Parts[p.at] {
			m.next.discard(m.Schema.Rels[t].Columns, part.Skipped)
		}
	}
	m.next.discard(m.Schema.Rels[t].Columns, change.old.len()-change.kept)
	m.mergeColumns(m.next.rels[t].columns, m.Schema.Rels[t].Columns, change)
}

// checkMultiplicity counts the relationships at each node, over all pairs of a table that allows only one.
func (m *merge) checkMultiplicity(t int, pairs []*pairChange) {
	table := &m.Schema.Rels[t]
	if !table.OneTarget && !table.OneSource || !slices.ContainsFunc(pairs, func(p *pairChange) bool { return p.out.added.count > 0 }) {
		return
	}
	nodes, several := m.next.Nodes.End(), m.flag()
	leaving, entering := m.filled(nodes, 0), m.filled(nodes, 0)
	for _, p := range pairs {
		if table.OneTarget {
			m.launch("degrees", p.out.next.len(), leaving.at(4*p.out.next.first), *p.out.offsets, several)
		}
		if table.OneSource {
			m.launch("degrees", p.in.next.len(), entering.at(4*p.in.next.first), *p.in.offsets, several)
		}
	}
	if m.raised(several) {
		m.blameSecond(table, pairs, [2][]uint32{read[uint32](m.job, leaving.at(0), nodes), read[uint32](m.job, entering.at(0), nodes)})
	}
	m.drop(leaving, entering)
}

// blameSecond finds on the host which row is the first too many. It takes the new edges off the degrees, and adds them again.
func (m *merge) blameSecond(table *abi.RelTable, pairs []*pairChange, degrees [2][]uint32) {
	edges := make([][]uint64, len(pairs))
	for i, p := range pairs {
		if parts := m.Parts[p.at]; p.out.added.count > 0 {
			edges[i] = read[uint64](m.job, m.edgesOf(m.next, parts, p.Pair).at(0), countRows(parts))
		}
	}
	eachEnd := func(visit func(p *pairChange, row, end int, degree *uint32)) {
		for i, p := range pairs {
			for row := 0; row < len(edges[i]) && m.err == nil; row++ {
				source, target := layout.Ends(edges[i][row])
				if max(source, target) != abi.NoNode && table.OneTarget {
					visit(p, row, 0, &degrees[0][source])
				}
				if max(source, target) != abi.NoNode && table.OneSource {
					visit(p, row, 1, &degrees[1][target])
				}
			}
		}
	}
	eachEnd(func(_ *pairChange, _, _ int, degree *uint32) { *degree-- })
	eachEnd(func(p *pairChange, row, end int, degree *uint32) {
		if *degree++; *degree > 1 {
			part, row := partAt(m.Parts[p.at], row)
			c, verb, nodes := part.Source, "leaves", p.From
			if end == 1 {
				c, verb, nodes = part.Target, "enters", p.To
			}
			m.fail(c.Blame(row, errSecond(verb, &m.Schema.Nodes[nodes], m.keyAt(c, row))))
		}
	})
}
