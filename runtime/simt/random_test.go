package simt_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/gfqlc/gfqlc/runtime/driver"
)

// A generator writes a random function twice: as PTX, and as Go for one thread. Its nested ifs, loops, early
// returns and calls put divergence, reconvergence and the sharing of registers to the test.
type generator struct {
	*rand.Rand
	ptx strings.Builder
	// variables counts those declared. Variable 0 is the parameter, and 1 the result.
	variables, labels int
	callees           []func(uint32) uint32
}

// A step returns true to leave the function.
type step func(v []uint32) bool

func (g *generator) printf(format string, args ...any) { fmt.Fprintf(&g.ptx, format+"\n", args...) }

func (g *generator) function() {
	g.variables = 2
	g.printf(".func (.reg .b32 result) f%d(.reg .b32 x) { .reg .b32 v<1000>; .reg .pred p; .reg .b32 t;", len(g.callees))
	g.printf("mov.b32 v0, x; mov.b32 v1, 1;")
	body, count := g.block([]int{0, 1}, 3), g.variables
	g.printf("mov.b32 result, v1; }")
	g.callees = append(g.callees, func(x uint32) uint32 {
		v := make([]uint32, count)
		v[0], v[1] = x, 1
		body(v)
		return v[1]
	})
}

func (g *generator) block(visible []int, depth int) step {
	var steps []step
	for range 1 + g.IntN(4) {
		fresh, a, b := g.variables, visible[g.IntN(len(visible))], visible[g.IntN(len(visible))]
		g.variables++
		g.printf("mad.lo.u32 t, v%d, 2654435761, v%d; shf.l.wrap.b32 v%d, t, t, 7;", a, b, fresh)
		steps = append(steps, func(v []uint32) bool {
			t := v[a]*2654435761 + v[b]
			v[fresh] = t<<7 | t>>25
			return false
		})
		visible = append(visible, fresh)
		steps = append(steps, g.statement(visible, depth))
	}
	return func(v []uint32) bool {
		for _, s := range steps {
			if s(v) {
				return true
			}
		}
		return false
	}
}

func (g *generator) statement(visible []int, depth int) step {
	a, d, label := visible[len(visible)-1], visible[g.IntN(len(visible))], g.labels
	g.labels++
	g.printf("and.b32 t, v%d, 3; setp.ne.u32 p, t, 0;", a)
	switch kind := g.IntN(6); {
	case kind == 0 && depth > 0:
		g.printf("@p bra else%d;", label)
		then := g.block(visible, depth-1)
		g.printf("bra end%d; else%[1]d:", label)
		otherwise := g.block(visible, depth-1)
		g.printf("end%d:", label)
		return func(v []uint32) bool { return choose(v[a]&3 == 0, then, otherwise)(v) }
	case kind == 1 && depth > 0:
		counter := g.variables
		g.variables++
		g.printf("mov.b32 v%d, t; top%d: setp.eq.u32 p, v%[1]d, 0; @p bra end%[2]d; sub.u32 v%[1]d, v%[1]d, 1;", counter, label)
		body := g.block(visible, depth-1)
		g.printf("bra top%d; end%[1]d:", label)
		return func(v []uint32) (left bool) {
			for n := v[a] & 3; n > 0 && !left; n-- {
				left = body(v)
			}
			return left
		}
	case kind == 2 && len(g.callees) > 0:
		callee := g.IntN(len(g.callees))
		g.printf("@p call (v%d), f%d, (v%d);", d, callee, a)
		return func(v []uint32) bool {
			if v[a]&3 != 0 {
				v[d] = g.callees[callee](v[a])
			}
			return false
		}
	case kind == 3:
		g.printf("xor.b32 v1, v1, v%d; @!p mov.b32 result, v1; @!p ret;", a)
		return func(v []uint32) bool {
			v[1] ^= v[a]
			return v[a]&3 == 0
		}
	}
	g.printf("@p add.u32 v%d, v%[1]d, v%d; add.u32 v1, v1, v%[1]d;", d, a)
	return func(v []uint32) bool {
		v[d] += choose(v[a]&3 != 0, v[a], 0)
		v[1] += v[d]
		return false
	}
}

func TestRandomPrograms(t *testing.T) {
	inEachMode(t, func(t *testing.T, device driver.Device) {
		for seed := range uint64(300) {
			g := &generator{Rand: rand.New(rand.NewPCG(seed, 0))}
			for range 3 {
				g.function()
			}
			ptx := module(g.ptx.String(), "call (%r0), f2, (%id); activemask.b32 %r1; not.b32 %r1, %r1; add.u32 %r0, %r0, %r1; st.global.u32 [%mine], %r0;")
			for id, got := range must(run(t, device, ptx, 1, 64))(t)[:64] {
				if want := g.callees[2](uint32(id)); got != want {
					t.Fatalf("seed %d, thread %d: got %#x, want %#x from all lanes together\n%s", seed, id, got, want, ptx)
				}
			}
		}
	})
}
