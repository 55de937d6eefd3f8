package storage

// A listSet is one array of offsets, with the new edges of its lists: those of a pair in one direction.
type listSet struct {
	// offsets is replaced by mergeLists.
	offsets **array
	// old and next are the numbers that have a list, and farEnd is the old end of the far ends' table.
	old, next span
	farEnd    int
	// untouched says that the offsets stay as they are.
	untouched bool
	// added is sorted. mergeLists sets the positions of its edges.
	added     sortedEdges
	positions *array
}

// lists is an array of far ends, which some sets of lists share one after the other.
type lists struct {
	sets []*listSet
	// neighbours is nil if the lists have no order.
	neighbours *array
	// oldNumbers is as merge.oldNodes.
	oldNumbers *array
	count      int
	removed    removal
}

// mergeLists finds where the old and the new edges go, and makes the offsets. The caller moves the edges.
func (j *job) mergeLists(l lists) splice {
	added := 0
	for _, s := range l.sets {
		added += s.added.count
	}
	oldLists := func(s *listSet) []any { return []any{l.oldNumbers, (*s.offsets).at(-4 * s.old.first), s.old.end} }
	at, earlier := j.temporary(4*added), 0
	for _, s := range l.sets {
		j.launch("locate", s.added.count, at.at(4*earlier), s.added.edges, oldLists(s), l.neighbours, s.farEnd)
		earlier += s.added.count
	}
	moved := j.splice(l.count, l.removed, at, added)
	earlier = 0
	for _, s := range l.sets {
		if count := s.added.count; count > 0 {
			s.positions = j.temporary(4 * count)
			j.launch("landing", count, s.positions, at.at(4*earlier), earlier, moved)
		}
		if !s.untouched {
			offsets := j.computed(4 * (s.next.len() + 1))
			j.launch("offsets", s.next.len()+1, offsets, s.next.first, oldLists(s), s.added.edges, s.added.count, earlier, moved)
			*s.offsets = offsets
		}
		earlier += s.added.count
	}
	if !moved.moves() {
		j.drop(at)
	}
	return moved
}
