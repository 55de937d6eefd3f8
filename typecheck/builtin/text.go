package builtin

import "github.com/gfqlc/gfqlc/runtime/abi"

// Positions and lengths count code points. A negative one fails at run time, and one past the end is clamped.
var texts = []*Function{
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
		Name: "trim", Example: "trim(' a ') = 'a'", Help: "Removes white space from both ends.",
		Overloads: []Overload{on("trim_string", aString, abi.String)},
	},
	{
		Name: "lTrim", Example: "lTrim(' a ') = 'a '", Help: "Removes white space from the start.",
		Overloads: []Overload{on("ltrim_string", aString, abi.String)},
	},
	{
		Name: "rTrim", Example: "rTrim(' a ') = ' a'", Help: "Removes white space from the end.",
		Overloads: []Overload{on("rtrim_string", aString, abi.String)},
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
