package storage

import (
	"cmp"
	goruntime "runtime"
	"sync/atomic"

	"github.com/gfqlc/gfqlc/internal/crash"
	"github.com/gfqlc/gfqlc/runtime/driver"
	"github.com/gfqlc/gfqlc/runtime/internal/layout"
	"github.com/gfqlc/gfqlc/runtime/internal/memory"
)

// BlockRows is how many cells go to the device at a time. A Run is asked for blocks that start at its multiples.
const BlockRows = 1 << 17

// mostStagers is how many goroutines it takes to fill the bus.
const mostStagers = 16

// staged is one column of some parts on the device: a payload for each row and, if any is null, a bit that is set for those.
type staged struct {
	payloads, nulls *array
	count           int
}

// A piece is some cells of a column, from a row of it on.
type piece struct {
	column     *Column
	run        Run
	first, row int
}

// A block is pieces of at most BlockRows cells together, which go to the device from a position on.
type block struct {
	pieces    []piece
	at, count int
}

// stage copies columns to the device one after the other, with their strings and sequences at their final places.
func (j *job) stage(columns []*Column) (s staged) {
	var blocks []block
	var nulls layout.Cells
	for _, c := range columns {
		s.count += c.Len()
	}
	s.payloads = j.writable(8 * s.count)
	at := 0
	for _, c := range columns {
		if at == 0 && len(columns) == 1 {
			nulls = c.Cells
		} else {
			for row := range 32 * len(c.Cells.Nulls()) {
				if c.Cells.IsNull(row) {
					nulls.SetNull(at + row)
				}
			}
		}
		row := 0
		for _, run := range c.runs() {
			if d := run.OnDevice; d != nil {
				j.launch("widen", run.Len, s.payloads.at(8*(at+row)), d.Cells, formOf(d.Kind, d.Unsigned), d.Valid, d.FirstBit)
			} else {
				blocks = appendBlocks(blocks, c, run, row, at)
			}
			row += run.Len
		}
		at += row
	}
	j.send(blocks, s)
	if bits := nulls.Nulls(); len(bits) > 0 {
		whole := layout.NewBits(s.count)
		copy(whole, bits)
		s.nulls = j.upload(layout.Bytes(whole))
	}
	return s
}

// appendBlocks adds a run that starts at a row of a column, which starts at a position. Small ones share a block.
func appendBlocks(blocks []block, c *Column, run Run, row, at int) []block {
	for first := 0; first < run.Len; first += BlockRows {
		p, count := piece{c, run, first, row + first}, min(BlockRows, run.Len-first)
		if last := len(blocks) - 1; last >= 0 && blocks[last].at+blocks[last].count == at+p.row && blocks[last].count+count <= BlockRows {
			blocks[last].pieces, blocks[last].count = append(blocks[last].pieces, p), blocks[last].count+count
		} else {
			blocks = append(blocks, block{[]piece{p}, at + p.row, count})
		}
	}
	return blocks
}

func (b block) read(words []uint64) error {
	for _, p := range b.pieces {
		own := words[:min(BlockRows, p.run.Len-p.first)]
		if err := p.run.Read(own, p.first); err != nil {
			return err
		}
		p.column.complete(own, p.row)
		words = words[len(own):]
	}
	return nil
}

// send has several goroutines fill buffers and upload them. A GPU reads pinned ones several times as fast.
func (j *job) send(blocks []block, to staged) {
	if len(blocks) == 0 || j.stopped() {
		return
	}
	stagers := min(len(blocks), mostStagers, goruntime.GOMAXPROCS(0))
	var pinned []uint64
	if stagers > 1 && j.shop.info.GPU {
		pinned = j.pinned()
	}
	var next atomic.Int64
	errs := make([]error, len(blocks))
	crash.Each(stagers, func(stager int) {
		var buffer []uint64
		if pinned != nil {
			buffer = pinned[stager*BlockRows:]
		} else {
			buffer = make([]uint64, min(BlockRows, to.count))
		}
		for i := int(next.Add(1)) - 1; i < len(blocks); i = int(next.Add(1)) - 1 {
			words := buffer[:blocks[i].count]
			if errs[i] = cmp.Or(j.device.Err(), blocks[i].read(words)); errs[i] == nil {
				errs[i] = j.device.Upload(driver.Addr(to.payloads.at(8*blocks[i].at)), layout.Bytes(words))
			}
			if errs[i] != nil {
				next.Store(int64(len(blocks)))
			}
		}
	})
	j.fail(cmp.Or(errs...))
}

// pinned returns a buffer for each stager, or nil if there is no room. It is among the spare regions all along.
func (j *job) pinned() []uint64 {
	const size = 8 * BlockRows * mostStagers
	if i := bestFit(j.spare, size, true); i >= 0 {
		return j.spare[i].Words()
	}
	var r memory.Region
	if j.pooled {
		r = j.shop.take(size, true)
	}
	if r.Size == 0 {
		var err error
		if r, err = j.device.TryAlloc(size, true); err != nil {
			return nil
		}
	}
	j.spare = append(j.spare, idleRegion{Region: r})
	return r.Words()
}
