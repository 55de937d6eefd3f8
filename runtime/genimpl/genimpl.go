// Package genimpl is for the code that gfqlc writes, and for the compiler. It changes with them, and is no API.
//
// Its generic functions build the conversions of nulls, lists and columns from those of single values. A reader turns a
// cell into a Go value, and a writer turns a Go value into a runtime.Value.
package genimpl

import (
	"errors"

	"github.com/gfqlc/gfqlc/internal/crash"
	"github.com/gfqlc/gfqlc/runtime"
)

// EncodeNull writes a value that may be null.
func EncodeNull[T any](v runtime.Null[T], write func(T) runtime.Value) runtime.Value {
	if !v.Valid {
		return runtime.Value{}
	}
	return write(v.V)
}

// EncodeList writes a slice as a list.
func EncodeList[T any](list []T, write func(T) runtime.Value) runtime.Value {
	items := make([]runtime.Value, len(list))
	for i, item := range list {
		items[i] = write(item)
	}
	return runtime.ListValue(items...)
}

// EncodeMap writes a map whose keys are not known ahead.
func EncodeMap[T any](entries map[string]T, write func(T) runtime.Value) runtime.Value {
	values := make(map[string]runtime.Value, len(entries))
	for key, value := range entries {
		values[key] = write(value)
	}
	return runtime.MapValue(values)
}

// DecodeMap reads such a map.
func DecodeMap[T any](c runtime.Cell, read func(runtime.Cell) T) map[string]T {
	entries := map[string]T{}
	for key, value := range c.Entries {
		entries[key] = read(value)
	}
	return entries
}

// DecodeNull reads a cell that may be null.
func DecodeNull[T any](c runtime.Cell, read func(runtime.Cell) T) runtime.Null[T] {
	if c.IsNull() {
		return runtime.Null[T]{}
	}
	return runtime.Some(read(c))
}

// DecodeList reads a list into a slice of its own.
func DecodeList[T any](c runtime.Cell, read func(runtime.Cell) T) []T {
	list := make([]T, c.Len())
	for i := range list {
		list[i] = read(c.Item(i))
	}
	return list
}

// DecodeColumn reads a column that has no null.
func DecodeColumn[T any](result *runtime.Result, column int, read func(runtime.Cell) T) []T {
	values := make([]T, result.Len())
	result.InParts(column, func(view *runtime.Result, from, to int) {
		for row := from; row < to; row++ {
			values[row] = read(view.Cell(row, column))
		}
	})
	return values
}

// DecodeNullColumn reads a column that may have nulls.
func DecodeNullColumn[T any](result *runtime.Result, column int, read func(runtime.Cell) T) []runtime.Null[T] {
	values := make([]runtime.Null[T], result.Len())
	result.InParts(column, func(view *runtime.Result, from, to int) {
		for row := from; row < to; row++ {
			if c := view.Cell(row, column); !c.IsNull() {
				values[row] = runtime.Some(read(c))
			}
		}
	})
	return values
}

// SharedLists returns a reader for the lists that lie depth lists deep in a column, which cuts them all from one array.
func SharedLists[T any](result *runtime.Result, column, depth int, read func(runtime.Cell) T) func(runtime.Cell) []T {
	total := 0
	for row := range result.Len() {
		total += countItems(result.Cell(row, column), depth)
	}
	items := make([]T, total)
	return func(c runtime.Cell) []T {
		list := items[:c.Len():c.Len()]
		items = items[len(list):]
		for i := range list {
			list[i] = read(c.Item(i))
		}
		return list
	}
}

func countItems(c runtime.Cell, depth int) (count int) {
	if c.IsNull() {
		return 0
	}
	if depth == 0 {
		return c.Len()
	}
	for i := range c.Len() {
		count += countItems(c.Item(i), depth-1)
	}
	return count
}

// Job reads some columns of one of the views from Result.ByTable.
type Job struct {
	View *runtime.Result
	Read func(*runtime.Result)
}

// cellsAtOnce is enough cells to repay the goroutines.
const cellsAtOnce = 1 << 16

// Fill runs the jobs whose views have rows, side by side if they have many.
func Fill(jobs ...Job) {
	run := func(i int) {
		if job := jobs[i]; job.View.Len() > 0 {
			job.Read(job.View)
		}
	}
	cells := 0
	for _, job := range jobs {
		cells += job.View.Len()
	}
	if cells > cellsAtOnce {
		crash.Each(len(jobs), run)
		return
	}
	for i := range jobs {
		run(i)
	}
}

// OrNull returns a reader that also takes null.
func OrNull[T any](read func(runtime.Cell) T) func(runtime.Cell) runtime.Null[T] {
	return func(c runtime.Cell) runtime.Null[T] {
		if c.IsNull() {
			return runtime.Null[T]{}
		}
		return runtime.Some(read(c))
	}
}

// Spread puts the values of the sets that succeeded in their places among all sets.
func Spread[T any](values []T, err error) []T {
	failed, ok := errors.AsType[*runtime.BatchError](err)
	if !ok {
		return values
	}
	all := make([]T, len(failed.Sets))
	for set := range all {
		if failed.Sets[set] == nil {
			all[set], values = values[0], values[1:]
		}
	}
	return all
}

// Split cuts the rows of a batch into those of each set.
func Split[T any](rows []T, offsets []int) [][]T {
	sets := make([][]T, len(offsets)-1)
	for i := range sets {
		sets[i] = rows[offsets[i]:offsets[i+1]:offsets[i+1]]
	}
	return sets
}

// Cut returns some items with no room to append, or nil for none.
func Cut[T any](items []T, from, to int) []T {
	if from == to {
		return nil
	}
	return items[from:to:to]
}
