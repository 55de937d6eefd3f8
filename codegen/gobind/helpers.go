package gobind

import "github.com/dave/jennifer/jen"

// helpers are the generic functions that generated code shares. They live in each package, not in the runtime,
// so that they can change. Their text is fixed, and imports only the runtime.
var helpers = []struct{ name, source string }{
	{"encodeNull", `
func encodeNull[T any](v runtime.Null[T], write func(T) runtime.Value) runtime.Value {
	if !v.Valid {
		return runtime.Value{}
	}
	return write(v.V)
}`},
	{"encodeList", `
func encodeList[T any](list []T, write func(T) runtime.Value) runtime.Value {
	items := make([]runtime.Value, len(list))
	for i, item := range list {
		items[i] = write(item)
	}
	return runtime.ListValue(items...)
}`},
	{"decodeNull", `
func decodeNull[T any](c runtime.Cell, read func(runtime.Cell) T) runtime.Null[T] {
	if c.IsNull() {
		return runtime.Null[T]{}
	}
	return runtime.Some(read(c))
}`},
	{"decodeList", `
func decodeList[T any](c runtime.Cell, read func(runtime.Cell) T) []T {
	list := make([]T, c.Len())
	for i := range list {
		list[i] = read(c.Item(i))
	}
	return list
}`},
	{"decodeColumn", `
func decodeColumn[T any](result *runtime.Result, column int, read func(runtime.Cell) T) []T {
	values := make([]T, result.Len())
	for row := range values {
		values[row] = read(result.Cell(row, column))
	}
	return values
}`},
	{"decodeNullColumn", `
func decodeNullColumn[T any](result *runtime.Result, column int, read func(runtime.Cell) T) []runtime.Null[T] {
	values := make([]runtime.Null[T], result.Len())
	for row := range values {
		if c := result.Cell(row, column); !c.IsNull() {
			values[row] = runtime.Some(read(c))
		}
	}
	return values
}`},
	{"sharedLists", `
// sharedLists returns a reader for the lists that lie depth lists deep in a column, which cuts them all from one array.
func sharedLists[T any](result *runtime.Result, column, depth int, read func(runtime.Cell) T) func(runtime.Cell) []T {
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
}`},
	{"orNull", `
func orNull[T any](read func(runtime.Cell) T) func(runtime.Cell) runtime.Null[T] {
	return func(c runtime.Cell) runtime.Null[T] {
		if c.IsNull() {
			return runtime.Null[T]{}
		}
		return runtime.Some(read(c))
	}
}`},
	{"spread", `
// spread puts the values of the sets that succeeded in their places among all sets.
func spread[T any](values []T, err error) []T {
	failed, ok := err.(*runtime.BatchError)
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
}`},
	{"split", `
func split[T any](rows []T, offsets []int) [][]T {
	sets := make([][]T, len(offsets)-1)
	for i := range sets {
		sets[i] = rows[offsets[i]:offsets[i+1]:offsets[i+1]]
	}
	return sets
}`},
	{"cut", `
func cut[T any](items []T, from, to int) []T {
	if from == to {
		return nil
	}
	return items[from:to:to]
}`},
}

// helper returns the name of a helper, and has it written.
func (g *generator) helper(name string) *jen.Statement {
	g.helpers[name] = true
	return jen.Id(name)
}

func (g *generator) writeHelpers(f *jen.File) {
	for _, h := range helpers {
		if g.helpers[h.name] {
			f.Id(h.source)
		}
	}
}
