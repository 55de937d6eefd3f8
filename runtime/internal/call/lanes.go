package call

import (
	"context"
	"errors"
	goruntime "runtime"
	"time"

	"github.com/gfqlc/gfqlc/runtime/internal/gate"
	"github.com/gfqlc/gfqlc/runtime/internal/module"
)

// This file lets short calls through beside long ones. A GPU does not interrupt a kernel for another, and nobody knows
// ahead how long a call will take. So each call runs in one of three lanes:
//
//   - The main lane has no limit on time, and room for few calls. They leave some slots and processors free.
//   - The express lane is for calls that are expected to be brief. It needs no admission.
//   - The side lane takes one call at a time from those that wait for the main lane, and lets it try on what is free.
//
// A call that outstays the time of its lane is cancelled, and waits for a better one. Queries only read, so it can start
// again. A call that waits holds no slot.

// lanes are those of launches, or those of a resident kernel.
type lanes struct {
	main, side *gate.Gate
	// brief is the time that the express lane gives a call, and moderate the most that the side lane does.
	brief, moderate time.Duration
}

func newLanes(main *gate.Gate, gpu bool) lanes {
	if gpu {
		return lanes{main, gate.New(1), 250 * time.Microsecond, 20 * time.Millisecond}
	}
	return lanes{main, gate.New(1), 20 * time.Millisecond, 200 * time.Millisecond}
}

// mainSlots returns how many of some slots long calls may take.
func mainSlots(slots int) int { return slots - slots/4 }

// reserveOf returns the number of processors that long kernels leave free: one for the side lane, and one for the
// express lane. A CPU's scheduler needs no help, and the smallest GPUs cannot spare any.
func reserveOf(gpu bool, processors int) int {
	if !gpu || processors < 16 {
		return 0
	}
	return 2
}

// A pass is a call's right to a lane. The zero pass is none.
type pass struct {
	lanes *lanes
	// gate is the one that it has entered, and nil in the express lane.
	gate *gate.Gate
	// budget is the time that each launch has, or 0 in the main lane.
	budget time.Duration
}

func (p *pass) isMain() bool { return p.budget == 0 }

func (p *pass) release() {
	if p.gate != nil {
		p.gate.Leave()
	}
	p.gate = nil
}

// errMustQueue says that a call must give up its slot, and wait for a pass to the lanes that its last pass names.
var errMustQueue = errors.New("the call must wait for a lane")

// admit gives the workspace's call a pass, unless it has one. A call that is not brief cannot take the express lane, and
// one that is direct takes it without trying the main lane first.
func (w *workspace) admit(l *lanes, brief, direct bool) error {
	if w.pass.lanes == l {
		return nil
	}
	w.pass.release()
	w.pass = pass{lanes: l, budget: l.brief}
	switch {
	case brief && direct:
	case l.main.TryEnter():
		w.pass = pass{lanes: l, gate: l.main}
	case !brief:
		return errMustQueue
	}
	return nil
}

// spinners is how many of the first in a queue look for their turn without sleeping. Waking takes longer than many calls.
const spinners = 4

// await waits for a pass. Calls that are expected to end sooner go first, but none waits for ever. The side lane is
// offered, if at all, only once the main lane has not moved for a while, since a call is far slower there.
func (l *lanes) await(ctx context.Context, arrived time.Time, expected time.Duration, offerSide bool) (pass, error) {
	main, patience := l.main.Join(arrived.Add(expected)), 2*l.brief
	for start := time.Now(); main.Ahead < spinners && time.Since(start) < yieldEvery && l.main.HeldFor() < patience; goruntime.Gosched() {
		select {
		case <-main.Admitted():
			return pass{lanes: l, gate: l.main}, nil
		default:
		}
	}
	var side *gate.Ticket
	for {
		var reconsider <-chan time.Time
		if offerSide && side == nil {
			if left := patience - l.main.HeldFor(); left > 0 {
				reconsider = time.After(left)
			} else {
				side = l.side.Join(arrived.Add(expected))
			}
		}
		select {
		case <-reconsider:
		case <-main.Admitted():
			side.Withdraw()
			return pass{lanes: l, gate: l.main}, nil
		case <-side.Admitted():
			main.Withdraw()
			if expected >= l.brief { // only other parameters could make it fit
				return pass{l, l.side, l.brief}, nil
			}
			return pass{l, l.side, l.moderate}, nil
		case <-ctx.Done():
			main.Withdraw()
			side.Withdraw()
			return pass{}, ctx.Err()
		}
	}
}

// learn notes what a finished launch says of the query's next.
func (p *pass) learn(q *module.Query, took time.Duration, posted bool) {
	switch {
	case took < p.lanes.brief && !posted:
		q.Expect(0)
	case p.isMain():
		q.Expect(took)
	default: // it would have been quicker in the main lane
		q.Expect(min(took, p.lanes.brief/2))
	}
}
