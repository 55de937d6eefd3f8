package runtime

import (
	"math"
	"strconv"

	"github.com/shopspring/decimal"

	"github.com/gfqlc/gfqlc/internal/fixed"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/internal/failure"
)

// decimalBoxes are for decimals whose digits are the value's word, by scale.
var decimalBoxes = func() (boxes [abi.MaxPrecision + 1]box) {
	for scale := range boxes {
		boxes[scale] = box{KindDecimal, scale}
	}
	return boxes
}()

func fixedValue(d fixed.Decimal) Value {
	if digits, fits := d.Word(); fits {
		return Value{word: uint64(digits), box: &decimalBoxes[d.Scale]}
	}
	return boxed(KindDecimal, d)
}

// DecimalValue returns a DECIMAL. Parameters and columns refuse one of more than 38 digits.
func DecimalValue(v decimal.Decimal) Value {
	if d, err := fixed.Parse(v.Coefficient().String() + "e" + strconv.Itoa(int(v.Exponent()))); err == nil {
		return fixedValue(d)
	}
	return boxed(KindDecimal, v)
}

// UnscaledValue returns the DECIMAL of a 128-bit integer, of whose digits scale are decimals. That is how Arrow and
// Parquet hold one. It allocates nothing for up to 18 digits.
func UnscaledValue(high int64, low uint64, scale int) Value {
	d := fixed.Decimal{High: high, Low: low, Scale: scale}
	if scale < 0 || scale > abi.MaxPrecision || !d.Fits(abi.MaxPrecision) {
		return DecimalValue(decimal.NewFromBigInt(d.Digits(), int32(-scale)))
	}
	return fixedValue(d)
}

// UintValue returns an integer or, above the greatest INT64, a DECIMAL.
func UintValue[T ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64](v T) Value {
	if uint64(v) > math.MaxInt64 {
		return fixedValue(fixed.Decimal{Low: uint64(v)})
	}
	return IntValue(int64(v))
}

// fixed returns a number of any kind as a decimal. A float counts as it prints.
func (v Value) fixed() (fixed.Decimal, error) {
	switch held := v.box.held.(type) {
	case int:
		return fixed.Of(int64(v.word), held), nil
	case fixed.Decimal:
		return held, nil
	case decimal.Decimal:
		return fixed.Decimal{}, failure.New(ErrOverflow, "%v", fixed.ErrTooLong)
	}
	if v.Kind() == KindInt {
		return fixed.Of(v.Int(), 0), nil
	}
	d, err := fixed.FromFloat(v.Float())
	if err != nil {
		return d, failure.New(ErrOverflow, "%g does not fit in DECIMAL", v.Float())
	}
	return d, nil
}

func fromFixed(d fixed.Decimal) decimal.Decimal {
	if digits, fits := d.Word(); fits {
		return decimal.New(digits, int32(-d.Scale))
	}
	return decimal.NewFromBigInt(d.Digits(), int32(-d.Scale))
}

// Decimal returns a DECIMAL. Its exponent says how many decimals it has.
func (v Value) Decimal() decimal.Decimal {
	if d, err := v.as(KindDecimal).fixed(); err == nil {
		return fromFixed(d)
	}
	return unbox[decimal.Decimal](v, KindDecimal)
}

func (v Value) decimalText() string {
	if d, err := v.fixed(); err == nil {
		return d.String()
	}
	const longestExponent = 100
	d := v.Decimal()
	if max(d.Exponent(), -d.Exponent()) > longestExponent {
		return d.Coefficient().String() + "e" + strconv.Itoa(int(d.Exponent()))
	}
	return d.StringFixed(max(0, -d.Exponent()))
}

func (c Cell) fixed() fixed.Decimal {
	return fixed.Decimal{High: c.part(KindDecimal, 0), Low: uint64(c.part(KindDecimal, 1)), Scale: int(c.part(KindDecimal, 2))}
}

// Decimal returns a DECIMAL. Its exponent says how many decimals it has.
func (c Cell) Decimal() decimal.Decimal { return fromFixed(c.fixed()) }

// Uint returns a UINT64.
func (c Cell) Uint() uint64 { return c.fixed().Low }
