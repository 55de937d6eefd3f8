package function_test

import (
	"fmt"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/gfqlc/gfqlc/internal/temporal"
	"github.com/gfqlc/gfqlc/runtime"
)

// Each zone is tried on both sides of its changes in some years: long ago, now, and where only its yearly rule is left.
func TestZonesAgreeWithPackageTime(t *testing.T) {
	var table [][]any
	for number := 1; number < len(temporal.ZoneNames()); number++ {
		zone := temporal.Zone{Number: number}
		at := time.Date([]int{1800, 1944, 1996, 2024, 2040, 2090, 2400, 123456}[number%8], 2, 1, 0, 0, 0, 0, zone.Location())
		if _, change := at.ZoneBounds(); !change.IsZero() {
			at = change
		}
		for _, at := range []time.Time{at.Add(-1), at} {
			table = append(table, []any{at, runtime.DateTimeValue(at.Add(90 * time.Minute))})
		}
	}
	checkTable(t, "a + duration('PT90M')", table)
}

func TestCalendarsAcrossChangesOfTheClocks(t *testing.T) {
	berlin := func(text string) string { return text + "[Europe/Berlin]" }
	checkTable(t, "[toString(datetime(a) + duration(b)), toString(duration.between(datetime(a), datetime(a) + duration(b)))]", [][]any{
		{berlin("2024-03-30T12:00"), "P1D", []string{berlin("2024-03-31T12:00+02:00"), "P1D"}},
		{berlin("2024-03-30T12:00"), "PT24H", []string{berlin("2024-03-31T13:00+02:00"), "P1DT1H"}},
		{berlin("2024-03-31T02:30"), "PT0S", []string{berlin("2024-03-31T03:30+02:00"), "PT0S"}},
		{berlin("2024-10-27T02:30"), "PT1H", []string{berlin("2024-10-27T02:30+01:00"), "PT1H"}},
		{berlin("2024-10-27T02:30+01:00"), "PT-0.000000001S", []string{berlin("2024-10-27T02:29:59.999999999+01:00"), "PT-0.000000001S"}},
		{"+999999999-12-31T23:00Z", "PT1H", runtime.ErrOverflow},
	})
}

// The host's parser and the device's read the same texts alike, and refuse the same.
func TestParsersAgree(t *testing.T) {
	const (
		date   = `([+-][0-9]{1,5}|[12][09][0-9]{2})(-?(0[0-9]|12)(-?[0-3][0-9])?|-?W[0-5][0-3](-?[0-8])?|-?Q[1-5](-?[0-9]{2})?|-?[0-3][0-9]{2})?`
		clock  = `[0-2][0-4](:?[0-6]0(:?[0-5]9([.,][0-9]{0,9})?)?)?`
		offset = `(Z|[+-][01][0-9](:?[03]0(:07)?)?)?`
		number = `-?[0-9]{1,3}([.,][0-9]{1,9})?`
	)
	for name, c := range map[string]struct {
		kind    runtime.Kind
		pattern string
	}{
		"date": {runtime.KindDate, date}, "localtime": {runtime.KindLocalTime, "T?" + clock + "Z?"}, "time": {runtime.KindTime, clock + offset},
		"localdatetime": {runtime.KindLocalDateTime, date + "(T" + clock + ")?"},
		"datetime":      {runtime.KindDateTime, date + "(T" + clock + offset + `(\[(Europe/Oslo|UTC|America/Adak|Mars)\])?)?`},
		"duration":      {runtime.KindInterval, fmt.Sprintf(`-?[Pp]((%[1]s[YM])?(%[1]s[WD])?(T(%[1]s[HM])?(%[1]s[Ss])?)?|00[0-9]2-?[01]1-?[0-3]1(T%s)?)`, number, clock)},
	} {
		check(t, name+"(a)", func(text string) any {
			v, err := runtime.ParseValue(c.kind, text)
			if err != nil {
				return runtime.ErrArgument
			}
			return v
		}, domainOf(rapid.StringMatching(c.pattern), "", "T", "2015-07-21 "))
	}
}
