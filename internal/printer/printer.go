// Package printer writes the result of a query for people and for programs.
package printer

import (
	"bytes"
	"encoding/json"
	"io"
	"strconv"
	"strings"
	"unicode"

	"github.com/gfqlc/gfqlc/runtime"
)

// JSON writes {"columns": [...], "rows": [[...]]}, with a row on each line.
func JSON(w io.Writer, result *runtime.Result) error {
	columns := result.Columns()
	names, err := json.Marshal(columns)
	if err != nil {
		return err
	}
	var out bytes.Buffer
	out.WriteString(`{"columns": ` + string(names) + `, "rows": [`)
	for row := range result.Len() {
		if row > 0 {
			out.WriteByte(',')
		}
		out.WriteString("\n  [")
		for column := range columns {
			text, err := result.Cell(row, column).Value().MarshalJSON()
			if err != nil {
				return err
			}
			if column > 0 {
				out.WriteString(", ")
			}
			out.Write(text)
		}
		out.WriteByte(']')
	}
	if result.Len() > 0 {
		out.WriteByte('\n')
	}
	out.WriteString("]}\n")
	return flush(w, &out)
}

// CSV writes a header and the rows. Null is an empty cell and the empty string a quoted one, as the loader reads
// them. Unless raw is set, text that a spreadsheet would run as a formula gets an apostrophe in front.
func CSV(w io.Writer, result *runtime.Result, raw bool) error {
	var out bytes.Buffer
	columns := result.Columns()
	line := func(cell func(column int) runtime.Value) {
		for column := range columns {
			if column > 0 {
				out.WriteByte(',')
			}
			out.WriteString(csvCell(cell(column), raw))
		}
		out.WriteByte('\n')
	}
	line(func(column int) runtime.Value { return runtime.StringValue(columns[column]) })
	for row := range result.Len() {
		line(func(column int) runtime.Value { return result.Cell(row, column).Value() })
	}
	return flush(w, &out)
}

func csvCell(value runtime.Value, raw bool) string {
	if value.IsNull() {
		return ""
	}
	text := plain(value)
	if !raw && value.Kind() == runtime.KindString && strings.IndexAny(text, "=+-@\t\r") == 0 {
		text = "'" + text
	}
	if text == "" || strings.ContainsAny(text, ",\"\r\n") || strings.TrimSpace(text) != text {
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
	if !strings.ContainsFunc(text, unicode.IsControl) {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		if unicode.IsControl(r) {
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// flush writes the text at once, so that a failure while formatting prints no part of a result.
func flush(w io.Writer, out *bytes.Buffer) error {
	_, err := out.WriteTo(w)
	return err
}
