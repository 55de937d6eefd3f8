package gobind_test

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/uuid"
	"github.com/shopspring/decimal"

	lib "github.com/gfqlc/gfqlc/codegen/gobind/internal/library"
	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/internal/test/testdevice/fake"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// libraryDevice plays the kernels of the library package.
func libraryDevice(t *testing.T) *runtime.Device {
	t.Helper()
	answers := map[string]func(c *fake.Call, params []fake.Datum) [][]fake.Datum{
		"Echo": func(_ *fake.Call, params []fake.Datum) [][]fake.Datum { return [][]fake.Datum{params} },
		"CountAuthors": func(c *fake.Call, _ []fake.Datum) [][]fake.Datum {
			if count := c.Request(abi.RequestWords); count > 0 {
				return [][]fake.Datum{{fake.Int(int64(count))}}
			}
			return nil
		},
		"Titles": func(_ *fake.Call, params []fake.Datum) [][]fake.Datum {
			return slices.Repeat([][]fake.Datum{
				{fake.String("a"), params[0], fake.Sequence(abi.List, fake.String("x"), fake.String("y"))},
				{fake.String("b"), {}, {}},
			}, int(params[1].Word/2))
		},
		"Grids": func(_ *fake.Call, params []fake.Datum) [][]fake.Datum {
			list := func(items ...fake.Datum) fake.Datum { return fake.Sequence(abi.List, items...) }
			return slices.Repeat([][]fake.Datum{{list(list(fake.Int(1), fake.Datum{}), fake.Datum{}, list(fake.Int(2)))}}, int(params[0].Word))
		},
		"Sales": func(_ *fake.Call, params []fake.Datum) (rows [][]fake.Datum) {
			for i := range int64(params[0].Word) {
				rows = append(rows, []fake.Datum{fake.Int(10*int64(params[0].Word) + i)})
			}
			return rows
		},
		"Near": func(_ *fake.Call, params []fake.Datum) (rows [][]fake.Datum) {
			for i := range int64(params[0].Word) {
				author := fake.Element(abi.Node, 0, i, 0, fake.Int(i), fake.String(fmt.Sprint("of ", params[0].Word)), fake.Datum{})
				rows = append(rows, []fake.Datum{author, {}, {}, {}})
			}
			return rows
		},
		"Prices": func(*fake.Call, []fake.Datum) [][]fake.Datum {
			return [][]fake.Datum{{fake.Int(1999), {Tag: abi.Double, Word: math.Float64bits(2.5)}}, {fake.Int(2000), {}}}
		},
		"Around": func(*fake.Call, []fake.Datum) [][]fake.Datum {
			null, yes, no, isbn := fake.Datum{}, fake.Datum{Tag: abi.Bool, Word: 1}, fake.Datum{Tag: abi.Bool}, fake.String("a")
			return [][]fake.Datum{
				{fake.Element(abi.Node, 1, 2, 0, isbn, null), null, null, null, no, null},
				{null, fake.Element(abi.Rel, 0, 0, 2, fake.Int(1999)), fake.Int(7), isbn, null, fake.Int(1)},
				{fake.Element(abi.Node, 0, 0, 0, fake.Int(7), fake.String("Ann"), null), null, null, null, yes, null},
				{null, fake.Element(abi.Rel, 1, 1, 2), isbn, isbn, null, null},
				{null, fake.Element(abi.Rel, 1, 2, 4), isbn, null, null, fake.Int(2)},
			}
		},
		"Walk": func(_ *fake.Call, params []fake.Datum) [][]fake.Datum {
			author := fake.Element(abi.Node, 0, int64(params[0].Word), 0, fake.Int(7), fake.String("Ann"), fake.Datum{})
			wrote := fake.Sequence(abi.List, fake.Element(abi.Rel, 0, 0, 2, fake.Int(1999)))
			return [][]fake.Datum{{author, wrote, author, fake.Sequence(abi.Path, author)}}
		},
	}
	driver := &fake.Device{Kernels: map[string]fake.Kernel{}}
	for _, q := range library().Queries {
		d := q.Descriptor
		driver.Kernels[d.Entry] = func(c *fake.Call) error {
			params := make([]fake.Datum, len(d.Params))
			for i := range params {
				params[i] = c.Param(len(d.Bindings), i)
			}
			return c.Return(d.Columns, answers[d.Name](c, params)...)
		}
		if q.Batch != nil {
			driver.Kernels[q.Batch.Descriptor.Entry] = playBatch(q.Batch.Descriptor, answers[d.Name])
		}
	}
	return testdevice.On(t, driver, testdevice.Options{Arena: 4096}).Device
}

