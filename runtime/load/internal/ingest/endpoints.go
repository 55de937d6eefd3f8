package ingest

import (
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/load/internal/source"
)

// usualEndpoints pairs the names by which source and target columns are known, in order of preference.
var usualEndpoints = []struct{ sources, targets []string }{
	{[]string{"src", "srcId"}, []string{"dst", "dest", "dstId", "destId"}},
	{[]string{"source", "sourceId"}, []string{"target", "destination", "targetId", "destinationId"}},
	{[]string{"from", "fromId", "fromNodeId"}, []string{"to", "toId", "toNodeId"}},
}

// namedEndpoints finds both endpoint columns by name, or neither. The tables' names may be empty.
func (h header) namedEndpoints(from, to string) (src, dst int) {
	if src, dst = h.withRole(roleSource), h.withRole(roleTarget); src >= 0 && dst >= 0 {
		return src, dst
	}
	for _, usual := range usualEndpoints {
		if src, dst = h.first(usual.sources...), h.first(usual.targets...); src >= 0 && dst >= 0 {
			return src, dst
		}
	}
	if sources, targets := h.named(from+"Id"), h.named(to+"Id"); from != "" && to != "" && len(sources) > 0 && len(targets) > 0 {
		if src, dst = sources[0], targets[len(targets)-1]; src != dst {
			return src, dst
		}
	}
	for src, c := range h {
		if table, numbered := strings.CutSuffix(c.folded, "1id"); numbered && h.first(table+"2id") >= 0 {
			return src, h.first(table + "2id")
		}
	}
	return -1, -1
}

// endpointColumns finds the source and target columns: by the options, by their names, or else the first two
// that hold nothing else. The tables' names may be empty.
func (f *file) endpointColumns(c *abi.Copy, from, to string, fields abi.Columns) (ends [2]int, err error) {
	ends[0], ends[1] = f.header.namedEndpoints(from, to)
	for side, name := range []string{c.Source, c.Target} {
		if name == "" {
			continue
		}
		if ends[side], err = f.column(name); err != nil {
			return ends, err
		}
	}
	spare := f.header.spare(fields)
	for side := range ends {
		spare = slices.DeleteFunc(spare, func(column int) bool { return slices.Contains(ends[:], column) })
		if ends[side] < 0 && len(spare) > 0 {
			ends[side] = spare[0]
		}
	}
	if slices.Contains(ends[:], -1) || ends[0] == ends[1] && (c.Source == "" || c.Target == "") {
		return ends, f.headerf(-1, "relationships need a source and a target column; %s", f.describeHeader())
	}
	return ends, nil
}

// spare lists the columns that could be endpoints by their position.
func (h header) spare(fields abi.Columns) []int {
	if index := h.index(); len(index) == 2 {
		return index
	}
	claimed := map[string]bool{}
	for _, field := range fields {
		claimed[fold(field.Name)] = true
	}
	var plain, unclaimed []int
	for i, c := range h {
		if c.text == "" || c.role != roleProperty && c.role != roleSource && c.role != roleTarget {
			continue
		}
		if plain = append(plain, i); !claimed[c.folded] {
			unclaimed = append(unclaimed, i)
		}
	}
	if len(unclaimed) >= 2 {
		return unclaimed
	}
	return plain
}

// edgeHeader knows a header by its endpoints, by the options, or by a property. All but c may be empty.
func edgeHeader(c *abi.Copy, from, to string, fields abi.Columns) source.EdgeHeader {
	return func(cells []string) bool {
		columns := make([]source.Column, len(cells))
		for i, cell := range cells {
			columns[i].Name = cell
		}
		h := parseHeader(columns)
		has := func(name string) bool { return name != "" && h.first(name) >= 0 }
		ends, _ := h.namedEndpoints(from, to)
		return ends >= 0 || has(c.Source) || has(c.Target) || has(from+"Id") && from != "" ||
			slices.ContainsFunc(fields, func(field abi.Field) bool { return has(field.Name) })
	}
}
