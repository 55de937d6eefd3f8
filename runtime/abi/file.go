package abi

import "strings"

// FileName formats a name for a .file line of PTX. Strings there are ASCII and have no escapes, so a file whose name
// needs one is named only roughly.
func FileName(name string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\\':
			return '/'
		case r < ' ' || r > '~' || r == '"':
			return '_'
		}
		return r
	}, name)
}
