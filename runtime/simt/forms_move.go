package simt

import (
	"time"

	"github.com/gfqlc/gfqlc/runtime/simt/internal/syntax"
)

func (t formTable) addMoves() {
	for _, typ := range types("pred b16 b32 b64 u16 u32 u64 s16 s32 s64 f32 f64") {
		t.add("mov", typ, func(l *lowerer) {
			switch d, a := l.next(), l.next(); {
			case d.Kind == syntax.List:
				l.unpack(typ, l.elements(d), l.source(a, typ))
			case a.Kind == syntax.List:
				l.pack(typ, l.destination(d, typ), l.elements(a))
			default:
				l.move(typ, l.destination(d, typ), l.source(a, typ))
			}
		})
	}
	for space, start := range map[syntax.Space]uint64{
		syntax.Global: 0, syntax.Const: 0, syntax.Shared: sharedRegion << offsetBits, syntax.Local: localRegion << offsetBits,
	} {
		shift := func(op opcode) form {
			return func(l *lowerer) {
				l.emit(instr{op: op, d: l.dst(b64), a: l.src(b64), b: l.constant(start), imm: b64.Mask()})
			}
		}
		t["cvta."+space.String()+".u64"] = shift(opAdd)
		t["cvta.to."+space.String()+".u64"] = shift(opSub)
	}
}

// partOf returns the type of the parts that a value is packed from.
func (l *lowerer) partOf(whole syntax.Type, parts int) syntax.Type {
	if whole.Class != syntax.Untyped || parts != 2 && parts != 4 || whole.Bytes() < parts {
		l.fail("cannot have %d parts", parts)
		return b32
	}
	return syntax.Type{Class: syntax.Untyped, Bits: whole.Bits / uint8(parts)}
}

func (l *lowerer) pack(t syntax.Type, d reg, parts []syntax.Operand) {
	part := l.partOf(t, len(parts))
	upper := l.source(parts[len(parts)-1], part)
	for i := len(parts) - 2; i >= 0; i-- {
		upper = l.emit(instr{op: opMad, d: d, a: upper, b: l.constant(1 << part.Bits), c: l.source(parts[i], part), imm: t.Mask()})
	}
}

func (l *lowerer) unpack(t syntax.Type, parts []syntax.Operand, a reg) {
	part := l.partOf(t, len(parts))
	for i, o := range parts {
		d, shifted := l.destination(o, part), a
		if i > 0 {
			shifted = l.emit(instr{op: opShr, d: d, a: a, b: l.constant(uint64(i) * uint64(part.Bits))})
		}
		if i < len(parts)-1 {
			l.resize(d, part, shifted, part)
		}
	}
}

// specials holds the special registers that keep their value while a warp runs. All have 32 bits.
var specials = map[string]preset{
	"%tid.x":       {value: func(w *warp, lane int) uint64 { return uint64(w.index*warpSize + lane) }},
	"%ntid.x":      {value: func(w *warp, _ int) uint64 { return uint64(w.block.threads) }},
	"%ctaid.x":     {value: func(w *warp, _ int) uint64 { return uint64(w.block.index) }, varies: true},
	"%nctaid.x":    {value: func(w *warp, _ int) uint64 { return uint64(w.launch.blocks) }, varies: true},
	"%smid":        {value: func(w *warp, _ int) uint64 { return uint64(w.block.processor) }, varies: true},
	"%warpid":      {value: func(w *warp, _ int) uint64 { return uint64(w.index) }},
	"%laneid":      {value: func(_ *warp, lane int) uint64 { return uint64(lane) }},
	"%lanemask_eq": {value: func(_ *warp, lane int) uint64 { return 1 << lane }},
	"%lanemask_lt": {value: func(_ *warp, lane int) uint64 { return 1<<lane - 1 }},
	"%lanemask_le": {value: func(_ *warp, lane int) uint64 { return 2<<lane - 1 }},
	"%lanemask_ge": {value: func(_ *warp, lane int) uint64 { return 1<<warpSize - 1<<lane }},
	"%lanemask_gt": {value: func(_ *warp, lane int) uint64 { return 1<<warpSize - 2<<lane }},
	"%tid.y":       {}, "%tid.z": {}, "%ctaid.y": {}, "%ctaid.z": {},
	"%ntid.y": {constant: 1}, "%ntid.z": {constant: 1}, "%nctaid.y": {constant: 1}, "%nctaid.z": {constant: 1},
	"WARP_SZ": {constant: warpSize},
}

// epoch is where the clocks start. They tick once a nanosecond.
var epoch = time.Now()

func (l *lowerer) special(name string, t syntax.Type) (reg, bool) {
	switch {
	case name == "%clock" && t.Bits == 32, name == "%clock64" && t.Bits == 64:
		return l.emit(instr{op: opClock, d: l.temporary(), imm: t.Mask()}), true
	case name == "%globaltimer" && t.Bits == 64:
		return l.emit(instr{op: opClock, d: l.temporary(), a: l.constant(uint64(epoch.UnixNano())), imm: t.Mask()}), true
	}
	p, found := specials[name]
	if !found {
		return zero, false
	}
	if t.Bits != 32 {
		l.fail("needs a .%s operand, and `%s` has 32 bits", t, name)
	}
	return l.namedPreset(name, p), true
}
