package simt

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"
)

func randomMask(random *rand.Rand) mask {
	lane := mask(1) << random.IntN(warpSize)
	return lane | []mask{0, allLanes, mask(random.Uint32()), lane << 3, lane - 1}[random.IntN(5)]
}

// The conformance tests check whichever implementation the host takes. This ties the portable one to it,
// and shows that lanes which are not active keep their values.
func TestComputeMatchesPortableCode(t *testing.T) {
	const d, a, b, c, p, q, r = 0, 256, 512, 768, 1024, 1028, 1032
	random := rand.New(rand.NewPCG(3, 4))
	for range 50_000 {
		op, width, m := opcode(random.IntN(int(opLastInline)+1)), 16<<random.IntN(3), randomMask(random)
		in := instr{op: op, handler: handler(op), d: d, a: a, b: b, c: c, imm: 1<<width - 1, invert: -mask(random.IntN(2))}
		keepA, keepB := in.imm, in.imm
		switch op {
		case opMadNarrow, opMadSigned:
			in.imm, keepA, keepB = math.MaxUint64, math.MaxUint32, math.MaxUint32
		case opShl, opShr:
			keepB = 127
		case opShrSigned:
			in.imm, keepB = 1<<(width-1), 127
		case opExtend:
			in.imm = 1 << (width/2 - 1)
		case opMin, opMax, opLess:
			in.imm = random.Uint64N(2) << (width - 1)
		case opAddFloat, opMulFloat:
			// Processors differ in which NaN they pass on, so there are none.
			in.imm, keepA, keepB = random.Uint64N(2)<<63, ^uint64(1<<52), ^uint64(1<<52)
		case opSelect:
			in.c = q
		case opBoth, opEither, opDiffer:
			in.a, in.b = q, r
		default:
		}
		if op >= opEqual {
			in.d = p
		}
		before := make([]uint64, 5*warpSize)
		for i := range before {
			before[i] = uint64(int64(random.Uint64()) >> (62 * random.IntN(2)))
			before[i] &= []uint64{math.MaxUint64, keepA, keepB, math.MaxUint64, math.MaxUint64}[i/warpSize]
		}
		w := newWarp(&block{program: &program{code: []instr{in, {handler: handleStop, unless: allLanes}}, fileSize: 8 * len(before)}}, 0)
		got, want := unsafe.Slice((*uint64)(w.base), len(before)), slices.Clone(before)
		copy(got, before)
		if next, _ := w.advance(0, m); next == 0 {
			t.Skip("this host has only the portable code")
		}
		file{unsafe.Pointer(&want[0])}.compute([]instr{in}, m, w.lanes.of(m))
		if !slices.Equal(got, want) {
			t.Fatalf("%+v in the lanes %#x gives\n%x, want\n%x", in, m, got, want)
		}
		for lane := range warpSize {
			if m>>lane&1 == 0 && (got[lane] != before[lane] || (got[p/8]^before[p/8])>>lane&1 != 0) {
				t.Fatalf("%+v in the lanes %#x changes lane %d", in, m, lane)
			}
		}
	}
}

func TestSetAndMatch(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 1000 {
		var fast, portable vector
		set, asked := randomMask(random), randomMask(random)
		fast.set(set, 1<<40)
		portable.setPortably(set, 1<<40)
		if fast != portable || fast.matching(asked, 1<<40) != set&asked || fast.matchPortably(asked, 0) != asked&^set {
			t.Fatalf("setting the lanes %#x and matching %#x: %x and %x", set, asked, fast, portable)
		}
	}
}
