package runtime

import "github.com/gfqlc/gfqlc/internal/temporal"

// Interval is a span of time. Its parts stay apart because months differ in length.
type Interval struct {
	Months, Days, Microseconds int64
	// Nanoseconds add to the microseconds. In a result they are from 0 to 999.
	Nanoseconds int64
}

// words carries the nanoseconds that make microseconds. It reports false if those overflow.
func (i Interval) words() (_ temporal.Interval, ok bool) {
	nanos := (i.Nanoseconds%1000 + 1000) % 1000
	carried := i.Nanoseconds / 1000
	if i.Nanoseconds%1000 < 0 {
		carried--
	}
	micros := i.Microseconds + carried
	return temporal.Interval{Months: i.Months, Days: i.Days, Micros: micros, Nanos: nanos}, (micros < i.Microseconds) == (carried < 0)
}

// String returns the interval in ISO 8601, such as P1Y2M3DT4H5M6.5S. Each number carries its own sign.
func (i Interval) String() string { return string(i.appendText(nil)) }

// MarshalText returns the form of [Interval.String].
func (i Interval) MarshalText() ([]byte, error) { return i.appendText(nil), nil }

func (i Interval) appendText(b []byte) []byte {
	words, _ := i.words()
	return words.Append(b)
}

// UnmarshalText reads ISO 8601.
func (i *Interval) UnmarshalText(text []byte) error {
	return unmarshalText(text, KindInterval, i, Value.Interval)
}
