package csv

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"strconv"
)

// parseInt reads a whole number exactly. It allows the ".0" that pandas gives to a column with nulls, but not
// ".000", which in much of Europe means thousands.
func parseInt(text []byte) (int64, bool) {
	digits := unsigned(text)
	var n uint64
	for i, c := range digits {
		if c-'0' > 9 {
			if i == 0 || string(digits[i:]) != ".0" && string(digits[i:]) != ".00" {
				return 0, false
			}
			break
		}
		if n > (1<<63)/10 {
			return 0, false
		}
		n = 10*n + uint64(c-'0')
	}
	if len(digits) > 0 && text[0] == '-' {
		return -int64(n), n <= 1<<63
	}
	return int64(n), len(digits) > 0 && n <= math.MaxInt64
}

func unsigned(text []byte) []byte {
	if len(text) > 0 && (text[0] == '-' || text[0] == '+') {
		return text[1:]
	}
	return text
}

// parseFloat reads a decimal number. Where semicolons separate the cells, a comma may be its point.
func (d dialect) parseFloat(text []byte, bits int) (float64, bool) {
	if d.delim == ';' && bytes.IndexByte(text, ',') >= 0 {
		text = bytes.Replace(text, []byte(","), []byte("."), 1)
	}
	if bytes.ContainsAny(text, "_xX") { // Go's own spellings
		return 0, false
	}
	value, err := strconv.ParseFloat(string(text), bits)
	return value, err == nil
}

// checkPoint refuses a file that has decimal commas and also a number such as 12.000, which may then be twelve
// thousand. It takes each floating-point cell.
func (r *reader) checkPoint(text []byte) error {
	if r.delim != ';' {
		return nil
	}
	digits := unsigned(text)
	if point := bytes.IndexByte(digits, '.'); point > 0 && point <= 3 && len(digits) == point+4 && digits[0] != '0' {
		r.groupedLine = cmp.Or(r.groupedLine, r.line)
	} else if bytes.IndexByte(digits, ',') >= 0 {
		r.commaLine = cmp.Or(r.commaLine, r.line)
	}
	if r.groupedLine > 0 && r.commaLine > 0 {
		return &cellError{fmt.Sprintf("line %d has a decimal comma, so the point in a number on line %d may separate thousands; "+
			"save the file without such separators", r.commaLine, r.groupedLine)}
	}
	return nil
}

var bools = map[string]bool{
	"true": true, "t": true, "yes": true, "y": true, "1": true,
	"false": false, "f": false, "no": false, "n": false, "0": false,
}

func parseBool(text []byte) (value, ok bool) {
	if value, ok = bools[string(text)]; !ok {
		value, ok = bools[string(bytes.ToLower(text))]
	}
	return value, ok
}
