package literals

import (
	"math"
	"regexp"
	"strings"
	"time"

	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/runtime"
)

// temporals read the plain forms of temporal literals in data. In a query, the device builds such values.
var temporals = map[string]func(at source.Span, arg any) (any, *diag.Diagnostic){
	"date": dateLiteral, "datetime": timestampLiteral, "duration": intervalLiteral,
}

func dateLiteral(at source.Span, arg any) (any, *diag.Diagnostic) {
	instant, problem := instantOf(at, arg, 3)
	if problem != nil {
		return nil, problem
	}
	return runtime.DateOf(instant.Date()), nil
}

func timestampLiteral(at source.Span, arg any) (any, *diag.Diagnostic) {
	return instantOf(at, arg, len(instantKeys))
}

var (
	instantKeys = [...]string{"year", "month", "day", "hour", "minute", "second", "millisecond", "microsecond", "nanosecond"}
	instantText = regexp.MustCompile(`^\d{4}-\d\d-\d\d(T\d\d:\d\d(:\d\d(\.\d{1,6}0{0,3})?)?(?:Z|\+00:00)?)?$`)
)

// instantOf reads a string, or a map with some of the first count instantKeys.
func instantOf(at source.Span, arg any, count int) (time.Time, *diag.Diagnostic) {
	if text, ok := arg.(string); ok {
		match := instantText.FindStringSubmatch(text)
		layout := time.DateOnly
		switch {
		case match == nil || match[1] != "" && count < len(instantKeys):
			return time.Time{}, errForeignTemporal(at)
		case match[2] != "":
			layout += "T15:04:05"
		case match[1] != "":
			layout += "T15:04"
		}
		instant, err := time.Parse(layout, strings.TrimSuffix(strings.TrimSuffix(text, "Z"), "+00:00"))
		if err != nil {
			return instant, errTemporal(at)
		}
		return instant, nil
	}
	entries, _ := arg.(map[string]any)
	n, used := [len(instantKeys)]int{1: 1, 2: 1}, 0
	for i, key := range instantKeys[:count] {
		if part, ok := entries[key].(int64); ok && math.Abs(float64(part)) < 1e9 {
			n[i], used = int(part), used+1
		}
	}
	if zone := entries["timezone"]; zone == "Z" || zone == "UTC" || zone == "+00:00" {
		used++
	}
	if entries["year"] == nil || used < len(entries) || n[8]%1000 != 0 || n[0] < -9999 || n[0] > 9999 {
		return time.Time{}, errForeignTemporal(at)
	}
	if entries["day"] != nil && entries["month"] == nil {
		return time.Time{}, errDayAlone(at)
	}
	nanos := n[6]*1e6 + n[7]*1e3 + n[8]
	t := time.Date(n[0], time.Month(n[1]), n[2], n[3], n[4], n[5], nanos, time.UTC)
	if [...]int{t.Year(), int(t.Month()), t.Day(), t.Hour(), t.Minute(), t.Second()} != [6]int(n[:6]) || t.Nanosecond() != nanos {
		return t, errTemporal(at) // a part was carried into the next
	}
	return t, nil
}

func intervalLiteral(at source.Span, arg any) (any, *diag.Diagnostic) {
	var interval runtime.Interval
	if text, ok := arg.(string); ok && interval.UnmarshalText([]byte(text)) == nil {
		return interval, nil
	}
	entries, ok := arg.(map[string]any)
	if !ok {
		return nil, errForeignTemporal(at)
	}
	units := map[string]struct {
		total *int64
		scale int64
	}{
		"years": {&interval.Months, 12}, "quarters": {&interval.Months, 3}, "months": {&interval.Months, 1},
		"weeks": {&interval.Days, 7}, "days": {&interval.Days, 1},
		"hours": {&interval.Microseconds, 3600e6}, "minutes": {&interval.Microseconds, 60e6}, "seconds": {&interval.Microseconds, 1e6},
		"milliseconds": {&interval.Microseconds, 1e3}, "microseconds": {&interval.Microseconds, 1},
	}
	for key, value := range entries {
		unit, known := units[key]
		n, whole := value.(int64)
		if !known || !whole || math.Abs(float64(n)*float64(unit.scale)) > 1<<60 { // five such terms cannot overflow
			return nil, errForeignTemporal(at)
		}
		*unit.total += n * unit.scale
	}
	return interval, nil
}
