package runtime

import (
	"fmt"

	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/internal/failure"
	"github.com/gfqlc/gfqlc/runtime/internal/layout"
	"github.com/gfqlc/gfqlc/runtime/internal/storage"
)

// fallback is what a column has for the rows that are given no cell.
type fallback struct {
	value  Value
	serial bool
	// numbered has the rows that have got their number in the part, for SERIAL.
	numbered layout.Bits
}

func newFallback(field abi.Field) (f fallback, err error) {
	if f.serial = field.Serial; field.Default != "" {
		if err := f.value.UnmarshalJSON([]byte(field.Default)); err != nil {
			return f, fmt.Errorf("the default of `%s`: %w", field.Name, err)
		}
	}
	return f, nil
}

// appendFallback adds the cell of a row that has none.
func (c *Column) appendFallback() {
	if !c.fallback.serial {
		c.Append(c.fallback.value)
		return
	}
	row := len(c.stored.Cells.Words)
	for len(c.fallback.numbered) <= row/32 {
		c.fallback.numbered = append(c.fallback.numbered, 0)
	}
	c.fallback.numbered.Add(uint32(row))
	c.Append(IntValue(row))
}

// numberRows makes the numbers of SERIAL columns go on from one part of a table to the next.
func numberRows(parts []*Part) {
	before := map[storage.Table]int{}
	for _, p := range parts {
		table := p.table
		table.Pair = min(table.Pair, 0) // the pairs of a table count together
		for _, c := range p.columns {
			for i, word := range c.fallback.numbered {
				for bit := range 32 {
					if word>>bit&1 != 0 {
						c.stored.Cells.Words[32*i+bit] += uint64(before[table])
					}
				}
			}
		}
		before[table] += p.stored.Len
	}
}

// refuseNumbering is for the rows of a change. Numbered from 0, they would replace the graph's first nodes.
func refuseNumbering(parts []*Part) error {
	for _, p := range parts {
		for _, c := range p.columns {
			if c.fallback.numbered != nil {
				return failure.New(ErrUnsupported, "a change must give `%s` of `%s` its values; SERIAL numbers only the rows that a graph is built from", c.name, p.name)
			}
		}
	}
	return nil
}
