package function

import (
	"time"

	"github.com/gfqlc/gfqlc/internal/fixed"
	"github.com/gfqlc/gfqlc/internal/temporal"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// Literal returns the constant of an expression that IsLiteral.
func Literal(e *value.Env, literal *typed.Expr) value.Value {
	return literals[literal.Overloads[0].ID](Call{Env: e, Exprs: literal.Args})
}

// The checker has read each of these texts, so none gives an error.
var literals = family{
	"decimal_literal": func(c Call) value.Value {
		d, _ := fixed.Parse(c.Exprs[0].Text)
		digits := value.Limbs{c.B.U64(d.Low), c.B.U64(uint64(d.High))}
		return value.Decimal{Digits: digits, Scale: c.B.I64(int64(d.Scale)), Most: len(d.Digits().String())}.Value()
	},
	"interval_literal": func(c Call) value.Value {
		i, _ := temporal.ParseInterval(c.Exprs[0].Text)
		return interval{c.B.I64(i.Months), c.B.I64(i.Days), c.B.I64(i.Micros), c.B.I64(i.Nanos)}.value(c.Env)
	},
	"timestamp_literal": func(c Call) value.Value {
		m, _ := temporal.ParseDateTime(c.Exprs[0].Text)
		return asTimestamp(c.B.I64(m.Instant().UnixMicro()))
	},
	"localtime_literal":     momentLiteral(abi.LocalTime, temporal.ParseTime),
	"time_literal":          momentLiteral(abi.Time, temporal.ParseTime),
	"localdatetime_literal": momentLiteral(abi.LocalDateTime, temporal.ParseDateTime),
	"datetime_literal":      momentLiteral(abi.DateTime, temporal.ParseDateTime),
}

func momentLiteral(kind abi.Kind, parse func(string) (temporal.Moment, error)) implementation {
	return func(c Call) value.Value {
		m, _ := parse(c.Exprs[0].Text)
		at := m.Instant()
		zone := temporal.ZoneOf(at)
		date, seconds := value.FloorDivide(c.B.I64(at.Unix()+int64(zone.Offset)), secondsPerDay)
		clock := seconds.Times(int64(time.Second)).Plus(int64(at.Nanosecond()))
		return moment{date, clock, value.Zone{Offset: c.B.I64(int64(zone.Offset)), Number: c.B.I64(int64(zone.Number))}}.as(kind)
	}
}
