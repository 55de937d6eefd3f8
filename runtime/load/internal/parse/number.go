package parse

import (
	"bytes"
	"math"
	"strconv"
	"unicode/utf8"
)

// Int reads a whole number exactly, also as a program writes one that it held in a float: 1.0 or 1e+05.
func Int(text []byte) (int64, bool) {
	digits := unsigned(text)
	var n uint64
	for i, c := range digits {
		if c-'0' > 9 {
			if i == 0 || !zeroFraction(digits[i:]) {
				return scientificInt(text)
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

// zeroFraction leaves out ".000", which in much of Europe means thousands.
func zeroFraction(text []byte) bool {
	return len(text) > 1 && len(text) != len(".000") && text[0] == '.' && len(bytes.TrimLeft(text[1:], "0")) == 0
}

// scientificDigits is the most that a spreadsheet writes out. It rounds a longer number to the likes of 1.23457E+11.
const scientificDigits = 11

// scientificInt wants the sign of the exponent, which R and NumPy write and a code such as 12e3 lacks.
func scientificInt(text []byte) (int64, bool) {
	digits := unsigned(text)
	mark := len(digits) - len("e+05")
	if mark < 1 || Digits(digits) != 1 || digits[mark]|0x20 != 'e' || digits[mark+1] != '+' || Digits(digits[mark+2:]) != 2 {
		return 0, false
	}
	exponent := 10*int(digits[mark+2]-'0') + int(digits[mark+3]-'0')
	fraction := bytes.TrimRight(digits[min(2, mark):mark], "0")
	f, ok := Float(text, 64)
	return int64(f), ok && len(fraction) <= exponent && exponent < scientificDigits
}

// PlainMinus rewrites the minus sign of typeset text and of Nordic locales.
func PlainMinus(text []byte) []byte {
	const minus = "\u2212"
	if len(text) > len(minus) && string(text[:len(minus)]) == minus {
		return append([]byte("-"), text[len(minus):]...)
	}
	return text
}

func unsigned(text []byte) []byte {
	if len(text) > 0 && (text[0] == '-' || text[0] == '+') {
		return text[1:]
	}
	return text
}

// Digits returns how many digits start the text.
func Digits(text []byte) (n int) {
	for n < len(text) && text[n]-'0' <= 9 {
		n++
	}
	return n
}

// Float reads a number with a point and no other separator.
func Float(text []byte, bits int) (float64, bool) {
	for _, c := range text {
		if c == '_' || c|0x20 == 'x' || c == ',' { // Go's own notations, and a failure that would allocate
			return 0, false
		}
	}
	value, err := strconv.ParseFloat(string(text), bits)
	return value, err == nil
}

// Exact reports whether a DOUBLE keeps every digit of a number that [Float] has read as f.
func Exact(text []byte, f float64) bool {
	const alwaysKept = 15
	var room [32]byte
	if len(text) <= alwaysKept && math.Abs(f) > 1e-300 || bytes.Equal(text, strconv.AppendFloat(room[:0], f, 'g', -1, 64)) {
		return true
	}
	digits := significand(text)
	return bytes.Equal(digits, significand(strconv.AppendFloat(nil, f, 'e', -1, 64))) ||
		bytes.Equal(digits, significand(strconv.AppendFloat(nil, f, 'e', len(digits)-1, 64)))
}

// significand returns the digits of a number, without the zeros around them.
func significand(text []byte) []byte {
	if exponent := bytes.IndexAny(text, "eE"); exponent >= 0 {
		text = text[:exponent]
	}
	return bytes.Trim(bytes.ReplaceAll(text, []byte("."), nil), "+-0")
}

// Mark returns the only decimal mark under which a cell is a number, or 0.
func Mark(text []byte) byte {
	_, point := Plain(text, '.')
	switch _, comma := Plain(text, ','); {
	case point == comma:
		return 0
	case point:
		return '.'
	default:
		return ','
	}
}

// Plain rewrites a number whose decimal mark is a given one, '.' or ',', for [Int] and [Float]: with a point,
// and without what separates its thousands.
func Plain(text []byte, mark byte) (plain []byte, ok bool) {
	rest := unsigned(text)
	lead := Digits(rest)
	grouped := lead > 0 && lead <= 3 && rest[0] != '0'
	rest = rest[lead:]
	if lead == 0 && (len(rest) == 0 || rest[0] != mark) || text[len(text)-1] == ',' {
		return nil, false
	}
	plain = append(make([]byte, 0, len(text)), text[:len(text)-len(rest)]...)
	if separator, size := utf8.DecodeRune(rest); grouped && separator != rune(mark) && bytes.ContainsRune(thousands, separator) {
		for first := rest[:size]; bytes.HasPrefix(rest, first) && Digits(rest[size:]) == 3; rest = rest[size+3:] {
			plain = append(plain, rest[size:size+3]...)
		}
	}
	if len(rest) > 0 && rest[0] == mark {
		fraction := 1 + Digits(rest[1:])
		plain, rest = append(append(plain, '.'), rest[1:fraction]...), rest[fraction:]
	}
	if plain = append(plain, rest...); len(rest) == 0 || rest[0]|0x20 == 'e' {
		_, ok = Float(plain, 64)
	}
	return plain, ok
}

var thousands = []byte(",. '’\u00a0\u202f")

// Doubtful reports whether a number's only separator could as well be a decimal mark as set off its thousands.
func Doubtful(text []byte) bool {
	digits := unsigned(text)
	mark := len(digits) - 4
	return mark > 0 && mark <= 3 && (digits[mark] == '.' || digits[mark] == ',') &&
		digits[0] != '0' && Digits(digits) == mark && Digits(digits[mark+1:]) == 3
}
