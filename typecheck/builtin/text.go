package builtin

import "github.com/gfqlc/gfqlc/runtime/abi"

// Positions and lengths count code points. A negative one fails at run time, and one past the end is clamped.
var texts = []*Function{
	{
		Name: "||", Form: Operator, Example: "'gr' || 'aph' = 'graph'", Help: "Joins two strings or two lists.",
		Overloads: []Overload{on("add_string", aString, abi.String, abi.String), on("add_list", joined, abi.List, abi.List)},
	},
	{
		Name: "substring", Example: "substring('graph', 1, 3) = 'rap'", Defaults: []int64{ToEnd},
		Help:      "Gives the part of a string from a position, counted from 0, to its end or for a length.",
		Overloads: []Overload{failing("substring_string", aString, abi.String, abi.Int64, abi.Int64)},
	},
	{Name: "left", Example: "left('graph', 2) = 'gr'", Help: "Gives the first characters of a string."},
	{
		Name: "right", Example: "right('graph', 2) = 'ph'", Help: "Gives the last characters of a string.",
		Overloads: []Overload{failing("right_string", aString, abi.String, abi.Int64)},
	},
	{
		Name: "toLower", Aliases: []string{"lower"}, Example: "toLower('NÉE') = 'née'", Help: "Puts a string in lower case.",
		Overloads: []Overload{on("to_lower_string", aString, abi.String)},
	},
	{
		Name: "toUpper", Aliases: []string{"upper"}, Example: "toUpper('née') = 'NÉE'", Help: "Puts a string in upper case.",
		Overloads: []Overload{on("to_upper_string", aString, abi.String)},
	},
	{
		Name: "trim", Example: "trim(' a ') = 'a' AND trim(LEADING 'x' FROM 'xax') = 'ax'",
		Help: "Removes white space, or one character, from both ends, or from the LEADING or the TRAILING one.",
	},
	{
		Name: "bTrim", Example: "bTrim('xyaxy', 'yx') = 'a'", Help: "Removes white space, or the characters of a second string, from both ends.",
		Overloads: []Overload{on("trim_string", aString, abi.String), on("trim_characters", aString, abi.String, abi.String)},
	},
	{
		Name: "lTrim", Example: "lTrim(' a ') = 'a '", Help: "Does so at the start.",
		Overloads: []Overload{on("ltrim_string", aString, abi.String), on("ltrim_characters", aString, abi.String, abi.String)},
	},
	{
		Name: "rTrim", Example: "rTrim(' a ') = ' a'", Help: "Does so at the end.",
		Overloads: []Overload{on("rtrim_string", aString, abi.String), on("rtrim_characters", aString, abi.String, abi.String)},
	},
	{
		Name: "replace", Example: "replace('a-b-c', '-', '+') = 'a+b+c'",
		Help:      "Replaces every occurrence of the second string by the third.",
		Overloads: []Overload{on("replace_string", aString, abi.String, abi.String, abi.String)},
	},
	{
		Name: "split", Example: "split('a,b', ',') = ['a', 'b']",
		Help:      "Lists the parts between the occurrences of a separator, or the characters if that is empty.",
		Overloads: []Overload{on("split_string", someTexts, abi.String, abi.String)},
	},
}