func tables() lib.Tables {
	return lib.Tables{
		Author:          []lib.Author{{ID: 7, Name: "Ann"}, {ID: 8, Name: "Bob", Born: runtime.Some(runtime.DateOf(1970, 2, 1))}},
		Book:            []lib.Book{{Isbn: "a", Tags: runtime.Some([]string{"x"})}},
		Shelf:           make([]lib.Shelf, 2),
		Wrote:           []lib.WroteEdge{{Source: 7, Target: "a", Year: 1999}},
		BookIsNearShelf: []lib.BookIsNearShelfEdge{{Source: "a", Target: 1}},
	}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestConstructors(t *testing.T) {
	ctx, device, rows := t.Context(), libraryDevice(t), tables()
	same(t, must(must(lib.New(ctx, device, rows)).CountAuthors(ctx)).Count, 2)
	if _, err := must(lib.New(ctx, device, lib.Tables{})).CountAuthors(ctx); !errors.Is(err, runtime.ErrNoRows) {
		t.Errorf("got %v, want ErrNoRows", err)
	}

	rows.Wrote[0].Source = 9
	if _, err := lib.New(ctx, device, rows); !errors.Is(err, runtime.ErrDangling) {
		t.Errorf("got %v, want ErrDangling", err)
	}
	g := must(lib.New(ctx, device, rows, runtime.SkipDangling()))
	same(t, g.Close(), nil)
	if _, err := g.CountAuthors(ctx); !errors.Is(err, runtime.ErrClosed) {
		t.Errorf("got %v, want ErrClosed", err)
	}

	dir := t.TempDir()
	same(t, os.WriteFile(filepath.Join(dir, "authors.csv"), []byte("id,name,born\n1,Cy,\n"), 0o600), nil)
	if _, err := lib.Load(ctx, device, dir); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("got %v, want the books to be missing", err)
	}
	g = must(lib.Load(ctx, device, dir, runtime.ForQueries(lib.CountAuthorsQuery)))
	same(t, must(g.CountAuthors(ctx)).Count, 1)
}

func TestEveryTypeComesBack(t *testing.T) {
	g := must(lib.New(t.Context(), libraryDevice(t), tables()))
	for _, p := range []lib.EchoParams{
		{At: time.Unix(0, 0).UTC()},
		{
			Flag: true, Tiny: runtime.Some[int8](-8), Ratio: 0.1, Exact: 0.1, At: time.UnixMicro(1_000_001).UTC(),
			Span: runtime.Some(runtime.Interval{Days: 3}), Grid: [][]runtime.Null[int32]{{}, {{}, runtime.Some[int32](5)}},
			Anything: runtime.StringValue("s"), Mixed: []runtime.Value{{}, runtime.IntValue(1)},
			Extras: runtime.Some(map[string]runtime.Value{"k": runtime.BoolValue(true)}),
			Point:  lib.EchoPoint{Label: runtime.Some("here"), X: 4},

			Decimal: decimal.New(-1999, -2), UUID: uuid.Max, Bytes: runtime.Some([]byte("\x00more than seven\xff")), Hash: math.MaxUint64,
			Zoned: time.Unix(1e9, 1).In(must(time.LoadLocation("Asia/Tokyo"))), Opens: []runtime.LocalTime{1},
			Stock: map[string]runtime.Null[uint8]{"a": runtime.Some[uint8](255), "b": {}},
		},
	} {
		same(t, fmt.Sprintf("%+v", must(g.Echo(t.Context(), p))), fmt.Sprintf("%+v", p))
	}
	got := must(g.Walk(t.Context(), lib.WalkParams{From: runtime.Node{ID: 1}}))
	node := runtime.Node{ID: 1, Labels: []string{"Author"}, Properties: must(runtime.ValueOf(map[string]any{"id": 7, "name": "Ann"})).Map()}
	same(t, got, lib.WalkRow{
		A: runtime.Some(lib.Author{ID: 7, Name: "Ann"}), W: []lib.Wrote{{Year: 1999}},
		N: node, P: runtime.Path{Start: node, Steps: []runtime.Step{}},
	})
}

func TestThreeFormsAgree(t *testing.T) {
	ctx, p := t.Context(), lib.TitlesParams{AuthorID: 7, Limit: 4}
	g := must(lib.New(ctx, libraryDevice(t), tables()))
	want := slices.Repeat([]lib.TitlesRow{
		{BIsbn: "a", Year: runtime.Some[int16](7), Tags: runtime.Some([]string{"x", "y"})}, {BIsbn: "b"},
	}, 2)
	same(t, must(g.Titles(ctx, p)), want)

	var rows []lib.TitlesRow
	for row, err := range g.TitlesSeq(ctx, p) {
		if rows = append(rows, must(row, err)); len(rows) == 3 {
			break
		}
	}
	same(t, rows, want[:3])

	columns := must(g.TitlesColumns(ctx, p))
	_ = append(columns.Tags[0].V, "must not reach the next list")
	for i, row := range want {
		same(t, lib.TitlesRow{BIsbn: columns.BIsbn[i], Year: columns.Year[i], Tags: columns.Tags[i]}, row)
	}

	same(t, g.Close(), nil)
	var errs []error
	for _, err := range g.TitlesSeq(ctx, p) {
		errs = append(errs, err)
	}
	if len(errs) != 1 || !errors.Is(errs[0], runtime.ErrClosed) {
		t.Errorf("a failed sequence gave %v", errs)
	}
}

