package batches

import (
	"slices"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal256"

	"github.com/gfqlc/gfqlc/runtime"
)

// decimalTexts formats the cells of an array of decimals, and is nil for any other. It goes from the unscaled digits,
// since arrow-go's own formatting passes through a float.
func decimalTexts(a arrow.Array) func(row int) string {
	var unscaled func(row int) string
	switch a := a.(type) {
	case *array.Decimal32:
		unscaled = func(row int) string { return strconv.FormatInt(int64(a.Value(row)), 10) }
	case *array.Decimal64:
		unscaled = func(row int) string { return strconv.FormatInt(int64(a.Value(row)), 10) }
	case *array.Decimal128:
		unscaled = func(row int) string { return a.Value(row).BigInt().String() }
	case *array.Decimal256:
		unscaled = func(row int) string { return a.Value(row).BigInt().String() }
	default:
		return nil
	}
	scale := int(a.DataType().(arrow.DecimalType).GetScale())
	return func(row int) string { return scaled(unscaled(row), scale) }
}

// decimalsAsText gives decimals, or lists of them, as text. It is nil for any other array.
func decimalsAsText(a arrow.Array) cell {
	switch a := a.(type) {
	case *array.Dictionary:
		if values := decimalsAsText(a.Dictionary()); values != nil {
			return orNull(a, func(row int) runtime.Value { return values(a.GetValueIndex(row)) })
		}
	case array.ListLike:
		if items := decimalsAsText(a.ListValues()); items != nil {
			return orNull(a, listCells(a, items))
		}
	}
	if texts := decimalTexts(a); texts != nil {
		return orNull(a, func(row int) runtime.Value { return runtime.StringValue(texts(row)) })
	}
	return nil
}

// longFraction reports whether decimalValue has left a fraction as text, in a value or among its items.
func longFraction(v runtime.Value) bool {
	return v.Kind() == runtime.KindString && strings.Contains(v.Text(), ".") ||
		v.Kind() == runtime.KindList && slices.ContainsFunc(v.List(), longFraction)
}

func scaled(unscaled string, scale int) string {
	switch {
	case max(scale, -scale) > decimal256.MaxPrecision:
		return unscaled + "e" + strconv.Itoa(-scale)
	case scale <= 0 && unscaled == "0":
		return unscaled
	case scale <= 0:
		return unscaled + strings.Repeat("0", -scale)
	}
	digits := strings.TrimPrefix(unscaled, "-")
	sign := unscaled[:len(unscaled)-len(digits)]
	digits = strings.Repeat("0", max(0, scale+1-len(digits))) + digits
	return sign + digits[:len(digits)-scale] + "." + digits[len(digits)-scale:]
}

// decimalValue returns a number that prints with the digits of the text, or else the text.
func decimalValue(text string) runtime.Value {
	// A float keeps any so many digits. A longer whole number may be a key, which a float cannot be trusted with.
	const floatDigits = 15
	whole, fraction, isScaled := strings.Cut(text, ".")
	if isScaled && len(strings.TrimPrefix(whole, "-")) <= floatDigits {
		f, _ := strconv.ParseFloat(text, 64) // it is in range
		if len(text) <= floatDigits || strconv.FormatFloat(f, 'f', -1, 64) == strings.TrimSuffix(strings.TrimRight(text, "0"), ".") {
			return runtime.FloatValue(f)
		}
	}
	if n, err := strconv.ParseInt(whole, 10, 64); err == nil && strings.Trim(fraction, "0") == "" {
		return runtime.IntValue(n)
	}
	return runtime.StringValue(text)
}
