package task

import (
	"slices"

	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// The frame is all that a task knows of its call. The coordinator keeps it in shared memory, and a worker
// receives a copy with each chunk. It has two parts: the request, which never changes, and the state.
type frame struct {
	// The request holds the two words below, the parameters, the request's own words and the bindings. The bindings
	// come last because their number grows while tasks are generated.
	bindings []abi.Binding
	// heavy is set once the code has asked for a region that later calls reuse.
	heavy bool

	// The state starts alike in every graph, with the words below.
	stateBytes int
	// status is a reply code. The first failure sets it.
	status, demand Var
	// These go into the reply.
	Rows, Epoch, Faults, soloTasks, postedTasks Var
	// Arriving, unless zero, turns abi.CodeDone into abi.CodeArriving.
	Arriving Var
	// slots is the first word of those that describe the current wave.
	slots Var
}

const (
	wordMailbox = iota
	wordControl
	wordParams
)

const wordBytes = 8

func (g *Graph) initFrame() {
	g.fitRequest()
	// The words lie as those of a reply do, so that a warp can send them in one store.
	g.Arriving, g.status, g.Rows, g.demand = g.NewVar("arriving"), g.NewUnorderedVar("status"), g.NewVar("result rows"), g.NewUnorderedVar("bytes demanded")
	g.Epoch, g.soloTasks, g.postedTasks, g.Faults = g.NewVar("epoch"), g.NewUnorderedVar("tasks run here"), g.NewUnorderedVar("tasks posted"), g.NewVar("faults")
	g.slots = g.reserve("slot", maxWidth*slotBytes)
}

// wordFacts is where the request's own words start, with the bindings after them.
func (m *module) wordFacts() int { return wordParams + m.paramWords }

func (g *Graph) factBytes() int { return wordBytes * (abi.RequestWords + len(g.bindings)) }

func (g *Graph) fitRequest() {
	g.request.Bytes = max(g.request.Bytes, wordBytes*g.wordFacts()+g.factBytes())
}

func (g *Graph) requestWord(i int) kernel.Ptr { return g.B.At(g.request).Plus(wordBytes * i) }

var requestNames = [abi.RequestWords]string{
	abi.RequestArena: "arena", abi.RequestArenaBytes: "arena size", abi.RequestHeap: "heap", abi.RequestHeapBytes: "heap size",
	abi.RequestInput: "input", abi.RequestInputBytes: "input size", abi.RequestOutput: "output", abi.RequestOutputBytes: "output size",
	abi.RequestMarks: "marks", abi.RequestEpoch: "epoch", abi.RequestSolo: "solo limit", abi.RequestWindow: "window",
	abi.RequestFreeWindow: "free window",
}

// Request reads one of the abi.Request words.
func (g *Graph) Request(word int) kernel.U64 {
	g.heavy = g.heavy || word == abi.RequestArena || word == abi.RequestHeap || word == abi.RequestMarks
	return g.requestWord(g.wordFacts() + word).Named(requestNames[word]).U64()
}

// Light reports whether the code so far leaves nothing behind that a fence would have to order before the next call.
func (g *Graph) Light() bool { return !g.heavy && g.profiler == nil }

// Param reads a parameter. The name is for comments.
func (g *Graph) Param(i int, name string) (payload kernel.U64, tag kernel.U32) {
	at := g.requestWord(wordParams + 2*i)
	return at.Named("$" + name).U64(), at.Plus(wordBytes).Named("tag of $" + name).U32()
}

// ShortInput points to the copy of the input that follows so many parameters; see abi.ShortInputWords.
func (g *Graph) ShortInput(params int) kernel.Ptr {
	return g.requestWord(wordParams + 2*params).Named("short input")
}

// Binding points to a fact about the graph.
func (g *Graph) Binding(binding abi.Binding) kernel.Ptr {
	i := slices.Index(g.bindings, binding)
	if i < 0 {
		i = len(g.bindings)
		g.bindings = append(g.bindings, binding)
		g.fitRequest()
	}
	return g.requestWord(g.wordFacts() + abi.RequestWords + i)
}

// HeapTop points to the count of heap bytes in use. It is in device memory, since every running task may add to it.
func (g *Graph) HeapTop() kernel.Ptr {
	return g.control().Plus(controlHeapTop).Named("heap top").Relaxed()
}

func (g *Graph) control() kernel.Ptr {
	return kernel.PtrTo(kernel.Global, g.requestWord(wordControl).Named("control block").U64())
}

// Var is a 64-bit word of the state, or a record of several, which starts as zero. The coordinator sets it, and
// tasks read it or count in it.
type Var struct {
	g             *Graph
	name          string
	offset, bytes int
	ordered       bool
}

// NewVar adds a word to the state. The name is for comments.
func (g *Graph) NewVar(name string) Var { return g.NewRecord(name, wordBytes) }

// NewRecord adds the words that hold so many bytes.
func (g *Graph) NewRecord(name string, bytes int) Var {
	v := g.reserve(name, abi.AlignTo(bytes, wordBytes))
	v.ordered = true
	return v
}

// roomyState is the size up to which a state is worth growing only to save time, since workers copy it.
const roomyState = 4 << 10

// HasRoom reports whether the state is still small.
func (g *Graph) HasRoom() bool { return g.stateBytes < roomyState }

// NewUnorderedVar adds a word that the coordinator alone uses, and that makes no step wait for another.
func (g *Graph) NewUnorderedVar(name string) Var { return g.reserve(name, wordBytes) }

func (g *Graph) reserve(name string, bytes int) Var {
	g.stateBytes += bytes
	g.state.Bytes = max(g.state.Bytes, g.stateBytes)
	return Var{g: g, name: name, offset: g.stateBytes - bytes, bytes: bytes}
}

// ID tells the word from the graph's others.
func (v Var) ID() int { return v.offset }

func (v Var) ptr() kernel.Ptr { return v.g.B.At(v.g.state).Plus(v.offset).Named(v.name) }

// Read points to the words, for loads.
func (v Var) Read() kernel.Ptr {
	if s := v.g.current; s != nil && v.ordered {
		s.reads[v] = true
	}
	return v.ptr()
}

// Get reads the word.
func (v Var) Get() kernel.U64 { return v.Read().U64() }

// U32 reads its lower half.
func (v Var) U32() kernel.U32 { return v.Read().U32() }

// Change points to the words, for stores. Only the coordinator's code may call it.
func (v Var) Change() kernel.Ptr {
	v.Touch()
	return v.ptr()
}

// Set writes the word, in the coordinator's code.
func (v Var) Set(x kernel.U64) { v.Change().Store(x) }

// Touch orders the current step as if it had set the word. That is how a step declares that it changes the memory
// which the word points to.
func (v Var) Touch() {
	if s := v.g.current; s != nil && v.ordered {
		s.writes[v] = true
	}
}
