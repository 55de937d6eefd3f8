package runtime

import (
	"fmt"

	"github.com/gfqlc/gfqlc/runtime/abi"
)

// fallback is what a column has for the rows that are given no cell.
type fallback struct {
	value  Value
	serial bool
}

func newFallback(field abi.Field) (f fallback, err error) {
	if f.serial = field.Serial && field.Type.Kind == abi.Int64; field.Default != "" {
		if err := f.value.UnmarshalJSON([]byte(field.Default)); err != nil {
			return f, fmt.Errorf("the default of `%s`: %w", field.Name, err)
		}
	}
	return f, nil
}

// AppendDefault adds the cell of a row that has none: the column's default, its next SERIAL number, or else a null.
func (c *Column) AppendDefault() {
	if c.fallback.serial {
		c.stored.AppendUnnumbered()
	} else {
		c.Append(c.fallback.value)
	}
}
