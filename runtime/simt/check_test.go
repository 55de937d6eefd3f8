package simt_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gfqlc/gfqlc/runtime/simt"
)

// inRoles is a kernel for 3 blocks of 64 threads, in which each role is played by the threads that it names:
// "2.33" is thread 33 of block 2, and "2" all of block 2. The other threads exit.
// WRITE and READ are the accesses in question, and WAIT(x) repeats the load x until it sees at least 1.
func inRoles(roles ...string) string {
	var body strings.Builder
	for i, role := range roles {
		who, code, _ := strings.Cut(role, ":")
		block, thread, single := strings.Cut(who, ".")
		fmt.Fprintf(&body, "setp.eq.u32 %%p0, %%b, %s; setp.eq.and.u32 %%p0, %%t, %s, %%p0; @!%%p0 bra after%d;\n",
			block, choose(single, thread, "%t"), i)
		for n, step := range strings.Split(code, ";") {
			if step = strings.TrimSpace(step); strings.HasPrefix(step, "WAIT(") {
				step = fmt.Sprintf("wait%d_%d: nanosleep.u32 20; %s; setp.eq.u32 %%p0, %%r1, 0; @%%p0 bra wait%[1]d_%[2]d", i, n, step[5:len(step)-1])
			}
			body.WriteString(step + ";\n")
		}
		fmt.Fprintf(&body, "after%d:\n", i)
	}
	return module(".shared .align 8 .b8 box[16];", strings.NewReplacer(
		"WRITE", "st.global.u32 [%base], 42", "READ", "ld.global.u32 %r0, [%base]", "FLAG2", "[%base+16]", "FLAG", "[%base+8]",
	).Replace(body.String()))
}

const (
	raise     = "st.relaxed.gpu.u32 FLAG, 1"
	await     = "WAIT(ld.relaxed.gpu.u32 %r1, FLAG)"
	fence     = "fence.acq_rel.gpu"
	releasing = "st.release.gpu.u32 FLAG, 1"
	acquiring = "WAIT(ld.acquire.gpu.u32 %r1, FLAG)"
	// oneLane and otherLane guard an instruction in a role for a whole block.
	oneLane   = "setp.eq.u32 %p1, %t, 0; @%p1 "
	otherLane = "setp.eq.u32 %p1, %t, 5; @%p1 "
	otherWarp = "setp.eq.u32 %p1, %t, 37; @%p1 "
)

func steps(who string, list ...string) string { return who + ":" + strings.Join(list, ";") }

func TestOrderedAccessesAreNoRace(t *testing.T) {
	for name, roles := range map[string][]string{
		"fences":              {steps("0.0", "WRITE", fence, raise), steps("1.0", await, fence, "READ")},
		"release and acquire": {steps("0.0", "WRITE", releasing), steps("1.0", acquiring, "READ")},
		"membar and volatile": {
			steps("0.0", "WRITE", "membar.gl", "st.volatile.global.u32 FLAG, 1"),
			steps("1.0", "WAIT(ld.volatile.global.u32 %r1, FLAG)", "membar.gl", "READ"),
		},
		"block scope within a block": {
			steps("0.0", "WRITE", "fence.acq_rel.cta", "st.relaxed.cta.u32 FLAG, 1"),
			steps("0.32", "WAIT(ld.acquire.cta.u32 %r1, FLAG)", "READ"),
		},
		"barrier":                {steps("0", oneLane+"WRITE", "barrier.sync 0", "READ")},
		"barriers on both sides": {steps("0", otherWarp+"WRITE", "barrier.sync 0", oneLane+releasing), steps("1", oneLane+"bra go", "bra meet", "go: mov.u32 %r1, 0", acquiring, "meet: barrier.sync 0", "READ")},
		"warp barrier":           {steps("0", otherLane+"WRITE", "bar.warp.sync -1", oneLane+releasing), steps("1.0", acquiring, "READ")},
		"release sequence": {
			steps("0.0", "WRITE", releasing), steps("1.0", await, "red.relaxed.gpu.add.u32 FLAG, 2"),
			steps("2.0", "poll: nanosleep.u32 20; ld.acquire.gpu.u32 %r1, FLAG; setp.ne.u32 %p0, %r1, 3; @%p0 bra poll", "READ"),
		},
		"through a third block": {
			steps("0.0", "WRITE", releasing), steps("1.0", await, fence, "st.relaxed.gpu.u32 FLAG2, 1"),
			steps("2.0", "WAIT(ld.acquire.gpu.u32 %r1, FLAG2)", "READ"),
		},
		"the last to arrive resets the counter": {
			steps("0.0", "WRITE", fence, "atom.add.u32 %r1, FLAG, 1"),
			steps("1.0", await, "atom.add.u32 %r1, FLAG, 1", fence, "READ", "st.global.u32 FLAG, 0"),
		},
		"neighbouring bytes":             {steps("0.0", "st.global.u8 [%base], 1"), steps("1.0", "st.global.u8 [%base+1], 1"), steps("2.0", "ld.global.u16 %r0, [%base+2]")},
		"readers":                        {steps("0", "READ"), steps("1", "READ"), steps("2", "ld.global.nc.u32 %r0, [%base]")},
		"atomics":                        {steps("0", "red.add.u32 FLAG, 1"), steps("1", "atom.max.u32 %r0, FLAG, %t"), steps("2", "ld.relaxed.gpu.u32 %r0, FLAG")},
		"shared memory is a block's own": {steps("0.0", "st.shared.u32 [box], 1"), steps("1.32", "st.shared.u32 [box], 1"), steps("2.32", "st.shared.u32 [box], 1")},
	} {
		t.Run(name, func(t *testing.T) {
			for seed := range uint64(20) {
				must(run(t, open(t, simt.Options{Check: true, Seed: seed, Processors: 2 + int(seed%2)}), inRoles(roles...), 3, 64))(t)
			}
		})
	}
}

