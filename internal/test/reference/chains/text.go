package chains

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/gfqlc/gfqlc/internal/test/reference"
)

// The bits of Python's flags for regular expressions.
const (
	ignoreCase = 2
	multiline  = 8
	dotAll     = 16
)

// innerLineFeed stands for those that do not end the text. Python takes it for white space too.
const innerLineFeed = "\x1e"

var (
	// tokens takes apart the patterns that the fuzzer draws, which have no shorthand inside a class.
	tokens     = regexp.MustCompile(`\\.|\[[^\]]*\]|.`)
	shorthands = map[string]string{
		`\d`: `\p{Nd}`, `\D`: `\P{Nd}`, `\w`: `[\pL\pN_]`, `\W`: `[^\pL\pN_]`, `\s`: `[\t-\r\x1c-\x1f\x85\pZ]`, `\S`: `[^\t-\r\x1c-\x1f\x85\pZ]`,
	}
)

// asPython makes RE2 answer as Python would. Without re.M, `$` holds before the last line feed only, so the others are disguised.
func asPython(text, pattern string, bits int64) (string, string) {
	if bits&multiline == 0 && text != "" {
		text = strings.ReplaceAll(text[:len(text)-1], "\n", innerLineFeed) + text[len(text)-1:]
	}
	return text, tokens.ReplaceAllStringFunc(pattern, func(token string) string {
		switch {
		case token == "$":
			return "(?m:$)"
		case token == "." && bits&dotAll == 0:
			return "[^\n" + innerLineFeed + "]"
		}
		return cmp.Or(shorthands[token], token)
	})
}

func search(text string, p Object, pattern reference.Value) bool {
	if list, ok := pattern.(reference.List); ok {
		return slices.ContainsFunc(list, func(item reference.Value) bool { return search(text, p, item) })
	}
	tag, bits := p.Tag(), field(p, "flags", int64(0))
	source := as[string](pattern)
	if tag == "Startswith" || tag == "Endswith" || !p.flag("regex", true) {
		return find(text, source, tag, p.flag("case", true))
	}
	if !p.flag("case", true) {
		bits |= ignoreCase
	}
	text, source = asPython(text, source, bits)
	flags := strings.Repeat("i", bit(bits&ignoreCase != 0)) + strings.Repeat("m", bit(bits&multiline != 0)) + strings.Repeat("s", bit(bits&dotAll != 0))
	source = "(?" + flags + ":" + source + ")"
	if tag != "Contains" {
		source = `\A` + source
	}
	if tag == "Fullmatch" {
		source += `\z`
	}
	found, err := regexp.MatchString(source, text)
	if err != nil {
		panic(fail(reference.ErrUnsupported, "%v", err))
	}
	return found
}

func find(text, part, tag string, sameCase bool) bool {
	fold, test := func(s string) string { return strings.ReplaceAll(reference.Lower(s), "ς", "σ") }, strings.HasPrefix
	switch tag {
	case "Contains":
		fold, test = reference.Upper, strings.Contains
	case "Endswith":
		test = strings.HasSuffix
	}
	if !sameCase {
		text, part = fold(text), fold(part)
	}
	return test(text, part)
}

func inClass(text, class string) bool {
	some := func(test func(rune) bool) bool { return strings.ContainsFunc(text, test) }
	all := func(test func(rune) bool) bool { return text != "" && !some(func(c rune) bool { return !test(c) }) }
	switch class {
	case "IsAlpha":
		return all(unicode.IsLetter)
	case "IsAlnum":
		return all(func(c rune) bool { return unicode.IsLetter(c) || unicode.IsNumber(c) })
	case "IsDecimal":
		return all(unicode.IsDigit)
	case "IsDigit": // Go has no table of the digits that are not decimal, so these stand for them
		return all(func(c rune) bool { return unicode.IsDigit(c) || strings.ContainsRune("¹²³", c) })
	case "IsNumeric":
		return all(unicode.IsNumber)
	case "IsSpace":
		return all(unicode.IsSpace)
	case "IsLower":
		return some(unicode.IsLower) && !some(unicode.IsUpper)
	case "IsUpper":
		return some(unicode.IsUpper) && !some(unicode.IsLower)
	case "IsTitle":
		runs := strings.FieldsFunc(text, func(c rune) bool { return !unicode.IsLower(c) && !unicode.IsUpper(c) })
		return len(runs) > 0 && !slices.ContainsFunc(runs, func(run string) bool { return strings.LastIndexFunc(run, unicode.IsUpper) != 0 })
	}
	panic(fail(reference.ErrUnsupported, "the predicate `%s` on a string", class))
}
