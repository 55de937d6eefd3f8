package simt_test

import (
	"encoding/binary"
	"fmt"
	"strings"

	"github.com/gfqlc/gfqlc/runtime/simt"
)

// Each thread has 16 bytes of scratch memory in every space. Its generic address is global or shared, by lane.

func memoryProbes() (probes []probe) {
	for _, form := range simt.Forms() {
		m := mnemonic(strings.Split(form, "."))
		switch m[0] {
		case "ld", "st":
			for _, space := range []string{"global", "shared", "local", "generic"} {
				probes = append(probes, transferProbe(m, "", space))
			}
		case "atom", "red":
			for _, space := range []string{"global", "shared", "generic"} {
				probes = append(probes, atomicProbes(m, "", space)...)
			}
		case "fence", "membar":
			p := transferProbe(mnemonic{"ld", "u32"}, "", "global")
			p.form, p.code = form, strings.Replace(p.code, ";", "; "+form+";", 1)
			probes = append(probes, p)
		}
	}
	return append(probes, qualifiedProbes()...)
}

func qualifiedProbes() (probes []probe) {
	transfer := func(name, qualifiers, space string) {
		for _, t := range []string{"s8", "u16", "u32", "u64"} {
			probes = append(probes, transferProbe(mnemonic{name, t}, qualifiers, space))
		}
	}
	for i, scope := range []string{".cta", ".gpu", ".sys"} {
		space := []string{"shared", "global", "generic"}[i]
		for _, order := range []string{".weak", ".volatile", ".relaxed" + scope} {
			transfer("ld", order, space)
			transfer("st", order, space)
		}
		transfer("ld", ".acquire"+scope, space)
		transfer("st", ".release"+scope, space)
		for _, order := range []string{"", ".relaxed", ".acquire", ".release", ".acq_rel"} {
			probes = append(probes, atomicProbes(mnemonic{"atom", "add", "u64"}, order+scope, space)...)
		}
		probes = append(probes, atomicProbes(mnemonic{"red", "or", "b32"}, ".release"+scope, space)...)
	}
	for hint := range strings.FieldsSeq("ld.ca ld.cg ld.cs ld.lu ld.cv st.wb st.wt") {
		probes = append(probes, transferProbe(mnemonic{hint[:2], "u32"}, hint[2:], "global"))
	}
	return append(probes, probe{code: "ld.global.nc.s32 %out, [%operands+4];", want: func(thread int) (uint64, bool) {
		return uint64(int64(operand("i64", 0, thread)) >> 32), true
	}})
}

func spaceModifier(space string) string { return choose(space == "generic", "", "."+space) }

// transferProbe fills the scratch memory, and then loads from its end, or stores there and reads all of it.
func transferProbe(m mnemonic, qualifiers, space string) probe {
	t, count := m.typ(), 1
	if len(m) == 3 {
		count = int(m[1][1] - '0')
	}
	size, in := t.width()/8, spaceModifier(space)
	offset := 16 - count*size
	// Integers go through registers of 64 bits, to show how they are extended and cut.
	register := choose(t == "f32", "%r", "%d")
	var list []string
	var prepare, digest string
	for i := range count {
		list = append(list, fmt.Sprint(register, i))
		prepare += fmt.Sprintf("add.u%s %s, %s, %d; ", choose(t == "f32", "32", "64"), list[i], choose(t == "f32", "%i32_2", "%i64_2"), i)
		if t == "f32" {
			digest += fmt.Sprintf(" cvt.u64.u32 %%d%d, %%r%d;", i, i)
		}
		digest += fmt.Sprintf(" mad.lo.u64 %%out, %%out, 31, %%d%d;", i)
	}
	values := choose(count > 1, "{"+strings.Join(list, ", ")+"}", list[0])
	name := m[0] + qualifiers + in + "." + strings.Join(m[1:], ".")
	code := fmt.Sprintf("st%s.v2.b64 [%%%s], {%%i64_0, %%i64_1}; ", in, space)
	if m[0] == "ld" {
		code += fmt.Sprintf("%s %s, [%%%s+%d]; mov.u64 %%out, 0;%s", name, values, space, offset, digest)
	} else {
		code += fmt.Sprintf("%s%s [%%%s+%d], %s; ld%s.v2.b64 {%%d0, %%d1}, [%%%s]; mad.lo.u64 %%out, %%d0, 31, %%d1;",
			prepare, name, space, offset, values, in, space)
	}
	le := binary.LittleEndian
	return probe{form: strings.Join(m, "."), code: code, want: func(thread int) (digest uint64, _ bool) {
		var scratch [24]byte
		le.PutUint64(scratch[:], operand("i64", 0, thread))
		le.PutUint64(scratch[8:], operand("i64", 1, thread))
		for i := range count {
			element := scratch[offset+i*size:]
			if m[0] == "ld" {
				digest = digest*31 + ptxType("u64").wrap(t.number(le.Uint64(element)))
			} else {
				le.PutUint64(element, operand(choose(t == "f32", "i32", "i64"), 2, thread)+uint64(i))
				digest = le.Uint64(scratch[:])*31 + le.Uint64(scratch[8:])
			}
		}
		return digest, true
	}}
}

// atomicProbes checks what an atomic leaves in memory, and what it returns.
func atomicProbes(m mnemonic, qualifiers, space string) []probe {
	t, in := m.typ(), spaceModifier(space)
	register, widen := t.result()
	code := fmt.Sprintf("st%s.%s [%%%s+8], %s; %s%s%s.%s.%s %s[%%%s+8], %s%s; ",
		in, t, space, t.register(0), m[0], qualifiers, in, m[1], t,
		choose(m[0] == "atom", register+", ", ""), space, t.register(1), choose(m[1] == "cas", ", "+t.register(2), ""))
	update := meaningOf(m[1:]).eval
	switch m[1] {
	case "exch":
		update = func(x []uint64) (uint64, bool) { return x[1], true }
	case "add":
		if t == "f32" {
			update = unlessSubnormal(update)
		}
	case "cas":
		update = func(x []uint64) (uint64, bool) { return choose(x[0] == x[1], x[2], x[0]), true }
	}
	kind := t.kind()
	left := probe{
		form: strings.Join(m, "."), code: code + fmt.Sprintf("ld%s.%s %s, [%%%s+8]; %s", in, t, register, space, widen),
		float: choose(t.float(), t.width(), 0),
		want: func(thread int) (uint64, bool) {
			return update([]uint64{operand(kind, 0, thread), operand(kind, 1, thread), operand(kind, 2, thread)})
		},
	}
	if m[0] == "red" {
		return []probe{left}
	}
	return []probe{left, {code: code + widen, want: func(thread int) (uint64, bool) { return operand(kind, 0, thread), true }}}
}
