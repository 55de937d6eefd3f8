package simt

// A clock says which accesses happen before some point: for each thread, those up to a time of its warp.
// Clocks and their rows never change once made, so threads share them and most joins compare pointers.
// The nil clock knows of nothing.
type clock struct {
	// rows is indexed by warpSync.slot.
	rows []*row
}

type row [warpSize]uint32

func (c *clock) row(slot int) *row {
	if c == nil || slot >= len(c.rows) {
		return nil
	}
	return c.rows[slot]
}

// covers returns those of some lanes of a warp whose accesses at a time the clock knows of.
func (c *clock) covers(slot int, lanes mask, time uint32) (known mask) {
	if r := c.row(slot); r != nil {
		for ; lanes != 0; lanes &= lanes - 1 {
			known |= mask(bit(r[lanes.first()] >= time)) << lanes.first()
		}
	}
	return known
}

// with returns a clock that also knows of some lanes of a warp up to a time.
func (c *clock) with(slot int, lanes mask, time uint32) *clock {
	r := new(row)
	if old := c.row(slot); old != nil {
		*r = *old
	}
	for ; lanes != 0; lanes &= lanes - 1 {
		r[lanes.first()] = max(r[lanes.first()], time)
	}
	var rows []*row
	if c != nil {
		rows = c.rows
	}
	result := &clock{make([]*row, max(len(rows), slot+1))}
	copy(result.rows, rows)
	result.rows[slot] = r
	return result
}

// join returns a clock that knows what either does: one of the two, if that suffices.
func (c *clock) join(other *clock) *clock {
	if c == other || other == nil {
		return c
	}
	if c == nil {
		return other
	}
	var storage [16]*row
	rows, isC, isOther := storage[:0], true, true
	for slot := range max(len(c.rows), len(other.rows)) {
		a, b := c.row(slot), other.row(slot)
		r := a.join(b)
		rows, isC, isOther = append(rows, r), isC && r == a, isOther && r == b
	}
	switch {
	case isC:
		return c
	case isOther:
		return other
	}
	return &clock{append([]*row(nil), rows...)}
}

func (r *row) join(other *row) *row {
	if r == other || other == nil {
		return r
	}
	if r == nil {
		return other
	}
	var joined row
	for lane := range joined {
		joined[lane] = max(r[lane], other[lane])
	}
	switch joined {
	case *r:
		return r
	case *other:
		return other
	}
	return new(joined)
}

// joiner remembers its last join, because the lanes of a warp mostly hold the same clocks.
type joiner struct{ a, b, joined *clock }

func (j *joiner) join(a, b *clock) *clock {
	if a != j.a || b != j.b {
		*j = joiner{a, b, a.join(b)}
	}
	return j.joined
}
