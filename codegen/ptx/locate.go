package ptx

import (
	"fmt"
	"slices"

	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/ir/kernel"
)

// A Query is the name and the text of one that a module serves.
type Query struct {
	Name string
	Text source.Span
}

// line returns the line on which a text starts, counted from the query's first, or 0 if it is not in the query.
func (q Query) line(text source.Span) int {
	if text.File == nil || text.File != q.Text.File || text.Start < q.Text.Start || text.Start >= q.Text.End {
		return 0
	}
	first, _ := q.Text.Position()
	line, _ := text.Position()
	return line - first + 1
}

// files are what the .file lines declare. find returns an index among them, or -1, and a line in that file.
type files struct {
	names []string
	find  func(source.Span) (index, line int)
}

// sourceFiles lists the files that a module's instructions come from.
func sourceFiles(m *kernel.Module) files {
	var names []string
	for _, f := range m.Funcs {
		f.Body.Walk(func(in *kernel.Instr) {
			if file := in.Source.File; file != nil && !slices.Contains(names, file.Name) {
				names = append(names, file.Name)
			}
		})
	}
	return files{names, func(text source.Span) (int, int) {
		line, _ := text.Position()
		return slices.Index(names, text.File.Name), line
	}}
}

// queryFiles takes each query for a file.
func queryFiles(queries []Query) (f files) {
	for _, q := range queries {
		f.names = append(f.names, "<"+q.Name+">")
	}
	f.find = func(text source.Span) (int, int) {
		for i, q := range queries {
			if line := q.line(text); line > 0 {
				return i, line
			}
		}
		return -1, 0
	}
	return f
}

func firstSource(f *kernel.Func) source.Span {
	if len(f.Body.Instrs) == 0 {
		return source.Span{}
	}
	return f.Body.Instrs[0].Source
}

// locate prints a .loc line where the source line changes. Line 0 stands for no line.
func (p *printer) locate(text source.Span) {
	moved := !p.located || !kernel.SameLine(p.last, text)
	if p.located, p.last = true, text; !moved || len(p.files.names) == 0 {
		return
	}
	var file, line, column int
	if text.File != nil {
		if index, found := p.files.find(text); index >= 0 {
			file, line = index, found
			_, column = text.Position()
		}
	}
	fmt.Fprintf(&p.body, "\t.loc %d %d %d\n", file+1, line, column)
}
