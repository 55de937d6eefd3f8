package device

import (
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/task"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// Stack saves some words of the state in the arena, and brings them back. All of it runs in the coordinator.
type Stack struct {
	*Arena
	// last is the address of the latest record, or zero. It is saved with the words.
	last  task.Var
	words []task.Var
}

// NewStack returns a stack for these words.
func (a *Arena) NewStack(words ...task.Var) *Stack {
	last := a.g.NewVar("stack")
	return &Stack{a, last, append([]task.Var{last}, words...)}
}

// Clear forgets all records.
func (s *Stack) Clear() { s.last.Set(s.b.U64(0)) }

// IsEmpty holds if there is none.
func (s *Stack) IsEmpty() kernel.Bool { return s.last.Get().Is(0) }

// Push saves the words.
func (s *Stack) Push() {
	record := s.Alloc(s.b.U64(uint64(8 * len(s.words))))
	for i, word := range s.words {
		global(record).Plus(8 * i).Store(word.Get())
	}
	s.last.Set(record)
}

// Pop restores them, and frees all that has been allocated since.
func (s *Stack) Pop() {
	record := s.last.Get()
	for i, word := range s.words {
		word.Set(global(record).Plus(8 * i).U64())
	}
	s.top.Set(record.Sub(s.g.Request(abi.RequestArena)))
}
