package device

import (
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/task"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// Segments is a sparse matrix, for multiplying by many vectors. It is one row of cells: for each owner some numbers, and
// then a cell that ends the segment and names the owner. Warps get equal shares of the cells however they are cut, and a
// product reads nothing but them and the vector.
//
// A lane sums a few consecutive cells by itself, since shuffles compete with its loads. So that loads coalesce all the
// same, each tile, which is one turn of a warp, is stored with the first cells of all lanes first.
type Segments struct {
	*Arena
	// weights has a float for each cell, if the matrix is weighted. owners has that of each tile's last cell.
	cells, weights, owners task.Var
	// blank is a number whose term is zero.
	tiles, blank task.Var
	weighted     bool
	// batch is the number of cells that a lane has in flight.
	batch uint32
}

const (
	endsSegment = 1 << 31
	lastLane    = kernel.WarpSize - 1
	// A warp claims a strip of tiles at a time, and looks for a cancellation if its number is a multiple of stripsPerPoll.
	stripTiles    = 4
	stripsPerPoll = 256
)

// NewSegments returns a matrix without room. Unless it is weighted, its entries are ones.
func (a *Arena) NewSegments(weighted bool) *Segments {
	word := a.g.NewVar
	s := &Segments{a, word("cells"), word("weights"), word("owners"), word("tiles"), word("blank"), weighted, 8}
	if weighted {
		s.batch = 4 // the weights take the other registers
	}
	return s
}

func (s *Segments) tileCells() uint32 { return s.batch * kernel.WarpSize }

// Open makes room for exactly count cells, at most 2^31, in the coordinator. The term of blank must always be zero.
func (s *Segments) Open(count kernel.U64, blank kernel.U32) {
	room := count.RoundUp(uint64(s.tileCells()))
	s.tiles.Set(room.Over(uint64(s.tileCells())))
	s.blank.Set(blank.U64())
	s.cells.Set(s.Alloc(room.Times(4)))
	s.owners.Set(s.Alloc(s.tiles.Get().Times(4)))
	if s.weighted {
		s.weights.Set(s.Alloc(room.Times(8)))
	}
	s.b.For("pad", count.U32(), room.U32(), func(place kernel.U32, _ *kernel.Label) { s.Put(place, blank, blank, s.b.F64(0), s.b.Bool(false)) })
}

// Put writes the cell at a place in an owner's segment: a number with its weight or, if last holds, the end. Numbers and
// owners are below 2^31.
func (s *Segments) Put(place, number, owner kernel.U32, weight kernel.F64, last kernel.Bool) {
	s.cells.Touch()
	within := place.Mask(s.tileCells() - 1)
	at := place.Sub(within).Add(within.Mask(s.batch - 1).Times(kernel.WarpSize)).Add(within.Over(s.batch))
	global(s.cells.Get()).Index(at, 4).Store(kernel.Select(last, owner.Plus(endsSegment), number))
	if s.weighted {
		global(s.weights.Get()).Index(at, 8).Store(weight)
	}
	s.b.If(within.Is(s.tileCells()-1), func() { global(s.owners.Get()).Index(place.Over(s.tileCells()), 4).Store(owner) })
}

// Sum appends the task that adds up the weighted terms of each segment's numbers. An owner has one segment, whose sum
// goes to the float that total points to, which must be zero.
func (s *Segments) Sum(comment string, term func(number kernel.U32) kernel.F64, total func(owner kernel.U32) kernel.Ptr) {
	b, claimed := s.b, s.g.NewVar("strips claimed")
	strips := func() kernel.U32 { return s.tiles.U32().Plus(stripTiles - 1).Over(stripTiles) }
	s.g.Add(task.Task{
		Name: "sum", Comment: comment, Cost: stripTiles * int(s.batch),
		Prepare: func() kernel.U64 {
			claimed.Set(b.U64(0))
			return strips().Times(kernel.WarpSize).Min(b.Blocks().Mul(b.Threads())).U64()
		},
		Body: func(w *task.Warp) {
			// Multiprocessors differ in their way to memory, so no warp's share is fixed.
			b.Loop("strip", func(loop *kernel.Label) {
				strip := Take(w.Counter(claimed), b.Lane().Is(0)).FromLane(b.U32(0))
				loop.BreakIf(strip.Ge(strips()))
				first := strip.Times(stripTiles)
				s.sumStrip(first, first.Plus(stripTiles).Min(s.tiles.U32()), term, total)
				b.If(strip.Mask(stripsPerPoll-1).Is(stripsPerPoll-1), func() {
					b.If(s.g.Cancelled(), func() {
						w.Fail(b.U32(abi.CodeCancelled))
						kernel.AtomicMax(w.Counter(claimed), strips())
					})
				})
			})
		},
	})
}

// sumStrip sums some tiles. Only their first and last segments can have a part in another strip.
func (s *Segments) sumStrip(first, end kernel.U32, term func(number kernel.U32) kernel.F64, total func(owner kernel.U32) kernel.Ptr) {
	b, lane := s.b, s.b.Lane()
	// open is the sum so far of the segment that the last tile left unfinished.
	open, pastFirst := b.F64(0).Var(), b.Bool(false).Var()
	b.For("tile", first, end, func(tile kernel.U32, _ *kernel.Label) {
		cells, terms := s.loadTile(tile, term)
		// The lane's first end must wait for the lanes below. Head is the sum up to it, and tail that after its last.
		head, headCell, tail := b.F64(0), b.U32(0), kernel.Select(lane.Is(0), open, b.F64(0))
		for i, cell := range cells {
			sum, ends := tail.Add(terms[i]), cell.Above(endsSegment-1)
			b.If(ends.And(headCell.IsNot(0)), func() { total(cell.Minus(endsSegment)).Streaming().Store(sum) })
			isHead := ends.And(headCell.Is(0))
			head, headCell = kernel.Select(isHead, sum, head), kernel.Select(isHead, cell, headCell)
			tail = kernel.Select(ends, b.F64(0), sum)
		}
		ends := headCell.IsNot(0).Ballot()
		through := segmentSum(tail, ends).Bits()
		below := kernel.Select(lane.Is(0), b.U64(0), through.FromBelow(1))
		open.Set(kernel.FromBits(through.FromLane(b.U32(lastLane))))
		b.If(headCell.IsNot(0), func() {
			at, sum := total(headCell.Minus(endsSegment)), head.Add(kernel.FromBits(below))
			b.IfElse(pastFirst.Or(ends.And(b.LanesBelow()).IsNot(0)), func() { at.Streaming().Store(sum) }, func() { kernel.AtomicAdd(at, sum) })
		})
		pastFirst.Set(pastFirst.Or(ends.IsNot(0)))
	})
	b.If(lane.Is(0).And(open.Ne(b.F64(0))), func() {
		kernel.AtomicAdd(total(global(s.owners.Get()).Index(end.Minus(1), 4).U32()), open)
	})
}

// loadTile returns a lane's cells and their weighted terms. No load is under a branch, so that they overlap.
func (s *Segments) loadTile(tile kernel.U32, term func(number kernel.U32) kernel.F64) (cells []kernel.U32, terms []kernel.F64) {
	at := tile.Times(s.tileCells()).Add(s.b.Lane())
	mine := global(s.cells.Get()).Streaming().Index(at, 4)
	for i := range int(s.batch) {
		cells = append(cells, mine.Plus(4*kernel.WarpSize*i).U32())
	}
	for i, cell := range cells {
		x := term(kernel.Select(cell.Below(endsSegment), cell, s.blank.U32()))
		if s.weighted {
			x = x.Mul(global(s.weights.Get()).Streaming().Index(at, 8).Plus(8 * kernel.WarpSize * i).F64())
		}
		terms = append(terms, x)
	}
	return cells, terms
}

// segmentSum returns the sum of x over this lane and those below it, down to the nearest that has a bit in starts.
func segmentSum(x kernel.F64, starts kernel.U32) kernel.F64 {
	b := starts.Builder()
	below := b.Lane().Add(starts.And(b.LanesBelow().Shl(1)).Or(b.U32(1)).LeadingZeros()).Minus(lastLane)
	for distance := uint32(1); distance < kernel.WarpSize; distance *= 2 {
		x = kernel.Select(below.Below(distance), x, x.Add(kernel.FromBits(x.Bits().FromBelow(distance))))
	}
	return x
}
