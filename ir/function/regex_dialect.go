package function

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"
	"sync"
)

// A dialect gives meaning to what engines write alike but read differently. The syntax is RE2's in each.
type dialect struct {
	name string
	// classes has what stands between the brackets for those of \d, \s and \w that differ from RE2's. \b follows \w.
	classes map[byte]string
	// dollarTakesLineFeed lets $ match before a line feed that ends the text.
	dollarTakesLineFeed bool
	shorthands          func() *pattern
}

var (
	re2 = newDialect("", nil, false)
	// U+0345 is a mark, but folds to a letter. Without it here, (?i)\W would take that letter.
	python      = newDialect("_python", map[byte]string{'d': `\p{Nd}`, 's': `\t-\r\x1c-\x1f\x85\pZ`, 'w': `_\x{345}\pL\pN`}, true)
	pythonASCII = newDialect("_python_ascii", map[byte]string{'s': `\t-\r -\x20`}, true)
)

func newDialect(name string, classes map[byte]string, dollarTakesLineFeed bool) *dialect {
	d := &dialect{name: name, classes: classes, dollarTakesLineFeed: dollarTakesLineFeed}
	d.shorthands = sync.OnceValue(func() *pattern { return shorthandsOf(d) })
	return d
}

// escapesAndClasses finds quoted text, escapes, and whole classes.
var escapesAndClasses = regexp.MustCompile(`(?s)\\Q.*?(?:\\E|$)|\\.|\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]\\])*\]`)

// translate writes out the classes that RE2 would read in its own way.
func (d *dialect) translate(text string) string {
	return escapesAndClasses.ReplaceAllStringFunc(text, func(part string) string {
		if part[0] == '[' {
			return escapes.ReplaceAllStringFunc(part, d.items)
		}
		if items := d.items(part); items != part {
			return "[" + items + "]"
		}
		return part
	})
}

// items formats an escape for use inside a class.
func (d *dialect) items(escape string) string {
	const toLower = 'a' - 'A'
	if class, ok := d.classes[escape[1]]; ok {
		return class
	}
	class, ok := d.classes[escape[1]+toLower]
	if !ok {
		return escape
	}
	var others strings.Builder
	for ranges := rangesOf("^" + class); len(ranges) > 0; ranges = ranges[2:] {
		fmt.Fprintf(&others, `\x{%x}-\x{%x}`, ranges[0], ranges[1])
	}
	return others.String()
}

// rangesOf gives the first and the last code point of each range of a class, in ascending order.
func rangesOf(items string) []rune {
	class, err := syntax.Parse("["+items+"]", syntax.Perl)
	if err != nil {
		panic(err)
	}
	return class.Rune
}
