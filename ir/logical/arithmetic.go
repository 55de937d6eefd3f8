package logical

import "github.com/gfqlc/gfqlc/typecheck/typed"

// Arithmetic applies -, * or / to two counts.
func Arithmetic(operator string, x, y *typed.Expr) *typed.Expr {
	return smallArithmetic(map[string]string{"-": "subtract_int", "*": "multiply_int", "/": "divide_int"}[operator], operator, x, y)
}
