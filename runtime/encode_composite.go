package runtime

import (
	"time"

	"github.com/gfqlc/gfqlc/internal/fixed"
	"github.com/gfqlc/gfqlc/internal/temporal"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/internal/failure"
)

// fit converts a value that is not null to the kind of a type, where the two are numbers or instants. It leaves any
// other as it is.
func fit(v Value, t *abi.Type) (Value, error) {
	have, want := v.Kind(), Kind(t.Kind.Wide())
	switch {
	case want == KindFloat && have == KindInt:
		return FloatValue(float64(v.Int())), nil
	case want == KindFloat && have == KindDecimal:
		if _, err := v.fixed(); err != nil {
			return v, err
		}
		return FloatValue(v.Decimal().InexactFloat64()), nil
	case want == KindInt && have == KindDecimal:
		d, err := fitDecimal(v, t, abi.PackedPrecision+1)
		digits, fits := d.Word()
		if err == nil && !fits {
			err = errDoesNotFit(v, t)
		}
		return IntValue(digits), err
	case want == KindDecimal && (have == KindInt || have == KindFloat || have == KindDecimal):
		precision := t.Precision
		if t.Kind == abi.Uint64 {
			precision = abi.MaxPrecision
		}
		d, err := fitDecimal(v, t, precision)
		if err == nil && t.Kind == abi.Uint64 && d.High != 0 {
			err = errDoesNotFit(v, t)
		}
		return fixedValue(d), err
	case have == KindDateTime && t.Kind == abi.Any && !t.Variant, (have == KindDateTime || have == KindTimestamp) && want == KindTimestamp:
		if v = TimestampValue(cut(v.DateTime(), t.Unit)); v.box != timestampBox {
			return v, errDoesNotFit(v, new(abi.Of(abi.Timestamp)))
		}
	case (have == KindDateTime || have == KindTimestamp) && want == KindDateTime && t.Zone != "":
		zone, err := temporal.ParseZone(t.Zone)
		return DateTimeValue(cut(v.DateTime(), t.Unit).In(zone.Location())), err
	case have == KindTimestamp && want == KindDateTime:
		return DateTimeValue(v.DateTime()), nil
	}
	return v, nil
}

func errDoesNotFit(v Value, t *abi.Type) error {
	return failure.New(ErrOverflow, "%.60s does not fit in %v", v.String(), t.NotNull())
}

// fitDecimal gives a number the scale of a type, unless the precision is 0. It never rounds.
func fitDecimal(v Value, t *abi.Type, precision int) (fixed.Decimal, error) {
	d, err := v.fixed()
	if err != nil || precision == 0 {
		return d, err
	}
	if d, ok := d.Rescale(precision, t.Scale); ok {
		return d, nil
	}
	return d, errDoesNotFit(v, t)
}

// cut drops what is finer than a unit, as database drivers do.
func cut(t time.Time, unit abi.Unit) time.Time {
	nanos := 1000
	switch unit {
	case abi.Second:
		nanos = 1e9
	case abi.Millisecond:
		nanos = 1e6
	case abi.Nanosecond:
		return t
	case abi.Microsecond:
	}
	return t.Add(-time.Duration(t.Nanosecond() % nanos))
}

// words returns those of a composite value or an interval, as package abi describes them.
func (v Value) words() ([]int64, error) {
	const lastDate = 365_241_780_471 // of the year 999,999,999
	inDay := func(t LocalTime) bool { return t >= 0 && t < nanosPerDay }
	isOffset := func(seconds int) bool { return max(seconds, -seconds) <= temporal.MaxOffset }
	var words []int64
	var ok bool
	switch v.Kind() {
	case KindBlob:
		return blobWords(v.text), nil
	case KindDecimal:
		d, err := v.fixed()
		return []int64{d.High, int64(d.Low), int64(d.Scale)}, err
	case KindInterval:
		i, fits := v.Interval().words()
		if words, ok = []int64{i.Months, i.Days, i.Micros}, fits; i.Nanos != 0 {
			words = append(words, i.Nanos)
		}
	case KindLocalTime:
		words, ok = []int64{int64(v.word)}, inDay(v.LocalTime())
	case KindTime:
		t := v.Time()
		words, ok = []int64{int64(t.Local) - int64(t.Offset)*1e9, int64(t.Offset)}, inDay(t.Local) && isOffset(t.Offset)
	case KindLocalDateTime:
		t := v.LocalDateTime()
		words = []int64{int64(t.Date)*secondsPerDay + int64(t.Time/1e9), int64(t.Time % 1e9)}
		ok = inDay(t.Time) && t.Date >= DateOf(-temporal.MaxYear, 1, 1) && t.Date <= lastDate
	default:
		t := v.DateTime()
		zone := temporal.ZoneOf(t)
		words = []int64{t.Unix(), int64(t.Nanosecond()), int64(zone.Offset), int64(zone.Number)}
		ok = isOffset(zone.Offset) && max(t.Year(), -t.Year()) <= temporal.MaxYear
	}
	if !ok {
		return nil, failure.New(ErrOverflow, "a part of this %v is out of range", v.Kind())
	}
	return words, nil
}

// composite lays out a composite value or an interval.
func (e *encoder) composite(v Value, t *abi.Type) (uint64, error) {
	words, err := v.words()
	switch fine := v.Kind() == KindInterval && len(words) > 3; {
	case err != nil:
		return 0, err
	case fine && t.Kind == abi.Interval && t.Unit != abi.Nanosecond:
		return 0, failure.New(ErrUnsupported, "an INTERVAL holds whole microseconds, not %v; declare an INTERVAL_NS", v)
	case (fine || v.Kind() != KindInterval) && t.Kind == abi.Any && !t.Variant:
		return 0, failure.New(ErrUnsupported, "an ANY cannot hold the %v %.60s; declare a VARIANT", v.Kind(), v.String())
	}
	s := e.objects.AddSequence(len(words))
	for i, word := range words {
		e.objects.Set(s, i, uint64(word), abi.Int64)
	}
	return e.objects.Addr(s), nil
}

// pack returns the cell of a value that is not null, in a column whose type IsPacked.
func pack(v Value, t *abi.Type) (uint64, error) {
	if t.Kind == abi.DateTime && (v.Kind() == KindDateTime || v.Kind() == KindTimestamp) {
		at := cut(v.DateTime(), t.Unit)
		if t.Unit == abi.Nanosecond && time.Unix(0, at.UnixNano()).Equal(at) {
			return uint64(at.UnixNano()), nil
		} else if t.Unit != abi.Nanosecond && time.UnixMicro(at.UnixMicro()).Equal(at) {
			return uint64(at.UnixMicro()), nil
		}
		return 0, errDoesNotFit(v, t)
	}
	v, err := fit(v, t)
	switch {
	case err != nil:
		return 0, err
	case v.Kind() != Kind(t.Kind.Wide()):
		return 0, errKind(v, t)
	case v.Kind() == KindDecimal:
		d, err := v.fixed()
		return d.Low, err
	}
	_, err = v.words()
	return v.word, err
}

// unpack is the inverse of pack, but leaves an instant in UTC.
func unpack(word uint64, t *abi.Type) Value {
	switch {
	case t.Kind == abi.Uint64:
		return UintValue(word)
	case t.Kind == abi.Decimal:
		return fixedValue(fixed.Of(int64(word), t.Scale))
	case t.Kind == abi.LocalTime:
		return LocalTimeValue(LocalTime(word))
	case t.Unit == abi.Nanosecond:
		return Value{word: word, box: nanosecondsBox}
	default:
		return Value{word: word, box: timestampBox}
	}
}