func TestRaces(t *testing.T) {
	const write, read = "st.global.u32 [%base]", "ld.global.u32 %r0"
	for name, c := range map[string]struct {
		roles []string
		// accesses are the two lines to be named, if not WRITE and READ.
		accesses []string
	}{
		"blocks":                 {roles: []string{"0.0:WRITE", "2.0:READ"}},
		"warps":                  {roles: []string{"0.0:WRITE", "0.32:READ"}},
		"no fence to release":    {roles: []string{steps("0.0", "WRITE", raise), steps("1.0", await, fence, "READ")}},
		"no fence to acquire":    {roles: []string{steps("0.0", "WRITE", fence, raise), steps("1.0", await, "READ")}},
		"fence before the write": {roles: []string{steps("0.0", fence, "WRITE", raise), steps("1.0", acquiring, "READ")}},
		"fence before the wait":  {roles: []string{steps("0.0", "WRITE", releasing), steps("1.0", fence, await, "READ")}},
		"narrow release":         {roles: []string{steps("0.0", "WRITE", "fence.acq_rel.cta", raise), steps("1.0", acquiring, "READ")}},
		"narrow acquire":         {roles: []string{steps("0.0", "WRITE", releasing), steps("1.0", await, "fence.acq_rel.cta", "READ")}},
		"another lane releases":  {roles: []string{steps("0", otherLane+"WRITE", oneLane+releasing), steps("1.0", acquiring, "READ")}},
		"a read is not released": {roles: []string{steps("0.0", "READ", raise), steps("1.0", acquiring, "WRITE")}},
		"red does not acquire":   {roles: []string{steps("0.0", "WRITE", releasing), steps("1.0", "red.add.u32 FLAG, 1", fence, "READ")}},
		"a store ends the release sequence": {roles: []string{
			steps("0.0", "WRITE", releasing), steps("1.0", await, "st.relaxed.gpu.u32 FLAG, 3", "st.relaxed.gpu.u32 FLAG2, 1"),
			steps("2.0", "WAIT(ld.relaxed.gpu.u32 %r1, FLAG2)", acquiring, "READ"),
		}},
		"two writes":             {[]string{"0.0:WRITE", "1.0:st.global.u8 [%base+3], 1"}, []string{write, "st.global.u8"}},
		"plain against atomic":   {[]string{"0.0:red.global.or.b32 [%base], 1", "1.0:READ"}, []string{"red.global", read}},
		"atomics out of scope":   {[]string{"0.0:red.cta.or.b32 FLAG, 1", "1.0:red.gpu.or.b32 FLAG, 2"}, []string{"red.cta", "red.gpu"}},
		"shared memory":          {[]string{"0.0:st.shared.u64 [box+8], 1", "0.63:ld.shared.u8 %r0, [box+9]"}, []string{"st.shared", "ld.shared"}},
		"nc after ordered write": {[]string{steps("0.0", "WRITE", releasing), steps("1.0", acquiring, "ld.global.nc.u32 %r0, [%base]")}, []string{write, "ld.global.nc"}},
	} {
		t.Run(name, func(t *testing.T) {
			ptx := inRoles(c.roles...)
			for seed := range uint64(20) {
				_, err := run(t, open(t, simt.Options{Check: true, Seed: seed, Processors: 2 + int(seed%2)}), ptx, 3, 64)
				if !errors.Is(err, simt.ErrRace) {
					t.Fatalf("seed %d: got %v, want a race", seed, err)
				}
				for _, access := range choose(c.accesses == nil, []string{write, read}, c.accesses) {
					wantError(t, err, lineOf(t, ptx, access)+" (")
				}
			}
		})
	}
}

