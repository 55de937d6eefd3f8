// Package diagtest compares diagnostics with comments in the source that gave them. It is for gfqlc's tests.
package diagtest

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/dsl/source"
)

var expectation = regexp.MustCompile(`/\* (G\d{4}) (.*?) \*/ *`)

// Read returns a source file.
func Read(t testing.TB, path string) *source.File {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return &source.File{Name: path, Text: string(text)}
}

// Check requires a diagnostic for each comment such as /* G0204 has no property */, and no other. The comment stands
// just before the diagnostic's span, or after it if that is empty, and quotes a part of its message or help.
func Check(t testing.TB, file *source.File, diags diag.List) {
	t.Helper()
	left := slices.Clone(diags)
	for _, m := range expectation.FindAllStringSubmatchIndex(file.Text, -1) {
		code, text := diag.Code(file.Text[m[2]:m[3]]), file.Text[m[4]:m[5]]
		found := slices.IndexFunc(left, func(d *diag.Diagnostic) bool {
			here := d.Span.Start == m[1] || d.Span.Start == d.Span.End && d.Span.End == m[0]-len(" ")
			return here && d.Code == code && strings.Contains(d.Message+"; "+d.Help, text)
		})
		if found < 0 {
			t.Errorf("%s: missing %s %s", source.Span{File: file, Start: m[1], End: m[1]}, code, text)
			continue
		}
		left = slices.Delete(left, found, found+1)
	}
	for _, d := range left {
		t.Errorf("%s: unexpected %s %s; %s", d.Span, d.Code, d.Message, d.Help)
	}
}
