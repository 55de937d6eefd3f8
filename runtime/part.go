package runtime

import (
	"fmt"
	"sync"

	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/internal/storage"
)

// Part is a run of rows of one table. Append cells to its columns, a row or a column at a time, and then call
// [Part.EndRows]. Different goroutines may append to different columns; all else is for one goroutine at a time.
type Part struct {
	name  string
	table storage.Table
	// columns are the table's, then source and target if it has relationships.
	columns        []*Column
	source, target *Column
	// stored gets its columns in finish.
	stored storage.Part
	locate func(row int, column *Column) Position
	// err is the first mistake that lies in no cell.
	err error
	// filled has an entry for each column that Fill was called on.
	filled   map[*Column]*filling
	filledMu sync.Mutex
}

// Column returns the column of a property.
func (p *Part) Column(name string) *Column {
	for _, c := range p.columns {
		if c.name == name && c != p.source && c != p.target {
			return c
		}
	}
	return p.missing(fmt.Sprintf("property `%s`", name))
}

// Source returns the column that says which node each relationship leaves. It takes that node's key or, if its
// table has none, its row in the table, counted from 0.
func (p *Part) Source() *Column {
	if p.source == nil {
		return p.missing("source")
	}
	return p.source
}

// Target is as [Part.Source], for the node that each relationship enters.
func (p *Part) Target() *Column {
	if p.target == nil {
		return p.missing("target")
	}
	return p.target
}

// missing notes a mistake, and returns a column that leads nowhere.
func (p *Part) missing(what string) *Column {
	if p.err == nil {
		p.err = fmt.Errorf("`%s` has no %s", p.name, what)
	}
	return newColumn(p, abi.Field{Type: anyType})
}

// Grow makes room for that many more rows, which saves copying where their number is known.
func (p *Part) Grow(rows int) {
	for _, c := range p.columns {
		c.stored.Cells.Grow(rows)
	}
}

// EndRows completes that many more rows. A column that has no cell for one of them gets its default or its SERIAL
// number, or else a null.
func (p *Part) EndRows(rows int) {
	p.stored.Len += rows
	for _, c := range p.columns {
		for p.filled[c] == nil && !c.stored.Omitted && len(c.stored.Cells.Words) < p.stored.Len {
			c.AppendDefault()
		}
	}
}

// SkipDangling overrides, for this part, whether the option [SkipDangling] was given.
func (p *Part) SkipDangling(skip bool) { p.stored.SkipDangling = skip }

// Locate sets the function that gives a [DataError] its position. It may be called until Build returns.
func (p *Part) Locate(locate func(row int, column *Column) Position) { p.locate = locate }

// Err returns the first mistake so far, for a loader that wants to stop early. Mistakes that involve other rows
// are found only by Build.
func (p *Part) Err() error {
	var first *Column
	for _, c := range p.columns {
		if c.err != nil && (first == nil || c.errRow < first.errRow) {
			first = c
		}
	}
	if p.err != nil || first == nil {
		return p.err
	}
	return first.blame(first.errRow, first.err)
}

// finish completes the cells, and returns the first mistake.
func (p *Part) finish(download downloader) error {
	for _, c := range p.columns {
		if f := p.filled[c]; f != nil {
			if err := f.finish(download); err != nil {
				return fmt.Errorf("`%s` of `%s`: %w", c.name, p.name, err)
			}
		}
	}
	p.filled = nil
	if err := p.Err(); err != nil {
		return err
	}
	for _, c := range p.columns {
		if c.queue.Flush(&c.stored.Cells, c.stored.Strings); c.stored.Len() != p.stored.Len && !c.stored.Omitted {
			return fmt.Errorf("`%s` of `%s` has %d cells, but EndRows completed %d rows",
				c.name, p.name, c.stored.Len(), p.stored.Len)
		}
		switch c {
		case p.source:
			p.stored.Source = &c.stored
		case p.target:
			p.stored.Target = &c.stored
		default:
			p.stored.Columns = append(p.stored.Columns, &c.stored)
		}
	}
	return nil
}