func TestSeedDecidesTheSchedule(t *testing.T) {
	ptx := module("", "atom.global.add.u32 %r0, [%base+4092], 1; atom.global.add.u32 %r0, [%base+4092], 1; st.global.u32 [%mine], %r0;")
	order := func(seed uint64) []uint32 {
		return must(run(t, open(t, simt.Options{Check: true, Seed: seed, Processors: 3}), ptx, 6, 128))(t)
	}
	if !slices.Equal(order(1), order(1)) {
		t.Error("one seed gave two schedules")
	}
	if slices.Equal(order(1), order(2)) {
		t.Error("two seeds gave one schedule")
	}
}

func TestPoison(t *testing.T) {
	device := open(t, simt.Options{Check: true})
	ptx := module(`.shared .align 4 .b8 box[4];
	.func (.reg .b32 r) forgetful(.reg .b32 x) { .reg .pred p; setp.ne.u32 p, x, 0; @p mov.u32 r, 1; }`, `
		.local .align 4 .b8 stack[4];
		ld.shared.u32 %r0, [box]; ld.local.u32 %r1, [stack]; st.global.v2.u32 [%base], {%r0, %r1};
		mov.u32 %r2, 5; setp.eq.u32 %p0, %r2, 6; @%p0 mov.u32 %r3, 1; st.global.u32 [%base+8], %r3;
		call (%r4), forgetful, (1); call (%r4), forgetful, (0); st.global.u32 [%base+12], %r4;
		shfl.sync.idx.b32 %r5, %r2, 9, 31, 1; st.global.u32 [%base+16], %r5;`)
	for i, got := range must(run(t, device, ptx, 1, 1))(t)[:5] {
		if uint64(got) != simt.Poison>>32 {
			t.Errorf("value %d is %#x", i, got)
		}
	}
	addr, data := must(device.Alloc(1<<30))(t), make([]byte, 3*4096)
	check(t, device.Upload(addr+1<<29+1, make([]byte, len(data)-2)))
	check(t, device.Download(data, addr+1<<29))
	for i, got := range data {
		if want := choose(i == 0 || i == len(data)-1, simt.Poison>>56, 0); uint64(got) != want {
			t.Fatalf("byte %d is %#x, want %#x", i, got, want)
		}
	}
}

func TestEndlessPollingIsADeadlock(t *testing.T) {
	simt.ShortenPatience(t, 20*time.Millisecond, 50*time.Millisecond)
	device := open(t, simt.Options{Check: true, Processors: 2})
	// Block 2 would raise the flag, and never gets a processor.
	ptx := inRoles(steps("0.0", await), steps("1.0", await), steps("1", "barrier.sync 0"), steps("2.0", raise))
	_, err := run(t, device, ptx, 3, 64)
	if !errors.Is(err, simt.ErrDeadlock) {
		t.Fatalf("got %v, want a deadlock", err)
	}
	wantError(t, err, "sleep at "+lineOf(t, ptx, "wait0_0:"), "barrier on "+lineOf(t, ptx, "barrier.sync"))

	mapped, stream := must(device.AllocMapped(64))(t), must(device.NewStream())(t)
	clear(mapped.Host)
	check(t, stream.Launch(must(device.Load(ptx, "main"))(t), 1, 64, uint64(mapped.Addr)))
	if err := stream.Wait(); !errors.Is(err, simt.ErrDeadlock) {
		t.Fatalf("polling mapped memory: got %v, want a deadlock", err)
	}
}

func TestLongWorkIsNoDeadlock(t *testing.T) {
	simt.ShortenPatience(t, time.Millisecond, time.Millisecond)
	ptx := inRoles(steps("0.0", await), steps("1.0", "mov.u32 %r0, 2000000", "work: sub.u32 %r0, %r0, 1; setp.ne.u32 %p0, %r0, 0; @%p0 bra work", raise))
	must(run(t, open(t, simt.Options{Check: true}), ptx, 2, 64))(t)
}
