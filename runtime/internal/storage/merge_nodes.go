package storage

import (
	"math/bits"
	"slices"

	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/internal/layout"
)

// find looks staged keys up among a table's nodes, and stores each node, or abi.NoNode, a stride after the last.
func (j *job) find(g *Graph, t int, byRow bool, keys staged, gone removal, to uint64, stride int) {
	table, numbers := &g.Schema.Nodes[t], g.Nodes.span(t)
	index, hashed := keyIndex{}, []any{0, 0, 0}
	if table.Key != abi.NoKey && !byRow {
		index, hashed = g.nodes[t].keys, g.hashed(&g.nodes[t].columns[table.Key], table.Columns[table.Key].Type, numbers.first)
	}
	j.launch("find", keys.count, to, stride, keys.payloads, keys.nulls, gone.bits, hashed, index.start(), index.mask, numbers.first, numbers.len())
}

// hashed returns the arguments with which a kernel reads and hashes a column.
func (g *Graph) hashed(c *column, t abi.Type, first int) []any {
	return []any{c.cellsFrom(first, t), cellForm(t), g.dictionary}
}

func sourcesOf(parts []*Part) (columns []*Column) {
	for _, p := range parts {
		columns = append(columns, p.Source)
	}
	return columns
}

func (m *merge) markGoneNodes() {
	start := func() {
		if m.goneNodes.bits == nil {
			m.goneNodes = m.newRemoval(m.old.Nodes.End())
		}
	}
	if len(m.DeletedNodes) > 0 {
		start()
		m.markNumbers(m.goneNodes, m.DeletedNodes)
	}
	for t, table := range m.Schema.Nodes {
		if parts := m.Deleted[NodeTable(t)]; countRows(parts) > 0 {
			start()
			keys := m.stage(sourcesOf(parts))
			nodes := m.temporary(4 * keys.count)
			m.find(m.old, t, false, keys, removal{}, nodes.at(0), 4)
			m.launch("mark", keys.count, m.goneNodes.bits, nodes, 0, 0, 0)
			m.next.discard(table.Columns, keys.count) // a key that no node had is in the dictionary now
		}
	}
}

// A nodeArrival has at first the node that each row replaces, as its numbers.
type nodeArrival struct {
	arrival
	// added counts the rows that replace no node, and addedBefore those before each row.
	added       int
	addedBefore *array
}

func (m *merge) findReplaced(t int) nodeArrival {
	table, parts := &m.Schema.Nodes[t], m.Parts[NodeTable(t)]
	a := nodeArrival{arrival: arrival{parts: parts, count: countRows(parts)}}
	if a.count > abi.MaxNodes {
		m.fail(errTooManyNodes(a.count))
	}
	if a.count == 0 || m.stopped() {
		return a
	}
	if table.Key == abi.NoKey || m.old.Nodes.span(t).len() == 0 {
		a.numbers, a.added = m.filled(a.count, abi.NoNode), a.count
		a.addedBefore = m.prefixSums(a.numbers, a.count, addIfNone)
		return a
	}
	keys := m.stage(columnsOf(parts, table.Key))
	a.numbers = m.temporary(4 * a.count)
	m.find(m.old, t, false, keys, m.goneNodes, a.numbers.at(0), 4)
	a.addedBefore = m.prefixSums(a.numbers, a.count, addIfNone)
	if a.added = int(read[uint32](m.job, a.addedBefore.at(4*a.count), 1)[0]); a.count-a.added > 1 {
		// Rows that replace the same node would leave no duplicate behind.
		form := formWord
		if table.Columns[table.Key].Type.Kind == abi.String {
			form = formStringWord
		}
		m.drop(m.hashKeys(t, []any{keys.payloads, form, m.old.dictionary}, span{0, a.count}).slots)
	}
	m.release(keys)
	return a
}

