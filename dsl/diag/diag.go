// Package diag describes what is wrong with a source, and where. It is the compiler's own and no API.
package diag

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/dsl/source"
)

// Class tells a mistake from something valid that gfqlc cannot do, or that may cost more than was meant.
type Class uint8

// The classes.
const (
	ClassError Class = iota
	ClassUnsupported
	ClassWarning
)

func (c Class) String() string {
	return [...]string{ClassError: "error", ClassUnsupported: "unsupported", ClassWarning: "warning"}[c]
}

// Diagnostic is one report. Its texts are in lower case, with no full stop and with names in backticks.
type Diagnostic struct {
	Code  Code
	Class Class
	// Message states the facts, and stands alone.
	Message string
	Span    source.Span
	Labels  []Label
	// Help is advice, or empty.
	Help string
}

// Label explains a span that is related to a diagnostic.
type Label struct {
	Span source.Span
	Text string
}

// New returns a diagnostic of the class that its code has.
func New(code Code, span source.Span, format string, args ...any) *Diagnostic {
	return &Diagnostic{Code: code, Class: code.class(), Span: span, Message: fmt.Sprintf(format, args...)}
}

// Unsupported reports something valid that gfqlc lacks. The message is "gfqlc does not support " and what.
func Unsupported(span source.Span, what string) *Diagnostic {
	return New(UnsupportedFeature, span, "gfqlc does not support %s", what)
}

// Limit reports a source that is past one of gfqlc's limits. The message is "limit exceeded: " and what.
func Limit(span source.Span, what string) *Diagnostic {
	return New(LimitExceeded, span, "limit exceeded: %s", what)
}

// WithLabel adds a label and returns d.
func (d *Diagnostic) WithLabel(span source.Span, format string, args ...any) *Diagnostic {
	d.Labels = append(d.Labels, Label{Span: span, Text: fmt.Sprintf(format, args...)})
	return d
}

// WithHelp sets the help and returns d.
func (d *Diagnostic) WithHelp(format string, args ...any) *Diagnostic {
	d.Help = fmt.Sprintf(format, args...)
	return d
}

// List is the diagnostics of a run. An empty List is no error: pass it on through Err.
type List []*Diagnostic

// Err returns l, or nil if it is empty.
func (l List) Err() error {
	if len(l) == 0 {
		return nil
	}
	return l
}

// Error renders every diagnostic, with an empty line between them.
func (l List) Error() string { return l.Render(false) }

// Render is Error, with or without a terminal's colours.
func (l List) Render(colour bool) string {
	texts := make([]string, len(l))
	for i, d := range l {
		texts[i] = d.render(colour)
	}
	return strings.Join(texts, "\n\n")
}

// Unwrap lets errors.As find a *Diagnostic.
func (l List) Unwrap() []error {
	errs := make([]error, len(l))
	for i, d := range l {
		errs[i] = d
	}
	return errs
}

// Unsupported reports whether the source was refused without a mistake in it, which is exit status 3.
func (l List) Unsupported() bool {
	return l.Has(ClassUnsupported) && !l.Has(ClassError)
}

// Has reports whether some diagnostic is of a class.
func (l List) Has(class Class) bool {
	return slices.ContainsFunc(l, func(d *Diagnostic) bool { return d.Class == class })
}

// Sorted returns the diagnostics by file name and position, without repeats.
func (l List) Sorted() List {
	compare := func(a, b *Diagnostic) int {
		return cmp.Or(cmp.Compare(fileName(a.Span), fileName(b.Span)), cmp.Compare(a.Span.Start, b.Span.Start),
			cmp.Compare(a.Code, b.Code), cmp.Compare(a.Message, b.Message))
	}
	sorted := slices.SortedStableFunc(slices.Values(l), compare)
	return slices.CompactFunc(sorted, func(a, b *Diagnostic) bool { return compare(a, b) == 0 })
}

func fileName(span source.Span) string {
	if span.File == nil {
		return ""
	}
	return span.File.Name
}
