package layout

// Cells are the cells of a column in the order of its rows, a word each whatever their type. A null's word is 0.
type Cells struct {
	Words []uint64
	// nulls ends with the word of the last null, so a column without any pays nothing.
	nulls Bits
}

// Grow makes room for that many more rows.
func (c *Cells) Grow(rows int) { c.Words = grow(c.Words, rows) }

// SetNull marks a row as null.
func (c *Cells) SetNull(row int) {
	for len(c.nulls) <= row/32 {
		c.nulls = append(c.nulls, 0)
	}
	c.nulls.Add(uint32(row))
}

// IsNull reports whether a row is null.
func (c *Cells) IsNull(row int) bool { return c.nulls.Has(uint(row)) }

// Nulls returns the rows that are null. It is empty if there are none, and else may end before the rows do.
func (c *Cells) Nulls() Bits { return c.nulls }

// SetNulls takes over a set of the rows that are null.
func (c *Cells) SetNulls(nulls Bits) {
	for c.nulls = nulls; len(c.nulls) > 0 && c.nulls[len(c.nulls)-1] == 0; {
		c.nulls = c.nulls[:len(c.nulls)-1]
	}
}

// Map replaces each word that is not null.
func (c *Cells) Map(replace func(word uint64) uint64) {
	eachRun(len(c.Words), shares(len(c.Words)), func(_, from, to int) {
		for row := from; row < to; row++ {
			if !c.IsNull(row) {
				c.Words[row] = replace(c.Words[row])
			}
		}
	})
}

// Concat joins runs of cells, and uses them up. It returns a lone run as it is.
func Concat(runs []Cells) Cells {
	if len(runs) == 1 {
		return runs[0]
	}
	rows := 0
	for _, run := range runs {
		rows += len(run.Words)
	}
	all := Cells{Words: large[uint64](0, rows)}
	for _, run := range runs {
		for row := range 32 * len(run.nulls) {
			if run.IsNull(row) {
				all.SetNull(len(all.Words) + row)
			}
		}
		all.Words = append(all.Words, run.Words...)
		Release(run.Words)
	}
	return all
}
