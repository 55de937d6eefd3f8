package simt_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gfqlc/gfqlc/internal/test/kerneltest"
	"github.com/gfqlc/gfqlc/runtime/driver"
	"github.com/gfqlc/gfqlc/runtime/simt"
)

// A probe is a few instructions that leave a result in %out, with what that must be.
// The same expectations hold for the CPU device and for the hardware, so the two agree.
type probe struct {
	form, code string
	// want returns false where PTX leaves the result open.
	want func(thread int) (uint64, bool)
	// float is the width of a float result, or zero. Any NaN passes for any other.
	float int
	slack slack
}

// slack is the error that an approximation may have.
type slack struct{ relative, absolute float64 }

func (p probe) accepts(got, want uint64) bool {
	if got == want || p.float == 0 {
		return got == want
	}
	x, y := floatOf(got, p.float), floatOf(want, p.float)
	if p.slack != (slack{}) && finite(y) {
		return math.Abs(x-y) <= p.slack.absolute+p.slack.relative*math.Abs(y)
	}
	return math.IsNaN(x) && math.IsNaN(y)
}

// suite is the probes of one module.
type suite struct {
	name   string
	probes []probe
	// passes lists how to run it: in pass p of n, the lanes with lane % n == p are active.
	passes []int
}

const (
	probeBlock = 128
	// The data starts with the number of passes. Then come the operands, scratch memory and results, by thread.
	operandsAt = 256
	scratchAt  = operandsAt + operandBytes*probeThreads
	resultsAt  = scratchAt + 16*probeThreads
)

var suites = sync.OnceValue(func() (all []suite) {
	add := func(name string, probes []probe, size int, passes ...int) {
		for part := range slices.Chunk(probes, size) {
			all = append(all, suite{fmt.Sprint(name, len(all)), part, passes})
		}
	}
	add("arithmetic", arithmeticProbes(), 400, 1, 3, 32)
	add("memory", memoryProbes(), 250, 1, 3)
	add("collectives", collectiveProbes(), 250, 1)
	return all
})

func (s suite) module() string {
	var body strings.Builder
	fmt.Fprintf(&body, `
	.local .align 16 .b8 stack[16];
	.reg .b64 %%out, %%to, %%operands, %%global, %%shared, %%local, %%generic;
	.reg .b32 %%pass, %%passes;
	mad.wide.u32 %%operands, %%id, %d, %%base; add.u64 %%operands, %%operands, %d;
	mad.wide.u32 %%global, %%id, 16, %%base; add.u64 %%global, %%global, %d;
	mad.wide.u32 %%to, %%id, 8, %%base;
	mov.u64 %%shared, slots; mad.wide.u32 %%shared, %%t, 16, %%shared;
	mov.u64 %%local, stack;
	cvta.shared.u64 %%generic, %%shared; cvta.global.u64 %%d0, %%global;
	and.b32 %%r0, %%lane, 2; setp.eq.u32 %%p0, %%r0, 0; selp.b64 %%generic, %%generic, %%d0, %%p0;
	%s
	ld.global.u32 %%passes, [%%base]; mov.u32 %%pass, 0;
again:
	rem.u32 %%r0, %%lane, %%passes; setp.ne.u32 %%p0, %%r0, %%pass; @%%p0 bra next;
`, operandBytes, operandsAt, scratchAt, loadOperands())
	for i, p := range s.probes {
		fmt.Fprintf(&body, "\t%s st.global.b64 [%%to+%d], %%out;\n", p.code, resultsAt+8*probeThreads*i)
	}
	body.WriteString("next: bar.warp.sync -1; add.u32 %pass, %pass, 1; setp.lt.u32 %p0, %pass, %passes; @%p0 bra again;")
	return module(fmt.Sprintf(".shared .align 16 .b8 slots[%d];", 16*probeBlock), body.String())
}

type expectation struct {
	value   uint64
	defined bool
}

func (s suite) expectations() (all []expectation) {
	for _, p := range s.probes {
		for thread := range probeThreads {
			value, defined := p.want(thread)
			all = append(all, expectation{value, defined})
		}
	}
	return all
}

func (s suite) check(t *testing.T, device driver.Device, expected []expectation) {
	announce(t)
	kernel := must(device.Load(s.module(), "main"))(t)
	stream := must(device.NewStream())(t)
	data := make([]byte, resultsAt+8*len(expected))
	addr := must(device.Alloc(len(data)))(t)
	must(binary.Encode(data[operandsAt:], binary.LittleEndian, operands()))(t)
	for _, passes := range s.passes {
		if passes > 1 && strings.Contains(device.Info().Name, "checking") {
			// Checking is slow, and handles partial warps with the same code as whole ones.
			break
		}
		data[0] = byte(passes)
		check(t, device.Upload(addr, make([]byte, len(data))))
		check(t, device.Upload(addr, data[:scratchAt]))
		check(t, stream.Launch(kernel, probeThreads/probeBlock, probeBlock, uint64(addr)))
		check(t, stream.Wait())
		check(t, device.Download(data, addr))
		for i, p := range s.probes {
			for thread := range probeThreads {
				at := i*probeThreads + thread
				got, want := binary.LittleEndian.Uint64(data[resultsAt+8*at:]), expected[at]
				if want.defined && !p.accepts(got, want.value) {
					t.Errorf("%s\nthread %d in %d passes: got %#x, want %#x, with %s",
						p.code, thread, passes, got, want.value, describeOperands(p.code, thread))
					break
				}
			}
		}
	}
	check(t, device.Free(addr))
	check(t, stream.Close())
	check(t, kernel.Unload())
}

func TestConformance(t *testing.T) {
	for _, s := range suites() {
		t.Run(s.name, func(t *testing.T) {
			expected := s.expectations()
			onEachDevice(t, func(t *testing.T, device driver.Device) { s.check(t, device, expected) })
		})
	}
}

func TestConformanceCoversEveryInstruction(t *testing.T) {
	// A trap would spoil a GPU's context for the tests that follow, so only TestFaults has one.
	covered, qualifiers := map[string]bool{"trap": true}, map[string]bool{}
	words := regexp.MustCompile(`[\w.]+`)
	for _, c := range flowCases {
		for _, word := range words.FindAllString(c.module(), -1) {
			covered[word] = true
		}
	}
	for _, s := range suites() {
		for _, p := range s.probes {
			covered[p.form] = true
			for part := range strings.SplitSeq(p.code, ".") {
				qualifiers[part] = true
			}
		}
	}
	for _, form := range simt.Forms() {
		if !covered[form] {
			t.Errorf("no case executes %s", form)
		}
	}
	for _, qualifier := range simt.Qualifiers() {
		if !qualifiers[qualifier] {
			t.Errorf("no case has the qualifier .%s", qualifier)
		}
	}
}

func TestConformanceModulesAssemble(t *testing.T) {
	for _, s := range suites() {
		t.Run(s.name, func(t *testing.T) { kerneltest.Assemble(t, s.module()) })
	}
	for _, c := range flowCases {
		t.Run(c.name, func(t *testing.T) { kerneltest.Assemble(t, c.module()) })
	}
}
