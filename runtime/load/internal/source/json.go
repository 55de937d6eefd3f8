package source

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// jsonText is what is left of text that package json has found valid, so reading it needs no checks. That
// package's own decoder would lose the order of keys, and allocate for every cell.
type jsonText []byte

// skipMarks passes over white space and what separates values.
func (t *jsonText) skipMarks() {
	for c := (*t)[0]; c <= ' ' || c == ',' || c == ':'; c = (*t)[0] {
		*t = (*t)[1:]
	}
}

// more reports whether an array or an object has another item, and else takes its closing bracket.
func (t *jsonText) more() bool {
	if t.skipMarks(); (*t)[0] == '}' || (*t)[0] == ']' {
		*t = (*t)[1:]
		return false
	}
	return true
}

func (t *jsonText) key() string {
	key := unquote(t.token())
	t.skipMarks()
	return key
}

// token takes a string, a number or a word.
func (t *jsonText) token() (token []byte) {
	text, end := *t, 1
	if text[0] == '"' {
		for ; text[end] != '"'; end++ {
			if text[end] == '\\' {
				end++
			}
		}
		end++
	} else {
		for c := text[end]; c > ' ' && c != ',' && c != '}' && c != ']'; c = text[end] {
			end++
		}
	}
	token, *t = text[:end], text[end:]
	return token
}

func unquote(token []byte) string {
	if bytes.IndexByte(token, '\\') < 0 {
		return String(token[1 : len(token)-1])
	}
	var text string
	_ = json.Unmarshal(token, &text) // it is valid
	return text
}

func (t *jsonText) skip() {
	if (*t)[0] != '{' && (*t)[0] != '[' {
		t.token()
		return
	}
	for *t = (*t)[1:]; t.more(); {
		t.skip()
	}
}

var errDeep = fmt.Errorf("%w: lists and maps nest more than %d deep", runtime.ErrLimit, abi.MaxDepth)

func (t *jsonText) value(depth int) (runtime.Value, error) {
	switch first := (*t)[0]; first {
	case '[', '{':
		if *t = (*t)[1:]; depth == abi.MaxDepth {
			return runtime.Value{}, errDeep
		}
		if first == '[' {
			return t.list(depth + 1)
		}
		return t.entries(depth + 1)
	case '"':
		return runtime.StringValue(unquote(t.token())), nil
	case 't', 'f':
		t.token()
		return runtime.BoolValue(first == 't'), nil
	case 'n':
		t.token()
		return runtime.Value{}, nil
	default:
		return Number(String(t.token())), nil
	}
}

func (t *jsonText) list(depth int) (runtime.Value, error) {
	var items []runtime.Value
	for t.more() {
		item, err := t.value(depth)
		if err != nil {
			return item, err
		}
		items = append(items, item)
	}
	return runtime.ListValue(items...), nil
}

func (t *jsonText) entries(depth int) (runtime.Value, error) {
	entries := map[string]runtime.Value{}
	for t.more() {
		key := t.key()
		value, err := t.value(depth)
		if err != nil {
			return value, err
		}
		entries[key] = value
	}
	return runtime.MapValue(entries), nil
}
