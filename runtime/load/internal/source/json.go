package source

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/load/internal/parse"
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

// value sets inexact as for a [Cell].
func (t *jsonText) value(depth int, inexact *bool) (runtime.Value, error) {
	switch first := (*t)[0]; first {
	case '[', '{':
		if *t = (*t)[1:]; depth == abi.MaxDepth {
			return runtime.Value{}, errDeep
		}
		if first == '[' {
			return t.list(depth+1, inexact)
		}
		return t.entries(depth+1, inexact)
	case '"':
		return runtime.StringValue(unquote(t.token())), nil
	case 't', 'f':
		t.token()
		return runtime.BoolValue(first == 't'), nil
	case 'n':
		t.token()
		return runtime.Value{}, nil
	default:
		return number(t.token(), inexact), nil
	}
}

// number leaves as text one that is out of range.
func number(text []byte, inexact *bool) runtime.Value {
	if !bytes.ContainsAny(text, ".eE") {
		if n, ok := parse.Int(text); ok {
			return runtime.IntValue(n)
		}
	} else if f, ok := parse.Float(text, 64); ok {
		*inexact = *inexact || !parse.Exact(text, f)
		return runtime.FloatValue(f)
	}
	*inexact = true
	return runtime.StringValue(String(text))
}

func (t *jsonText) list(depth int, inexact *bool) (runtime.Value, error) {
	var items []runtime.Value
	for t.more() {
		item, err := t.value(depth, inexact)
		if err != nil {
			return item, err
		}
		items = append(items, item)
	}
	return runtime.ListValue(items...), nil
}

func (t *jsonText) entries(depth int, inexact *bool) (runtime.Value, error) {
	entries := map[string]runtime.Value{}
	for t.more() {
		key := t.key()
		value, err := t.value(depth, inexact)
		if err != nil {
			return value, err
		}
		entries[key] = value
	}
	return runtime.MapValue(entries), nil
}
