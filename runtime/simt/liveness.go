package simt

import (
	"math"

	"github.com/gfqlc/gfqlc/runtime/simt/internal/syntax"
)

// Registers share slots by linear scan. Lanes share a slot safely even when they have diverged, because every
// write is masked: each lane sees the ordinary liveness of one thread.

// basicBlock is a range of instructions, counted from the start of the function.
type basicBlock struct {
	start, end   int32
	predecessors []int32
	// floor is the lowest block that control might reach from this one.
	floor int32
	// defines and liveIn hold the number, plus one, of the last register found so. They need no clearing.
	defines, liveIn int32
}

// lifetime is the range of instructions in which a register needs its slot. It is empty while end is negative.
type lifetime struct {
	start, end int32
	// killed is the last block, plus one, that surely wrote the register.
	killed int32
	// floor is the lowest block in which the register may hold a value.
	floor int32
	// notes heads a list of the blocks that write it, or read it before that.
	notes int32
	// undefined is set if a path from the function's start reads it unwritten.
	undefined bool
}

func (l *lifetime) cover(pc int32) { l.start, l.end = min(l.start, pc), max(l.end, pc) }

type note struct {
	block, next int32
	writes      bool
}

// allocate gives slots to the registers of the function just lowered.
func (b *builder) allocate(f *syntax.Function, r *routine) {
	code, own := b.code[r.start:], b.registers[r.first:]
	// Parameters come first among the registers, and hold values from the start.
	lives := lifetimes(code, basicBlocks(code, r.start), r.first, len(own), func(i int) bool {
		return b.check || i < len(f.Results)+len(f.Params)
	})
	last := int32(len(code) - 1)
	// The caller writes these before the function starts, or reads them after it ends.
	hold := func(i reg) { lives[i].start, lives[i].end = 0, last }
	hold(r.link - r.first)
	for _, o := range f.Params {
		if o.Kind == syntax.Register {
			lives[o.Index].cover(0)
			lives[o.Index].undefined = false
		}
	}
	for _, o := range f.Results {
		if o.Kind == syntax.Register {
			hold(reg(o.Index))
			lives[o.Index].undefined = true
		}
	}
	if b.check {
		var set []preset
		for i, t := range f.Registers {
			if lives[i].undefined {
				value := uint64(poison)
				if t != pred {
					value &= t.Mask()
				}
				set = append(set, preset{reg: r.first + reg(i), predicate: t == pred, constant: value})
			}
		}
		code[0].imm = uint64(len(b.undefined))
		b.undefined = append(b.undefined, set)
	}
	r.top = scan(own, lives, len(code), r.top)
}

func basicBlocks(code []instr, origin int32) []basicBlock {
	// at marks the starts of blocks first, and then holds their numbers.
	at := make([]int32, len(code)+1)
	for i := range code {
		switch in := &code[i]; in.op {
		case opBranch:
			at[int32(in.imm)-origin], at[i+1] = 1, 1
		case opReturn, opExit, opTrap:
			at[i+1] = 1
		}
	}
	var blocks []basicBlock
	for pc := range int32(len(code)) {
		if pc == 0 || at[pc] != 0 {
			at[pc] = int32(len(blocks))
			blocks = append(blocks, basicBlock{start: pc, floor: at[pc]})
		}
		blocks[len(blocks)-1].end = pc + 1
	}
	for i := range int32(len(blocks)) {
		in := &code[blocks[i].end-1]
		if in.op == opBranch {
			to := at[int32(in.imm)-origin]
			blocks[to].predecessors = append(blocks[to].predecessors, i)
			blocks[i].floor = min(i, to)
		}
		leaves := in.op == opBranch || in.op == opReturn || in.op == opExit || in.op == opTrap
		if int(i)+1 < len(blocks) && (!leaves || in.guard != always || in.unless != 0) {
			blocks[i+1].predecessors = append(blocks[i+1].predecessors, i)
		}
	}
	for i := len(blocks) - 2; i >= 0; i-- {
		blocks[i].floor = min(blocks[i].floor, blocks[i+1].floor)
	}
	for i := range blocks {
		blocks[i].floor = blocks[blocks[i].floor].floor
	}
	return blocks
}

