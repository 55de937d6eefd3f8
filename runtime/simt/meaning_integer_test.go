package simt_test

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"
)

// integerMeaning computes with unbounded integers, and wraps the result.
func integerMeaning(m mnemonic) meaning {
	t := m.typ()
	result := t
	if m.has("wide") {
		result = ptxType(fmt.Sprint(t[:1], 2*t.width()))
	}
	exact := func(f func(z, a, b *big.Int) *big.Int, sources ...ptxType) meaning {
		return meaning{result, sources, func(x []uint64) (uint64, bool) {
			last := len(sources) - 1
			z := f(new(big.Int), t.number(x[0]), sources[min(1, last)].number(x[min(1, last)]))
			if z == nil {
				return 0, false
			}
			if m.has("hi") {
				z.Rsh(z, uint(t.width()))
			}
			if last == 2 {
				z.Add(z, result.number(x[2]))
			}
			return result.wrap(z), true
		}}
	}
	shift := func(f func(z, a *big.Int, n uint) *big.Int) meaning {
		return exact(func(z, a, n *big.Int) *big.Int { return f(z, a, uint(min(n.Uint64(), 64))) }, t, "amount")
	}
	divide := func(f func(z, a, b *big.Int) *big.Int) meaning {
		return exact(func(z, a, b *big.Int) *big.Int {
			if b.Sign() == 0 || t.number(t.wrap(z.Quo(a, b))).Cmp(z) != 0 {
				return nil
			}
			return f(z, a, b)
		}, t, t)
	}
	if m.carries() {
		return carryMeaning(m)
	}
	if m[0] == "dp4a" {
		return dotMeaning(ptxType(m[1][:1]+"8"), ptxType(m[2][:1]+"8"))
	}
	binary := map[string]func(z, a, b *big.Int) *big.Int{
		"add": (*big.Int).Add, "sub": (*big.Int).Sub, "mul": (*big.Int).Mul,
		"and": (*big.Int).And, "or": (*big.Int).Or, "xor": (*big.Int).Xor,
		"min": func(_, a, b *big.Int) *big.Int { return choose(a.Cmp(b) < 0, a, b) },
		"max": func(_, a, b *big.Int) *big.Int { return choose(a.Cmp(b) > 0, a, b) },
	}
	if f := binary[m[0]]; f != nil {
		return exact(f, t, t)
	}
	unary := map[string]func(z, a *big.Int) *big.Int{"neg": (*big.Int).Neg, "abs": (*big.Int).Abs, "not": (*big.Int).Not}
	if f := unary[m[0]]; f != nil {
		return exact(func(z, a, _ *big.Int) *big.Int { return f(z, a) }, t)
	}
	return map[string]meaning{
		"mad": exact((*big.Int).Mul, t, t, result),
		"div": divide((*big.Int).Quo), "rem": divide((*big.Int).Rem),
		"shl": shift((*big.Int).Lsh), "shr": shift((*big.Int).Rsh),
	}[m[0]]
}

// carryMeaning is the result plus three times the flag, as withCarry reports them. The flag before comes last in x.
func carryMeaning(m mnemonic) meaning {
	t := m.typ()
	unsigned := "u" + t[1:]
	step, multiplies := choose(m[0][:3] == "sub", (*big.Int).Sub, (*big.Int).Add), m[0][:3] == "mad"
	return meaning{t, []ptxType{t, t, t}[:choose(multiplies, 3, 2)], func(x []uint64) (uint64, bool) {
		if multiplies {
			product := new(big.Int).Mul(t.number(x[0]), t.number(x[1]))
			x = []uint64{t.wrap(product.Rsh(product, uint(choose(m.has("hi"), t.width(), 0)))), x[2], x[3]}
		}
		z, flag := step(new(big.Int), unsigned.number(x[0]), unsigned.number(x[1])), x[2]
		if len(m[0]) == 4 {
			step(z, z, unsigned.number(flag))
		}
		if m.has("cc") {
			flag = uint64(z.Bit(t.width()))
		}
		return t.wrap(z) + 3*flag, true
	}}
}

func dotMeaning(first, second ptxType) meaning {
	return meaning{"u32", []ptxType{"u32", "u32", "u32"}, func(x []uint64) (uint64, bool) {
		sum := int64(x[2])
		for i := range 4 {
			sum += first.number(x[0]>>(8*i)).Int64() * second.number(x[1]>>(8*i)).Int64()
		}
		return uint64(uint32(sum)), true
	}}
}

// bitMeaning builds results a bit at a time.
func bitMeaning(m mnemonic) meaning {
	t := m.typ()
	top := t.width() - 1
	at := func(x uint64, i int) uint64 { return x >> i & 1 }
	bitwise := func(f func(x []uint64, i int) uint64, sources ...ptxType) meaning {
		return meaning{t, sources, func(x []uint64) (d uint64, defined bool) {
			for i := range t.width() {
				d |= f(x, i) << i
			}
			// A field's position and length are limited to a byte.
			return d, m[0] != "bfe" && m[0] != "bfi" || slices.Max(x[len(x)-2:]) < 256
		}}
	}
	counting := func(f func(digits string) int) meaning {
		return meaning{"u32", []ptxType{t}, func(x []uint64) (uint64, bool) {
			return uint64(f(fmt.Sprintf("%0*b", t.width(), x[0]))) & math.MaxUint32, true
		}}
	}
	return map[string]meaning{
		"popc": counting(func(digits string) int { return strings.Count(digits, "1") }),
		"clz":  counting(func(digits string) int { return strings.Index(digits+"1", "1") }),
		"bfind": counting(func(digits string) int {
			i := strings.Index(digits, choose(t.signed() && digits[0] == '1', "0", "1"))
			return choose(i < 0 || m.has("shiftamt"), i, top-i)
		}),
		"brev": bitwise(func(x []uint64, i int) uint64 { return at(x[0], top-i) }, t),
		"bfe": bitwise(func(x []uint64, i int) uint64 {
			position, length := int(x[1]&0xff), int(x[2]&0xff)
			switch {
			case i < length && position+i <= top:
				return at(x[0], position+i)
			case t.signed() && length > 0:
				return at(x[0], min(position+length-1, top))
			}
			return 0
		}, t, "amount", "amount"),
		"bfi": bitwise(func(x []uint64, i int) uint64 {
			if position, length := int(x[2]&0xff), int(x[3]&0xff); position <= i && i < position+length {
				return at(x[0], i-position)
			}
			return at(x[1], i)
		}, t, t, "amount", "amount"),
		"prmt": bitwise(func(x []uint64, i int) uint64 {
			selector := int(x[2] >> (i / 8 * 4) & 15)
			return at(x[selector/4%2], selector%4*8+choose(selector >= 8, 7, i%8))
		}, t, t, t),
		"shf": bitwise(func(x []uint64, i int) uint64 {
			n := int(choose(m.has("clamp"), min(x[2], 32), x[2]%32))
			from := choose(m.has("l"), 32+i-n, i+n)
			return at(x[from/32], from%32)
		}, t, t, "amount"),
	}[m[0]]
}
