package arrowform

import (
	"iter"
	"math"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// intervalForm takes a duration if that holds all the values exactly. It holds no days, which are not always 24 hours.
// The formats' own intervals would, but polars refuses a file with Arrow's, and pandas reads Parquet's as bytes.
func (to Target) intervalForm(t abi.Type, values iter.Seq[runtime.Value]) Form {
	timeOnly, wholeMicros, inNanos := true, true, true
	for v := range values {
		i := v.Interval()
		if to == memoryTarget {
			i = daysAsTime(i)
		}
		_, fits := nanoseconds(i)
		timeOnly, wholeMicros, inNanos = timeOnly && i.Months == 0 && i.Days == 0, wholeMicros && i.Nanoseconds == 0, inNanos && fits
	}
	if !wholeMicros {
		t.Unit = abi.Nanosecond
	}
	switch {
	case timeOnly && inNanos && t.Unit == abi.Nanosecond:
		return to.durationForm(arrow.Nanosecond)
	case timeOnly && wholeMicros:
		return to.durationForm(arrow.Microsecond)
	default:
		return to.textForm(t)
	}
}

func (to Target) durationForm(unit arrow.TimeUnit) Form {
	form := plain(&arrow.DurationType{Unit: unit})
	if to == Parquet {
		form.Type = arrow.PrimitiveTypes.Int64
	}
	return form
}

// daysAsTime counts a day as 24 hours, as a timedelta does. It leaves an interval as it is if that could overflow.
func daysAsTime(i runtime.Interval) runtime.Interval {
	const day, half = int64(24 * time.Hour / time.Microsecond), math.MaxInt64 / 2
	if -half/day <= i.Days && i.Days <= half/day && -half <= i.Microseconds && i.Microseconds <= half {
		i.Days, i.Microseconds = 0, i.Microseconds+i.Days*day
	}
	return i
}

// nanoseconds returns the time of an interval, if that fits.
func nanoseconds(i runtime.Interval) (_ int64, fits bool) {
	nanos := i.Microseconds*1000 + i.Nanoseconds
	whole, rest := nanos/1000, nanos%1000
	if rest < 0 {
		whole--
	}
	return nanos, whole == i.Microseconds
}

// duration returns an interval in the unit of its form.
func duration(i runtime.Interval, as Form) int64 {
	if i = daysAsTime(i); as.Meant.(*arrow.DurationType).Unit == arrow.Microsecond {
		return i.Microseconds
	}
	nanos, _ := nanoseconds(i)
	return nanos
}
