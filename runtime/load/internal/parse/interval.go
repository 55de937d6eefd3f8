package parse

import (
	"math/big"
	"regexp"
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/internal/temporal"
)

// The bounds on digits keep the conversions quick.
var (
	wordedPart = regexp.MustCompile(`^([-+]?\d{1,20}(?:\.\d{1,20})?) ?([a-z]+),? *`)
	clockPart  = regexp.MustCompile(`^([-+]?)(\d{1,20}):([0-5]\d):([0-5]\d(?:\.\d{1,9})?)$`)

	shortUnits = strings.NewReplacer("mons", "months", "mins", "minutes", "secs", "seconds")
)

// WordedInterval reads an interval as databases, pandas and Python write one: 1 year 2 mons 3 days 04:05:06.5. Each part has
// its own sign. A clock needs its seconds, since 04:05 may be hours or minutes.
func WordedInterval(text []byte) (sum *temporal.Sum, ok bool) {
	sum = new(temporal.Sum)
	add := func(number, unit string) bool {
		i := slices.IndexFunc(temporal.Units, func(u temporal.Unit) bool { return u.Key == unit })
		if i >= 0 {
			amount, _ := new(big.Rat).SetString(number) // a pattern has found a number
			sum.Add(amount, temporal.Units[i])
		}
		return i >= 0
	}
	for rest := strings.ToLower(string(text)); rest != ""; {
		if clock := clockPart.FindStringSubmatch(rest); clock != nil {
			return sum, add(clock[1]+clock[2], "hours") && add(clock[1]+clock[3], "minutes") && add(clock[1]+clock[4], "seconds")
		}
		part := wordedPart.FindStringSubmatch(rest)
		if part == nil || !add(part[1], shortUnits.Replace(strings.TrimSuffix(part[2], "s")+"s")) {
			return nil, false
		}
		rest = rest[len(part[0]):]
	}
	return sum, len(text) > 0
}
