package ingest

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/gfqlc/gfqlc/internal/copyoption"
	"github.com/gfqlc/gfqlc/runtime/load/internal/parse"
	"github.com/gfqlc/gfqlc/runtime/load/internal/source"
)

// isHeader decides what the first row of delimited text is. To take it wrongly would lose a row or invent one, so
// where the file does not show it, the user must say.
func (f *file) isHeader(first []source.Column) (bool, error) {
	h, style, _ := parseHeader(first, f.edges, false)
	given, lead := f.options.Header, f.lead
	switch {
	case given != nil && !*given:
		return false, nil
	case lead != nil && lead.Headless:
		header, err := f.judge(h, style)
		return header && err == nil, nil
	case lead != nil && lead.Format == copyoption.CSV:
		known := h.where(func(c *heading) bool { return lead.header.first(c.Name) >= 0 })
		if len(known) == len(h) || len(known) > 0 && !h.hasDatum() {
			return true, nil
		}
		if f.borrowed = lead.borrowed || !lead.hasRows() || h.hasDatum(); !f.borrowed && given == nil {
			return false, fmt.Errorf("the first row has none of the names in %s; give each part a header, or only a part without rows", lead.path)
		}
		return !f.borrowed, nil
	case given != nil:
		return true, nil
	default:
		return f.judge(h, style)
	}
}

func (f *file) judge(h header, s style) (bool, error) {
	_, usual := h.match(h.where(isPlain), unknownEnds, usualNames...)
	expected := h.first(f.names...) >= 0
	switch {
	case s != plain, h.first(f.options.Key, f.options.Source, f.options.Target) >= 0, f.edges && (usual || len(h) < 2):
		return true, nil
	case !f.edges:
		if f.assumed = !expected && h.first("id") < 0; f.assumed && (h.hasDatum() || h.recurs(0) || !h.namesData() && h.amongCells()) {
			return false, h.errFirstRow("a node")
		}
		return true, nil
	case f.options.Delim != " " && h.countsColumns():
		return false, h.errFirstRow("a relationship")
	}
	header := expected || h.namesEnds() || h.namesData()
	if data := h.hasDatum() || h.recurs(0, 1); header != data {
		return header, nil
	}
	if listed, known := f.countListed(h[0].Name, h[1].Name); known && listed != 1 {
		return listed == 0, nil
	}
	return false, h.errFirstRow("a relationship")
}

func (h header) errFirstRow(of string) error {
	var cells []string
	for _, c := range h {
		cells = append(cells, c.Name)
	}
	return fmt.Errorf("%s could be a header or %s; say true for a header or false for data, as with %s",
		source.Quote([]byte(strings.Join(cells, ", "))), of, copyoption.Advice("header", "false"))
}

var address = regexp.MustCompile(`\w@\w|://`)

func (h header) hasDatum() bool {
	return slices.ContainsFunc(h, func(c heading) bool { return parse.IsDatum(c.Name) || address.MatchString(c.Name) })
}

func (h header) namesData() bool { return slices.ContainsFunc(h, heading.NamesData) }

// amongCells reports whether a cell of the first row comes again in its column, or is true or false above booleans.
func (h header) amongCells() bool {
	truth := func(cell string) bool { return strings.EqualFold(cell, "true") || strings.EqualFold(cell, "false") }
	return slices.ContainsFunc(h, func(c heading) bool {
		return slices.Contains(c.Filled(), c.Name) || truth(c.Name) && slices.ContainsFunc(c.Sample, truth)
	})
}

// countsColumns reports whether a row is 0, 1 and so on, as pandas names unnamed columns.
func (h header) countsColumns() bool {
	for i, c := range h {
		if c.Name != strconv.Itoa(i) {
			return false
		}
	}
	return true
}

var digitRun = regexp.MustCompile(`\d+`)

// recurs reports whether, in some columns, a cell of the first row comes again with at most its digits changed.
func (h header) recurs(columns ...int) bool {
	shape := func(cell string) string { return digitRun.ReplaceAllString(cell, "0") }
	var first, below []string
	for _, i := range columns {
		first, below = append(first, shape(h[i].Name)), append(below, h[i].Filled()...)
	}
	return slices.ContainsFunc(below, func(cell string) bool { return slices.Contains(first, shape(cell)) })
}

// countListed returns how many of two cells the files of nodes have, if there are such files and they can be read.
func (f *file) countListed(cells ...string) (listed int, known bool) {
	unseen := slices.Clone(cells)
	known = len(f.nodes) > 0 && !slices.ContainsFunc(f.nodes, func(in *input) bool {
		return !in.search(func(cell []byte) {
			unseen = slices.DeleteFunc(unseen, func(text string) bool { return text == string(cell) })
		})
	})
	return len(cells) - len(unseen), known
}

// An assumedHeader is the first row of a file of nodes, which is data after all if an endpoint is the name of its key.
type assumedHeader struct {
	key string
	err error
}

// checkAssumed returns a check that a row's endpoints are not among the headers that were assumed.
func (f *file) checkAssumed(headers []assumedHeader, ends [2]int) func(*reader) error {
	listed := make([]func() (int, bool), len(headers))
	for i, h := range headers {
		listed[i] = sync.OnceValues(func() (int, bool) { return f.countListed(h.key) })
	}
	return func(r *reader) error {
		for i, h := range headers {
			for _, end := range ends {
				if string(parse.Trim(r.row.Cells[end].AsText())) != h.key {
					continue
				}
				if count, _ := listed[i](); count == 0 {
					return fmt.Errorf("%w; it is an endpoint at %v", h.err, r.position(end))
				}
			}
		}
		return nil
	}
}
