package ptx

import (
	"fmt"
	"strings"

	"github.com/gfqlc/gfqlc/runtime/abi"
)

// writeComment keeps text from a query from ending the comment. PTX is ASCII, so other characters are escaped.
func writeComment(out *strings.Builder, indent, text string) {
	for line := range strings.Lines(text) {
		out.WriteString(indent + "//")
		if line = strings.TrimRight(line, " \t\r\n\\"); line != "" {
			out.WriteByte(' ')
		}
		for _, r := range line {
			switch {
			case r == '\t':
				out.WriteByte(' ')
			case r < ' ' || r > '~':
				fmt.Fprintf(out, "\\u%04x", r)
			default:
				out.WriteRune(r)
			}
		}
		out.WriteByte('\n')
	}
}

func writeHeading(out *strings.Builder, heading string) {
	if heading == "" {
		return
	}
	rule := strings.Repeat("=", 100)
	out.WriteByte('\n')
	writeComment(out, "", rule+"\n"+heading+"\n"+rule)
}

func writeFiles(out *strings.Builder, names []string) {
	for i, name := range names {
		fmt.Fprintf(out, ".file %d \"%s\"\n", i+1, abi.FileName(name))
	}
	if len(names) > 0 {
		out.WriteByte('\n')
	}
}
