package frames

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// A disguise is what pygraphistry takes a column of text for, if all its cells look so. gfqlc takes text for text, so
// the drop-in refuses a query where that would show.
type disguise uint8

const (
	plainText disguise = iota
	// orderedOtherwise is lists, times whose zones or precisions differ, and ranked categories. They are returned as they are.
	orderedOtherwise
	// constructorCalls is such as date({year: 2024}). pygraphistry also returns those as ISO 8601.
	constructorCalls
)

var (
	listText        = regexp.MustCompile(`^\s*(\[.*\]|\(.*\))\s*$`)
	zonedText       = regexp.MustCompile(`^(?:[+-]?\d{4,9}-\d\d-\d\dT)?\d\d:\d\d(?::\d\d(?:\.\d+)?)?(Z|[+-]\d\d:\d\d)$`)
	constructorText = regexp.MustCompile(`^\s*(date|(local)?(date)?time)\(\{.*\}\)\s*$`)
)

// disguise stops at the first cell that looks like nothing else, which is nearly always the first of all.
func (c *Column) disguise() disguise {
	if c.has(RankedKey) {
		return orderedOtherwise
	} else if c.declared().Type.Kind != abi.String {
		return plainText
	}
	var pattern *regexp.Regexp
	var first string
	uniform := true
	for _, chunk := range c.Chunks {
		for row := range chunk.Len() {
			if chunk.IsNull(row) {
				continue
			}
			text := chunk.ValueStr(row)
			if pattern == nil {
				patterns := []*regexp.Regexp{listText, constructorText, zonedText}
				at := slices.IndexFunc(patterns, func(p *regexp.Regexp) bool { return p.MatchString(text) })
				pattern, first = patterns[max(at, 0)], text
			}
			if pattern == zonedText && len(text) == len(first) && zoneOf(text) == zoneOf(first) {
				continue
			} else if uniform = false; !pattern.MatchString(text) {
				return plainText
			}
		}
	}
	switch {
	case uniform:
		return plainText
	case pattern == constructorText:
		return constructorCalls
	default:
		return orderedOtherwise
	}
}

// zoneOf takes text that is long enough for a time with a zone.
func zoneOf(text string) string {
	if text[len(text)-1] == 'Z' {
		return "Z"
	}
	return text[len(text)-len("+00:00"):]
}

func (g *Graph) disguiseOf(column typed.FrameColumn) disguise {
	if known, ok := g.disguises.Load(column); ok {
		return known.(disguise)
	}
	g.loading <- struct{}{}
	defer func() { <-g.loading }()
	frame, found := g.nodes, plainText
	if column.OfEdges {
		frame = g.edges
	}
	if c := frame.column(column.Name); c != nil {
		found = c.disguise()
	}
	g.disguises.Store(column, found)
	return found
}

// checkDropIn refuses a statement to which pygraphistry would give another answer.
func (s Statement) checkDropIn() error {
	for _, column := range s.Ordered() {
		if s.graph.disguiseOf(column) != plainText {
			return fmt.Errorf("%w: ordering `%s`, which pygraphistry sorts as lists, as times or by its categories; convert the column", runtime.ErrUnsupported, column.Name)
		}
	}
	for i, lineage := range s.Lineages() {
		if lineage.Through == typed.ThroughMapProperties {
			return fmt.Errorf("%w: returning `properties` of what may be a map, which pygraphistry gives as text", runtime.ErrUnsupported)
		}
		if kind := s.Descriptor().Columns[i].Type.Kind; kind.IsNumber() || kind == abi.Bool {
			continue
		}
		for _, column := range lineage.Reads {
			if s.graph.disguiseOf(column) == constructorCalls {
				return fmt.Errorf("%w: returning `%s`, whose text pygraphistry reads as times; convert the column", runtime.ErrUnsupported, column.Name)
			}
		}
	}
	return nil
}
