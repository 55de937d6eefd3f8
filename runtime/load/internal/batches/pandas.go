package batches

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/load/internal/source"
)

// unnamedLevel starts the name under which pandas stores a level that has none, or has that of a column.
const unnamedLevel = "__index_level_"

// An indexRange is an index of evenly spaced integers, which pandas saves in the metadata alone.
type indexRange struct {
	Kind              string
	Name              any
	Start, Stop, Step int64
}

// fits is false where rows were dropped or added since pandas described them. pandas then ignores the range too.
func (r indexRange) fits(rows int64) bool {
	if r.Kind != "range" || r.Step == 0 {
		return false
	}
	span := r.Stop - r.Start
	return rows == span/r.Step+int64(min(1, uint64(span%r.Step)))
}

// cells gives the index of a batch that starts at a row.
func (r indexRange) cells(first int) cell {
	return func(row int) runtime.Value { return runtime.IntValue(r.Start + r.Step*int64(first+row)) }
}

// addIndex marks the columns of a pandas index, and adds one for each range that it returns.
func addIndex(table *source.Table, r Reader) (ranges []indexRange) {
	find := func(name string) int {
		return slices.IndexFunc(table.Columns, func(c source.Column) bool { return c.Name == name })
	}
	levels := indexLevels(r.Schema.Metadata())
	for _, level := range levels {
		var name string
		var index indexRange
		if json.Unmarshal(level, &index) == nil && index.fits(r.Rows) {
			if name = fmt.Sprint(index.Name); index.Name == nil || find(name) >= 0 {
				name = unnamedLevel + "0__"
			}
			ranges = append(ranges, index)
			table.Columns = append(table.Columns, source.Column{Name: name, Type: &abi.Type{Kind: abi.Int64}})
		} else if json.Unmarshal(level, &name) != nil || find(name) < 0 {
			continue
		}
		c := &table.Columns[find(name)]
		c.Index = true
		c.RowNumber = len(levels) == 1 && strings.HasPrefix(name, unnamedLevel) && c.Type != nil && c.Type.Kind == abi.Int64
	}
	return ranges
}

// indexLevels returns a column's name or a range for each level. It decodes nothing else of the metadata, where
// Python may have written NaN, which is not JSON.
func indexLevels(metadata arrow.Metadata) (levels []json.RawMessage) {
	described, _ := metadata.GetValue("pandas")
	_, list, _ := strings.Cut(described, `"index_columns":`)
	if json.NewDecoder(strings.NewReader(list)).Decode(&levels) != nil {
		return nil
	}
	return levels
}
