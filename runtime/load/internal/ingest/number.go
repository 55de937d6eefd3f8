package ingest

import (
	"bytes"
	"cmp"
	"errors"
	"strings"

	"github.com/gfqlc/gfqlc/internal/copyoption"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/load/internal/parse"
	"github.com/gfqlc/gfqlc/runtime/load/internal/source"
)

// findMark returns the option decimal, or else the mark that the first rows' numbers show. Where they show neither
// or both it is a point, except between semicolons, which those who write a comma use.
func (f *file) findMark() byte {
	if f.options.Decimal != "" {
		return f.options.Decimal[0]
	}
	shown := map[byte]bool{}
	for _, c := range f.Columns {
		for _, cell := range c.Sample {
			if strings.ContainsAny(cell, ".,") && strings.Count(cell, ".") != 3 { // as an address has
				shown[parse.Mark(parse.PlainMinus(source.Bytes(cell)))] = true
			}
		}
	}
	switch {
	case shown[','] && !shown['.']:
		return ','
	case shown[','] == shown['.'] && f.Delim == ';':
		return 0
	default:
		return '.'
	}
}

func (f *file) integer(text []byte) (runtime.Value, error) {
	if n, ok := parse.Int(text); ok {
		return runtime.IntValue(n), nil
	}
	plain, err := f.plain(text)
	if f.options.Decimal == "" && parse.Doubtful(text) {
		err = errDecimal(text)
	}
	n, ok := parse.Int(plain)
	if !ok && err == nil {
		err = errNot(text, "an integer of at most 64 bits")
	}
	return runtime.IntValue(n), err
}

// decimal reads a DECIMAL, or a UINT64.
func (f *file) decimal(text []byte, kind abi.Kind) (runtime.Value, error) {
	plain, err := f.plain(text)
	if f.options.Decimal == "" && kind == abi.Uint64 && parse.Doubtful(text) {
		err = errDecimal(text)
	}
	if err != nil {
		return runtime.Value{}, err
	}
	if n, ok := parse.Int(plain); ok && kind == abi.Uint64 { // as runtime.UintValue has it, so that equal keys are of one kind
		return runtime.IntValue(n), nil
	}
	v, err := runtime.ParseValue(runtime.KindDecimal, source.String(plain))
	if errors.Is(err, runtime.ErrArgument) {
		err = errNot(text, "a number")
	}
	return v, err
}

func (f *file) float(text []byte, bits int) (runtime.Value, error) {
	if f.mark == '.' {
		if x, ok := parse.Float(text, bits); ok {
			return runtime.FloatValue(x), nil
		}
	}
	plain, err := f.plain(text)
	x, ok := parse.Float(plain, bits)
	if !ok && err == nil {
		err = errNot(text, "a number such as 1234.5")
	}
	return runtime.FloatValue(x), err
}

// plain rewrites a number with a point and no other separator. Of other text it makes what no parser takes.
//
// Without the option decimal, no separator that could be a decimal mark is taken to set off thousands, and a decimal
// comma is refused where a number such as 1.234 would be taken for a fraction.
func (f *file) plain(text []byte) ([]byte, error) {
	mark, settled := f.mark, f.options.Decimal != ""
	switch own := parse.Mark(text); {
	case settled:
	case parse.Doubtful(text):
		if text[len(text)-4] != mark || mark == ',' && f.Delim != ';' {
			return nil, errDecimal(text)
		}
	case own == ',' && mark == '.':
		return nil, errDecimal(text)
	default:
		mark = cmp.Or(own, '.')
	}
	if plain, ok := parse.Plain(text, mark); ok {
		return plain, nil
	} else if bytes.ContainsAny(text, ".,") {
		return nil, nil
	}
	return text, nil
}

func errDecimal(text []byte) error {
	return cellErrorf("the file does not show what the separator in %s means; name the decimal mark, as with %s",
		source.Quote(text), copyoption.Advice("decimal", decimalFor(text)))
}

// decimalFor returns the likelier decimal mark of a number whose separator is in doubt.
func decimalFor(text []byte) string {
	if parse.Mark(text) == ',' || bytes.IndexByte(text, ',') < 0 {
		return ","
	}
	return "."
}
