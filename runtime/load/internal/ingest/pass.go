package ingest

import (
	"cmp"
	"context"
	"errors"
	"io"
	goruntime "runtime"
	"sync"
	"sync/atomic"

	"github.com/gfqlc/gfqlc/internal/crash"
	"github.com/gfqlc/gfqlc/internal/progress"
	"github.com/gfqlc/gfqlc/runtime/load/internal/source"
)

// A worker takes runs of rows, side by side with others of its file. Commits happen one at a time and in the
// file's order, so neither a graph nor an error depends on timing.
type worker struct {
	// visit takes the reader's row, and changes nothing outside the worker.
	visit func() error
	// commit passes on the rows visited since the last, whose text is still valid. It follows a failed visit too.
	commit func() error
}

// A crew bounds the goroutines that read, across all the files of a load. Each holds one of its places.
type crew chan struct{}

func newCrew() crew { return make(crew, goruntime.GOMAXPROCS(0)) }

// A pass takes workers through one file.
type pass struct {
	ctx       context.Context
	file      *file
	crew      crew
	newWorker func(*reader) worker
	group     crash.Group

	// mu guards the file's Runs and the fields below it.
	mu sync.Mutex
	// latest is closed when the last run that was handed out is committed.
	latest   chan struct{}
	reported int64
	ended    bool

	// stopped is set after a failure or a panic. err and last belong to whoever has the turn to commit.
	stopped atomic.Bool
	err     error
	last    lastRow
}

// each has every row visited and committed. The caller holds a place in the crew, and free ones join in.
func (f *file) each(ctx context.Context, c crew, newWorker func(*reader) worker) error {
	p := &pass{ctx: ctx, file: f, crew: c, newWorker: newWorker, latest: make(chan struct{})}
	close(p.latest)
	p.group.Go(p.work)
	if p.group.Wait(); p.err == nil && (p.last.totals || p.last.sums && (!f.regular || f.sumsLine() == p.last.line)) {
		p.err = f.errTotals(p.last.line)
	}
	return cmp.Or(context.Cause(ctx), p.err) // an interrupted search for the order of dates would blame a cell
}

// A turn is one run, and its place in the order of commits.
type turn struct {
	run source.Run
	// err is why there is no run.
	err         error
	after, done chan struct{}
	// share is what the file's Done said.
	share float64
}

func (p *pass) work() {
	r := &reader{file: p.file}
	w := p.newWorker(r)
	for t, ok := p.claim(nil); ok; t, ok = p.claim(t.run) {
		p.take(t, r, w)
	}
}

func (p *pass) claim(spent source.Run) (t turn, ok bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.ended || p.stopped.Load() {
		return t, false
	}
	p.ended = true // and so it stays after a panic
	if t.err = context.Cause(p.ctx); t.err == nil {
		if t.run, t.err = p.file.Next(spent); errors.Is(t.err, io.EOF) {
			return t, false
		} else if t.err != nil {
			t.err = p.file.place(t.err)
		}
	}
	p.ended = t.err != nil
	t.after, t.done = p.latest, make(chan struct{})
	p.latest = t.done

	t.share = p.file.Done()
	read := int64(t.share * float64(p.file.size))
	progress.From(p.ctx).Advance(read - p.reported)
	if p.reported = read; spent != nil {
		p.recruit()
	}
	return t, true
}

// recruit adds a worker, if a place is free.
func (p *pass) recruit() {
	select {
	case p.crew <- struct{}{}:
		p.group.Go(func() {
			defer func() { <-p.crew }()
			p.work()
		})
	default:
	}
}

func (p *pass) take(t turn, r *reader, w worker) {
	sound := false
	defer func() {
		if !sound {
			p.stopped.Store(true)
		}
		close(t.done)
	}()
	last, err := lastRow{}, t.err
	if r.done = t.share; err == nil {
		last, err = r.visitAll(t.run, w.visit)
	}
	if <-t.after; p.stopped.Load() {
		return
	}
	// What a commit finds lies in rows before the one that failed its visit.
	p.err, p.last = cmp.Or(w.commit(), err), cmp.Or(last, p.last)
	sound = p.err == nil
}
