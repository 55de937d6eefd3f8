package temporal

import (
	"bytes"
	"fmt"
	"math/big"
	"strings"
)

// Interval has the words of an INTERVAL. Nanos is from 0 to 999.
type Interval struct{ Months, Days, Micros, Nanos int64 }

// Unit is a unit of an interval: its key in a map, its letter in a text, and its worth in one of the three parts.
type Unit struct {
	Key    string
	Letter byte
	Part   int
	Worth  int64
}

// The parts of an interval, which stay apart.
const (
	Months = iota
	Days
	Nanos
)

// Units lists them from coarse to fine.
var Units = []Unit{
	{"years", 'Y', Months, 12}, {"quarters", 0, Months, 3}, {"months", 'M', Months, 1}, {"weeks", 'W', Days, 7}, {"days", 'D', Days, 1},
	{"hours", 'H', Nanos, 3600e9}, {"minutes", 'M', Nanos, 60e9}, {"seconds", 'S', Nanos, 1e9},
	{"milliseconds", 0, Nanos, 1e6}, {"microseconds", 0, Nanos, 1e3}, {"nanoseconds", 0, Nanos, 1},
}

// Sum adds amounts of units up, exactly.
type Sum struct{ parts [3]big.Rat }

// Add adds an amount of a unit.
func (s *Sum) Add(amount *big.Rat, u Unit) {
	s.parts[u.Part].Add(&s.parts[u.Part], new(big.Rat).Mul(amount, big.NewRat(u.Worth, 1)))
}

// carry returns the whole of a part, and moves its fraction to the next, in which one of it is worth so much.
func (s *Sum) carry(part int, worth *big.Rat) *big.Int {
	total := &s.parts[part]
	whole := new(big.Int).Quo(total.Num(), total.Denom())
	rest := new(big.Rat).Sub(total, new(big.Rat).SetInt(whole))
	s.parts[part+1].Add(&s.parts[part+1], rest.Mul(rest, worth))
	total.SetInt(whole)
	return whole
}

var daysPerMonth = big.NewRat(SecondsPerMonth, SecondsPerDay)

// Interval carries the fraction of the months to the days and that of the days to the time, which it rounds to the
// nearest nanosecond.
func (s *Sum) Interval() (Interval, error) {
	months := s.carry(Months, daysPerMonth)
	days := s.carry(Days, big.NewRat(SecondsPerDay*1e9, 1))
	total, _ := new(big.Int).SetString(s.parts[Nanos].FloatString(0), 10) // those are digits
	micros, nanos := new(big.Int).DivMod(total, big.NewInt(1000), new(big.Int))
	if !months.IsInt64() || !days.IsInt64() || !micros.IsInt64() {
		return Interval{}, fmt.Errorf("so long an interval %w", ErrInexact)
	}
	return Interval{months.Int64(), days.Int64(), micros.Int64(), nanos.Int64()}, nil
}

// ParseInterval reads P1Y2M3W4DT5H6M7S, whose numbers may have a sign and a fraction, or P0001-02-03T04:05:06.789.
func ParseInterval(text string) (Interval, error) {
	r := reader{rest: text}
	sign := int64(r.sign() | 1)
	r.refuse(!r.acceptLetter('P'))
	var sum Sum
	ahead := r.digitsAhead()
	if after := r.rest[ahead:]; ahead == 4 && strings.HasPrefix(after, "-") || ahead == 8 && (after == "" || after[0] == 'T') {
		r.positionalInterval(&sum, sign)
	} else {
		r.letteredInterval(&sum, sign)
	}
	if err := r.finish(text, "an interval such as P1Y2M3DT4H5M6.5S"); err != nil {
		return Interval{}, err
	}
	return sum.Interval()
}

func (r *reader) acceptLetter(capital byte) bool {
	return r.accept(string(capital)) || r.accept(string(capital+'a'-'A'))
}

func (r *reader) positionalInterval(sum *Sum, sign int64) {
	years := r.exactly(4)
	r.accept("-")
	months := r.exactly(2)
	r.accept("-")
	days := r.exactly(2)
	r.refuse(months > 12 || days > 31)
	sum.parts[Months].SetInt64(sign * int64(12*years+months))
	sum.parts[Days].SetInt64(sign * int64(days))
	if r.accept("T") {
		hours, minutes, seconds, nanos := r.clock()
		r.refuse(hours > 24 || max(minutes, seconds) > 60)
		sum.parts[Nanos].SetInt64(sign * int64(sinceMidnight(hours, minutes, seconds, nanos)))
	}
}

func (r *reader) letteredInterval(sum *Sum, sign int64) {
	// A longer number is too long in any unit, and would be slow to convert.
	const mostDigits = 30
	for units, inTime := Units, false; !r.malformed; {
		inTime = inTime || r.acceptLetter('T')
		sign, digits := sign*int64(r.sign()|1), r.rest[:r.digitsAhead()]
		r.rest = r.rest[len(digits):]
		r.refuse(digits == "")
		digits = strings.TrimLeft(digits, "0")
		amount, _ := new(big.Rat).SetString("0" + digits[:min(len(digits), mostDigits)] + ".0") // those are digits
		amount.Mul(amount.Add(amount, big.NewRat(int64(r.fraction()), 1e9)), big.NewRat(sign, 1))
		for len(units) > 0 && (units[0].Letter == 0 || (units[0].Part == Nanos) != inTime || !r.acceptLetter(units[0].Letter)) {
			units = units[1:]
		}
		if r.refuse(len(units) == 0); !r.malformed {
			sum.Add(amount, units[0])
			units = units[1:]
		}
		if r.rest == "" {
			break
		}
	}
}

// Append writes an interval in ISO 8601, such as P1Y2M3DT4H5M6.5S. Each number carries its own sign.
func (i Interval) Append(b []byte) []byte {
	const microsPerMinute = 60_000_000
	if i == (Interval{}) {
		return append(b, "PT0S"...)
	}
	part := func(n int64, unit byte) {
		if n != 0 {
			b = fmt.Appendf(b, "%d%c", n, unit)
		}
	}
	b = append(b, 'P')
	part(i.Months/12, 'Y')
	part(i.Months%12, 'M')
	part(i.Days, 'D')
	if i.Micros == 0 && i.Nanos == 0 {
		return b
	}
	if i.Micros < 0 && i.Nanos > 0 { // so that both have one sign
		i.Micros, i.Nanos = i.Micros+1, i.Nanos-1000
	}
	b = append(b, 'T')
	part(i.Micros/microsPerMinute/60, 'H')
	part(i.Micros/microsPerMinute%60, 'M')
	nanos := i.Micros%microsPerMinute*1000 + i.Nanos
	if nanos == 0 {
		return b
	}
	if nanos < 0 {
		b, nanos = append(b, '-'), -nanos
	}
	b = fmt.Appendf(b, "%d.%09d", nanos/1e9, nanos%1e9)
	return append(bytes.TrimSuffix(bytes.TrimRight(b, "0"), []byte(".")), 'S')
}
