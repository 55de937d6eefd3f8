package temporal

import (
	"slices"
	"time"
)

// Rules give the offset of a named zone at any instant, in a form that a kernel can hold.
type Rules struct {
	// Changes ascend. The first stands for all earlier times.
	Changes []Change
	// Yearly, unless it is nil, has the two changes of every year from the last of Changes on.
	Yearly []YearlyChange
}

// Change is an instant, in seconds from 1970, and the offset from then on.
type Change struct{ At, Offset int64 }

// YearlyChange falls on one day of the week, such as the last Sunday of March.
type YearlyChange struct {
	// Earliest is the seconds from the start of March to the change, in a year where that day's number, counted from
	// 1970, leaves Phase when divided by 7. In other years the change comes up to six days later.
	Earliest, Phase, Offset int64
}

func (y YearlyChange) in(year int) Change {
	march := firstOfMarch(year)
	return Change{(march+((y.Phase-march)%7+7)%7)*SecondsPerDay + y.Earliest, y.Offset}
}

func firstOfMarch(year int) int64 {
	return time.Date(year, time.March, 1, 0, 0, 0, 0, time.UTC).Unix() / SecondsPerDay
}

// The database lists no single change after these years, in which March starts on every day of the week.
const firstModelYear, modelYears = 2101, 12

// RulesOf returns the rules of a named zone. Package time does not show the rule by which a zone goes on for ever, so
// that is read off some years in the far future.
func RulesOf(number int) Rules {
	changes := changesBefore(Zone{Number: number}.Location(), firstOfMarch(firstModelYear+modelYears)*SecondsPerDay)
	first := slices.IndexFunc(changes, func(c Change) bool { return c.At >= firstOfMarch(firstModelYear)*SecondsPerDay })
	if first < 0 || len(changes)-first != 2*modelYears {
		return Rules{Changes: changes}
	}
	yearly := make([]YearlyChange, 2)
	for i, c := range changes[first:] {
		march := firstOfMarch(firstModelYear + i/2)
		if after := c.At - march*SecondsPerDay; i < 2 || after < yearly[i%2].Earliest {
			yearly[i%2] = YearlyChange{after, march % 7, c.Offset}
		}
	}
	for year := firstModelYear - 1; first > 2 && changes[first-2] == yearly[0].in(year) && changes[first-1] == yearly[1].in(year); year-- {
		first -= 2
	}
	return Rules{changes[:first+1], yearly}
}

func changesBefore(location *time.Location, end int64) (changes []Change) {
	for t := time.Date(1700, 1, 1, 0, 0, 0, 0, location); t.Unix() < end; {
		if _, offset := t.Zone(); changes == nil || changes[len(changes)-1].Offset != int64(offset) {
			changes = append(changes, Change{t.Unix(), int64(offset)})
		}
		switch _, next := t.ZoneBounds(); {
		case next.IsZero():
			return changes
		case next.After(t):
			t = next
		default: // on the last day of a leap year, ZoneBounds gives that day's start
			t = t.Add(24 * time.Hour)
		}
	}
	return changes
}
