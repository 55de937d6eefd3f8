package abi

import (
	"encoding/hex"
	"strings"
)

// ParseUUID reads 32 hexadecimal digits in either case, with the usual four dashes or none, and optionally in braces.
func ParseUUID(text string) (id [16]byte, ok bool) {
	if len(text) > 2 && text[0] == '{' && text[len(text)-1] == '}' {
		text = text[1 : len(text)-1]
	}
	if len(text) == 36 && text[8] == '-' && text[13] == '-' && text[18] == '-' && text[23] == '-' {
		text = strings.Replace(text, "-", "", 4)
	}
	if len(text) != 32 {
		return id, false
	}
	_, err := hex.Decode(id[:], []byte(text))
	return id, err == nil
}

// FormatUUID returns the text that stands for a UUID on a device.
func FormatUUID(id [16]byte) string {
	text := make([]byte, 0, 36)
	for _, group := range [...][]byte{id[:4], id[4:6], id[6:8], id[8:10]} {
		text = append(hex.AppendEncode(text, group), '-')
	}
	return string(hex.AppendEncode(text, id[10:]))
}
