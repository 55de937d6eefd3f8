package runtime

import (
	"cmp"
	"math"
	"slices"
	"sync/atomic"
	"time"

	"github.com/gfqlc/gfqlc/internal/crash"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/driver"
	"github.com/gfqlc/gfqlc/runtime/internal/failure"
	"github.com/gfqlc/gfqlc/runtime/internal/layout"
	"github.com/gfqlc/gfqlc/runtime/internal/storage"
)

// Fill adds whole arrays of cells, in place of [Column.Append]; a column takes only one of the two. Call [Part.EndRows]
// afterwards, as usual. The cells are checked as appended ones are, but may not be copied: their memory must stay as it is
// until Build or Apply returns.
func (c *Column) Fill(arrays ...Array) {
	p := c.part
	p.filledMu.Lock()
	if p.filled == nil {
		p.filled = map[*Column]*filling{}
	}
	if p.filled[c] == nil {
		p.filled[c] = &filling{Column: c, text: c.stored.Type.Kind == abi.String && isPlain(c.stored.Type)}
	}
	f := p.filled[c]
	p.filledMu.Unlock()
	for _, a := range arrays {
		f.pending, f.pendingBytes = append(f.pending, a), f.pendingBytes+len(a.Values.Host)
		f.onDevice = f.onDevice || a.onDevice()
	}
	if f.text && f.pendingBytes > mostPending && !f.onDevice && f.failure == nil {
		f.failure = f.internPending(nil, false)
	}
}

// Omit leaves a property out of the graph, for all parts of its table, so that it takes no cells and no memory. A query that
// reads it, a save and a change then fail with [ErrNotLoaded]. A key or an endpoint cannot be omitted.
func (c *Column) Omit() {
	if c.stored.Omitted = !c.stored.Key; c.stored.Key && c.part.err == nil {
		c.part.err = failure.New(ErrArgument, "`%s` of `%s` cannot be omitted", c.name, c.part.name)
	}
}

// mostPending bounds the strings that wait, since a file's may take far more memory than the distinct ones do.
const mostPending = 64 << 20

func (a *Array) onDevice() bool {
	return a.Valid.Device|a.Offsets.Device|a.Values.Device != 0 || a.Dictionary != nil && a.Dictionary.Valid.Device|a.Dictionary.Offsets.Device|a.Dictionary.Values.Device != 0
}

// isPlain reports whether a type is no more than its kind.
func isPlain(t abi.Type) bool { return t.Details == abi.Details{} }

// A filling is a column that takes arrays.
type filling struct {
	*Column
	pending      []Array
	pendingBytes int
	onDevice     bool
	failure      error
	// text is set for a column of strings. It has interned so many rows, each processor's into a set of its own.
	text     bool
	interned int
	sets     []*layout.Strings
}

// takePending returns readers of the arrays that wait, and the sum of their lengths.
func (c *filling) takePending(download downloader) (readers []*arrayReader, rows int, err error) {
	if len(c.stored.Cells.Words) > c.interned {
		return nil, 0, errArray("comes beside appended cells")
	}
	readers = make([]*arrayReader, len(c.pending))
	for i, a := range c.pending {
		if readers[i], err = newArrayReader(a, download); err != nil {
			return nil, 0, err
		}
		rows += a.Len
	}
	c.pending, c.pendingBytes = nil, 0
	return readers, rows, nil
}

// fetchAll fetches the cells of some arrays, unless they can stay on the device.
func fetchAll(readers []*arrayReader, mayStay bool) error {
	errs := make([]error, len(readers))
	crash.Each(len(readers), func(i int) {
		if !mayStay || !readers[i].staysOnDevice() {
			errs[i] = readers[i].fetch()
		}
	})
	return cmp.Or(errs...)
}

// finish makes cells of the arrays. Numbers that need no check stay where they are, and other numbers and strings are
// converted on all processors. The rest, and numbers among which one is wrong, are appended one at a time.
func (c *filling) finish(download downloader) error {
	if c.text {
		if c.failure == nil {
			c.failure = c.internPending(download, true)
		}
		c.joinSets()
		return c.failure
	}
	readers, rows, err := c.takePending(download)
	if err != nil {
		return err
	}
	nulls := nullsOf(readers, rows)
	allowed := c.stored.Type.Nullable || len(nulls.Nulls()) == 0
	verbatim := allowed && !slices.ContainsFunc(readers, func(r *arrayReader) bool { return !c.holdsEvery(r) })
	if err := fetchAll(readers, verbatim); err != nil {
		return err
	}
	if verbatim {
		c.stored.Cells = nulls
		for _, r := range readers {
			c.stored.Runs = append(c.stored.Runs, r.run())
		}
	} else if !allowed || !c.convertAll(readers, nulls, rows) && !c.packDecimals(readers, nulls, rows) {
		c.appendAll(readers, rows)
	}
	return nil
}

// holdsEvery reports whether each cell that an array can have is a cell of the column, once it is widened.
func (c *filling) holdsEvery(r *arrayReader) bool {
	t := c.stored.Type
	switch finest, cell := unitsOf(t); {
	case r.text || r.dictionary != nil:
		return false
	case r.kind == abi.Timestamp:
		return finest == cell && r.unit == cell
	case r.kind.Wide() == abi.Int64:
		width := abi.CellBytes(t.Kind)
		return isSigned(t.Kind) && r.width() < width || (isSigned(t.Kind) || t.Kind.IsUnsigned()) && r.unsigned == t.Kind.IsUnsigned() && r.width() <= width
	case r.kind.Wide() == abi.Double:
		return !c.stored.Key && (t.Kind == abi.Double || t.Kind == r.kind)
	default:
		return t.Kind == abi.Date && r.kind == abi.Date
	}
}

