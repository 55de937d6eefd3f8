package ingest

import (
	"bytes"
	"fmt"

	"github.com/gfqlc/gfqlc/internal/copyoption"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/load/internal/source"
	"github.com/gfqlc/gfqlc/runtime/load/internal/spell"
)

func (r *reader) integer(text []byte, column int) (runtime.Value, error) {
	if n, ok := spell.Int(text); ok {
		return runtime.IntValue(n), nil
	}
	if r.options.Decimal == "" && spell.Doubtful(text) {
		return runtime.Value{}, errDoubtful(text)
	}
	if n, ok := spell.Int(r.plain(text, column)); ok {
		return runtime.IntValue(n), nil
	}
	return runtime.Value{}, errNot(text, "an integer of at most 64 bits")
}

func (r *reader) float(text []byte, column, bits int) (runtime.Value, error) {
	if r.options.Decimal != "," {
		if f, ok := spell.Float(text, bits); ok {
			if bytes.IndexByte(text, '.') >= 0 {
				r.sawMark('.', text, column)
			}
			return runtime.FloatValue(f), nil
		}
	}
	if r.options.Decimal == "" && r.Delim != ';' && spell.Doubtful(text) {
		return runtime.Value{}, errDoubtful(text)
	}
	if f, ok := spell.Float(r.plain(text, column), bits); ok {
		return runtime.FloatValue(f), nil
	}
	return runtime.Value{}, errNot(text, "a number such as 1234.5")
}

// plain respells a number that has separators, and notes which decimal mark that took.
func (r *reader) plain(text []byte, column int) []byte {
	plain, mark := r.respell(text)
	if mark != 0 {
		r.sawMark(mark, text, column)
	}
	return plain
}

// respell reads a number by the option decimal or else by the mark that fits, which is a comma if both do. It
// returns the mark if that mattered.
func (f *file) respell(text []byte) (plain []byte, mark byte) {
	if !bytes.ContainsAny(text, ".,") {
		if plain, ok := spell.Plain(text, '.'); ok {
			return plain, 0
		}
		return text, 0
	}
	for _, mark := range []byte(",.") {
		if f.options.Decimal == "" || f.options.Decimal[0] == mark {
			if plain, ok := spell.Plain(text, mark); ok {
				return plain, mark
			}
		}
	}
	return nil, 0
}

func errDoubtful(text []byte) error {
	mark, other := ",", "."
	if bytes.IndexByte(text, ',') < 0 {
		mark, other = other, mark
	}
	return cellErrorf("in %s the %q may be a decimal mark or separate thousands; name the decimal mark, as with %s",
		source.Quote(text), mark, copyoption.Advice("decimal", other))
}

// decimalMarks has the first place of each way to write a number. A doubtful one, such as 12.000, is read as a
// fraction, which is safe only while nothing in its file has the other mark.
type decimalMarks [2]struct{ any, doubtful runtime.Position }

func (r *reader) sawMark(mark byte, text []byte, column int) {
	first := &r.seen[0]
	if mark == ',' {
		first = &r.seen[1]
	}
	if first.any.Line == 0 {
		first.any = r.position(column)
	}
	if first.doubtful.Line == 0 && spell.Doubtful(text) {
		first.doubtful = r.position(column)
	}
}

func (r *reader) commitMarks() error {
	for i, seen := range r.seen {
		if r.marks[i].any.Line == 0 {
			r.marks[i].any = seen.any
		}
		if r.marks[i].doubtful.Line == 0 {
			r.marks[i].doubtful = seen.doubtful
		}
	}
	for i, name := range []string{"point", "comma"} {
		if doubtful, other := r.marks[i].doubtful, r.marks[1-i].any; doubtful.Line > 0 && other.Line > 0 && r.options.Decimal == "" {
			return fmt.Errorf("%v: %w", doubtful, cellErrorf(
				"the %s may separate thousands, going by the number on line %d; name the decimal mark, as with %s",
				name, other.Line, copyoption.Advice("decimal", ",."[i:i+1])))
		}
	}
	return nil
}
