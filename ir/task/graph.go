// Package task turns a graph of tasks into one kernel that schedules them itself. It knows nothing of what the
// tasks do. It is the compiler's own and no API.
//
// One block of the launch becomes the coordinator, and the others its workers. The coordinator's first thread
// walks the graph: it prepares the tasks that are ready, sizes each from the counts that earlier ones left,
// and has it run by its own warp, by its own block, or through a queue by all blocks.
package task

import (
	"fmt"
	"strings"

	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// Task is a parallel loop over items, with the sequential code around it.
type Task struct {
	// Name is an identifier.
	Name    string
	Comment string
	// Body runs a range of the items in one warp. It is generated first, so that the rest may depend on
	// what it turned out to need.
	Body func(*Warp)
	// Setup, which may be nil, is called next. The steps that it appends come before this task.
	Setup func()
	// Prepare runs in the coordinator's thread, and returns the number of items.
	Prepare func() kernel.U64
	// Finish, which may be nil, runs there after the last item.
	Finish func()
	// Cost is the work in an item, in multiples of an ordinary row. Zero means one.
	Cost int
}

// Graph collects the steps of a kernel in program order. Steps depend on each other where they share a Var, and
// tasks that do not may run at once.
type Graph struct {
	*module
	frame
	steps []*step
	// firstTask is the number of the module's tasks that belong to earlier graphs.
	firstTask int
	// depth counts the open loops.
	depth int
	// Site is given to the steps that follow, and sites lists those that some step has.
	Site  Site
	sites []Site
	// current is the step being generated, which collects the accesses to the frame.
	current *step
	// advance is the coordinator's sequential code. The steps' parts go into machine, inside the label abort.
	// The code in failed runs after that if the call fails.
	advance           *kernel.Func
	machine, failed   *kernel.Block
	abort             *kernel.Label
	phase, iterations kernel.U32
	// blamed and estimate go into the reply of a call that fails.
	blamed   kernel.U32
	estimate kernel.U64
	// posted and ready are sets of slots: those of the last wave that were queued, and those of the next with work.
	posted, ready kernel.U32
	// profiler is nil unless the kernel keeps a log.
	profiler *profiler
}

// A step is a task, a piece of sequential code (only prepare), a jump out of a loop (exit), the place where
// a loop's yields arrive (consumes), or a loop.
type step struct {
	name, comment   string
	text            source.Span
	reads, writes   map[Var]bool
	counters        []Var
	prepare, finish *kernel.Block

	run  *kernel.Func
	id   int
	size kernel.U64
	cost int
	// site is set if the task can fail.
	site *uint32
	// These are set in a profiled kernel; see Info.
	countsIn, countsOut bool

	exit                   *kernel.Bool
	yields, consumes, loop *Loop
}

// module is what the graphs of one kernel share. A launch has one graph, and a resident kernel one for each query.
type module struct {
	B *kernel.Builder
	// request and state are the frame's shared memory, which is as large as any graph needs.
	request, state *kernel.Symbol
	// scratch is nil until a task wants some.
	scratch *kernel.Symbol
	// paramWords is the most that any one's request has from its parameters on.
	paramWords int
	tasks      []*step
	advances   []*kernel.Func
}

func newModule(b *kernel.Builder, paramWords int) *module {
	m := &module{B: b, paramWords: paramWords}
	m.request = m.shared("request", 0, "The block's copy of the request: parameters, memory regions, and where the graph's arrays are.")
	m.state = m.shared("state", 0, "Its copy of the state: the sizes and addresses that tasks hand on, and the slots of the wave.")
	return m
}

// New starts the graph of a kernel whose request has so many words from its parameters on.
func New(b *kernel.Builder, paramWords int) *Graph { return newModule(b, paramWords).newGraph() }

func (m *module) newGraph() *Graph {
	g := &Graph{module: m, advance: kernel.NewFunc(m.B.Prefix + "advance"), firstTask: len(m.tasks)}
	m.advances = append(m.advances, g.advance)
	g.initFrame()
	g.openAdvance()
	return g
}

func (g *Graph) record(name string, generate func(s *step)) {
	if g.current != nil {
		panic("task: step " + name + " starts inside step " + g.current.name)
	}
	s := &step{name: name, text: g.B.Source, reads: map[Var]bool{}, writes: map[Var]bool{}}
	s.prepare, s.finish = &kernel.Block{Func: g.advance}, &kernel.Block{Func: g.advance}
	g.current = s
	defer g.B.Serve(s.text)()
	generate(s)
	g.current = nil
	g.steps = append(g.steps, s)
}

// Add appends a task.
func (g *Graph) Add(t Task) {
	g.record(t.Name, func(s *step) {
		s.comment, s.cost = t.Comment, max(t.Cost, 1)
		s.run = kernel.NewFunc(t.Name)
		s.run.Comment = strings.TrimSpace(t.Comment + "\n  " + Quote(s.text))
		g.B.In(s.run.Body, func() { g.profiler.count(g.newWarp(), t.Body) })
		g.B.Source = s.text
		if t.Setup != nil {
			g.current = nil
			t.Setup()
			g.current = s
		}
		if s.site != nil {
			*s.site = g.site()
		}
		s.id = len(g.tasks)
		s.name = fmt.Sprintf("task%d_%s", s.id, t.Name)
		s.run.Name = s.name
		g.tasks = append(g.tasks, s)
		g.B.In(s.prepare, func() { s.size = t.Prepare() })
		if t.Finish != nil {
			g.B.In(s.finish, t.Finish)
		}
	})
}

// Tasks returns the number of tasks so far.
func (g *Graph) Tasks() int { return len(g.tasks) - g.firstTask }

// Do appends code for the coordinator's thread.
func (g *Graph) Do(name string, code func()) {
	g.record(name, func(s *step) { g.B.In(s.prepare, code) })
}

// Finally adds code to the Finish of the last task, which must be the last step.
func (g *Graph) Finally(code func()) {
	g.current = g.steps[len(g.steps)-1]
	g.B.In(g.current.finish, code)
	g.current = nil
}

// Kernel is a finished graph.
type Kernel struct {
	Module       *kernel.Module
	Bindings     []abi.Binding
	ControlBytes int
	Schedule     Schedule
	// Tasks is indexed by abi.Event.Task.
	Tasks []Info
	// Sites is indexed by abi.ReplyStep.
	Sites []Site
}

// Build generates the scheduler around the tasks.
func (g *Graph) Build(entry string) (*Kernel, error) {
	schedule := Schedule(arrange(g.steps))
	q := &queue{g, schedule.width()}
	g.fillAdvance(schedule, q)
	module, err := g.finish(q.entry(entry, [3]string{"mailbox", "control", "call_number"}, q.launched))
	if err != nil {
		return nil, err
	}
	return &Kernel{Module: module, Bindings: g.bindings, ControlBytes: q.controlBytes(), Schedule: schedule, Tasks: g.infos(), Sites: g.sites}, nil
}
