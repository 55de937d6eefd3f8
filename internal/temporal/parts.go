package temporal

import (
	"errors"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"
)

// lowerKeys copies the map in a call such as date({year: 1984}), whose keys may be in any case.
func lowerKeys(entries map[string]any) map[string]any {
	lower := make(map[string]any, len(entries))
	for key, value := range entries {
		lower[strings.ToLower(key)] = value
	}
	return lower
}

func errUnused(entries map[string]any) error {
	if len(entries) == 0 {
		return nil
	}
	return fmt.Errorf("there is no use for this `%s` here", slices.Min(slices.Collect(maps.Keys(entries))))
}

// IntervalOf makes an interval from amounts of units, each an int64 or a float64. A float counts as it is written.
func IntervalOf(entries map[string]any) (Interval, error) {
	var sum Sum
	entries = lowerKeys(entries)
	for _, u := range Units {
		var amount *big.Rat
		switch n := entries[u.Key].(type) {
		case int64:
			amount = big.NewRat(n, 1)
		case float64:
			amount, _ = new(big.Rat).SetString(strconv.FormatFloat(n, 'g', -1, 64)) // nil unless it is finite
		}
		if amount != nil {
			sum.Add(amount, u)
			delete(entries, u.Key)
		}
	}
	if err := errUnused(entries); err != nil {
		return Interval{}, err
	}
	return sum.Interval()
}

// MomentOf makes a moment from its parts, each an int64 but for the string timezone. Without a date, it is a time of day.
func MomentOf(entries map[string]any, hasDate bool) (m Moment, err error) {
	p := parts{entries: lowerKeys(entries)}
	m = Moment{Local: time.Unix(0, 0).UTC(), Zone: NoZone}
	if hasDate {
		m.Local = p.date()
	}
	left := len(p.entries)
	hour, minute, second := p.within("hour", 0, 23), p.within("minute", 0, 59), p.within("second", 0, 59)
	nanos := 1e6*p.within("millisecond", 0, 999) + 1e3*p.within("microsecond", 0, 999_999) + p.within("nanosecond", 0, 999_999_999)
	p.check(nanos < 1e9)
	m.Local, m.HasTime = m.Local.Add(sinceMidnight(hour, minute, second, nanos)), len(p.entries) < left
	if name, ok := p.entries["timezone"].(string); ok {
		m.Zone, err = ParseZone(name)
		delete(p.entries, "timezone")
	}
	return m, errors.Join(p.err, err, errUnused(p.entries))
}

// parts holds the entries that are not used yet, and the first mistake.
type parts struct {
	entries map[string]any
	err     error
}

func (p *parts) check(ok bool) {
	if !ok && p.err == nil {
		p.err = errors.New("a part is out of range")
	}
}

// within takes an integer out. One that is absent is the least.
func (p *parts) within(key string, least, most int64) int {
	n, ok := p.entries[key].(int64)
	if !ok {
		return int(least)
	}
	delete(p.entries, key)
	p.check(n >= least && n <= most)
	return int(n)
}

func (p *parts) date() (date time.Time) {
	has := func(key string) bool { return p.entries[key] != nil }
	if !has("year") {
		p.err = errors.New("a date needs a `year`")
	}
	var ok bool
	switch year := p.within("year", -MaxYear, MaxYear); {
	case has("week"):
		date, ok = dateInWeek(year, p.within("week", 1, 53), p.within("dayofweek", 1, 7))
	case has("quarter"):
		date, ok = dateInPeriod(year, p.within("quarter", 1, 4), 3, p.within("dayofquarter", 1, 92))
	case has("month"):
		date, ok = dateInPeriod(year, p.within("month", 1, 12), 1, p.within("day", 1, 31))
	default:
		date, ok = dateInPeriod(year, 1, 12, p.within("ordinalday", 1, 366))
	}
	p.check(ok)
	return date
}
