package runtime

import (
	"bytes"
	"fmt"
	"math/big"
	"regexp"

	"github.com/gfqlc/gfqlc/runtime/internal/failure"
)

// Interval is a span of time. Its parts stay apart because months differ in length.
type Interval struct {
	Months, Days, Microseconds int64
}

const (
	microsPerSecond = 1_000_000
	microsPerMinute = 60 * microsPerSecond
	microsPerHour   = 60 * microsPerMinute
)

// String returns the interval in ISO 8601, such as P1Y2M3DT4H5M6.5S. Each number carries its own sign.
func (i Interval) String() string { return string(i.appendText(nil)) }

// MarshalText returns the form of [Interval.String].
func (i Interval) MarshalText() ([]byte, error) { return i.appendText(nil), nil }

func (i Interval) appendText(b []byte) []byte {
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
	if i.Microseconds == 0 {
		return b
	}
	b = append(b, 'T')
	part(i.Microseconds/microsPerHour, 'H')
	part(i.Microseconds%microsPerHour/microsPerMinute, 'M')
	micros := i.Microseconds % microsPerMinute
	if micros == 0 {
		return b
	}
	if micros < 0 {
		b, micros = append(b, '-'), -micros
	}
	b = fmt.Appendf(b, "%d.%06d", micros/microsPerSecond, micros%microsPerSecond)
	return append(bytes.TrimSuffix(bytes.TrimRight(b, "0"), []byte(".")), 'S')
}

var intervalPattern = regexp.MustCompile(`^P(?:(-?\d{1,19})Y)?(?:(-?\d{1,19})M)?(?:(-?\d{1,19})W)?(?:(-?\d{1,19})D)?` +
	`(?:T(?:(-?\d{1,19})H)?(?:(-?\d{1,19})M)?(?:(-?\d{1,19}(?:\.\d{1,9})?)S)?)?$`)

// intervalUnits says, for each group of intervalPattern, which part of an Interval it adds to and how much.
var intervalUnits = [...]struct {
	part  int
	scale int64
}{{0, 12}, {0, 1}, {1, 7}, {1, 1}, {2, microsPerHour}, {2, microsPerMinute}, {2, microsPerSecond}}

// UnmarshalText reads the form of [Interval.String], and weeks.
func (i *Interval) UnmarshalText(text []byte) error {
	match := intervalPattern.FindSubmatch(text)
	if match == nil || bytes.HasSuffix(text, []byte("P")) || bytes.HasSuffix(text, []byte("T")) {
		return failure.New(ErrArgument, "%q is not an interval such as P1Y2M3DT4H5M6.5S", text)
	}
	var parts [3]big.Rat
	for group, unit := range intervalUnits {
		if n, ok := new(big.Rat).SetString(string(match[group+1])); ok {
			parts[unit.part].Add(&parts[unit.part], n.Mul(n, big.NewRat(unit.scale, 1)))
		}
	}
	for p := range parts {
		if !parts[p].IsInt() || !parts[p].Num().IsInt64() {
			return failure.New(ErrUnsupported, "an INTERVAL cannot hold %s exactly", text)
		}
	}
	*i = Interval{Months: parts[0].Num().Int64(), Days: parts[1].Num().Int64(), Microseconds: parts[2].Num().Int64()}
	return nil
}