// lifetimes follows each register back from its reads to its writes. Unless exact, it stops where no write
// can have happened yet, so a register that is written under a condition is not live from the function's start.
func lifetimes(code []instr, blocks []basicBlock, first reg, count int, exact func(int) bool) []lifetime {
	lives := make([]lifetime, count)
	for i := range lives {
		lives[i] = lifetime{start: math.MaxInt32, end: -1, floor: math.MaxInt32}
	}
	notes := make([]note, 1, len(code)+1)
	add := func(l *lifetime, block int32, writes bool) {
		notes = append(notes, note{block, l.notes, writes})
		l.notes = int32(len(notes) - 1)
	}
	for i := range int32(len(blocks)) {
		for pc := blocks[i].start; pc < blocks[i].end; pc++ {
			in := &code[pc]
			for _, r := range [...]reg{in.a, in.b, in.c, in.guard} {
				if r >= first {
					l := &lives[r-first]
					if l.cover(pc); l.killed != i+1 {
						add(l, i, false)
					}
				}
			}
			if in.d >= first {
				l := &lives[in.d-first]
				l.cover(pc)
				l.floor = min(l.floor, blocks[i].floor)
				if in.guard == always && in.unless == 0 && l.killed != i+1 {
					l.killed = i + 1
					add(l, i, true)
				}
			}
		}
	}
	var work []int32
	for i := range lives {
		if exact(i) {
			lives[i].floor = 0
		}
		work = lives[i].extend(int32(i)+1, blocks, notes, work)
	}
	return lives
}

// extend covers the blocks through which the register is live. It returns work, emptied, for reuse.
func (l *lifetime) extend(stamp int32, blocks []basicBlock, notes []note, work []int32) []int32 {
	for n := l.notes; n != 0; n = notes[n].next {
		if notes[n].writes {
			blocks[notes[n].block].defines = stamp
		} else {
			work = append(work, notes[n].block)
		}
	}
	for len(work) > 0 {
		i := work[len(work)-1]
		work = work[:len(work)-1]
		if blocks[i].liveIn == stamp || i < l.floor {
			continue
		}
		blocks[i].liveIn = stamp
		l.cover(blocks[i].start)
		l.undefined = l.undefined || i == 0
		for _, p := range blocks[i].predecessors {
			if l.cover(blocks[p].end - 1); blocks[p].defines != stamp {
				work = append(work, p)
			}
		}
	}
	return work
}

// scan hands out slots from top upward and returns the new top. It reuses the slot freed last, which is in cache.
func scan(registers []register, lives []lifetime, length int, top slots) slots {
	// starting and ending head lists of registers by pc. Entries are indexes plus one.
	starting, ending := make([]int32, length), make([]int32, length)
	next := make([]int32, len(lives))
	for i, l := range lives {
		if l.end >= 0 && !registers[i].pinned {
			next[i], starting[l.start] = starting[l.start], int32(i)+1
		}
	}
	var freeVectors, freePredicates []int32
	freeList := func(r *register) *[]int32 {
		if r.predicate {
			return &freePredicates
		}
		return &freeVectors
	}
	for pc := range length {
		for n := starting[pc]; n != 0; {
			i := n - 1
			r, end := &registers[i], lives[i].end
			if free := freeList(r); len(*free) > 0 {
				r.slot, *free = (*free)[len(*free)-1], (*free)[:len(*free)-1]
			} else {
				r.slot = *top.of(r)
				*top.of(r)++
			}
			n, next[i], ending[end] = next[i], ending[end], n
		}
		for n := ending[pc]; n != 0; n = next[n-1] {
			free := freeList(&registers[n-1])
			*free = append(*free, registers[n-1].slot)
		}
	}
	return top
}
