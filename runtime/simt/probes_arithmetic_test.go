package simt_test

import (
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/gfqlc/gfqlc/runtime/simt"
)

// ptxType is the name of a type, or "amount" for a .u32 that counts bits.
type ptxType string

func (t ptxType) width() int {
	width, err := strconv.Atoi(string(t[1:]))
	if err != nil {
		return choose(t == "pred", 1, 32)
	}
	return width
}

func (t ptxType) float() bool { return t[0] == 'f' }

func (t ptxType) signed() bool { return t[0] == 's' }

// kind returns the kind of operand that serves the type. A value of 8 bits comes with others above it.
func (t ptxType) kind() string {
	switch {
	case t == "pred":
		return "bit"
	case t == "amount" || t.float():
		return string(t)
	}
	return fmt.Sprint("i", max(16, t.width()))
}

func (t ptxType) register(n int) string {
	return fmt.Sprintf("%%%s_%d", choose(t == "pred", "pred", t.kind()), n)
}

// number returns the integer that the low bits of a word stand for.
func (t ptxType) number(bits uint64) *big.Int {
	spare := 64 - t.width()
	if t.signed() {
		return big.NewInt(int64(bits<<spare) >> spare)
	}
	return new(big.Int).SetUint64(bits << spare >> spare)
}

// wrap returns the low bits of an integer in two's complement.
func (t ptxType) wrap(x *big.Int) uint64 {
	return new(big.Int).And(x, new(big.Int).SetUint64(1<<t.width()-1)).Uint64()
}

// result returns a register for a result of the type, and the code that moves it to %out.
func (t ptxType) result() (register, widen string) {
	switch t.width() {
	case 1:
		return "%p0", "selp.b64 %out, 1, 0, %p0;"
	case 8, 16:
		return "%h0", "cvt.u64.u16 %out, %h0;"
	case 32:
		return "%r0", "cvt.u64.u32 %out, %r0;"
	}
	return "%out", ""
}

// mnemonic is an instruction split at its dots.
type mnemonic []string

func (m mnemonic) has(modifier string) bool { return slices.Contains(m[1:], modifier) }

func (m mnemonic) typ() ptxType { return ptxType(m[len(m)-1]) }

func (m mnemonic) carries() bool {
	return m.has("cc") || slices.Contains([]string{"addc", "subc", "madc"}, m[0])
}

// meaning is an independent statement of what an instruction does to the bits of its sources.
type meaning struct {
	result  ptxType
	sources []ptxType
	eval    func(x []uint64) (uint64, bool)
}

func arithmeticProbes() (probes []probe) {
	for _, form := range simt.Forms() {
		if m := meaningOf(strings.Split(form, ".")); m.eval != nil {
			probes = append(probes, m.probe(form))
		}
	}
	return append(probes, compoundProbes()...)
}

func meaningOf(m mnemonic) meaning {
	switch t := m.typ(); {
	case m.has("ftz"):
		return flushedMeaning(m)
	case m.has("approx") || m.has("full"):
		return approximateMeaning(m)
	case m[0] == "mov":
		return meaning{t, []ptxType{t}, func(x []uint64) (uint64, bool) { return x[0], true }}
	case m[0] == "selp":
		return meaning{t, []ptxType{t, t, "pred"}, func(x []uint64) (uint64, bool) { return x[1-x[2]], true }}
	case m[0] == "setp":
		return comparisonMeaning(m)
	case m[0] == "cvt":
		return conversionMeaning(m)
	case t.float():
		return floatMeaning(m)
	}
	if found := integerMeaning(m); found.eval != nil {
		return found
	}
	return bitMeaning(m)
}

