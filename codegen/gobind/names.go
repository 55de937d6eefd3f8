package gobind

import (
	"fmt"
	"go/token"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// nameSet is a set of Go names that are taken.
type nameSet struct{ taken map[string]bool }

func newNameSet(reserved ...string) *nameSet {
	s := &nameSet{taken: map[string]bool{}}
	for _, name := range reserved {
		s.taken[name] = true
	}
	return s
}

// pick takes the first free candidate or, failing that, the last with a number.
func (s *nameSet) pick(candidates ...string) string {
	name := candidates[0]
	for i := 1; s.taken[name]; i++ {
		if i < len(candidates) {
			name = candidates[i]
		} else {
			name = candidates[len(candidates)-1] + strconv.Itoa(i-len(candidates)+2)
		}
	}
	s.taken[name] = true
	return name
}

var initialisms = newNameSet("API", "CPU", "DNS", "GPU", "HTML", "HTTP", "ID", "IP", "JSON", "SQL", "URI", "URL", "UUID", "XML")

// words splits a name at whatever is neither letter nor digit, and where its case rises: HTTPServer_id2 has the
// words HTTP, Server and id2.
func words(name string) []string {
	var all []string
	for _, field := range strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		runes, start := []rune(field), 0
		for i := 1; i < len(runes); i++ {
			endsCapitals := i+1 < len(runes) && unicode.IsLower(runes[i+1]) && string(runes[i+1:]) != "s"
			if unicode.IsUpper(runes[i]) && (!unicode.IsUpper(runes[i-1]) || endsCapitals) {
				all, start = append(all, string(runes[start:i])), i
			}
		}
		all = append(all, string(runes[start:]))
	}
	return all
}

// exported turns any text into an exported identifier in Go's style, which no keyword is.
func exported(name string) string {
	var b strings.Builder
	for _, word := range words(name) {
		upper := strings.ToUpper(word)
		switch first, size := utf8.DecodeRuneInString(word); {
		case initialisms.taken[upper]:
			b.WriteString(upper)
		case upper == "IDS":
			b.WriteString("IDs")
		default:
			b.WriteString(string(unicode.ToUpper(first)) + strings.ToLower(word[size:]))
		}
	}
	if !token.IsExported(b.String()) {
		return "X" + b.String()
	}
	return b.String()
}

// methodName keeps a name that was chosen for Go, such as IC14, as it is.
func methodName(name string) string {
	if token.IsIdentifier(name) && token.IsExported(name) && !strings.Contains(name, "_") {
		return name
	}
	return exported(name)
}

// longestStem keeps names, with the folders above them, within what file systems allow.
const longestStem = 64

// fileStem turns an identifier into lower-case ASCII, which every file system and go:embed accept.
func fileStem(identifier string) string {
	var b strings.Builder
	for _, r := range strings.ToLower(strings.Join(words(identifier), "_")) {
		if r < utf8.RuneSelf {
			b.WriteRune(r)
		} else {
			fmt.Fprintf(&b, "u%04x", r)
		}
	}
	return b.String()[:min(b.Len(), longestStem)]
}

// validTag reports whether encoding/json takes a name as a key.
func validTag(name string) bool {
	return name != "" && name != "-" && !strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("!#$%&()*+-./:;<=>?@[]^_{|}~ ", r)
	})
}
