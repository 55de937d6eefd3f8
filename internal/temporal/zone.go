package temporal

import (
	_ "embed" // for the names
	"fmt"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // for a machine without a database of its own
)

// zoneNames has the names of the IANA database. A name's position, from 1, is its number in values and in saved
// graphs, so new names go at the end.
//
//go:embed zones.txt
var zoneNames string

// ZoneNames lists the named zones by their numbers. The first is empty.
var ZoneNames = sync.OnceValue(func() []string { return append([]string{""}, strings.Fields(zoneNames)...) })

// NamesOfUTC stand for no offset and no named zone.
var NamesOfUTC = []string{"Z", "UTC", "GMT", "Etc/UTC"}

var zoneNumbers = sync.OnceValue(func() map[string]int {
	numbers := map[string]int{}
	for number, name := range ZoneNames()[1:] {
		numbers[name] = number + 1
	}
	for _, name := range NamesOfUTC {
		numbers[name] = 0
	}
	return numbers
})

// MaxOffset bounds the seconds that a clock is ahead of UTC, or behind it.
const MaxOffset = 18 * 60 * 60

// Zone is an offset from UTC in seconds, or a named zone.
type Zone struct {
	// Number is a position in ZoneNames, or 0.
	Number int
	// Offset may be UnknownOffset for a named zone.
	Offset int
}

// UnknownOffset is the Offset of a named zone that no instant goes with.
const UnknownOffset = 1 << 18

// NoZone is the zone of a local time.
var NoZone = Zone{Offset: UnknownOffset}

// ZoneShift is the place of a zone's number in its Code.
const ZoneShift = 20

// Code returns the zone as one integer, which is how expressions pass it on.
func (z Zone) Code() int64 { return int64(z.Number)<<ZoneShift + int64(z.Offset) }

// ParseZone reads a name, or an offset such as +01:00.
func ParseZone(text string) (Zone, error) {
	if number, ok := zoneNumbers()[text]; ok && number == 0 {
		return Zone{}, nil
	} else if ok {
		return Zone{number, UnknownOffset}, nil
	}
	r := reader{rest: text}
	if z := (Zone{Offset: r.offset()}); z != NoZone && r.done() {
		return z, nil
	}
	return NoZone, fmt.Errorf("%.60q is not a time zone such as Europe/Berlin or +01:00", text)
}

// String is the inverse of ParseZone.
func (z Zone) String() string {
	switch {
	case z.Number != 0:
		return ZoneNames()[z.Number]
	case z.Offset == 0:
		return "UTC"
	default:
		return string(AppendOffset(nil, z.Offset))
	}
}

// ZoneOf returns the zone of a time. A location that is not named in the database counts as its offset.
func ZoneOf(t time.Time) Zone {
	_, offset := t.Zone()
	if number := zoneNumbers()[t.Location().String()]; number != 0 {
		// A fixed zone may bear any name.
		if _, ruled := t.In(Zone{Number: number}.Location()).Zone(); ruled == offset {
			return Zone{number, offset}
		}
	}
	return Zone{Offset: offset}
}

var locations sync.Map

// Location returns the zone as package time has it.
func (z Zone) Location() *time.Location {
	if z.Number != 0 {
		z.Offset = 0
	} else if z.Offset == 0 {
		return time.UTC
	}
	if known, ok := locations.Load(z); ok {
		return known.(*time.Location)
	}
	location := time.FixedZone("", z.Offset)
	if z.Number != 0 {
		var err error
		if location, err = time.LoadLocation(ZoneNames()[z.Number]); err != nil {
			panic(err) // package tzdata has every name
		}
	}
	locations.Store(z, location)
	return location
}

// At returns an instant in the zone. Its offset, if known, wins over this machine's rules, which may be of another age.
func (z Zone) At(seconds, nanos int64) time.Time {
	t := time.Unix(seconds, nanos).In(z.Location())
	if _, offset := t.Zone(); offset != z.Offset && z.Offset != UnknownOffset {
		return t.In(Zone{Offset: z.Offset}.Location())
	}
	return t
}

// Resolve returns the instant at which the zone's clocks show a local time, which is given as if it were in UTC.
// Where clocks change, a time that is skipped or repeated has the earlier offset, as in Java.
func (z Zone) Resolve(local time.Time) time.Time {
	location := z.Location()
	shifted := func(offset int) time.Time { return local.Add(-time.Duration(offset) * time.Second).In(location) }
	if z.Offset != UnknownOffset {
		return shifted(z.Offset)
	}
	_, before := shifted(SecondsPerDay).Zone()
	_, after := shifted(before).Zone()
	if _, settled := shifted(after).Zone(); settled == after {
		return shifted(after)
	}
	return shifted(before)
}
