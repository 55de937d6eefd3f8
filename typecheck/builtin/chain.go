package builtin

import (
	"strings"

	"github.com/gfqlc/gfqlc/runtime/abi"
)

// The Internal functions that give an integer unchanged, and fail if their condition says that there is a cycle.
const (
	// ForbidCycle takes the cycle for a mistake, and RefuseCycle for something unsupported.
	ForbidCycle = "forbid cycle"
	RefuseCycle = "refuse cycle"
)

// The Internal functions that are =~ with the meaning that Python gives a pattern, without and with re.ASCII.
const (
	PythonMatch      = "match"
	PythonASCIIMatch = "match in ASCII"
)

// RoundToFloat is the Internal function that gives the nearest FLOAT.
const RoundToFloat = "round to FLOAT"

// The character classes of chains are named as their predicates are, and mean what Python's string methods do.
var ofChains = []*Function{
	characterClass("Alpha", "letters"),
	characterClass("Alnum", "letters and numerals"),
	characterClass("Decimal", "decimal digits"),
	characterClass("Digit", "digits, raised and circled ones too"),
	characterClass("Numeric", "numerals"),
	characterClass("Space", "white space"),
	characterClass("Lower", "lower-case letters and what has no case"),
	characterClass("Upper", "capitals and what has no case"),
	characterClass("Title", "words that start with their only capital"),
	{
		Name: PythonMatch, Form: Internal, Help: "Tests whether a pattern of Python's matches a whole string.",
		Overloads: []Overload{failing("matches_python", aBool, abi.String, abi.String)},
	},
	{
		Name: PythonASCIIMatch, Form: Internal, Help: "Is the same, with classes that know only ASCII.",
		Overloads: []Overload{failing("matches_python_ascii", aBool, abi.String, abi.String)},
	},
	{Name: RoundToFloat, Form: Internal, Help: "Gives the nearest float of 32 bits.", Overloads: []Overload{on("round_to_float", aFloat, abi.Double)}},
	{
		Name: ForbidCycle, Form: Internal, Help: "Gives a level, unless the graph has a cycle that it must not have.",
		Overloads: []Overload{failing("forbid_cycle", anInt, abi.Int64, abi.Bool)},
	},
	{
		Name: RefuseCycle, Form: Internal, Help: "Gives a level, unless the graph has a cycle that would have to be cut.",
		Overloads: []Overload{failing("refuse_cycle", anInt, abi.Int64, abi.Bool)},
	},
}

func characterClass(name, what string) *Function {
	return &Function{
		Name: "Is" + name, Form: Internal, Help: "Tests whether a string is made of " + what + ".",
		Overloads: []Overload{on("is_"+strings.ToLower(name), aBool, abi.String)},
	}
}
