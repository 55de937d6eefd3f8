package chains

import (
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/internal/test/reference"
	"github.com/gfqlc/gfqlc/internal/test/reference/lists"
)

var (
	word    = regexp.MustCompile(`[A-Za-z_]\w*`)
	onlyOne = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	// symbols matches the words that cannot be a column's name.
	symbols = regexp.MustCompile(`^([A-Z]+|true|false|null)$`)
)

// evaluate gives a value for each row. A string is a column or Cypher, which package reference knows the meaning of.
func (in *interpreter) evaluate(expr any, rows []Row) []reference.Value {
	text, ok := expr.(string)
	if !ok {
		return slices.Repeat([]reference.Value{in.constant(expr)}, len(rows))
	}
	isColumn := onlyOne.MatchString(text) && !symbols.MatchString(text) ||
		slices.ContainsFunc(rows, func(row Row) bool { _, has := row[text]; return has })
	if isColumn || len(rows) == 0 {
		return lists.Map(rows, func(row Row) reference.Value { return row[text] })
	}
	// Every word becomes a variable, since a row lacks the columns that are null in it.
	variables := ""
	for _, name := range slices.Compact(slices.Sorted(slices.Values(word.FindAllString(text, -1)))) {
		if !symbols.MatchString(name) {
			variables += fmt.Sprintf(", $`all rows`[`row number`].`%s` AS `%[1]s`", name)
		}
	}
	params := reference.Map{"all rows": reference.List(lists.Map(rows, func(row Row) reference.Value { return row }))}
	maps.Copy(params, in.params)
	query := fmt.Sprintf("UNWIND range(0, %d) AS `row number` WITH `row number`%s RETURN `row number`, %s", len(rows)-1, variables, strings.ReplaceAll(text, "!=", "<>"))
	result, err := reference.Run(&reference.Graph{}, query, params, math.MaxInt)
	if err != nil {
		panic(bailout{err})
	} else if result.Arbitrary {
		panic(fail(ErrOpen, "the value of `%s`", text))
	}
	values := make([]reference.Value, len(rows))
	for _, row := range slices.Concat(result.Ties...) {
		values[row[0].(int64)] = row[1]
	}
	return values
}

func aggregate(function string, values []reference.Value) reference.Value {
	values = lists.Filter(values, func(v reference.Value) bool { return v != nil })
	function, distinct := strings.CutSuffix(function, "_distinct")
	if distinct {
		values = lists.Map(lists.Partition(values, Spell), func(equal []reference.Value) reference.Value { return equal[0] })
	}
	switch {
	case function == "count":
		return int64(len(values))
	case function == "collect":
		return reference.Bag(values)
	case function == "sum":
		return sum(values)
	case len(values) == 0:
		return nil
	case function == "min":
		return slices.MinFunc(values, order)
	case function == "max":
		return slices.MaxFunc(values, order)
	}
	total, _ := exact(sum(values)).Float64()
	return total / float64(len(values))
}

func sum(numbers []reference.Value) reference.Value {
	whole, rest := int64(0), 0.0
	for _, number := range numbers {
		if n, ok := number.(int64); ok {
			whole += n
		} else {
			rest += as[float64](number)
		}
	}
	if slices.ContainsFunc(numbers, func(number reference.Value) bool { _, ok := number.(float64); return ok }) {
		return float64(whole) + rest
	}
	return whole
}
