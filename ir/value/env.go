// Package value generates code for the values of the query language: nulls, ANY, strings, sequences, the elements
// of the graph, and the ways in which computing them can fail. All of it runs in one lane, without regard to the
// others. It is the compiler's own and no API.
package value

import (
	"slices"

	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/storage"
	"github.com/gfqlc/gfqlc/ir/task"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// Env is the setting of one kernel's values.
type Env struct {
	B       *kernel.Builder
	G       *task.Graph
	Schema  *abi.Schema
	Storage *storage.Graph
	// Repertoire bounds what a tag can be.
	Repertoire typed.Repertoire

	// reachable holds the tables whose elements the query can meet, and escaped those whose elements it has put,
	// so far, where the static type loses sight of them.
	reachable, escaped Tables

	outlet   Outlet
	faults   []abi.Fault
	routines map[string]*routine
	try      *tryBlock
	// raised counts the places that can fail, to tell which stretches of code have any.
	raised int
	// Allocations counts the places that make objects, likewise, and Keepers those that copy them out of windows.
	Allocations, Keepers int
	// reserved is the number of bytes at the end of the heap that Alloc must leave alone; see Keeper.
	reserved task.Var
}

// Tables is a set of tables, as ascending indexes.
type Tables struct{ Nodes, Rels []int }

// NewEnv returns the Env for a query that can meet elements of these tables only.
func NewEnv(g *task.Graph, schema *abi.Schema, reachable Tables) *Env {
	return &Env{
		B: g.B, G: g, Schema: schema, Storage: storage.New(g, schema), reachable: reachable,
		routines: map[string]*routine{}, reserved: g.NewUnorderedVar("heap reserved"),
	}
}

// Faults explains the reply codes from abi.FirstFault up.
func (e *Env) Faults() []abi.Fault { return e.faults }

// A tryBlock is a stretch of code that a failure leaves, with a reply code.
type tryBlock struct {
	code kernel.U32
	exit *kernel.Label
	// faults is the list that the codes refer to: the kernel's, or a routine's own.
	faults *[]abi.Fault
	// inRoutine faults have no position yet: each call gives them its own.
	inRoutine bool
	ticks     kernel.U32
	charged   bool
}

// Lanes runs lane-local code within one function.
type Lanes struct {
	e     *Env
	fail  func(code kernel.U32)
	ticks kernel.U32
}

// Lanes prepares the current function for code that can fail. That code reports its reply code to fail.
func (e *Env) Lanes(fail func(code kernel.U32)) *Lanes { return &Lanes{e, fail, e.B.U32(0).Var()} }

// Try runs body in the lanes where live holds. It returns where the body reached its end, rather than failing or
// leaving through drop.
func (l *Lanes) Try(live kernel.Bool, body func(drop *kernel.Label)) (survived kernel.Bool) {
	e, b := l.e, l.e.B
	survived = b.Bool(false).Var()
	outer := e.try
	inner := &tryBlock{code: b.U32(abi.CodeDone).Var(), faults: &e.faults, ticks: l.ticks}
	canFail := false
	b.Block("row_done", func(end *kernel.Label) {
		end.BreakUnless(live)
		inner.exit, e.try = end, inner
		before, start := e.raised, b.Reserve()
		body(end)
		if inner.charged {
			b.In(start, e.Tick) // a row may be dropped after its charges, so the next one settles them
		}
		canFail = e.raised > before
		survived.Set(b.Bool(true))
	})
	e.try = outer
	if canFail {
		b.If(inner.code.IsNot(abi.CodeDone), func() { l.fail(inner.code) })
	}
	return survived
}

// Catch runs body, and returns where it has failed with a fault, which is then forgotten.
func (e *Env) Catch(body func()) (failed kernel.Bool) {
	outer, inner := e.try, *e.try
	inner.code = e.B.U32(abi.CodeDone).Var()
	e.B.Block("tried", func(end *kernel.Label) {
		inner.exit, e.try = end, &inner
		body()
	})
	e.try, outer.charged = outer, inner.charged
	e.B.If(inner.code.Within(abi.CodeDone+1, abi.FirstFault-1), func() { e.Raise(inner.code) })
	return inner.code.IsNot(abi.CodeDone)
}

// Raise abandons the row, and with it the call, with a reply code.
func (e *Env) Raise(code kernel.U32) {
	e.raised++
	e.try.code.Set(code)
	e.try.exit.Break()
}

// FailIf makes the query fail where cond holds, and blames the builder's Source. The message is lower case,
// without a full stop.
func (e *Env) FailIf(cond kernel.Bool, kind abi.FaultKind, message string) {
	e.B.If(cond, func() {
		e.Raise(e.B.U32(uint32(abi.FirstFault + e.register([]abi.Fault{{Kind: kind, Message: message}}))))
	})
}

// Fail is FailIf without a condition.
func (e *Env) Fail(kind abi.FaultKind, message string) { e.FailIf(e.B.Bool(true), kind, message) }

// Code returns the reply code of a fault that is raised outside Try.
func (e *Env) Code(kind abi.FaultKind, message string) kernel.U32 {
	outer := e.try
	e.try = &tryBlock{faults: &e.faults}
	defer func() { e.try = outer }()
	return e.B.U32(uint32(abi.FirstFault + e.register([]abi.Fault{{Kind: kind, Message: message}})))
}

// register returns where a run of faults is in the try block's list, and adds it if need be.
func (e *Env) register(faults []abi.Fault) int {
	faults = slices.Clone(faults)
	if !e.try.inRoutine {
		for i, fault := range faults {
			faults[i] = Blame(e.B.Source, fault)
		}
	}
	list := e.try.faults
	if at := len(*list) - len(faults); at >= 0 && slices.Equal((*list)[at:], faults) {
		return at
	}
	*list = append(*list, faults...)
	return len(*list) - len(faults)
}

// Blame gives a fault the position of a text, if that has one.
func Blame(text source.Span, fault abi.Fault) abi.Fault {
	if text.File != nil {
		fault.File = text.File.Name
		fault.Line, fault.Column = text.Position()
	}
	return fault
}

// ticksPerPoll keeps the time between two looks at the cancel flag at a few milliseconds.
const ticksPerPoll = 4096

// Tick belongs in every loop whose time is not simply in proportion to the size of one value, so that the call can
// be cancelled.
func (e *Env) Tick() {
	ticks := e.try.ticks
	ticks.Set(ticks.Plus(1))
	e.B.If(ticks.Above(ticksPerPoll-1), func() {
		// The count stays high after a cancellation, so that the next row gives up at once.
		e.B.If(e.G.Cancelled(), func() { e.Raise(e.B.U32(abi.CodeCancelled)) })
		ticks.Set(e.B.U32(0))
	})
}

// Charge counts going through a string or a list as ticks, so that a loop over long ones looks at the flag sooner.
func (e *Env) Charge(v Value) {
	length := v.Str().Len
	if v.Kind() == abi.List {
		length = v.Seq().Len
	} else if v.Kind() != abi.String {
		return
	}
	e.try.charged = true
	e.B.If(v.Null.Not(), func() { e.try.ticks.Set(e.try.ticks.Add(length().Shr(2).Min(e.B.U32(ticksPerPoll)))) })
}

// Alloc returns the address of fresh heap memory. The size must be a multiple of abi.ObjectAlign.
func (e *Env) Alloc(bytes kernel.U64) kernel.U64 {
	e.Allocations++
	at := kernel.AddTogether(e.G.HeapTop(), bytes)
	e.B.If(at.Add(bytes).Add(e.reserved.Get()).Gt(e.G.Request(abi.RequestHeapBytes)), func() { e.Raise(e.B.U32(abi.CodeNeedHeap)) })
	return e.G.Request(abi.RequestHeap).Add(at)
}

// At points into the heap, or to any other object in device memory.
func At(address kernel.U64) kernel.Ptr { return kernel.PtrTo(kernel.Global, address) }