func (m meaning) probe(form string) probe {
	destination, widen := m.result.result()
	// The nth source of a kind takes its nth operand.
	list, numbers, columns := []string{destination}, map[string]int{}, []int{}
	for _, t := range m.sources {
		list = append(list, t.register(numbers[t.kind()]))
		columns = append(columns, 3*slices.Index(kinds, t.kind())+numbers[t.kind()])
		numbers[t.kind()]++
	}
	code := fmt.Sprintf("%s %s; %s", form, strings.Join(list, ", "), widen)
	parts := mnemonic(strings.Split(form, "."))
	if parts.carries() {
		code, columns = withCarry(form, code), append(columns, 3*slices.Index(kinds, "bit"))
	}
	x := make([]uint64, len(columns))
	want := func(thread int) (uint64, bool) {
		for i, column := range columns {
			x[i] = operands()[thread][column]
		}
		return m.eval(x)
	}
	return probe{form: form, code: code, want: want, float: choose(m.result.float(), m.result.width(), 0), slack: slackOf(parts)}
}

// withCarry sets the flag to %bit_0 before an instruction, and adds three times the flag to its result.
// A carry is kept among additions and a borrow among subtractions, as the hardware holds them differently.
func withCarry(form, code string) string {
	set, read := "add.cc.u32 %r1, %bit_0, -1;", "addc.u32 %r1, 0, 0;"
	if strings.HasPrefix(form, "sub") {
		set, read = "sub.cc.u32 %r1, 0, %bit_0;", "subc.u32 %r1, 0, 0; neg.s32 %r1, %r1;"
	}
	return fmt.Sprintf("%s %s %s mad.wide.u32 %%out, %%r1, 3, %%out;", set, code, read)
}

// compoundProbes covers the shapes of operands: immediates, negations, parts and registers wider than their type.
func compoundProbes() []probe {
	of := func(code string, want func(a, b uint64) uint64) probe {
		return probe{code: code, want: func(thread int) (uint64, bool) {
			return want(operand("i64", 0, thread), operand("i32", 0, thread)), true
		}}
	}
	return []probe{
		of("mov.b64 {%r0, %r1}, %i64_0; mov.b64 %out, {%r1, %r0};", func(a, _ uint64) uint64 { return a<<32 | a>>32 }),
		of("mov.b64 {%h0, %h1, %h2, %h3}, %i64_0; mov.b64 %out, {%h3, %h0, %h1, %h2};", func(a, _ uint64) uint64 { return a<<16 | a>>48 }),
		of("mov.b64 {_, %r0}, %i64_0; mov.b64 %out, {%i32_0, %r0};", func(a, b uint64) uint64 { return a>>32<<32 | b }),
		of("mov.b32 {%h0, %h1}, %i32_0; mov.b32 %r0, {%h1, %h0}; cvt.u64.u32 %out, %r0;", func(_, b uint64) uint64 { return b>>16 | b&0xffff<<16 }),
		of("cvt.s8.s32 %r0, %i32_0; cvt.u64.u32 %out, %r0;", func(_, b uint64) uint64 { return uint64(uint32(int8(b))) }),
		of("cvt.u16.s8 %out, %i64_0;", func(a, _ uint64) uint64 { return uint64(uint16(int8(a))) }),
		of("cvt.s64.s32 %out, %i64_0;", func(a, _ uint64) uint64 { return uint64(int32(a)) }),
		of("add.s32 %r0, %i32_0, -7; cvt.u64.u32 %out, %r0;", func(_, b uint64) uint64 { return uint64(uint32(b - 7)) }),
		of("mad.wide.s32 %out, %i32_0, -3, %i64_0;", func(a, b uint64) uint64 { return a - 3*uint64(int32(b)) }),
		of("mov.f64 %out, 0dC00921FB54442D18;", func(_, _ uint64) uint64 { return 0xC00921FB54442D18 }),
		of("mov.f32 %r0, 0f3FC00000; cvt.f64.f32 %out, %r0;", func(_, _ uint64) uint64 { return bitsOf(1.5, 64) }),
		of("mov.pred %p1, 0; setp.lt.and.s64 %p0, %i64_0, -1, !%p1; selp.b64 %out, 5, -5, %p0;", func(a, _ uint64) uint64 {
			return uint64(choose(int64(a) < -1, 5, -5))
		}),
	}
}
