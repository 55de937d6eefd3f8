package csv

import (
	"bytes"

	"github.com/gfqlc/gfqlc/runtime/abi"
)

// kinds is a set of the types that could hold some cells.
type kinds uint8

// In order of preference.
const (
	canInt kinds = 1 << iota
	canDouble
	canBool
	canDate
	canTimestamp
	// canIntKey adds to canInt the likes of 1.0, so that such an endpoint is the same node as 1.
	canIntKey
	canString

	canAll = canString<<1 - 1
)

// A guess is what a column's cells so far say about its type. The zero guess has seen nothing.
type guess struct {
	ruledOut kinds
	seen     bool
	list     bool
}

func (g *guess) allow(k kinds) {
	if k&canInt != 0 {
		k |= canIntKey
	}
	g.ruledOut |= canAll &^ (k | canString)
	g.seen = true
}

func (g *guess) merge(other guess) {
	g.ruledOut |= other.ruledOut
	g.seen = g.seen || other.seen
	g.list = g.list || other.list
}

// newGuess starts from what a heading says.
func newGuess(h *heading) guess {
	g := guess{list: h.list}
	if h.hint == canInt {
		g.allow(canDouble | canInt) // another file may add floats to the column
	} else if h.hint != 0 {
		g.allow(h.hint)
	}
	return g
}

// see takes in a cell. A type in the heading stands even if the cell does not fit it: loading reports that.
func (g *guess) see(r *reader, column int) {
	switch text := trim(r.row[column].text); {
	case len(text) == 0 || g.ruledOut == canAll&^canString:
	case r.header[column].hint == 0:
		g.allow(r.kindsOf(text))
	case r.header[column].hint&canDate != 0 && bytes.IndexByte(text, ':') >= 0:
		g.allow(canTimestamp)
	}
}

func (g *guess) kind() abi.Kind {
	for i, kind := range []abi.Kind{abi.Int64, abi.Double, abi.Bool, abi.Date, abi.Timestamp} {
		if g.seen && g.ruledOut&(1<<i) == 0 {
			return kind
		}
	}
	return abi.String
}

func (g *guess) columnType() abi.Type {
	if g.list {
		return abi.ListOf(abi.Of(g.kind())).OrNull()
	}
	return abi.Of(g.kind()).OrNull()
}

// keyKind keeps to the two kinds that compare exactly.
func (g *guess) keyKind() abi.Kind {
	if g.ruledOut&canIntKey == 0 {
		return abi.Int64
	}
	return abi.String
}

// kindsOf returns the types besides STRING that would lose nothing of a cell. It is stricter than the parsers,
// which have a declared type to go by: 007 is a code here, and +15551234 a telephone number.
func (d dialect) kindsOf(text []byte) kinds {
	digits := bytes.TrimPrefix(text, []byte("-"))
	whole := 0
	for whole < len(digits) && digits[whole]-'0' <= 9 {
		whole++
	}
	padded := whole > 1 && digits[0] == '0'
	if whole > 0 && whole == len(digits) {
		n, ok := parseInt(text)
		switch {
		case !ok || padded:
			return 0
		case -1<<53 <= n && n <= 1<<53:
			return canInt | canDouble
		default:
			return canInt
		}
	}
	if _, ok := parseInt(text); ok && !padded && whole > 0 {
		return canDouble | canIntKey
	}
	if at, ok := parseInstant(text); ok {
		switch {
		case !at.hasTime:
			return canDate | canTimestamp
		case at.Nanosecond()%1000 == 0:
			return canTimestamp
		default:
			return 0
		}
	}
	if bytes.EqualFold(text, []byte("true")) || bytes.EqualFold(text, []byte("false")) {
		return canBool
	}
	special := string(digits) == "NaN" || string(digits) == "Infinity" || string(digits) == "inf"
	if !padded && (whole > 0 || special || bytes.HasPrefix(digits, []byte("."))) {
		if _, ok := d.parseFloat(text, 64); ok {
			return canDouble
		}
	}
	return 0
}
