// Package printer writes what the command shows: results, inferred schemas and progress.
package printer

import (
	"bytes"
	"cmp"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/gfqlc/gfqlc/internal/copyoption"
	"github.com/gfqlc/gfqlc/runtime"
)

// JSON writes {"columns": [...], "rows": [[...]]}, with a row on each line, and for a subgraph one of those
// under "nodes" and one under "edges".
func JSON(w io.Writer, result *runtime.Result) error {
	var out bytes.Buffer
	if nodes, edges, ok := result.Subgraph(); ok {
		out.WriteString(`{"nodes": `)
		writeJSON(&out, frameGrid(nodes))
		out.WriteString(`, "edges": `)
		writeJSON(&out, frameGrid(edges))
		out.WriteByte('}')
	} else {
		writeJSON(&out, resultGrid(result))
	}
	out.WriteByte('\n')
	return flush(w, &out)
}

func writeJSON(out *bytes.Buffer, g grid) {
	names := make([]runtime.Value, len(g.columns))
	for i, name := range g.columns {
		names[i] = runtime.StringValue(name)
	}
	header := runtime.ListValue(names...).PlainJSON() // package json would escape the > of `a > b`
	out.WriteString(`{"columns": ` + string(header) + `, "rows": [`)
	for row := range g.rows {
		if row > 0 {
			out.WriteByte(',')
		}
		out.WriteString("\n  [")
		for column := range g.columns {
			if column > 0 {
				out.WriteString(", ")
			}
			out.Write(g.value(row, column).PlainJSON())
		}
		out.WriteByte(']')
	}
	if g.rows > 0 {
		out.WriteByte('\n')
	}
	out.WriteString("]}")
}

// CSV writes a header and the rows. Null is an empty cell and the empty string a quoted one, as the loader reads
// them. The loader passes over empty rows unless one name of the header is in quotes that it does not need, so a row of
// nulls brings those. Unless raw is set, text that a spreadsheet would run or change gets an apostrophe in front.
//
// A file has one header, so a subgraph's nodes and edges share a table.
func CSV(w io.Writer, result *runtime.Result, raw bool) error {
	g := wholeGrid(result)
	var out bytes.Buffer
	cells, nulls := make([]string, len(g.columns)), false
	null := csvNull(g, raw)
	for row := range g.rows {
		for column := range cells {
			cells[column] = cmp.Or(csvCell(g.value(row, column), raw), null)
		}
		line := strings.Join(cells, ",")
		nulls = nulls || len(line) < len(cells)
		out.WriteString(line + "\n")
	}
	for column, name := range g.columns {
		if cells[column] = csvCell(runtime.StringValue(name), raw); nulls && cells[column][0] != '"' {
			cells[column], nulls = `"`+cells[column]+`"`, false
		}
	}
	if _, err := io.WriteString(w, strings.Join(cells, ",")+"\n"); err != nil {
		return err
	}
	return flush(w, &out)
}

// notText matches the strings that a spreadsheet would not keep.
var notText = regexp.MustCompile(`^(?:[\t\r]|[\s\pZ]*(?:` + strings.Join([]string{
	`[-=+@＝＋－＠]`,                 // a formula, also in the full-width signs that East Asian versions accept
	`0\d+$`,                      // a code, which would lose its zeros
	`\d{12,}$`,                   // a long one, which would be shown and saved rounded
	`\d+(?:\.\d+)?[eE][-+]?\d+$`, // 1E5
	`\d{1,2}[-/]\d{1,2}$`,        // a score or a fraction, which would become a date
}, "|") + `))`)

func csvCell(value runtime.Value, raw bool) string {
	if value.IsNull() {
		return ""
	}
	text := plain(value)
	if !raw && (value.Kind() == runtime.KindString || value.Kind() == runtime.KindBlob) && notText.MatchString(text) {
		text = "'" + text
	}
	if copyoption.NeedsQuotes(text) {
		return `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
	}
	return text
}

// plain spells a value as the language does, except that a string on its own has no quotes.
func plain(value runtime.Value) string {
	if value.Kind() == runtime.KindString {
		return value.Text()
	}
	return value.String()
}

// escape keeps data from sending control codes to a terminal.
func escape(text string) string {
	if !strings.ContainsFunc(text, controls) {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		if controls(r) {
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// controls includes what breaks a line or turns the direction of the cells after it.
func controls(r rune) bool {
	return unicode.IsControl(r) || r >= '\u061c' && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// flush writes the text at once, so that a failure while formatting prints no part of a result.
func flush(w io.Writer, out *bytes.Buffer) error {
	_, err := out.WriteTo(w)
	return err
}

// csvNull returns the cell for null. In a single column of numbers it is quoted, as pandas has it, to keep its line.
func csvNull(g grid, raw bool) string {
	for row := 0; len(g.columns) == 1 && row < g.rows; row++ {
		switch cell := csvCell(g.value(row, 0), raw); {
		case copyoption.StartsLikeData(strings.Trim(cell, "\" ")):
			return `""`
		case cell != "":
			return ""
		}
	}
	return ""
}
