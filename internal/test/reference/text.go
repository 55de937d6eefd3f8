package reference

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
)

// Lower is toLower.
func Lower(text string) string { return cases.Lower(language.Und).String(text) }

// Upper is toUpper.
func Upper(text string) string { return cases.Upper(language.Und).String(text) }

// trimmer removes white space or, if there is a second argument, its characters.
func trimmer(remove func(string, func(rune) bool) string) function {
	return func(_ *interpreter, args []Value) Value {
		if len(args) == 1 {
			return remove(as[string](args[0]), unicode.IsSpace)
		}
		return remove(as[string](args[0]), func(r rune) bool { return strings.ContainsRune(as[string](args[1]), r) })
	}
}

// trim takes a string, after a side and perhaps one character.
func trim(in *interpreter, args []Value) Value {
	last, remove := len(args)-1, strings.TrimFunc
	if last > 0 && args[0] == "LEADING" {
		remove = strings.TrimLeftFunc
	} else if last > 0 && args[0] == "TRAILING" {
		remove = strings.TrimRightFunc
	}
	if last == 2 && size(args[1]) != 1 {
		panic(fault("%q is not one character", args[1]))
	}
	return trimmer(remove)(in, append([]Value{args[last]}, args[min(1, last):last]...))
}

// cut splits a string after a number of code points, or at its end.
func cut(text, count Value) (before, after string) {
	runes := []rune(as[string](text))
	at := min(natural(count), int64(len(runes)))
	return string(runes[:at]), string(runes[at:])
}

func substring(in *interpreter, args []Value) Value {
	_, rest := cut(args[0], args[1])
	if len(args) == 2 {
		return rest
	}
	return left(in, []Value{rest, args[2]})
}

func left(_ *interpreter, args []Value) Value {
	before, _ := cut(args[0], args[1])
	return before
}

func right(_ *interpreter, args []Value) Value {
	_, after := cut(args[0], max(size(args[0])-natural(args[1]), 0))
	return after
}

func replace(_ *interpreter, args []Value) Value {
	return strings.ReplaceAll(as[string](args[0]), as[string](args[1]), as[string](args[2]))
}

func split(_ *interpreter, args []Value) Value {
	return listOf(strings.Split(as[string](args[0]), as[string](args[1])))
}

func toBoolean(v Value) Value {
	switch v := v.(type) {
	case bool:
		return v
	case int64:
		return v != 0
	}
	return Map{"true": true, "false": false}[strings.ToLower(as[string](v))]
}

func toInteger(v Value) Value {
	switch x := v.(type) {
	case int64:
		return x
	case bool:
		return bit(x)
	case string:
		if n, err := strconv.ParseInt(x, 10, 64); err == nil {
			return n
		}
		if v = parseFloat(x); v == nil {
			return nil
		}
	}
	if !fitsInt(as[float64](v)) {
		panic(fault("no integer is near %v", v))
	}
	return int64(v.(float64))
}

var decimal = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$`)

func parseFloat(v Value) Value {
	text, ok := v.(string)
	switch {
	case !ok:
		return toFloat(v)
	case !decimal.MatchString(text):
		return nil
	}
	f, _ := strconv.ParseFloat(text, 64) // out of range, it is an infinity
	return f
}

func (in *interpreter) toString(args []Value) Value {
	switch v := args[0].(type) {
	case bool:
		return strconv.FormatBool(v)
	case int64:
		return strconv.FormatInt(v, 10)
	case Date:
		return v.Time().Format(time.DateOnly)
	case float64:
		// Engines differ in where they start to use an exponent, and in how they spell it.
		plain := v == 0 || math.Abs(v) >= 1e-3 && math.Abs(v) < 1e7
		in.arbitrary = in.arbitrary || !plain
		if v == math.Trunc(v) {
			return strconv.FormatFloat(v, 'f', 1, 64)
		}
		return strconv.FormatFloat(v, 'f', -1, 64)
	}
	return as[string](args[0])
}
