package call

import (
	"context"
	"encoding/binary"

	"github.com/gfqlc/gfqlc/runtime/abi"
)

// firstEvents is the room that a log starts with: some dozens of tasks that all blocks of a GPU share.
const firstEvents = 1 << 13

// openLog empties the log of a profiled kernel, and makes room for at least so many events.
func (w *workspace) openLog(p *prepared, events uint64) error {
	start := p.ControlBytes + abi.LogEvents
	if need := start + int(events)*abi.EventBytes; w.control.Size < need {
		if err := w.resizeZeroed(&w.control, need); err != nil {
			return err
		}
	} else if err := w.awaitLaunch(); err != nil {
		return err
	}
	var header [abi.LogEvents]byte
	binary.LittleEndian.PutUint64(header[abi.LogCapacity:], uint64((w.control.Size-start)/abi.EventBytes))
	return w.device.driver.Upload(w.control.At(p.ControlBytes), header[:])
}

// readLog returns the last launch's events, or else the number that did not fit.
func (w *workspace) readLog(p *prepared) (events []abi.Event, need uint64, err error) {
	if err := w.awaitLaunch(); err != nil { // blocks log their last event after the reply
		return nil, 0, err
	}
	var header [abi.LogEvents]byte
	if err := w.device.driver.Download(header[:], w.control.At(p.ControlBytes)); err != nil {
		return nil, 0, err
	}
	count := binary.LittleEndian.Uint64(header[abi.LogCount:])
	if count > binary.LittleEndian.Uint64(header[abi.LogCapacity:]) {
		return nil, count, nil
	}
	raw, events := make([]byte, count*abi.EventBytes), make([]abi.Event, count)
	if err := w.device.driver.Download(raw, w.control.At(p.ControlBytes+abi.LogEvents)); err != nil {
		return nil, 0, err
	}
	_, err = binary.Decode(raw, binary.LittleEndian, events)
	return events, 0, err
}

// runProfiled is run for a profiled kernel. A log that overflows is enlarged like any region, by a rerun.
func (c *call) runProfiled(ctx context.Context, encode Encoder, w *workspace, out *Result) error {
	for c.events = firstEvents; ; {
		if err := c.run(ctx, encode, w, out); err != nil {
			return err
		}
		events, need, err := w.readLog(c.prepared)
		if err != nil || need == 0 {
			out.Events = events
			return err
		}
		c.events = need + need/4
	}
}
