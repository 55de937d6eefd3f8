package diag

import "strings"

// Code names a kind of diagnostic. A code keeps its meaning for good, and docs/diagnostics.md explains each.
type Code string

// Syntax.
const (
	UnexpectedToken Code = "G0001"
	Unterminated    Code = "G0002"
	BadCharacter    Code = "G0003"
	BadNumber       Code = "G0004"
	BadEscape       Code = "G0005"
	BadDirective    Code = "G0006"
	BadClauseOrder  Code = "G0007"
	BadLiteral      Code = "G0008"
)

// Schemas and data scripts.
const (
	Redeclared    Code = "G0101"
	UnknownType   Code = "G0102"
	UnknownTable  Code = "G0103"
	BadKey        Code = "G0104"
	BadTable      Code = "G0105"
	BadCopyOption Code = "G0106"
	BadCreate     Code = "G0107"
	BadFunction   Code = "G0108"
)

// Names.
const (
	UnknownVariable Code = "G0201"
	UnknownLabel    Code = "G0202"
	UnknownRelType  Code = "G0203"
	UnknownProperty Code = "G0204"
	UnknownFunction Code = "G0205"
	AlreadyBound    Code = "G0206"
	BadColumn       Code = "G0207"
	UntypedParam    Code = "G0208"
	UnknownGraph    Code = "G0209"
)

// Types.
const (
	WrongType     Code = "G0301"
	NoOverload    Code = "G0302"
	ArgumentCount Code = "G0303"
	Incomparable  Code = "G0304"
	BadArgument   Code = "G0305"
)

// Patterns and clauses.
const (
	ImpossiblePattern  Code = "G0401"
	BadPattern         Code = "G0402"
	MisplacedAggregate Code = "G0403"
	Ungrouped          Code = "G0404"
	BadRowCount        Code = "G0405"
	BadUnion           Code = "G0406"
)

// Chains.
const (
	BadChain       Code = "G0501"
	UnknownInChain Code = "G0502"
	BadChainOption Code = "G0503"
)

// Warnings.
const (
	CartesianProduct Code = "G0801"
	EndlessRange     Code = "G0802"
	ComparedWithNull Code = "G0803"
	PathToItself     Code = "G0804"
)

// What is valid, but beyond gfqlc.
const (
	UnsupportedFeature Code = "G0901"
	LimitExceeded      Code = "G0902"
)

func (c Code) class() Class {
	switch {
	case strings.HasPrefix(string(c), "G08"):
		return ClassWarning
	case strings.HasPrefix(string(c), "G09"):
		return ClassUnsupported
	default:
		return ClassError
	}
}
