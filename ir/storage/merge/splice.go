package merge

import "github.com/gfqlc/gfqlc/ir/kernel"

// A splice says where the items of an array go when some are removed and others inserted. The rest keep their order.
//
// Its tables have an entry for each group of 32 items, so they stay in the cache while the arrays stream past. A small
// change leaves nearly all groups whole, and then one load places an item.
type splice struct {
	e *entry
	// quick has the new position of each whole group, and none for the others. Without it no item moves.
	quick kernel.Ptr
	// removed has a bit for each item, and removedBefore counts those of earlier groups.
	removed, removedBefore kernel.Ptr
	// at ascends, and has for each insertion the item that it goes before. atBefore counts those of earlier groups.
	at, atBefore kernel.Ptr
	moves        kernel.Bool
}

func (e *entry) splice(name string) splice {
	s := splice{
		e: e, quick: e.input(name + "Quick"), removed: e.input(name + "Removed"), removedBefore: e.input(name + "RemovedBefore"),
		at: e.input(name + "At"), atBefore: e.input(name + "AtBefore"),
	}
	s.moves = given(s.quick)
	return s
}

// keptBefore counts the items before i that stay. i may be the end of the array.
func (s splice) keptBefore(i kernel.U32) kernel.U32 {
	kept := i.Var()
	s.e.If(s.moves, func() { kept.Set(s.countKept(i)) })
	return kept
}

func (s splice) countKept(i kernel.U32) kernel.U32 {
	group, below := i.Shr(5), i.Like(1).ShiftLeft(i.Mask(31)).Minus(1)
	return i.Sub(s.removedBefore.Index(group, 4).U32()).Sub(s.removed.Index(group, 4).U32().And(below).PopCount())
}

// fetch starts to find the new position of an item. The function that it returns gives that, or none if it is removed.
func (s splice) fetch(i kernel.U32) func() kernel.U32 {
	e, start := s.e, i.Mask(^uint32(31)).Var()
	e.If(s.moves, func() { start.Set(s.quick.Index(i.Shr(5), 4).U32()) })
	return func() kernel.U32 {
		position := start.Add(i.Mask(31)).Var()
		e.If(start.Is(none), func() {
			bounds := s.atBefore.Index(i.Shr(5), 4)
			inserted := e.firstWhere(bounds.U32(), bounds.Plus(4).U32(), func(j kernel.U32) kernel.Bool { return s.at.Index(j, 4).U32().Gt(i) })
			position.Set(kernel.Select(bit(s.removed, i), e.U32(none), s.countKept(i).Add(inserted)))
		})
		return position
	}
}

func (s splice) moved(i kernel.U32) kernel.U32 { return s.fetch(i)() }

// planSplice completes a splice's tables. An item is a group.
func planSplice(e *entry) {
	quick, removed, removedBefore, at, atBefore := e.output("quick"), e.input("removed"), e.input("removedBefore"), e.input("at"), e.output("atBefore")
	insertions := e.number("insertions")
	e.each(func(group kernel.U32) {
		groupOf := func(j kernel.U32) kernel.U32 { return at.Index(j, 4).U32().Shr(5) }
		before := e.firstWhere(e.U32(0), insertions, func(j kernel.U32) kernel.Bool { return groupOf(j).Ge(group) })
		whole := removed.Index(group, 4).U32().Is(0).Var()
		e.If(before.Lt(insertions), func() { whole.Set(whole.And(groupOf(before).Ne(group))) })
		atBefore.Index(group, 4).Store(before)
		quick.Index(group, 4).Store(kernel.Select(whole, group.Shl(5).Sub(removedBefore.Index(group, 4).U32()).Add(before), e.U32(none)))
	})
}

// mark sets bit targets[i], or bit i without targets. With a set to test, it does so only if that has values[i] + first.
func mark(e *entry) {
	bits, targets, test, values, first := e.output("bits"), e.input("targets"), e.input("test"), e.input("values"), e.number("first")
	e.each(func(i kernel.U32) {
		wanted := e.Bool(true).Var()
		e.If(given(test), func() { wanted.Set(bit(test, values.Index(i, 4).U32().Add(first))) })
		e.If(wanted, func() {
			target := e.through(targets, i)
			e.If(target.IsNot(none), func() { setBit(bits, target) })
		})
	})
}

// invert stores the old position of each item that stays, at its new one.
func invert(e *entry) {
	to, s := e.output("to"), e.splice("items")
	e.each(func(i kernel.U32) {
		position := s.moved(i)
		e.If(position.IsNot(none), func() { to.Index(position, 4).Store(i) })
	})
}

// landing finds the new positions of the insertions, of which first came before these.
func landing(e *entry) {
	to, at, first, s := e.output("to"), e.input("at"), e.number("first"), e.splice("items")
	e.each(func(j kernel.U32) { to.Index(j, 4).Store(s.keptBefore(at.Index(j, 4).U32()).Add(first).Add(j)) })
}

// seat turns the nodes that some rows replace into the rows' new numbers. Those that replace none are numbered from first.
func seat(e *entry) {
	nodes, newBefore, first, s := e.output("nodes"), e.input("newBefore"), e.number("first"), e.splice("nodes")
	e.each(func(row kernel.U32) {
		node := nodes.Index(row, 4)
		old := node.U32()
		e.IfElse(old.Is(none), func() { node.Store(first.Add(newBefore.Index(row, 4).U32())) }, func() { node.Store(s.moved(old)) })
	})
}

// move copies the cells that stay, of the items from first.
func move(width int) func(*entry) {
	return func(e *entry) {
		to, from, first, s := e.output("to"), e.input("from"), e.number("first"), e.splice("items")
		e.eachAhead(func(i kernel.U32) func() {
			store, moved := load(from.Index(i, width), width), s.fetch(first.Add(i))
			return func() {
				position := moved()
				e.If(position.IsNot(none), func() { store(to.Index(position, width)) })
			}
		})
	}
}

// load reads a cell, and returns the code that stores it.
func load(cell kernel.Ptr, width int) (store func(kernel.Ptr)) {
	switch width {
	case 1:
		value := cell.U8()
		return func(to kernel.Ptr) { to.StoreU8(value) }
	case 2:
		value := cell.U16()
		return func(to kernel.Ptr) { to.StoreU16(value) }
	case 4:
		value := cell.U32()
		return func(to kernel.Ptr) { to.Store(value) }
	}
	value := cell.U64()
	return func(to kernel.Ptr) { to.Store(value) }
}

// renumber is move for items that are positions in another spliced array, counted from oldFirst and then from newFirst.
func renumber(e *entry) {
	to, from, s := e.output("to"), e.input("from"), e.splice("items")
	oldFirst, newFirst, values := e.number("oldFirst"), e.number("newFirst"), e.splice("values")
	e.eachAhead(func(i kernel.U32) func() {
		value, moved := values.fetch(from.Index(i, 4).U32().Add(oldFirst)), s.fetch(i)
		return func() {
			position := moved()
			e.If(position.IsNot(none), func() { to.Index(position, 4).Store(value().Sub(newFirst)) })
		}
	})
}
