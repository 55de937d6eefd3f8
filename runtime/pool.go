package runtime

import "slices"

// borrow returns a turn's workspace and an output, which have no memory yet if they are new.
func (d *Device) borrow(by *turn, home home) (*workspace, *output) {
	w, out := by.workspace.Load(), by.spare[home].Swap(nil)
	if w == nil {
		w = &workspace{device: d, turn: by}
		by.workspace.Store(w)
	}
	if out == nil {
		out = d.anyOutput(home)
	}
	out.turn = by
	d.holds.add(by, 1)
	return w, out
}

func (d *Device) anyOutput(home home) *output {
	d.mu.Lock()
	defer d.mu.Unlock()
	last := len(d.outputs[home]) - 1
	if last < 0 {
		return &output{device: d, home: home}
	}
	out := d.outputs[home][last]
	d.outputs[home] = slices.Delete(d.outputs[home], last, last+1)
	return out
}

// giveBack keeps an output for later calls, and ends its hold on the device.
func (d *Device) giveBack(out *output) error {
	by := out.turn
	if other := by.spare[out.home].Swap(out); other != nil {
		d.mu.Lock()
		d.outputs[other.home] = append(d.outputs[other.home], other)
		d.mu.Unlock()
	}
	d.holds.add(by, -1)
	return d.releaseIfUnheld()
}

// discard releases a workspace whose turn the caller holds. Errors are dropped: they would only repeat that of the
// failed launch, if any, which made it unfit.
func (d *Device) discard(w *workspace) {
	w.turn.workspace.Store(nil)
	if w.stream != nil {
		_ = w.stream.Wait()
		_ = w.stream.Close()
	}
	for _, r := range []*region{&w.mailbox, &w.control, &w.arena, &w.heap, &w.input, &w.marks} {
		_ = d.memory.free(r)
	}
}

// trim releases the memory that is being kept for later calls. No other call is running.
func (d *Device) trim() {
	d.mu.Lock()
	outputs := slices.Concat(d.outputs[:]...)
	clear(d.outputs[:])
	d.mu.Unlock()
	for i := range d.turns.all {
		one := &d.turns.all[i]
		if w := one.workspace.Load(); w != nil {
			d.discard(w)
		}
		for home := range homes {
			outputs = append(outputs, one.spare[home].Swap(nil))
		}
	}
	for _, out := range outputs {
		if out != nil {
			_ = d.memory.free(&out.region)
		}
	}
}

// crowded reports whether anything but what a call has borrowed holds memory that could be released.
func (d *Device) crowded(own *turn) bool {
	for i := range d.turns.all {
		one := &d.turns.all[i]
		if one != own && one.workspace.Load() != nil || one.spare[onHost].Load() != nil || one.spare[onDevice].Load() != nil {
			return true
		}
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	return len(d.outputs[onHost])+len(d.outputs[onDevice]) > 0
}
