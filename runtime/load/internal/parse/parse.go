// Package parse reads the ways in which people write numbers, booleans, dates and lists. It goes by one cell, and
// says where that is not enough.
package parse

import "bytes"

// Trim removes the space around a cell, quickly where there is none.
func Trim(text []byte) []byte {
	if n := len(text); n > 0 && text[0]-'!' < '~'-'!' && text[n-1]-'!' < '~'-'!' {
		return text
	}
	return bytes.TrimSpace(text)
}

// Missing reports whether a cell is what R, pandas, a spreadsheet or a database writes for no value. Among words it
// is a word like any other.
func Missing(text []byte) bool {
	switch string(text) {
	case "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NaT", "NULL", "null", "None", `\N`:
		return true
	}
	return false
}

// IsDatum reports whether a cell is a number or a date, which no column is expected to be named.
func IsDatum(cell string) bool {
	text := PlainMinus([]byte(cell))
	_, point := Plain(text, '.')
	_, comma := Plain(text, ',')
	_, date := Instant(text, 0)
	return point || comma || date
}

var bools = map[string]bool{
	"true": true, "t": true, "yes": true, "y": true, "on": true, "1": true,
	"false": false, "f": false, "no": false, "n": false, "off": false, "0": false,
}

// Bool reads a boolean in any case.
func Bool(text []byte) (value, ok bool) {
	if value, ok = bools[string(text)]; !ok {
		value, ok = bools[string(bytes.ToLower(text))]
	}
	return value, ok
}
