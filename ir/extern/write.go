package extern

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
)

// prefix returns what to put before the file's names. It follows from the tokens alone, so it is the same wherever
// the file lies and whatever its line endings.
func (m *module) prefix() string {
	hash := sha256.New()
	for _, t := range m.tokens {
		hash.Write([]byte(t.text + " "))
	}
	return fmt.Sprintf("user_%x_", hash.Sum(nil)[:6])
}

// parts formats items. Prototypes come first, so that the order of the functions does not matter.
func (m *module) parts(needed map[*item]bool, prefix string) []string {
	var prototypes, variables, functions []string
	for _, it := range m.items {
		if !needed[it] {
			continue
		}
		head := m.format(it.head, prefix)
		if it.kind == variable {
			variables = append(variables, head+";")
		} else {
			prototypes = append(prototypes, head+";")
			functions = append(functions, head+"\n"+m.format(it.body, prefix))
		}
	}
	return slices.Concat(prototypes, variables, functions)
}

// format keeps the lines of the file, without their comments. A local name that hides one of the top level is
// renamed with it, and so still hides it.
func (m *module) format(tokens []token, prefix string) string {
	var out strings.Builder
	for t, r := range roles(tokens) {
		switch {
		case out.Len() == 0:
		case t.first && (t.text[0] == '$' || t.text == ")" || t == tokens[len(tokens)-1]):
			out.WriteByte('\n')
		case t.first:
			out.WriteString("\n\t")
		case t.spaced:
			out.WriteByte(' ')
		}
		switch {
		case r >= symbol && m.named[t.text] != nil:
			out.WriteString(prefix + t.text)
		case r == mnemonic && opcode(t) == "ld":
			// Arguments are written by the same kernel, which a load through the read-only cache might not see.
			out.WriteString(strings.Replace(t.text, ".nc.", ".", 1))
		default:
			out.WriteString(t.text)
		}
	}
	return out.String()
}
