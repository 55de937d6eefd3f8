package batches

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/shopspring/decimal"

	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// decimalType leaves each value its own scale where a column's precision or scale is beyond those of a DECIMAL.
func decimalType(t arrow.DecimalType) abi.Type {
	precision, scale := int(t.GetPrecision()), int(t.GetScale())
	if scale < 0 {
		precision, scale = precision-scale, 0
	}
	if precision = max(precision, scale); precision < 1 || precision > abi.MaxPrecision {
		return abi.Of(abi.Decimal)
	}
	return abi.DecimalOf(precision, scale)
}

// decimalCells is nil for an array of anything but decimals.
func decimalCells(a arrow.Array) cell {
	t, ok := a.DataType().(arrow.DecimalType)
	if !ok {
		return nil
	}
	scale := int(t.GetScale())
	word := func(digits int64) runtime.Value { return runtime.UnscaledValue(digits>>63, uint64(digits), scale) }
	switch a := a.(type) {
	case *array.Decimal32:
		return func(row int) runtime.Value { return word(int64(a.Value(row))) }
	case *array.Decimal64:
		return func(row int) runtime.Value { return word(int64(a.Value(row))) }
	case *array.Decimal128:
		return func(row int) runtime.Value {
			return runtime.UnscaledValue(a.Value(row).HighBits(), a.Value(row).LowBits(), scale)
		}
	default:
		wide := a.(*array.Decimal256)
		return func(row int) runtime.Value {
			return runtime.DecimalValue(decimal.NewFromBigInt(wide.Value(row).BigInt(), -t.GetScale()))
		}
	}
}
