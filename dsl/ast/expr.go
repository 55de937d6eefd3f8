package ast

// Expr is an expression.
type Expr interface {
	Node
	expr()
}

func (*Literal) expr()              {}
func (*Variable) expr()             {}
func (*Param) expr()                {}
func (*Paren) expr()                {}
func (*List) expr()                 {}
func (*Map) expr()                  {}
func (*MapProjection) expr()        {}
func (*Property) expr()             {}
func (*Index) expr()                {}
func (*Slice) expr()                {}
func (*HasLabels) expr()            {}
func (*Unary) expr()                {}
func (*Binary) expr()               {}
func (*Comparison) expr()           {}
func (*IsNull) expr()               {}
func (*IsTyped) expr()              {}
func (*Subject) expr()              {}
func (*SubjectTest) expr()          {}
func (*Call) expr()                 {}
func (*Case) expr()                 {}
func (*Comprehension) expr()        {}
func (*Quantifier) expr()           {}
func (*Reduce) expr()               {}
func (*Pattern) expr()              {}
func (*PatternComprehension) expr() {}
func (*Subquery) expr()             {}

// Literal is a constant. A minus sign before a number is part of it.
type Literal struct {
	At
	// Value is nil, a bool, an int64, a float64 or a string.
	Value any
}

// Variable uses a variable.
type Variable struct{ *Name }

// Param uses a parameter.
type Param struct {
	At
	Name string
}

// Paren is an expression in parentheses.
type Paren struct {
	At
	X Expr
}

// Unparen returns e without the parentheses around it.
func Unparen(e Expr) Expr {
	for {
		paren, ok := e.(*Paren)
		if !ok {
			return e
		}
		e = paren.X
	}
}

// List is a list of items.
type List struct {
	At
	Items []Expr
}

// Map is a map of entries.
type Map struct {
	At
	Entries []Entry
}

// Entry is a key with its value. In a MapProjection, Value is nil for ".key".
type Entry struct {
	Key   *Name
	Value Expr
}

// MapProjection is X {.key, key: value, variable}, with ".*" if All is set.
type MapProjection struct {
	At
	X       *Variable
	All     bool
	Entries []Entry
}

// Property is X.Key.
type Property struct {
	At
	X   Expr
	Key *Name
}

// Index is X[Index].
type Index struct {
	At
	X, Index Expr
}

// Slice is X[From..To]. Either bound may be nil.
type Slice struct {
	At
	X, From, To Expr
}

// HasLabels is X:A&B, or X IS A&B.
type HasLabels struct {
	At
	X      Expr
	Labels LabelExpr
}

// Operator is an operator. Its Text is in upper case, with one space between words, and != is <>.
type Operator struct {
	At
	Text string
}

// Unary is NOT, + or - before X.
type Unary struct {
	At
	Op Operator
	X  Expr
}

// Binary is an operator other than a comparison between X and Y.
type Binary struct {
	At
	Op   Operator
	X, Y Expr
}

// Comparison is a chain such as a < b <= c. It has one operand more than operators.
type Comparison struct {
	At
	Operands []Expr
	Ops      []Operator
}

// IsNull is X IS NULL, or X IS NOT NULL.
type IsNull struct {
	At
	X   Expr
	Not bool
}

// IsTyped is X IS :: Type, or X IS NOT :: Type.
type IsTyped struct {
	At
	X    Expr
	Not  bool
	Type *ValueType
}

// ValueType is the type in an IsTyped.
type ValueType struct {
	At
	// Name is the usual one, in upper case, if the type has several.
	Name string
	// Of is the type of a LIST's items, or the alternatives of an ANY that lists some.
	Of      []*ValueType
	NotNull bool
}

// Call calls a function.
type Call struct {
	At
	// Name holds the dots of a name such as date.truncate, and NameAt is where it stands.
	Name     string
	NameAt   At
	Distinct bool
	// Star is set for count(*), which has no Args.
	Star bool
	Args []Expr
}

// Case is CASE. Subject and Else may be nil.
type Case struct {
	At
	Subject Expr
	Arms    []Arm
	Else    Expr
}

// Arm is WHEN .. THEN. Only a Case with a subject has several expressions after one WHEN.
type Arm struct {
	When []Expr
	Then Expr
}

// SubjectTest is a test after WHEN that leaves out its first operand, as in WHEN > 3. A Subject stands there in Test.
type SubjectTest struct {
	At
	Test Expr
}

// Subject stands for the subject of the innermost Case. It lies at the operator that follows it.
type Subject struct{ At }

// Loop is "Name IN List WHERE Where". Where may be nil.
type Loop struct {
	Name        *Name
	List, Where Expr
}

// Comprehension is [x IN list WHERE condition | Value]. Value may be nil.
type Comprehension struct {
	At
	Loop
	Value Expr
}

// Quantifier is all, any, none or single, which Word spells in lower case.
type Quantifier struct {
	At
	Word string
	Loop
}

// Reduce is reduce(Total = Start, x IN list | Step).
type Reduce struct {
	At
	Total *Name
	Start Expr
	Loop
	Step Expr
}

// PatternComprehension is [pattern WHERE condition | Value].
type PatternComprehension struct {
	At
	Match *Match
	Value Expr
}

// Subquery is exists, count or collect, which Word spells in lower case, before clauses in braces. Bare patterns
// stand as a Match.
type Subquery struct {
	At
	Word    string
	Clauses []Clause
}
