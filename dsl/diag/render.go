package diag

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gfqlc/gfqlc/dsl/source"
)

// excerptReach is how many bytes of a line are shown before a span, of the span, and after it.
const excerptReach = 100

// Error renders the diagnostic as rustc would: the headline, the place, the source lines with marks, and the help.
func (d *Diagnostic) Error() string { return d.render(false) }

// A style is the parameters of an ANSI escape sequence. The empty one leaves text plain.
type style string

func (s style) paint(text string) string {
	if s == "" {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}

const (
	bold       style = "1"
	boldRed    style = "1;31"
	boldYellow style = "1;33"
	boldBlue   style = "1;34"
)

func (d *Diagnostic) render(colour bool) string {
	var primary, secondary, strong style
	if colour {
		primary, secondary, strong = boldRed, boldBlue, bold
		if d.Class == ClassWarning {
			primary = boldYellow
		}
	}
	var out strings.Builder
	fmt.Fprintf(&out, "%s: %s", primary.paint(fmt.Sprintf("%s[%s]", d.Class, d.Code)), strong.paint(printable(d.Message)))
	last, _ := d.Span.Position()
	for _, label := range d.Labels {
		line, _ := label.Span.Position()
		last = max(last, line)
	}
	gutter := strings.Repeat(" ", len(strconv.Itoa(last)))
	if d.Span.File != nil {
		fmt.Fprintf(&out, "\n%s--> %s\n%s |", gutter, printable(d.Span.String()), gutter)
		excerpt(&out, gutter, d.Span, primary, "^", "")
	}
	for _, label := range d.Labels {
		if label.Span.File == nil {
			continue
		}
		if label.Span.File != d.Span.File {
			fmt.Fprintf(&out, "\n%s::: %s", gutter, printable(label.Span.String()))
		}
		excerpt(&out, gutter, label.Span, secondary, "-", " "+printable(label.Text))
	}
	if d.Help != "" {
		fmt.Fprintf(&out, "\n%s = %s: %s", gutter, strong.paint("help"), printable(d.Help))
	}
	return out.String()
}

// excerpt writes the first line of a span, and marks under the span.
func excerpt(out *strings.Builder, gutter string, span source.Span, ink style, mark, note string) {
	text := span.File.Text
	before := text[strings.LastIndexByte(text[:span.Start], '\n')+1 : span.Start]
	rest, _, _ := strings.Cut(text[span.Start:], "\n")
	rest = strings.TrimSuffix(rest, "\r")
	marked := rest[:min(span.End-span.Start, len(rest))]
	after := rest[len(marked):]
	if len(before) > excerptReach {
		before = "..." + strings.ToValidUTF8(before[len(before)-excerptReach:], "")
	}
	before, marked, after = printable(before), printable(shorten(marked)), printable(shorten(after))
	line, _ := span.Position()
	out.WriteString(strings.TrimRight(fmt.Sprintf("\n%*d | %s%s%s", len(gutter), line, before, marked, after), " "))
	fmt.Fprintf(out, "\n%s | %s%s", gutter, strings.Repeat(" ", utf8.RuneCountInString(before)),
		ink.paint(strings.Repeat(mark, max(1, utf8.RuneCountInString(marked)))+note))
}

func shorten(text string) string {
	if len(text) <= excerptReach {
		return text
	}
	return strings.ToValidUTF8(text[:excerptReach], "") + "..."
}

// printable keeps a source from sending control codes to the terminal, and keeps marks under their text.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\uFEFF':
			return -1
		case unicode.IsSpace(r):
			return ' '
		case unicode.IsControl(r):
			return utf8.RuneError
		default:
			return r
		}
	}, text)
}