// unitsOf returns the finest time that a column of instants keeps, and what its cells count. Both are 0 for other columns.
func unitsOf(t abi.Type) (finest, cell time.Duration) {
	if t.Kind != abi.Timestamp && t.Zone == "" {
		return 0, 0
	}
	switch t.Unit {
	case abi.Second:
		return time.Second, time.Microsecond
	case abi.Millisecond:
		return time.Millisecond, time.Microsecond
	case abi.Nanosecond:
		return time.Nanosecond, time.Nanosecond
	default:
		return time.Microsecond, time.Microsecond
	}
}

// staysOnDevice reports whether a kernel can read the cells where they are.
func (r *arrayReader) staysOnDevice() bool {
	return r.Values.Host == nil && r.Values.Device != 0 && r.Values.Device%driver.Addr(r.width()) == 0 && len(r.Valid.Host) == 0
}

func (r *arrayReader) run() storage.Run {
	run := storage.Run{Len: r.Len, Read: func(words []uint64, first int) (err error) {
		cells := r.cells[min(first*r.width(), len(r.cells)):]
		if r.staysOnDevice() {
			cells = layout.Bytes(words)[:len(words)*r.width()]
			err = r.download(cells, r.Values.Device+driver.Addr((r.Offset+first)*r.width()))
		}
		storage.Widen(words, cells, r.kind, r.unsigned)
		return err
	}}
	if r.staysOnDevice() {
		run.OnDevice = &storage.DeviceCells{Cells: uint64(r.Values.Device) + uint64(r.Offset*r.width()), Kind: r.kind, Unsigned: r.unsigned}
		if r.Valid.Device != 0 {
			run.OnDevice.Valid, run.OnDevice.FirstBit = uint64(r.Valid.Device)+uint64(r.Offset/8), r.Offset%8
		}
	}
	return run
}

// nullsOf returns cells that have only the nulls of some arrays.
func nullsOf(readers []*arrayReader, rows int) (cells layout.Cells) {
	var nulls layout.Bits
	first := 0
	for _, r := range readers {
		for i, valid := range r.valid {
			for row := max(8*i-r.Offset%8, 0); valid != math.MaxUint8 && row < min(8*i+8-r.Offset%8, r.Len); row++ {
				if r.isNull(row) {
					if nulls == nil {
						nulls = layout.NewBits(rows)
					}
					nulls.Add(uint32(first + row))
				}
			}
		}
		first += r.Len
	}
	cells.SetNulls(nulls)
	return cells
}

// An arrayBlock is some rows of an array, with the words of their cells.
type arrayBlock struct {
	*arrayReader
	// first is a row of the array, and row the same one of the column.
	first, row int
	words      []uint64
}

// addBlocks makes room for the cells of some arrays, and cuts them into work for all processors.
func addBlocks(cells *layout.Cells, readers []*arrayReader, rows int) (blocks []arrayBlock) {
	const blockRows = 1 << 14
	row := len(cells.Words)
	cells.Grow(rows)
	cells.Words = cells.Words[:row+rows]
	for _, r := range readers {
		for first := 0; first < r.Len; first += blockRows {
			blocks = append(blocks, arrayBlock{r, first, row + first, cells.Words[row+first : row+min(first+blockRows, r.Len)]})
		}
		row += r.Len
	}
	return blocks
}

// convertAll reports whether it could narrow all integers, or give all timestamps the column's unit.
func (c *filling) convertAll(readers []*arrayReader, cells layout.Cells, rows int) bool {
	t := c.stored.Type
	finest, cell := unitsOf(t)
	if slices.ContainsFunc(readers, func(r *arrayReader) bool {
		return r.text || r.dictionary != nil || (r.kind != abi.Timestamp || finest == 0) && (r.kind.Wide() != abi.Int64 || !isSigned(t.Kind))
	}) {
		return false
	}
	var unfit atomic.Bool
	blocks, unused := addBlocks(&cells, readers, rows), 64-8*abi.CellBytes(t.Kind)
	crash.Each(len(blocks), func(i int) {
		b := blocks[i]
		storage.Widen(b.words, b.cells[b.first*b.width():], b.kind, b.unsigned)
		var step, times, over int64
		if finest > 0 {
			step, times, over = int64(max(finest/b.unit, 1)), int64(max(b.unit/cell, 1)), int64(max(cell/b.unit, 1))
		}
		for k, word := range b.words {
			n, fits := int64(word), true
			switch {
			case b.isNull(b.first + k):
				n = 0
			case finest > 0:
				n, fits = n*times/over, n%step == 0 && n*times/times == n
			default:
				fits = n<<unused>>unused == n && (n >= 0 || !b.unsigned)
			}
			if b.words[k] = uint64(n); !fits {
				unfit.Store(true)
				return
			}
		}
	})
	if !unfit.Load() {
		c.stored.Cells = cells
	}
	return !unfit.Load()
}

func isSigned(kind abi.Kind) bool {
	return kind == abi.Int8 || kind == abi.Int16 || kind == abi.Int32 || kind == abi.Int64
}

func (c *filling) appendAll(readers []*arrayReader, rows int) {
	c.stored.Cells.Grow(rows)
	finest, _ := unitsOf(c.stored.Type)
	for _, r := range readers {
		for row := 0; row < r.Len && c.err == nil; row++ {
			v, err := r.value(row)
			if instant := v.Kind() == KindTimestamp || v.Kind() == KindDateTime; instant && finest > 0 && v.DateTime().Nanosecond()%int(finest) != 0 {
				err = failure.New(ErrType, "%v is finer than a %v can hold", v, c.stored.Type.NotNull())
			}
			if err != nil {
				c.err, c.errRow = err, len(c.stored.Cells.Words)
			} else {
				c.Append(v)
			}
		}
	}
}
