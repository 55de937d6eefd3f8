package main

import (
	"math/bits"
	goruntime "runtime"
	"sync"
	"sync/atomic"
)

// inParallel calls do with each number below n, on all cores.
func inParallel(n int, do func(i int)) {
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(n, goruntime.GOMAXPROCS(0)) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				do(i)
			}
		})
	}
	workers.Wait()
}

// inRuns is inParallel for work too small to hand out singly.
func inRuns(n int, do func(from, to int)) {
	const run = 1 << 14
	inParallel((n+run-1)/run, func(i int) { do(i*run, min((i+1)*run, n)) })
}

// stream is an endless array of random words: the output of SplitMix64 from a seed. Since any word can be had
// without those before it, a graph is the same however many cores generate it.
type stream uint64

func (s stream) word(i int) uint64 {
	x := uint64(s)<<48 + uint64(i+1)*0x9E3779B97F4A7C15
	x = (x ^ x>>30) * 0xBF58476D1CE4E5B9
	x = (x ^ x>>27) * 0x94D049BB133111EB
	return x ^ x>>31
}

// below scales a word to the numbers below n.
func (s stream) below(i, n int) int {
	high, _ := bits.Mul64(s.word(i), uint64(n))
	return int(high)
}
