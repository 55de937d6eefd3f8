package simt_test

import (
	"fmt"
	"strings"
)

func collectiveProbes() (probes []probe) {
	for _, members := range []uint64{0xffffffff, 0x8ff0f013, 0x00000300} {
		probes = append(probes, voteProbes(members)...)
	}
	for _, mode := range []string{"up", "down", "bfly", "idx"} {
		for _, c := range []int{0, 31, 20, 0x1800, 0x181f, 0x101f} {
			probes = append(probes, shuffleProbe(mode, "%amount_0", c, false), shuffleProbe(mode, "3", c, false), shuffleProbe(mode, "17", c, true))
		}
	}
	return probes
}

// voteProbes gives 7 in the lanes that are not members.
func voteProbes(members uint64) []probe {
	// of builds a probe whose result follows from the members for which something holds.
	of := func(code string, holds func(own, other int) bool, result func(lanes uint64) uint64) probe {
		form, _, _ := strings.Cut(code, " ")
		code = fmt.Sprintf("mov.u32 %%r0, %%lanemask_eq; and.b32 %%r0, %%r0, %#x; setp.ne.b32 %%p1, %%r0, 0; mov.u32 %%r0, 7; @%%p1 %s, %#x; ",
			members, code, members)
		if strings.HasSuffix(form, "pred") {
			code += "@%p1 selp.b32 %r0, 1, 0, %p0; "
		}
		return probe{form: form, code: code + "cvt.u64.u32 %out, %r0;", want: func(thread int) (uint64, bool) {
			var lanes uint64
			for lane := range 32 {
				lanes |= truth(holds(thread, thread/32*32+lane)) << lane
			}
			return choose(members>>(thread%32)&1 == 1, result(lanes&members), 7), true
		}}
	}
	set := func(_, other int) bool { return operand("bit", 0, other) == 1 }
	unset := func(own, other int) bool { return !set(own, other) }
	same := func(kind string) func(own, other int) bool {
		return func(own, other int) bool { return operand(kind, 1, own) == operand(kind, 1, other) }
	}
	itself := func(lanes uint64) uint64 { return lanes }
	some := func(lanes uint64) uint64 { return truth(lanes != 0) }
	every := func(lanes uint64) uint64 { return truth(lanes == members) }
	return []probe{
		of("vote.sync.ballot.b32 %r0, %pred_0", set, itself), of("vote.sync.ballot.b32 %r0, !%pred_0", unset, itself),
		of("vote.sync.any.pred %p0, %pred_0", set, some), of("vote.sync.any.pred %p0, !%pred_0", unset, some),
		of("vote.sync.all.pred %p0, %pred_0", set, every), of("vote.sync.all.pred %p0, !%pred_0", unset, every),
		of("match.any.sync.b32 %r0, %amount_1", same("amount"), itself), of("match.any.sync.b64 %r0, %i64_1", same("i64"), itself),
	}
}

// shuffleProbe shuffles the threads' numbers. With flag it adds whether the source was in range, as bit 32.
func shuffleProbe(mode, b string, c int, flag bool) probe {
	form := "shfl.sync." + mode + ".b32"
	code := fmt.Sprintf("%s %%r0%s, %%id, %s, %#x, -1; %s mov.b64 %%out, {%%r0, %%r1};",
		form, choose(flag, "|%p0", ""), b, c, choose(flag, "selp.b32 %r1, 1, 0, %p0;", "mov.b32 %r1, 0;"))
	return probe{form: form, code: code, want: func(thread int) (uint64, bool) {
		distance := map[string]int{"3": 3, "17": 17, "%amount_0": int(operand("amount", 0, thread) % 32)}[b]
		lane, width := thread%32, 32-c>>8
		first := lane / width * width
		limit := first + c%32%width
		from := map[string]int{"up": lane - distance, "down": lane + distance, "bfly": lane ^ distance, "idx": first + distance%width}[mode]
		inRange := choose(mode == "up", from >= limit, from <= limit)
		return uint64(thread-lane+choose(inRange, from, lane)) | truth(flag && inRange)<<32, true
	}}
}
