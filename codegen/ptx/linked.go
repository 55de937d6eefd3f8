package ptx

import (
	"fmt"
	"strings"

	"github.com/gfqlc/gfqlc/ir/kernel"
)

func writeHeader(out *strings.Builder, m *kernel.Module) {
	level := kernel.Level{Major: 7, Arch: 75}
	for _, f := range m.Funcs {
		if f.Linked != nil {
			level = level.Max(f.Linked.Needs)
		}
	}
	fmt.Fprintf(out, "\n.version %d.%d\n.target sm_%d%s\n.address_size 64\n\n", level.Major, level.Minor, level.Arch, level.Variant)
}

// writeLinked comes before all else, so that linked code sees none of the kernel's names.
func writeLinked(out *strings.Builder, m *kernel.Module) {
	written := map[string]bool{}
	for _, f := range m.Funcs {
		if f.Linked == nil {
			continue
		}
		writeComment(out, "", "Linked: "+f.Name+", and what it needs.")
		for _, part := range f.Linked.Parts {
			if !written[part] {
				written[part] = true
				out.WriteString(part + "\n\n")
			}
		}
	}
}
