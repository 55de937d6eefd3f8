package dataset

import (
	"fmt"

	"github.com/shopspring/decimal"

	"github.com/gfqlc/gfqlc/internal/test/reference"
	"github.com/gfqlc/gfqlc/runtime"
)

// extended gives the literal and the Go value of a decimal, a time, an interval or a BLOB. For anything else the literal is empty.
func extended(v reference.Value) (literal string, value any) {
	switch v := v.(type) {
	case reference.Decimal:
		return "decimal('" + string(v) + "')", decimal.RequireFromString(string(v))
	case reference.Blob:
		for _, c := range []byte(v) {
			literal += fmt.Sprintf(`\\x%02X`, c)
		}
		return "blob('" + literal + "')", []byte(v)
	case reference.Interval:
		return "duration('" + v.String() + "')", runtime.Interval{Months: v.Months, Days: v.Days, Nanoseconds: v.Nanos}
	case reference.Moment:
		t := v.Time()
		return v.Kind + "('" + v.String() + "')", map[string]any{
			"datetime": t, "localdatetime": runtime.LocalDateTimeOf(t),
			"time": runtime.Time{Local: runtime.LocalTimeOf(t), Offset: v.Offset}, "localtime": runtime.LocalTimeOf(t),
		}[v.Kind]
	}
	return "", v
}