func TestColumnsAllocateNothingPerRow(t *testing.T) {
	g := must(lib.New(t.Context(), libraryDevice(t), tables()))
	for name, call := range map[string]func(rows int64){
		"lists":        func(rows int64) { must(g.TitlesColumns(t.Context(), lib.TitlesParams{Limit: rows})) },
		"nested lists": func(rows int64) { must(g.GridsColumns(t.Context(), lib.GridsParams{Rows: rows})) },
	} {
		allocations := func(rows int64) float64 { return testing.AllocsPerRun(5, func() { call(rows) }) }
		if few, many := allocations(2), allocations(2000); many > few+2 {
			t.Errorf("%s: 2 rows take %v allocations, and 2000 take %v", name, few, many)
		}
	}
}

func TestNestedListsByColumns(t *testing.T) {
	type items = []runtime.Null[int64]
	g := must(lib.New(t.Context(), libraryDevice(t), tables()))
	grid := []runtime.Null[items]{runtime.Some(items{runtime.Some[int64](1), {}}), {}, runtime.Some(items{runtime.Some[int64](2)})}
	got := must(g.GridsColumns(t.Context(), lib.GridsParams{Rows: 2})).Grid
	_ = append(got[0][0].V, runtime.Some[int64](99)) // must not reach the next list
	same(t, got, [][]runtime.Null[items]{grid, grid})
}

func TestSubgraphHasASliceATable(t *testing.T) {
	rows := tables()
	rows.BookIsNearBook = []lib.BookIsNearBookEdge{{Source: "a", Target: "a"}}
	g := must(lib.New(t.Context(), libraryDevice(t), rows))
	same(t, must(g.Around(t.Context())), lib.AroundGraph{
		Author: []lib.AroundAuthor{{ID: 7, Name: true}},
		Book:   []lib.AroundBook{{Isbn: "a"}},
		Wrote:  []lib.AroundWrote{{Source: 7, Target: "a", Year: 1999, Hop: runtime.Some[int64](1)}},
		IsNear: []lib.AroundIsNear{
			{Source: "a", Target: runtime.Some("a"), TargetTable: "Book"}, {Source: "a", TargetTable: "Shelf", Hop: runtime.Some[int64](2)},
		},
	})
}

func TestSubgraphColumns(t *testing.T) {
	rows := tables()
	rows.BookIsNearBook = []lib.BookIsNearBookEdge{{Source: "a", Target: "a"}}
	g := must(lib.New(t.Context(), libraryDevice(t), rows))
	type hops = []runtime.Null[int64]
	same(t, must(g.AroundColumns(t.Context())), lib.AroundColumns{
		Author: lib.AroundAuthorColumns{ID: []int64{7}, Born: make([]runtime.Null[runtime.Date], 1), Name: []bool{true}},
		Book:   lib.AroundBookColumns{Isbn: []string{"a"}, Tags: make([]runtime.Null[[]string], 1), Name: []bool{false}},
		Wrote:  lib.AroundWroteColumns{Source: []int64{7}, Target: []string{"a"}, Year: []int16{1999}, Hop: hops{runtime.Some[int64](1)}},
		IsNear: lib.AroundIsNearColumns{
			Source: []string{"a", "a"}, Target: []runtime.Null[string]{runtime.Some("a"), {}},
			TargetTable: []string{"Book", "Shelf"}, Hop: hops{{}, runtime.Some[int64](2)},
		},
	})
	same(t, must(g.NearColumns(t.Context(), lib.NearParams{})), lib.NearColumns{})

	const many = 40_000 // enough to be read on several goroutines
	want := lib.NearAuthorColumns{Name: slices.Repeat([]string{fmt.Sprint("of ", many)}, many), Born: make([]runtime.Null[runtime.Date], many)}
	for id := range int64(many) {
		want.ID = append(want.ID, id)
	}
	got := must(g.NearColumns(t.Context(), lib.NearParams{Authors: many})).Author
	if !slices.Equal(got.ID, want.ID) || !slices.Equal(got.Name, want.Name) || !slices.Equal(got.Born, want.Born) {
		t.Errorf("the columns of %d authors are wrong", many)
	}
}

func TestColumnsOnDevice(t *testing.T) {
	prices := must(must(lib.New(t.Context(), libraryDevice(t), tables())).PricesOnDevice(t.Context()))
	same(t, must(prices.Year.Download()), []int64{1999, 2000})
	same(t, must(prices.CloseColumn.Download()), []runtime.Null[float64]{runtime.Some(2.5), {}})
	prices.Close()
	if _, err := prices.Year.Download(); !errors.Is(err, runtime.ErrClosed) {
		t.Errorf("got %v, want ErrClosed", err)
	}
}
