package ingest

import (
	"bytes"
	"math"
	"regexp"
	"slices"
	"unicode/utf8"

	"github.com/gfqlc/gfqlc/internal/temporal"
	"github.com/gfqlc/gfqlc/runtime/load/internal/parse"
)

// kinds is a set of the types that could hold some cells.
type kinds uint16

// In order of preference.
const (
	canInt kinds = 1 << iota
	canDouble
	canBool
	canDate
	canTimestamp
	canDateTime
	canInterval
	// canIntKey adds to canInt the likes of 1.0, so that such an endpoint is the same node as 1.
	canIntKey
	// canBeCode keeps a column that has nothing but NO, or the likes of +47, from being a boolean or a number.
	canBeCode
	canString

	canInstant = canTimestamp | canDateTime
	canAll     = canString<<1 - 1
)

// A doubt is why a cell that looks like a number may not become one unless the user says so.
type doubt uint8

const (
	noDoubt doubt = iota
	// rounded is for a cell that DOUBLE would change.
	rounded
	// inexact is for a number in JSON, or a decimal, that no type would keep as one.
	inexact
	// commas is for the likes of 1,2 and 100,200,300, which may be lists.
	commas
)

// kindsOf returns the types besides STRING that could hold a cell, which are none for a word. It is stricter than
// the parsers, which have a declared type to go by: it gives canString for a code, such as 007, +15551234 or 10.0.0.1.
func (f *file) kindsOf(text []byte) (kinds, doubt) {
	text = parse.PlainMinus(text)
	if len(text) > 1 && text[0] == '+' && parse.Digits(text[1:]) > 0 {
		const shortestPhone = 7
		found, why := f.kindsOf(text[1:])
		if found&canDouble == 0 || parse.Digits(text[1:]) >= shortestPhone {
			return canString, noDoubt
		} else if found&canInt != 0 {
			found |= canBeCode
		}
		return found, why
	}
	digits := bytes.TrimPrefix(text, []byte("-"))
	whole := parse.Digits(digits)
	if whole == 0 && !bytes.HasPrefix(digits, []byte(".")) {
		return wordKinds(text), noDoubt
	}
	if whole <= 1 || digits[0] != '0' {
		if found, why := f.numberKinds(text, whole == len(digits)); found != 0 {
			return found, why
		}
	}
	if found := dateKinds(text); found != 0 || len(bytes.Trim(digits, "0123456789.,")) > 0 {
		return found, noDoubt
	}
	return canString, noDoubt
}

func (f *file) numberKinds(text []byte, bare bool) (kinds, doubt) {
	if !bare && (f.mark != '.' || f.Delim == ';' || slices.ContainsFunc(text, func(c byte) bool { return c == ',' || c == '\'' || c >= utf8.RuneSelf })) {
		points, marks := bytes.Count(text, []byte(".")), bytes.Count(text, []byte(","))
		settled := f.options.Decimal != ""
		plain, err := f.plain(text)
		switch {
		case !settled && marks == 0 && (points == 3 || points > 1 && f.Delim != ';' || bytes.IndexByte(text, ' ') >= 0):
			return 0, noDoubt
		case err != nil, !settled && plain != nil && points == 0 && (marks > 1 || marks == 1 && f.Delim != ';') && !bytes.Equal(plain, text):
			return canInt | canDouble, commas
		}
		text, bare = plain, len(plain) > 0 && parse.Digits(plain[1:]) == len(plain)-1 && plain[0] != '.'
	}
	n, whole := parse.Int(text)
	switch {
	case whole && bare:
		return canInt | canDouble, roundedIf(n < -exactFloats || n > exactFloats)
	case whole:
		return canDouble | canIntKey, roundedIf(n < -exactFloats || n > exactFloats)
	case bare:
		return 0, noDoubt
	}
	if x, ok := parse.Float(text, 64); ok && !math.IsInf(x, 0) {
		return canDouble, roundedIf(!parse.Exact(text, x))
	}
	return 0, noDoubt
}

var amount = regexp.MustCompile(`^[-−+(]?(\pZ*\p{Sc}\pZ*[-−]?[\d.,' ]*\d|\d[\d.,'\pZ]*[\p{Sc}%])\)?$`)

// isAmount reports whether a word is a number with a currency or percent sign.
func isAmount(text []byte) bool {
	last := text[len(text)-1]
	// Most words have no sign, and should not pay for the expression.
	return (last >= utf8.RuneSelf || last <= '9') && (text[0] >= utf8.RuneSelf || text[0] <= '9') && amount.Match(text)
}

func roundedIf(is bool) doubt {
	if is {
		return rounded
	}
	return noDoubt
}

func wordKinds(text []byte) kinds {
	is := func(word string) bool { return len(text) == len(word) && bytes.EqualFold(text, []byte(word)) }
	switch unsigned := string(bytes.TrimPrefix(text, []byte("-"))); {
	case is("true") || is("false") || is("yes"):
		return canBool
	case is("no"):
		return canBool | canBeCode
	case string(text) == "NaN" || string(text) == "nan":
		return canDouble | canIntKey | canBool | canDate | canInstant // as any of the others it is null
	case unsigned == "Infinity" || unsigned == "inf" || unsigned == "Inf":
		return canDouble
	default:
		return dateKinds(text)
	}
}

func dateKinds(text []byte) kinds {
	switch at, ok := parse.Instant(text, 0); {
	case !ok:
		return 0
	case at.Nanosecond()%1000 != 0, at.Zone != temporal.NoZone && at.Zone != temporal.Zone{}:
		return canDateTime
	case at.HasTime:
		return canInstant
	default:
		return canDate | canInstant
	}
}
