package module

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/runtime/abi"
)

// An origin is the file and the line where a query starts, or zero if that is not known. Kernels and descriptors
// count lines from the start of their query, so that they stay the same when it moves.
type origin struct {
	file string
	line int
}

// placeFaults gives the faults of a descriptor their lines in the file.
func (o origin) placeFaults(d *abi.Descriptor) {
	if o.line == 0 {
		o = origin{"<" + d.Name + ">", 1}
	}
	place := func(f *abi.Fault) {
		if f.File == "" && f.Line > 0 {
			f.File, f.Line = o.file, f.Line+o.line-1
		}
	}
	for i := range d.Faults {
		place(&d.Faults[i])
	}
	for i := range d.Steps {
		place(&d.Steps[i].Fault)
	}
}

// placeLines does the same for the .file and .loc lines of a kernel, whose files are its queries, numbered from 1.
func placeLines(ptx string, origins []origin) string {
	var placed strings.Builder
	placed.Grow(len(ptx))
	for text := range strings.Lines(ptx) {
		var query, line, column int
		declares := strings.HasPrefix(text, ".file ")
		if declares {
			_, _ = fmt.Sscan(text[len(".file "):], &query) // a failure leaves 0
		} else if place, ok := strings.CutPrefix(text, "\t.loc "); ok {
			_, _ = fmt.Sscan(place, &query, &line, &column)
		}
		switch known := query > 0 && query <= len(origins) && origins[query-1].line > 0; {
		case known && declares:
			fmt.Fprintf(&placed, ".file %d \"%s\"\n", query, abi.FileName(origins[query-1].file))
		case known && line > 0:
			at := origins[query-1]
			first := slices.IndexFunc(origins, func(o origin) bool { return o.file == at.file }) // so that tools see one file
			fmt.Fprintf(&placed, "\t.loc %d %d %d\n", first+1, line+at.line-1, column)
		default:
			placed.WriteString(text)
		}
	}
	return placed.String()
}