func (m *merge) mergeNodes() {
	m.markGoneNodes()
	old, total := m.old.Nodes, m.old.Nodes.End()
	kept := Numbering(m.keptBefore(old, total, m.goneNodes))
	arrivals, next, added, inside := make([]nodeArrival, len(m.Schema.Nodes)), Numbering{0}, 0, false
	for t := range arrivals {
		arrivals[t] = m.findReplaced(t)
		added, inside = added+arrivals[t].added, inside || arrivals[t].added > 0 && old[t+1] < total
		next = append(next, kept[t+1]+added)
	}
	if m.next.Nodes = next; next.End() > abi.MaxNodes {
		m.fail(errTooManyNodes(next.End()))
	}
	if kept.End() == total {
		m.goneNodes = removal{}
	}
	if m.stopped() {
		return
	}
	if inside || kept.End() < total {
		at := m.temporary(4 * added)
		for t, a := range arrivals {
			m.launch("fill", a.added, at.at(4*(next[t]-kept[t])), old[t+1])
		}
		m.nodes, m.oldNodes = m.splice(total, m.goneNodes, at, added), m.filled(next.End(), abi.NoNode)
		m.launch("invert", total, m.oldNodes, m.nodes)
	}
	for t, a := range arrivals {
		table, stored := &m.Schema.Nodes[t], &m.next.nodes[t]
		change := tableChange{old: old.span(t), next: next.span(t), moved: m.nodes, kept: kept.span(t).len()}
		if slices.ContainsFunc(table.Columns, func(f abi.Field) bool { return f.Indexed }) {
			change.stale = m.staleNodes(a)
		}
		if a.count > 0 {
			m.launch("seat", a.count, a.numbers, a.addedBefore, next[t+1]-a.added, m.nodes)
			change.arrivals = []arrival{a.arrival}
		}
		m.next.discard(table.Columns, change.old.len()-change.kept+a.count-a.added)
		m.mergeColumns(stored.columns, table.Columns, change)
		if table.Key != abi.NoKey && (a.added > 0 || change.kept < change.old.len() || change.old != change.next && stored.keys.mask > 0) {
			stored.keys = m.indexKeys(t, change)
		}
		m.drop(a.numbers, a.addedBefore)
	}
}

// indexKeys adds a table's new nodes to a copy of its key index, if they fit and no other has moved. Otherwise it makes the index
// anew, which takes a GPU less time than to copy the relationships.
func (m *merge) indexKeys(t int, change tableChange) keyIndex {
	table, numbers := &m.Schema.Nodes[t], m.next.Nodes.span(t)
	key, typ := &m.next.nodes[t].columns[table.Key], table.Columns[table.Key].Type
	if old := m.old.nodes[t].keys; 2*numbers.len() <= old.mask+1 && change.kept == change.old.len() && change.old.first == numbers.first {
		index := keyIndex{slots: m.computed(4 * (old.mask + 1)), mask: old.mask}
		m.launch("move4", old.mask+1, index.slots, old.slots, 0, splice{})
		m.insertKeys(t, index, m.next.hashed(key, typ, numbers.first), span{change.old.end, numbers.end})
		return index
	}
	if typ.Kind.Wide() == abi.Int64 && numbers.len() > 0 {
		report := m.filled(4, 0)
		m.launch("countUp", numbers.len(), report, key.cells, cellForm(typ))
		if words := read[uint64](m.job, report.at(0), 2); words[1] == 0 {
			return keyIndex{firstKey: words[0]}
		}
	}
	return m.hashKeys(t, m.next.hashed(key, typ, numbers.first), numbers)
}

// hashKeys returns an index of some keys.
func (m *merge) hashKeys(t int, hashed []any, numbers span) keyIndex {
	size := 1 << bits.Len(uint(max(2*numbers.len(), 1)-1))
	index := keyIndex{slots: m.computed(4 * size), mask: size - 1}
	m.launch("fill", size, index.slots, uint32(abi.NoNode))
	m.insertKeys(t, index, hashed, numbers)
	return index
}

// insertKeys fails if the rows that a table gets repeat a key.
func (m *merge) insertKeys(t int, index keyIndex, hashed []any, numbers span) {
	repeated := m.flag()
	m.launch("hashKeys", numbers.len(), repeated, hashed, index.slots, index.mask, numbers.first)
	if m.raised(repeated) {
		m.blameDuplicate(t)
	}
}

// blameDuplicate finds on the host which row is the first to repeat a key.
func (m *merge) blameDuplicate(t int) {
	parts, key := m.Parts[NodeTable(t)], m.Schema.Nodes[t].Key
	keys := m.stage(columnsOf(parts, key))
	words := read[uint64](m.job, keys.payloads.at(0), keys.count)
	if _, duplicate := layout.NewKeys(abi.Int64, words, 0, nil); duplicate >= 0 && !m.stopped() {
		p, row := partAt(parts, duplicate)
		m.fail(errDuplicate(p.Columns[key], row, m.keyAt(p.Columns[key], row)))
	}
}
