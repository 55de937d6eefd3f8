package task

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/ir/kernel"
)

// The sections of a kernel. Each calls only into those before it, as PTX demands.
const (
	sectionLibrary = iota
	sectionCoordinator
	sectionTasks
	sectionEntry
)

var headings = [...]string{
	sectionLibrary:     "LIBRARY: functions that the code below shares.",
	sectionCoordinator: "COORDINATOR: the task graph as a state machine. One thread runs it, between the waves of tasks.",
	sectionTasks: "WORKERS: the tasks. A warp runs one for the items `from` up to `to`, 32 a round, and counts in the\n" +
		"state at `home`. The coordinator's own block runs the small ones.",
	sectionEntry: "ENTRY: every block takes orders from its first warp. In a coordinator that warp walks the task\n" +
		"graph; in a worker it claims chunks from the queue.",
}

// finish completes the module, and lays it out to be read from top to bottom.
func (m *module) finish(entry *kernel.Func) (*kernel.Module, error) {
	finished, err := m.B.Finish(entry)
	sections := map[*kernel.Func]int{entry: sectionEntry}
	for _, f := range m.advances {
		sections[f] = sectionCoordinator
	}
	for _, s := range m.tasks {
		sections[s.run] = sectionTasks
	}
	slices.SortStableFunc(finished.Funcs, func(x, y *kernel.Func) int { return cmp.Compare(sections[x], sections[y]) })
	open := -1
	for _, f := range finished.Funcs {
		if f.Linked == nil && sections[f] != open {
			open = sections[f]
			f.Heading = headings[open]
		}
	}
	return finished, err
}

func (m *module) shared(name string, bytes int, comment string) *kernel.Symbol {
	symbol := m.B.Shared(name, bytes)
	symbol.Comment = comment
	return symbol
}

// Quote returns a text's start, on one line. It has no position, which would tie a kernel to its query's place.
func Quote(text source.Span) string {
	const longest = 80
	if text.File == nil {
		return ""
	}
	whole := text.Text()
	// Only the start is read, since every step may have the whole query as its text.
	start := whole[:min(len(whole), 8*longest)]
	quoted := []rune(strings.Join(strings.Fields(start), " "))
	if len(quoted) > longest || len(start) < len(whole) {
		quoted = append(quoted[:min(len(quoted), longest)], []rune("...")...)
	}
	return string(quoted)
}
