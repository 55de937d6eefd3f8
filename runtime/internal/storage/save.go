package storage

import (
	"encoding/json"
	"math/bits"
	"slices"

	"github.com/gfqlc/gfqlc/internal/temporal"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/driver"
	"github.com/gfqlc/gfqlc/runtime/internal/failure"
	"github.com/gfqlc/gfqlc/runtime/internal/graphfile"
	"github.com/gfqlc/gfqlc/runtime/internal/layout"
)

// A saver writes a graph's rows. What can be derived from them, such as incoming lists and indexes, is left out, so the
// file cannot contradict itself and does not depend on the kernels' layout.
type saver struct {
	*job
	g        *Graph
	file     *graphfile.Writer
	manifest graphfile.Manifest
	// live has the cells of the strings that are saved, and liveBefore counts those in its earlier words.
	live       layout.Bits
	liveBefore []uint32
	buffer     []byte
}

// Save writes the graph to a file. Equal graphs give equal bytes, and strings that no cell has any more are left out.
func (g *Graph) Save(device Device, path string) error {
	if missing, ok := g.selection.lacks(g.Schema, func(Table) bool { return true }); ok {
		return failure.New(failure.ErrNotLoaded, "the graph lacks %s, which ForQueries left out", missing.describe(g.Schema))
	}
	if err := g.refuseOmitted("a save", everyColumn); err != nil {
		return err
	}
	return graphfile.Write(path, func(file *graphfile.Writer) (_ *graphfile.Manifest, err error) {
		s := &saver{job: newJob(device, false), g: g, file: file, buffer: make([]byte, 8*graphfile.BlockItems)}
		if s.manifest.Schema, err = json.Marshal(abi.Schema{Nodes: g.Schema.Nodes, Rels: g.Schema.Rels}); err != nil {
			return nil, err
		}
		s.strings()
		for t := range g.Schema.Nodes {
			s.manifest.Nodes = append(s.manifest.Nodes, s.nodes(t))
		}
		for t := range g.Schema.Rels {
			s.manifest.Rels = append(s.manifest.Rels, s.rels(t))
		}
		return &s.manifest, s.err
	})
}

func (s *saver) strings() {
	s.live = s.liveStrings(s.g, func(*column, []uint64, *layout.Objects) {})
	s.liveBefore = make([]uint32, len(s.live)+1)
	for i, word := range s.live {
		s.liveBefore[i+1] = s.liveBefore[i] + uint32(bits.OnesCount32(word))
	}
	var lengths []uint32
	var text []byte
	for cell, object := range s.g.Strings.All() {
		if s.live.Has(uint(cell)) {
			lengths, text = append(lengths, uint32(len(layout.StringAt(object)))), append(text, layout.StringAt(object)...)
		}
	}
	s.manifest.Strings = graphfile.Arrays{"lengths": s.file.Bytes(4, layout.Bytes(lengths))}
	s.manifest.Strings["text"] = s.file.Bytes(1, text)
}

// rank returns a string's position among those that are saved.
func (s *saver) rank(cell uint32) uint32 {
	return s.liveBefore[cell/32] + uint32(bits.OnesCount32(s.live[cell/32]&(1<<(cell%32)-1)))
}

// copyArray writes items from the device. If there is a function to replace them, they have 32 bits.
func (s *saver) copyArray(from uint64, width, count int, replace func(uint32) uint32) graphfile.Array {
	return s.file.Array(width, count, func(first, count int) []byte {
		block := s.buffer[:count*width]
		if !s.stopped() {
			s.err = s.device.Download(block, driver.Addr(from+uint64(first*width)))
		}
		if s.file.Fail(s.err); s.err == nil && replace != nil {
			items := layout.As[uint32](block)
			for i, item := range items {
				items[i] = replace(item)
			}
		}
		return block
	})
}

func (s *saver) nodes(t int) graphfile.Rows {
	numbers := s.g.Nodes.span(t)
	rows := graphfile.Rows{Count: numbers.len(), Columns: s.columns(s.g.nodes[t].columns, s.g.Schema.Nodes[t].Columns, numbers, numbers)}
	if len(rows.Columns) == 0 { // so that no row is free, and a reader's memory is bounded by the file's size
		rows.Arrays = graphfile.Arrays{"filler": s.file.Bytes(1, make([]byte, rows.Count))}
	}
	return rows
}

