// Package fixed has the host's form of a DECIMAL: its digits in 128 bits, and a scale.
package fixed

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"math/bits"
	"strconv"
	"strings"

	"github.com/gfqlc/gfqlc/runtime/abi"
)

// Decimal is the integer of High and Low, in two's complement, divided by ten to the power of Scale. It has at most
// abi.MaxPrecision digits, and as many decimals.
type Decimal struct {
	High  int64
	Low   uint64
	Scale int
}

// ErrTooLong is for a number that no Decimal holds.
var ErrTooLong = errors.New("a DECIMAL has at most 38 digits")

// Of returns the decimal of digits that fit a word.
func Of(digits int64, scale int) Decimal { return Decimal{digits >> 63, uint64(digits), scale} }

// Word returns the digits, if they fit a word.
func (d Decimal) Word() (digits int64, fits bool) { return int64(d.Low), int64(d.Low)>>63 == d.High }

func (d Decimal) negatedIf(minus bool) Decimal {
	if minus {
		low, borrow := bits.Sub64(0, d.Low, 0)
		d.High, d.Low = -d.High-int64(borrow), low
	}
	return d
}

// powers holds those of ten.
var powers = func() (p [abi.MaxPrecision + 1]Decimal) {
	p[0].Low = 1
	for i := range abi.MaxPrecision {
		p[i+1] = p[i].withDigit(0)
	}
	return p
}()

// withDigit appends a digit to a number that is not negative and has room for it.
func (d Decimal) withDigit(digit uint64) Decimal {
	high, low := bits.Mul64(d.Low, 10)
	low, carry := bits.Add64(low, digit, 0)
	return Decimal{10*d.High + int64(high+carry), low, d.Scale}
}

// Fits reports whether d has at most so many digits.
func (d Decimal) Fits(precision int) bool {
	d, bound := d.negatedIf(d.High < 0), powers[precision]
	return uint64(d.High) < uint64(bound.High) || d.High == bound.High && d.Low < bound.Low
}

// Rescale gives d another scale, if that loses nothing and leaves it at most so many digits.
func (d Decimal) Rescale(precision, scale int) (_ Decimal, ok bool) {
	minus := d.High < 0
	for d = d.negatedIf(minus); d.Scale > scale; d.Scale-- {
		low, rest := bits.Div64(uint64(d.High)%10, d.Low, 10)
		if rest != 0 {
			return d, false
		}
		d.High, d.Low = d.High/10, low
	}
	for ; d.Scale < scale; d.Scale++ {
		if !d.Fits(abi.MaxPrecision - 1) {
			return d, false
		}
		d = d.withDigit(0)
	}
	return d.negatedIf(minus), d.Fits(precision)
}

// Parse reads a number with an optional sign, point and exponent. It keeps the decimals that are written, as far as
// there is room for zeros.
func Parse(text string) (Decimal, error) {
	mantissa, exponent := text, 0
	var err error
	if at := strings.IndexAny(text, "eE"); at >= 0 {
		mantissa = text[:at]
		exponent, err = strconv.Atoi(text[at+1:])
	}
	unsigned, minus := strings.CutPrefix(mantissa, "-")
	if !minus {
		unsigned = strings.TrimPrefix(unsigned, "+")
	}
	whole, fraction, _ := strings.Cut(unsigned, ".")
	if err != nil || whole == "" && fraction == "" || strings.Trim(whole, "0123456789") != "" || strings.Trim(fraction, "0123456789") != "" {
		return Decimal{}, fmt.Errorf("%.60q is not a decimal number", text)
	}
	digits := strings.TrimLeft(whole+fraction, "0")
	scale := len(fraction) - min(max(exponent, math.MinInt32), math.MaxInt32)
	if digits == "" {
		return Decimal{Scale: min(max(scale, 0), abi.MaxPrecision)}, nil
	}
	for ; max(len(digits), scale) > abi.MaxPrecision && digits[len(digits)-1] == '0'; scale-- {
		digits = digits[:len(digits)-1]
	}
	if max(len(digits), len(digits)-scale, scale) > abi.MaxPrecision {
		return Decimal{}, ErrTooLong
	}
	d := Decimal{Scale: max(scale, 0)}
	for _, c := range digits {
		d = d.withDigit(uint64(c - '0'))
	}
	for ; scale < 0; scale++ {
		d = d.withDigit(0)
	}
	return d.negatedIf(minus), nil
}

// FromFloat returns the shortest decimal that reads back as a float.
func FromFloat(x float64) (Decimal, error) { return Parse(strconv.FormatFloat(x, 'g', -1, 64)) }

// Digits returns d without its point.
func (d Decimal) Digits() *big.Int {
	n := big.NewInt(d.High)
	return n.Add(n.Lsh(n, 64), new(big.Int).SetUint64(d.Low))
}

// String writes every decimal, and no exponent.
func (d Decimal) String() string {
	word, fits := d.Word()
	text := strconv.FormatInt(word, 10)
	if !fits {
		text = d.Digits().String()
	}
	if d.Scale == 0 {
		return text
	}
	digits := strings.TrimPrefix(text, "-")
	sign := text[:len(text)-len(digits)]
	digits = strings.Repeat("0", max(0, d.Scale+1-len(digits))) + digits
	return sign + digits[:len(digits)-d.Scale] + "." + digits[len(digits)-d.Scale:]
}
