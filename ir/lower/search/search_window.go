package search

import (
	"github.com/gfqlc/gfqlc/ir/device"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/lower/pipeline"
	"github.com/gfqlc/gfqlc/ir/task"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// searchWindow is the rows that a search runs for at once. How far each will get is not known ahead. So a window whose
// table would outgrow its budget is abandoned, and starts again with fewer rows.
type searchWindow struct {
	rows *pipeline.Stored
	// It has size rows from first on. span is the size that the next one may have.
	first, size, span task.Var
	// budget is a number of entries.
	budget, abandoned task.Var
	// shuffled is set if rows are not needed once another of their origin's has had its turn.
	shuffled bool
	g        *task.Graph
}

const (
	// A table takes up to four times the room of its entries, and later steps need as much.
	searchShare = 8
	// firstSearches is the size of the first window, if a later step may soon have enough.
	firstSearches = 32
)

func (k *search) openWindow() {
	b, g := k.B, k.G
	w := &searchWindow{
		rows: k.rows, first: g.NewVar("first row"), size: g.NewVar("rows searched"), span: g.NewVar("rows to search"),
		budget: g.NewVar("budget"), abandoned: g.NewVar("abandoned"), shuffled: k.quota != nil, g: g,
	}
	k.window = w
	end := func() kernel.U64 { return w.first.Get().Add(w.unlessAbandoned(w.size.Get())) }
	windows := k.OpenLoop("over windows of searches", func() kernel.Bool { return end().Eq(k.rows.Count.Get()) })
	windows.Share = func() (from, width kernel.F64) {
		all := k.rows.Count.Get().Max(b.U64(1)).F64()
		return w.first.Get().F64().Div(all), w.size.Get().Max(b.U64(1)).F64().Div(all)
	}
	windows.OnEnter(func() {
		w.first.Set(b.U64(0))
		span := b.U64(abi.MaxRecords)
		if k.input.Until != nil {
			span = k.Wanted(k.input.Until).Max(b.U64(firstSearches))
		}
		w.span.Set(kernel.Select(w.span.Get().Is(0), span, w.span.Get()))
	})
	windows.OnRepeat(func() {
		size, roomy := w.size.Get(), k.links.Count.Get().Times(pipeline.WindowShare).Lt(w.budget.Get())
		w.first.Set(end())
		w.span.Set(kernel.Select(w.isAbandoned(b), size.Plus(pipeline.WindowShare-1).Over(pipeline.WindowShare), size.ShiftLeft(roomy.U32())))
	})
	g.Do("take a window of rows", func() {
		w.budget.Set(k.Arena.Free().Over(uint64(searchShare * k.table.BytesEach())).Max(b.U64(device.SmallWindow)))
		left := k.rows.Count.Get().Sub(w.first.Get())
		w.size.Set(left.Min(w.span.Get()).Min(w.budget.Get().Shr(1)).Min(g.Request(abi.RequestWindow)))
		w.abandoned.Set(b.U64(0))
	})
}

// overflows abandons the window, in the coordinator, if it has several rows and so many entries are too many.
func (w *searchWindow) overflows(entries kernel.U64) kernel.Bool {
	over := entries.Gt(w.budget.Get()).And(w.size.Get().Above(1))
	w.abandoned.Set(over.U64())
	w.g.B.If(over, w.g.Cramped)
	return over
}

// isAbandoned and unlessAbandoned also take the nil window.
func (w *searchWindow) isAbandoned(b *kernel.Builder) kernel.Bool {
	if w == nil {
		return b.Bool(false)
	}
	return w.abandoned.U32().IsNot(0)
}

func (w *searchWindow) unlessAbandoned(items kernel.U64) kernel.U64 {
	return kernel.Select(w.isAbandoned(items.Builder()), items.Like(0), items)
}

// shuffler is a prime above any number of rows, so that its multiples reach each of them once.
const shuffler = 2654435761

// rowAt shuffles the rows where those of one origin, which lie together, had better take turns with the others'.
func (w *searchWindow) rowAt(item kernel.U32) kernel.U32 {
	row := w.first.U32().Add(item)
	if w.shuffled {
		return row.U64().Times(shuffler).Rem(w.rows.Count.Get()).U32()
	}
	return row
}
