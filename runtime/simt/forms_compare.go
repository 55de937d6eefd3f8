package simt

import "github.com/gfqlc/gfqlc/runtime/simt/internal/syntax"

// relation is a set of the outcomes of comparing two values.
type relation uint8

const (
	less relation = 1 << iota
	equal
	greater
	unordered
)

func (t formTable) addComparisons() {
	ordered := map[string]relation{
		"eq": equal, "ne": less | greater, "lt": less, "le": less | equal, "gt": greater, "ge": greater | equal,
	}
	for name, r := range ordered {
		for _, typ := range types("u16 u32 u64 s16 s32 s64 f32 f64") {
			t.addComparison(name, r, typ)
		}
		for _, typ := range types("f32 f64") {
			t.addComparison(name+"u", r|unordered, typ)
		}
	}
	for _, typ := range types("b16 b32 b64") {
		t.addComparison("eq", ordered["eq"], typ)
		t.addComparison("ne", ordered["ne"], typ)
	}
	for name, synonym := range map[string]string{"lo": "lt", "ls": "le", "hi": "gt", "hs": "ge"} {
		for _, typ := range types("u16 u32 u64") {
			t.addComparison(name, ordered[synonym], typ)
		}
	}
	for _, typ := range types("f32 f64") {
		t.addComparison("num", less|equal|greater, typ)
		t.addComparison("nan", unordered, typ)
	}
	for _, typ := range types("b16 b32 b64 u16 u32 u64 s16 s32 s64 f32 f64") {
		t.add("selp", typ, plain(instr{op: opSelect}, typ, typ, typ, pred))
	}
}

func (t formTable) addComparison(name string, r relation, typ syntax.Type) {
	compare, swapped := comparison(r, typ)
	emit := func(l *lowerer, d reg) reg {
		in := compare
		in.d, in.a, in.b = d, l.src(typ), l.src(typ)
		if swapped {
			in.a, in.b = in.b, in.a
		}
		return l.emit(in)
	}
	t.add("setp."+name, typ, func(l *lowerer) { emit(l, l.dst(pred)) })
	for operator, ops := range logic {
		t.add("setp."+name+"."+operator, typ, func(l *lowerer) {
			d := l.dst(pred)
			holds := emit(l, l.temporaryPredicate())
			other, invert := l.predicate(l.next())
			l.emit(instr{op: ops.predicate, d: d, a: holds, b: other, invert: invert})
		})
	}
}

// comparison returns the instruction that tests a relation, and whether it takes its operands in reverse.
func comparison(r relation, t syntax.Type) (in instr, swapped bool) {
	if t.Class == syntax.Float {
		return instr{op: opTest, fn: func(a, b, _ uint64) uint64 {
			return bit(r&compareFloats(toFloat(a, t), toFloat(b, t)) != 0)
		}}, false
	}
	if r&(r-1) != 0 {
		r, in.invert = r^(less|equal|greater), allLanes
	}
	in.op, in.imm = opLess, bias(t)
	if r == equal {
		in.op = opEqual
	}
	return in, r == greater
}

func compareFloats(x, y float64) relation {
	switch {
	case x < y:
		return less
	case x > y:
		return greater
	case x == y:
		return equal
	}
	return unordered
}
