package parse

import (
	"testing"
	"time"

	"github.com/gfqlc/gfqlc/internal/temporal"
)

func TestInstant(t *testing.T) {
	for want, texts := range map[string][]string{
		"2024-03-31T00:00:00Z": {
			"2024-03-31", "2024/3/31", "2024.03.31", "31/03/2024", "3/31/2024", "31.3.2024", "31. 3. 2024", "31-03-2024", "31 Mar 2024",
			"31-MAR-2024", "March 31, 2024", "Mar. 31st 2024", "Sunday, 31 March 2024", "2024-Mar-31", "3/31/2024 12:00 AM",
		},
		"2024-04-03T00:00:00Z": {"03.04.2024"},
		"2024-03-31T14:30:00Z": {
			"2024-03-31T14:30", "2024-03-31 16:30:00+02", "3/31/2024, 2:30:00\u202fPM", "Sun, 31 Mar 2024 14:30:00 GMT", "31.03.2024 14:30:00,000",
			"2024-03-31t14:30:00z", "31/03/2024  14:30", "3/31/2024 2:30 p.m.", "2024-03-31 16:30:00 +0200 CEST",
		},
		"": {
			"2023-02-29", "2024-01-32", "2024-01-00", "2024-13-01", "13/13/2024", "0/0/2024", "3/31/24", "31/03-2024", "31 03 2024", "Ma 31 2024", "31 Marsh 2024",
			"2024-03-31 24:00", "2024-03-31 13:00 PM", "2024-03-31 14:30 CET", "2024-03-31x", "Monday morning", "12345678",
		},
	} {
		for _, text := range texts {
			got := ""
			if at, ok := Instant([]byte(text), 0); ok {
				got = at.In(temporal.Zone{}).UTC().Format(time.RFC3339)
			}
			if got != want {
				t.Errorf("%q: got %q, want %q", text, got, want)
			}
		}
	}
}

func TestTimesWhereClocksChange(t *testing.T) {
	for text, want := range map[[2]string]string{
		{"2024-07-01T12:00", "Europe/Berlin"}: "10:00", {"2024-10-27T02:30", "Europe/Berlin"}: "00:30", {"2024-10-27T12:00", "Europe/Berlin"}: "11:00",
		{"2024-03-10T02:30", "America/New_York"}: "07:30", {"2024-07-01T12:00Z", "America/New_York"}: "12:00",
	} {
		zone, err := temporal.ParseZone(text[1])
		if at, _ := Instant([]byte(text[0]), 0); err != nil || at.In(zone).UTC().Format("15:04") != want {
			t.Errorf("%s: got %v, %v, want %s in UTC", text, at.In(zone), err, want)
		}
	}
}

func TestOrdersThatADateFits(t *testing.T) {
	for text, want := range map[string]Order{
		"03/04/2024": DayFirst | MonthFirst, "13/04/2024": DayFirst, "04/13/2024": MonthFirst, "04/04/2024": 0, "2024/03/04": 0,
	} {
		if at, _ := Instant([]byte(text), 0); at.Fits != want {
			t.Errorf("%s fits %b, want %b", text, at.Fits, want)
		}
	}
	if at, ok := Instant([]byte("13/04/2024"), MonthFirst); ok {
		t.Errorf("the thirteenth month gave %v", at)
	}
}

func TestInt(t *testing.T) {
	for text, want := range map[string]int64{
		"12.0": 12, "12.000000": 12, "1e+05": 100_000, "-1.2E+07": -12_000_000, "7.000000000000000000e+00": 7, "9.9999999999e+10": 99_999_999_999,
	} {
		if got, ok := Int([]byte(text)); !ok || got != want {
			t.Errorf("%s: got %d, %v", text, got, ok)
		}
	}
	for _, text := range []string{"12.000", "12.", ".0", "12e3", "1.5e+00", "1.00000000000000000001e+00", "1.23457E+11", "1e-05", "1x5e+05", "e+05"} {
		if got, ok := Int([]byte(text)); ok {
			t.Errorf("%s: got %d", text, got)
		}
	}
}

func TestPlain(t *testing.T) {
	for text, want := range map[string][2]string{
		"1,234.5": {"1234.5", ""}, "-1.234,5": {"", "-1234.5"}, "1,234": {"1234", "1.234"}, "1'234'567": {"1234567", "1234567"},
		"0,123": {"", "0.123"}, "1,23,456": {"", ""}, "1234,567": {"", "1234.567"}, "1 234,567,890": {"", ""}, "1,5e3": {"", "1.5e3"},
	} {
		for i, mark := range []byte(".,") {
			plain, ok := Plain([]byte(text), mark)
			if ok != (want[i] != "") || ok && string(plain) != want[i] {
				t.Errorf("%q with the mark %q: got %q, %v, want %q", text, mark, plain, ok, want[i])
			}
		}
	}
}
