package runtime

import "slices"

// borrow returns the workspace and the output that were used last, since their memory is likeliest to be cached
// and large enough, or new ones that have no memory yet.
func (d *Device) borrow(home home) (*workspace, *output) {
	d.mu.Lock()
	defer d.mu.Unlock()
	w, out := pop(&d.idle), pop(&d.outputs[home])
	if w == nil {
		w = &workspace{device: d}
		d.workspaces[w] = true
	}
	if out == nil {
		out = &output{device: d, home: home}
	}
	d.holds++
	return w, out
}

func pop[T any](stack *[]*T) (top *T) {
	if last := len(*stack) - 1; last >= 0 {
		top, (*stack)[last] = (*stack)[last], nil
		*stack = (*stack)[:last]
	}
	return top
}

// restore makes a workspace available to the next call.
func (d *Device) restore(w *workspace) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.idle = append(d.idle, w)
}

// discard releases a workspace that the caller holds. Errors are dropped: they would only repeat that of the
// failed launch, if any, which made it unfit.
func (d *Device) discard(w *workspace) {
	d.mu.Lock()
	delete(d.workspaces, w)
	d.mu.Unlock()
	if w.stream != nil {
		_ = w.stream.Wait()
		_ = w.stream.Close()
	}
	for _, r := range []*region{&w.mailbox, &w.control, &w.arena, &w.heap, &w.input, &w.marks} {
		_ = d.memory.free(r)
	}
}

func (d *Device) takeIdle() []*workspace {
	d.mu.Lock()
	defer d.mu.Unlock()
	idle := d.idle
	d.idle = nil
	return idle
}

// trim releases the memory that is being kept for later calls.
func (d *Device) trim() {
	for _, w := range d.takeIdle() {
		d.discard(w)
	}
	d.mu.Lock()
	outputs := slices.Concat(d.outputs[:]...)
	clear(d.outputs[:])
	d.mu.Unlock()
	for _, out := range outputs {
		_ = d.memory.free(&out.region)
	}
}

// crowded reports whether anything but one workspace and one output holds memory that could be released.
func (d *Device) crowded() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return len(d.workspaces) > 1 || len(d.outputs[onHost]) > 0 || len(d.outputs[onDevice]) > 0
}
