package main

import (
	"fmt"
	"hash/crc32"
	"math"
	"reflect"

	"github.com/gfqlc/gfqlc/runtime"
)

// checksum stands for a result of any size. peers/heavy.py computes the same.
type checksum struct{ Rows, Sum uint64 }

// summer makes a checksum, which depends on the order of the rows only if ordered is set.
type summer struct {
	checksum
	ordered bool
}

// add takes a row, with its floats and strings as floatWord and textWord give them.
func (s *summer) add(row ...int64) {
	const mixer = 0x9E3779B97F4A7C15
	var hash uint64
	if s.ordered {
		hash = s.Rows
	}
	for _, word := range row {
		hash = (hash*mixer + uint64(word)) * mixer
		hash ^= hash >> 32
	}
	s.Rows++
	s.Sum += hash
}

func floatWord(x float64) int64 { return int64(math.Float64bits(x)) }

func textWord(text string) int64 { return int64(crc32.ChecksumIEEE([]byte(text))) }

// addColumns takes the rows of a generated struct of columns.
func (s *summer) addColumns(result any) error {
	var columns [][]int64
	for _, field := range reflect.ValueOf(result).Fields() {
		switch cells := field.Interface().(type) {
		case []int64:
			columns = append(columns, cells)
		case []string:
			columns = append(columns, mapped(cells, textWord))
		case []runtime.Null[string]:
			columns = append(columns, mapped(cells, func(c runtime.Null[string]) int64 { return textWord(c.Or("null")) }))
		case []float64:
			columns = append(columns, mapped(cells, floatWord))
		case []runtime.Null[float64]:
			columns = append(columns, mapped(cells, func(c runtime.Null[float64]) int64 { return floatWord(c.Or(math.NaN())) }))
		default:
			return fmt.Errorf("there is no checksum for a column of %T", cells)
		}
	}
	row := make([]int64, len(columns))
	for i := range columns[0] {
		for j, column := range columns {
			row[j] = column[i]
		}
		s.add(row...)
	}
	return nil
}

func mapped[A, B any](from []A, convert func(A) B) []B {
	return tabulated(len(from), func(i int) B { return convert(from[i]) })
}

func tabulated[T any](n int, item func(i int) T) []T {
	items := make([]T, n)
	inRuns(n, func(from, to int) {
		for i := from; i < to; i++ {
			items[i] = item(i)
		}
	})
	return items
}
