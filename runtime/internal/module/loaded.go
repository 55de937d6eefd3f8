package module

import (
	"errors"
	"sync/atomic"
	"time"

	"github.com/gfqlc/gfqlc/runtime/driver"
)

// Loaded is a query's kernel on one device. It may start as a draft, which the driver compiles in less than half the time.
// The final kernel takes its place once the query has run for long enough to repay that.
type Loaded struct {
	// draft is nil if there has been none. It stays loaded, since a launch may be about to use it.
	draft driver.Kernel
	final atomic.Pointer[driver.Kernel]
	// spent is the time that the draft has run.
	spent atomic.Int64
}

// draftLife is the time that a draft runs before it is replaced.
const draftLife = 20 * time.Millisecond

// Kernel returns the best so far.
func (l *Loaded) Kernel() driver.Kernel {
	if final := l.final.Load(); final != nil {
		return *final
	}
	return l.draft
}

// Spend adds to the time that the kernel has run. It tells one caller, at most, that Finish is worth calling.
func (l *Loaded) Spend(d time.Duration) (finish bool) {
	if l.final.Load() != nil {
		return false
	}
	spent := time.Duration(l.spent.Add(int64(d)))
	return spent >= draftLife && spent-d < draftLife
}

// Finish loads the final kernel, on the device that made the draft.
func (l *Loaded) Finish(device driver.Device, q *Query, entry string) error {
	final, err := device.(driver.Drafter).LoadFinal(placeLines(q.ptx, []origin{q.origin}), entry)
	if err == nil {
		l.final.Store(&final)
	}
	return err
}

// loadFirst makes a draft if it may and can, unless there is machine code. An error of the draft's will come again, and with its log.
func loadFirst(device driver.Device, q *Query, entry string, mayDraft bool) (*Loaded, error) {
	l := new(Loaded)
	if drafter, ok := device.(driver.Drafter); ok && mayDraft {
		if kernel := loadCubin(device, q.ptx, entry); kernel != nil {
			l.final.Store(&kernel)
			return l, nil
		}
		if draft, err := drafter.LoadDraft(placeLines(q.ptx, []origin{q.origin}), entry); err == nil {
			l.draft = draft
			return l, nil
		}
	}
	final, err := load(device, q.ptx, entry, q.origin)
	if err != nil {
		return nil, err
	}
	l.final.Store(&final)
	return l, nil
}

func (l *Loaded) unload() (err error) {
	if l.draft != nil {
		err = l.draft.Unload()
	}
	if final := l.final.Load(); final != nil {
		err = errors.Join(err, (*final).Unload())
	}
	return err
}
