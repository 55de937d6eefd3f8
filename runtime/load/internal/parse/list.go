package parse

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strconv"
	"unicode/utf8"
)

// Item is one item of a list.
type Item struct {
	Text   []byte
	Quoted bool
}

// Bracketed splits a list as JSON, Python, DuckDB and PostgreSQL write one: [1, 2], ['a', 'b'], [a, b] or {a,b}. An
// item that is a list keeps its brackets.
func Bracketed(text, delim []byte) (items []Item, ok bool) {
	last := len(text) - 1
	if last < 1 || text[0] != '[' && text[0] != '{' || text[last] != text[0]+(']'-'[') {
		return nil, false
	}
	for rest := Trim(text[1:last]); len(rest) > 0; {
		end := itemEnd(rest, delim)
		if end < 0 {
			return nil, false
		}
		items, rest = append(items, itemOf(rest[:end])), Trim(bytes.TrimPrefix(rest[end:], delim))
	}
	return items, true
}

func itemOf(text []byte) Item {
	if text = Trim(text); len(text) > 0 && quotedLength(text) == len(text) {
		return Item{unquote(text), true}
	}
	return Item{Text: text}
}

var backquoted = regexp.MustCompile("^(`[^`]*`)+")

// Entries splits a map as JSON, Python, DuckDB, Kuzu and Cypher write one: {"a": 1}, {'a': 1}, {a: 1} or {a=1}.
func Entries(text []byte) (keys []string, values []Item, ok bool) {
	last := len(text) - 1
	if last < 1 || text[0] != '{' || text[last] != '}' {
		return nil, nil, false
	}
	for rest := Trim(text[1:last]); len(rest) > 0; {
		name := backquoted.Find(rest)
		quoted := max(quotedLength(rest), len(name))
		mark := bytes.IndexAny(rest[quoted:], ":=")
		if mark < 0 {
			return nil, nil, false
		}
		key := itemOf(rest[:quoted+mark]).Text
		if name != nil && len(name) == len(key) {
			key = bytes.ReplaceAll(name[1:len(name)-1], []byte("``"), []byte("`"))
		}
		keys, rest = append(keys, string(key)), rest[quoted+mark+1:]
		end := itemEnd(rest, []byte(","))
		if end < 0 {
			return nil, nil, false
		}
		values, rest = append(values, itemOf(rest[:end])), Trim(bytes.TrimPrefix(rest[end:], []byte(",")))
	}
	return keys, values, true
}

// itemEnd returns the length of the first item, or -1 if it closes a bracket that it did not open. Only a quote that
// starts an item opens a string, so 5'-cap is text.
func itemEnd(text, delim []byte) int {
	depth, starts := 0, true
	for at := 0; at < len(text); at++ {
		switch c := text[at]; {
		case starts && quotedLength(text[at:]) > 0:
			at += quotedLength(text[at:]) - 1
			if depth == 0 && quotedLength(bytes.TrimLeft(text[at+1:], " \n")) > 0 && text[at+1] <= ' ' { // NumPy has no commas
				return at + 1
			}
		case bytes.HasPrefix(text[at:], delim):
			if starts = true; depth == 0 {
				return at
			}
		case c == '[' || c == '{':
			depth, starts = depth+1, true
		case c == ']' || c == '}':
			if depth--; depth < 0 {
				return -1
			}
		case depth > 0 && (c == ':' || c == '='):
			starts = true
		case c != ' ':
			starts = false
		}
	}
	return len(text)
}

// quotedLength returns the length of the string in quotes that starts a text, or 0.
func quotedLength(text []byte) int {
	for at := 1; at < len(text) && (text[0] == '"' || text[0] == '\''); at++ {
		switch text[at] {
		case '\\':
			at++
		case text[0]:
			return at + 1
		}
	}
	return 0
}

// unquote takes the escapes of JSON and of Python. Any other backslash is text.
func unquote(quoted []byte) (text []byte) {
	var decoded string
	if quoted[0] == '"' && json.Unmarshal(quoted, &decoded) == nil {
		return []byte(decoded)
	}
	for rest := string(quoted[1 : len(quoted)-1]); rest != ""; {
		r, _, tail, err := strconv.UnquoteChar(rest, quoted[0])
		if err != nil {
			r, tail = rune(rest[0]), rest[1:]
		}
		text, rest = utf8.AppendRune(text, r), tail
	}
	return text
}
