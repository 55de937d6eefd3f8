package simt_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gfqlc/gfqlc/runtime/simt"
)

// benchmarkLoop times a loop body in one warp with some lanes active.
func benchmarkLoop(b *testing.B, options simt.Options, declarations, body string, lanes int) {
	const rounds = 20_000
	body = fmt.Sprintf("top: %s add.u32 %%r15, %%r15, 1; setp.lt.u32 %%p15, %%r15, %d; @%%p15 bra top;", body, rounds)
	device := open(b, options)
	kernel := must(device.Load(module(declarations, "mov.u32 %r15, 0; mov.u32 %r0, %t; mov.u64 %d0, 0;"+body), "main"))(b)
	stream, addr := must(device.NewStream())(b), must(device.Alloc(1<<16))(b)
	for b.Loop() {
		check(b, stream.Launch(kernel, 1, lanes, uint64(addr)))
		check(b, stream.Wait())
	}
	instructions := rounds * strings.Count(declarations+body, ";")
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*instructions), "ns/instruction")
}

var loops = []struct{ name, declarations, body string }{
	{"integer", "", `mad.lo.u32 %r0, %r0, 1664525, %r15; shr.u32 %r1, %r0, 9; xor.b32 %r1, %r1, %r0; cvt.u64.u32 %d1, %r1;
		add.u64 %d0, %d0, %d1; setp.lt.s32 %p0, %r1, 0; selp.b32 %r2, %r0, %r1, %p0; min.u32 %r0, %r2, %r1;`},
	{"float", "", "cvt.rn.f64.u32 %d1, %r15; mul.rn.f64 %d1, %d1, 0.5; add.rn.f64 %d0, %d0, %d1; setp.lt.f64 %p0, %d0, %d1;"},
	{"gather", "", `mad.lo.u32 %r0, %r0, 1664525, 1; shr.u32 %r1, %r0, 18; mad.wide.u32 %d1, %r1, 4, %base;
		ld.global.u32 %r2, [%d1]; ld.global.u64 %d2, [%base]; add.u64 %d0, %d0, %d2;`},
	{"scatter", "", "add.u32 %r0, %r0, 32; and.b32 %r1, %r0, 0x3fff; mad.wide.u32 %d1, %r1, 4, %base; st.global.u32 [%d1], %r0;"},
	{"collective", "", `shfl.sync.bfly.b32 %r1, %r0, 0, 31, -1; add.u32 %r0, %r0, %r1; setp.lt.s32 %p0, %r0, 0;
		vote.sync.ballot.b32 %r2, %p0, -1; popc.b32 %r2, %r2; atom.global.add.u32 %r3, [%base], %r2;`},
	{"call", ".func (.reg .b32 r) next(.reg .b32 a) { add.u32 r, a, 1; ret; }", "call (%r0), next, (%r0);"},
}

func BenchmarkInstruction(b *testing.B) {
	for _, loop := range loops {
		for _, lanes := range []int{32, 4, 1} {
			b.Run(fmt.Sprintf("%s/lanes=%d", loop.name, lanes), func(b *testing.B) {
				benchmarkLoop(b, simt.Options{}, loop.declarations, loop.body, lanes)
			})
		}
		b.Run(loop.name+"/checking", func(b *testing.B) {
			benchmarkLoop(b, simt.Options{Check: true}, loop.declarations, loop.body, 32)
		})
	}
}

func BenchmarkLoad(b *testing.B) {
	device, ptx := open(b, simt.Options{}), manyRegisters(5000)
	for b.Loop() {
		check(b, must(device.Load(ptx, "main"))(b).Unload())
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*strings.Count(ptx, ";")), "ns/instruction")
}

func BenchmarkLaunch(b *testing.B) {
	for _, checking := range []bool{false, true} {
		b.Run(fmt.Sprint("check=", checking), func(b *testing.B) {
			device := open(b, simt.Options{Check: checking, Processors: 2})
			kernel := must(device.Load(module("", "barrier.sync 0; st.global.u32 [%mine], %id;"), "main"))(b)
			stream, addr := must(device.NewStream())(b), must(device.Alloc(64<<20))(b)
			for b.Loop() {
				check(b, stream.Launch(kernel, 2, 64, uint64(addr)))
				check(b, stream.Wait())
			}
		})
	}
}
