package simt_test

import (
	"testing"

	"github.com/gfqlc/gfqlc/runtime/driver"
)

// flowCase is a kernel that leaves a value for each thread in %r0. It runs as 2 blocks of 64 threads.
type flowCase struct {
	name, declarations, body string
	want                     func(id uint32) uint32
}

func (c flowCase) module() string {
	return module(c.declarations, c.body+"\nst.global.u32 [%mine], %r0;")
}

func choose[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

var flowCases = []flowCase{
	{"divergent loop", "", `
		mov.u32 %r0, 0; mov.u32 %r1, 0;
	top: setp.ge.u32 %p0, %r1, %id; @%p0 bra done;
		and.b32 %r2, %r1, 1; setp.eq.u32 %p1, %r2, 0; @!%p1 bra odd;
		add.u32 %r0, %r0, 1; bra.uni next;
	odd: add.u32 %r0, %r0, 1000;
	next: add.u32 %r1, %r1, 1; bra top;
	done:`,
		func(id uint32) uint32 { return (id+1)/2 + id/2*1000 }},

	{"value carried around a loop from a guarded write", "", `
		mov.u32 %r0, 0; mov.u32 %r1, 0;
	top: add.u32 %r3, %r1, 50; mul.lo.u32 %r4, %r3, 3; add.u32 %r0, %r0, %r4;
		setp.eq.u32 %p0, %r1, 0; @%p0 mov.u32 %r2, %id;
		add.u32 %r0, %r0, %r2;
		add.u32 %r5, %r1, 1; mov.u32 %r1, %r5; setp.lt.u32 %p1, %r1, 3; @%p1 bra top;`,
		func(id uint32) uint32 { return 3*id + 3*153 }},

	{"guard that its instruction overwrites", "", `
		setp.lt.u32 %p0, %lane, 16; setp.lt.u32 %p1, %lane, 8;
		@%p0 vote.sync.all.pred %p0, %p1, 0xffff;
		selp.u32 %r0, 1, 2, %p0;`,
		func(uint32) uint32 { return 2 }},

	{"calls from both arms of an if", `
	.func (.reg .b32 twice) double(.reg .b32 x) { add.u32 twice, x, x; ret; }
	.func (.reg .b64 wide) widen(.reg .b32 x, .reg .b32 odd)
	{
		.reg .b32 y; .reg .pred again, big;
		call (y), double, (x);
		setp.ne.u32 again, odd, 0; @again call (y), double, (y);
		setp.gt.u32 big, x, 40; cvt.u64.u32 wide, y;
		@big ret;
		add.u64 wide, wide, 1;
	}`, `
		and.b32 %r1, %id, 1; setp.eq.u32 %p0, %r1, 1; @%p0 bra odd;
		call (%d0), widen, (%id, %r1); add.u64 %d0, %d0, 1000; bra done;
	odd: call (%d0), widen, (%id, %r1);
	done: cvt.u32.u64 %r0, %d0; call.uni (%r2), double, (21); add.u32 %r0, %r0, %r2;`,
		func(id uint32) uint32 {
			return choose(id%2 == 1, 4*id, 2*id+1000) + choose[uint32](id > 40, 0, 1) + 42
		}},

	{"calls through parameters in memory", `
	.func (.param .b32 result) weigh(.param .align 8 .b8 pair[16], .param .b32 weight);
	.func (.param .b32 result) weigh(.param .align 8 .b8 pair[16], .param .b32 weight)
	{
		.reg .b32 %r<4>;
		ld.param.u32 %r0, [pair]; ld.param.u32 %r1, [pair+12]; ld.param.u32 %r2, [weight];
		mad.lo.u32 %r3, %r1, %r2, %r0;
		st.param.b32 [result+0], %r3;
		ret.uni;
	}`, `
	{
		.param .align 8 .b8 param0[16]; .param .b32 param1; .param .b32 retval0;
		st.param.b32 [param0+0], %id; st.param.b32 [param0+12], %lane; st.param.b32 [param1+0], 1000;
		call.uni (retval0),
			weigh, (param0, param1);
		ld.param.b32 %r0, [retval0+0];
	}`,
		func(id uint32) uint32 { return id + id%32*1000 }},

	{"registers passed as parameters in memory", `
	.func (.param .b32 result) shifted(.param .b64 x, .param .b32 by)
	{
		.reg .b64 wide; .reg .b32 n;
		ld.param.u64 wide, [x]; ld.param.s8 n, [by]; shr.u64 wide, wide, n; cvt.u32.u64 n, wide;
		st.param.b32 [result], n;
	}`, `
		mul.wide.u32 %d0, %id, 0x80000000; mov.u32 %r1, 30; call (%r0), shifted, (%d0, %r1);`,
		func(id uint32) uint32 { return 2 * id }},

	{"one barrier reached from different functions", `
	.shared .align 8 .b8 slots[256];
	.func wait() { barrier.sync 0; ret; }`, `
		mov.u64 %d0, slots; mad.wide.u32 %d1, %t, 4, %d0; st.shared.u32 [%d1], %id;
		setp.lt.u32 %p0, %t, 40; @%p0 bra inline;
		call wait; bra read;
	inline: barrier.sync 0;
	read: xor.b32 %r1, %t, 63; mad.wide.u32 %d1, %r1, 4, %d0; ld.shared.u32 %r0, [%d1];`,
		func(id uint32) uint32 { return id ^ 63 }},

	{"barriers do not wait for threads that have exited", ".shared .align 4 .b8 word[4];", `
		setp.ge.u32 %p0, %t, 48; @%p0 exit;
		setp.eq.u32 %p0, %t, 47; @%p0 st.shared.u32 [word], %id;
		barrier.sync 1; ld.shared.u32 %r0, [word]; bar.warp.sync -1;`,
		func(id uint32) uint32 { return choose(id%64 < 48, id/64*64+47, 0) }},

	{"aligned barriers", ".shared .align 4 .b8 word[4];", `
		setp.eq.u32 %p0, %t, 0; @%p0 st.shared.u32 [word], 0; bar.sync 0;
		red.shared.add.u32 [word], %t; barrier.sync.aligned 0; ld.shared.u32 %r0, [word];`,
		func(uint32) uint32 { return 63 * 32 }},

	{"collectives met from both arms of an if", "", `
		setp.lt.u32 %p0, %lane, 10; @%p0 bra low;
		add.u32 %r1, %lane, 100; bar.warp.sync -1;
		shfl.sync.idx.b32 %r2, %r1, 3, 31, -1; vote.sync.ballot.b32 %r3, %p0, -1; bra done;
	low: add.u32 %r4, %lane, 200; bar.warp.sync -1;
		shfl.sync.idx.b32 %r2, %r4, 20, 31, -1; vote.sync.ballot.b32 %r3, %p0, -1;
	done: add.u32 %r0, %r2, %r3;`,
		func(id uint32) uint32 { return choose[uint32](id%32 < 10, 120, 203) + 1023 }},

	{"a mask for each set of peers", "", `
		rem.u32 %r1, %lane, 3; match.any.sync.b32 %r2, %r1, -1;
		bfind.u32 %r3, %r2; shfl.sync.idx.b32 %r0, %id, %r3, 31, %r2;`,
		func(id uint32) uint32 { return id/32*32 + []uint32{30, 31, 29}[id%32%3] }},

	{"a lock that lanes of one warp contend for", "", `
	try: atom.acquire.gpu.global.cas.b32 %r1, [%base+1024], 0, 1; setp.eq.u32 %p0, %r1, 0; @%p0 bra held;
		nanosleep.u32 20; bra try;
	held: ld.global.u32 %r2, [%base+1028]; add.u32 %r2, %r2, %id; st.global.u32 [%base+1028], %r2;
		st.release.gpu.global.u32 [%base+1024], 0;
		red.release.gpu.global.add.u32 [%base+1032], 1;
	all: nanosleep.u32 20; ld.acquire.gpu.global.u32 %r1, [%base+1032]; setp.lt.u32 %p0, %r1, 128; @%p0 bra all;
		ld.global.u32 %r0, [%base+1028];`,
		func(uint32) uint32 { return 127 * 64 }},

	{"variables and generic addresses", `
	.global .align 8 .b32 table[4] = {10, -20, 0x1e};
	.const .align 8 .b8 bytes[] = {1, 2, 3, 4};
	.shared .align 8 .b8 slots[256];`, `
		.local .align 8 .b8 stack[16];
		mov.u64 %d0, stack; cvta.local.u64 %d0, %d0; st.local.u32 [stack+4], %id;
		mov.u64 %d1, slots; mad.wide.u32 %d1, %t, 4, %d1; st.shared.u32 [%d1], %t; cvta.shared.u64 %d1, %d1;
		cvta.global.u64 %d2, table;
		rem.u32 %r1, %id, 3; setp.eq.u32 %p0, %r1, 0; setp.eq.u32 %p1, %r1, 1;
		add.u64 %d3, %d0, 8; @%p0 add.u64 %d3, %d1, 4; @%p1 add.u64 %d3, %d2, 12;
		ld.u32 %r0, [%d3+-4];
		cvta.to.local.u64 %d4, %d0; ld.local.u32 %r2, [%d4+4]; add.u32 %r0, %r0, %r2;
		cvta.to.shared.u64 %d4, %d1; ld.shared.u32 %r2, [%d4]; add.u32 %r0, %r0, %r2;
		cvta.to.global.u64 %d4, %d2; ld.global.nc.u32 %r2, [%d4+12]; add.u32 %r0, %r0, %r2;
		ld.global.u32 %r2, [table+4]; add.u32 %r0, %r0, %r2;
		cvta.const.u64 %d4, bytes; cvta.to.const.u64 %d4, %d4; ld.const.u8 %r2, [%d4+2]; add.u32 %r0, %r0, %r2;`,
		func(id uint32) uint32 { return []uint32{id % 64, 30, id}[id%3] + id + id%64 - 20 + 3 }},

	{"special registers", "", `
		mov.u32 %r0, %nctaid.x; mov.u32 %r1, %ntid.y; add.u32 %r0, %r0, %r1;
		mov.u32 %r1, %lanemask_lt; mad.lo.u32 %r0, %r0, 31, %r1;
		mov.u32 %r1, %lanemask_le; mad.lo.u32 %r0, %r0, 31, %r1;
		mov.u32 %r1, %lanemask_gt; mad.lo.u32 %r0, %r0, 31, %r1;
		mov.u32 %r1, %lanemask_ge; mad.lo.u32 %r0, %r0, 31, %r1;
		mov.u32 %r1, %lanemask_eq; mad.lo.u32 %r0, %r0, 31, %r1;
		mov.u64 %d0, %globaltimer; mov.u64 %d2, %clock64;
	tick: nanosleep.u32 1000; mov.u64 %d1, %globaltimer; mov.u64 %d3, %clock64;
		setp.eq.u64 %p0, %d0, %d1; setp.eq.or.u64 %p0, %d2, %d3, %p0; @%p0 bra tick;`,
		func(id uint32) uint32 {
			sum, own := uint32(3), uint32(1)<<(id%32)
			for _, lanes := range []uint32{own - 1, own - 1 | own, ^(own - 1 | own), ^(own - 1), own} {
				sum = sum*31 + lanes
			}
			return sum
		}},

	{"active lanes", "", `
		bar.warp.sync -1; mov.u32 %r0, 0; setp.lt.u32 %p0, %lane, 5; @%p0 activemask.b32 %r0; popc.b32 %r0, %r0;`,
		func(id uint32) uint32 { return choose[uint32](id%32 < 5, 5, 0) }},

	{"scoped names, directives and literals", `.file 1 "query.cypher"`, `
		.loc 1 7 2
		mov.u32 %r0, 010; /* octal,
		then binary */ add.u32 %r0, %r0, 0b11U; // and a float
		mov.f64 %d0, -2.5e+1; cvt.rzi.s32.f64 %r1, %d0; sub.s32 %r0, %r0, %r1;
		{ .reg .b32 %r1; mov.u32 %r1, 3; again: .pragma "nounroll"; add.u32 %r0, %r0, 100; sub.u32 %r1, %r1, 1; setp.ne.u32 %p0, %r1, 0; @%p0 bra again; }
		{ bra again; add.u32 %r0, %r0, 7; again: }
		sub.s32 %r0, %r0, %r1;`,
		func(uint32) uint32 { return 8 + 3 + 25 + 300 + 25 }},
}

func TestConformanceOfControlFlow(t *testing.T) {
	onEachDevice(t, func(t *testing.T, device driver.Device) {
		for _, c := range flowCases {
			t.Run(c.name, func(t *testing.T) {
				announce(t)
				for id, got := range must(run(t, device, c.module(), 2, 64))(t)[:128] {
					if want := c.want(uint32(id)); got != want {
						t.Fatalf("thread %d has %d, want %d", id, got, want)
					}
				}
			})
		}
	})
}