func (s *saver) rels(t int) (pairs []graphfile.Rows) {
	g, table := s.g, &s.g.Schema.Rels[t]
	for i, pair := range table.Pairs {
		numbers, firstTarget := g.Pairs[t].span(i), uint32(g.Nodes[pair.To])
		degrees := read[uint32](s.job, g.rels[t].out[i].at(0), g.Nodes.span(pair.From).len()+1)
		for node := range len(degrees) - 1 {
			degrees[node] = degrees[node+1] - degrees[node]
		}
		rows := graphfile.Rows{Count: numbers.len(), Arrays: graphfile.Arrays{"degrees": s.file.Bytes(4, layout.Bytes(degrees[:len(degrees)-1]))}}
		rows.Arrays["targets"] = s.copyArray(g.targets.at(4*numbers.first), 4, numbers.len(), func(node uint32) uint32 { return node - firstTarget })
		rows.Columns = s.columns(g.rels[t].columns, table.Columns, g.Rels.span(t), numbers)
		pairs = append(pairs, rows)
	}
	return pairs
}

// columns writes the cells of some of a table's numbers.
func (s *saver) columns(columns []column, fields abi.Columns, table, numbers span) []graphfile.Arrays {
	all := make([]graphfile.Arrays, len(fields))
	for i, field := range fields {
		c, width := &columns[i], abi.CellBytes(field.Type.Kind)
		if field.Type.HoldsObjects() {
			all[i] = s.sequences(c, field.Type, table, numbers)
			continue
		}
		var replace func(uint32) uint32
		if field.Type.Kind == abi.String {
			replace = s.rank
		}
		all[i] = graphfile.Arrays{"cells": s.copyArray(c.cells.at(width*(numbers.first-table.first)), width, numbers.len(), replace)}
		if field.Serial {
			all[i]["next"] = s.file.Bytes(8, layout.Bytes([]uint64{c.nextSerial}))
		}
		if nulls := s.nulls(c, table, numbers); nulls != nil {
			all[i]["nulls"] = s.file.Bytes(4, layout.Bytes(nulls))
		}
	}
	return all
}

// nulls returns the rows that are null, or nil if none is.
func (s *saver) nulls(c *column, table, numbers span) layout.Bits {
	if !c.nulls {
		return nil
	}
	skipped, nulls, some := numbers.first%32, layout.NewBits(numbers.len()), false
	valid := layout.Bits(read[uint32](s.job, c.validFrom(table.first)+uint64(numbers.first/32*4), (skipped+numbers.len()+31)/32))
	for row := range numbers.len() {
		if !valid.Has(uint(skipped + row)) {
			some = nulls.Add(uint32(row))
		}
	}
	if !some {
		return nil
	}
	return nulls
}

// sequences writes each row's value as a tag and a word. Those of a sequence, whose word is its length, are followed by its items.
func (s *saver) sequences(c *column, t abi.Type, table, numbers span) graphfile.Arrays {
	cells, objects := s.readHeap(c, table.len())
	var tags []byte
	var words []uint64
	var write func(payload uint64, tag abi.Kind)
	write = func(payload uint64, tag abi.Kind) {
		switch tags = append(tags, byte(positionIn(&s.manifest.Kinds, tag.String()))); {
		case tag == abi.String:
			words = append(words, uint64(s.rank(uint32((payload-s.g.dictionary.at(0))/abi.ObjectAlign))))
		case tag.IsSequence():
			payloads, itemTags := objects.Items(objects.At(payload))
			words = append(words, uint64(len(payloads)))
			for i, item := range payloads {
				write(item, abi.Kind(itemTags[i]))
			}
			if zone := &words[len(words)-1]; tag == abi.DateTime && *zone != 0 {
				*zone = uint64(1 + positionIn(&s.manifest.Zones, temporal.ZoneNames()[*zone]))
			}
		default:
			words = append(words, payload)
		}
	}
	for _, cell := range cells[numbers.first-table.first:][:numbers.len()] {
		switch {
		case cell == 0 || s.err != nil:
			write(0, abi.Null)
		case t.Kind == abi.Any:
			payloads, tags := objects.Items(objects.At(cell))
			write(payloads[0], abi.Kind(tags[0]))
		default:
			write(cell, t.Kind)
		}
	}
	arrays := graphfile.Arrays{"tags": s.file.Bytes(1, tags)}
	arrays["words"] = s.file.Bytes(8, layout.Bytes(words))
	return arrays
}

// positionIn adds a name to a list of the manifest, unless it is there.
func positionIn(names *[]string, name string) int {
	if i := slices.Index(*names, name); i >= 0 {
		return i
	}
	*names = append(*names, name)
	return len(*names) - 1
}
