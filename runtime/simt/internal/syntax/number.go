package syntax

import (
	"math"
	"strconv"
	"strings"
)

// Bits returns a literal as a value of a type, and false if it is not one.
func (o Operand) Bits(t Type) (uint64, bool) {
	switch {
	case o.Kind == Integer && t.Class == Predicate:
		return min(o.Value, 1), true
	case o.Kind == Integer:
		return o.Value & t.Mask(), t.Class != Float
	case t.Class != Float && t.Class != Untyped:
		return 0, false
	case o.Kind == Float32 && t.Bits == 32, o.Kind == Float64 && t.Bits == 64:
		return o.Value, true
	case o.Kind == Float32:
		return math.Float64bits(float64(math.Float32frombits(uint32(o.Value)))), t.Class == Float
	case o.Kind == Float64:
		return uint64(math.Float32bits(float32(math.Float64frombits(o.Value)))), t.Class == Float
	}
	return 0, false
}

func (p *parser) number() Operand {
	negative := p.accept("-")
	o, ok := literal(p.token)
	if !ok {
		p.unexpected("a number")
	}
	p.next()
	switch {
	case negative && o.Kind == Integer:
		o.Value = -o.Value
	case negative && o.Kind == Float32:
		o.Value ^= 1 << 31
	case negative:
		o.Value ^= 1 << 63
	}
	return o
}

func literal(text string) (Operand, bool) {
	if text == "" || !isDigit(text[0]) {
		return Operand{}, false
	}
	if len(text) > 2 && text[0] == '0' {
		if letter := text[1] | 0x20; letter == 'f' || letter == 'd' {
			kind, digits := Float32, 8
			if letter == 'd' {
				kind, digits = Float64, 16
			}
			bits, err := strconv.ParseUint(text[2:], 16, 64)
			return Operand{Kind: kind, Value: bits}, err == nil && len(text) == 2+digits
		}
	}
	if value, err := strconv.ParseUint(strings.TrimSuffix(text, "U"), 0, 64); err == nil {
		return Operand{Kind: Integer, Value: value}, true
	}
	value, err := strconv.ParseFloat(text, 64)
	return Operand{Kind: Float64, Value: math.Float64bits(value)}, err == nil && strings.ContainsAny(text, ".eE")
}

// count parses an integer from 0 to limit.
func (p *parser) count(limit int) int {
	o := p.number()
	if o.Kind != Integer || o.Value > uint64(limit) {
		p.fail("expected an integer of at most %d", limit)
		return 0
	}
	return int(o.Value)
}
