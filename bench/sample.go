package main

import (
	"slices"
	"time"
)

const (
	// fewestCalls is also the number of sets of parameters that a slow query takes turns with, so that every system sees all.
	fewestCalls = 6
	mostCalls   = 10_000
	mostWarmUps = 100
)

// A trial makes one call, checks its answer, and returns the time of the call alone. The turn picks its parameters.
type trial func(turn int) (time.Duration, error)

// sample warms up for one call or a tenth of the time, whichever is longer, and then measures.
func (b *bench) sample(try trial) (value, error) {
	for turn, start := 0, time.Now(); turn == 0 || turn < mostWarmUps && time.Since(start) < b.Time/10; turn++ {
		if _, err := try(mostCalls + turn); err != nil {
			return value{}, err
		}
	}
	times := make([]time.Duration, 0, mostCalls)
	for start := time.Now(); len(times) < fewestCalls || len(times) < mostCalls && time.Since(start) < b.Time; {
		took, err := try(len(times))
		if err != nil {
			return value{}, err
		}
		times = append(times, took)
	}
	return percentiles(times), nil
}

func percentiles(times []time.Duration) value {
	slices.Sort(times)
	at := func(percent int) float64 { return float64(times[len(times)*percent/100]) / float64(time.Microsecond) }
	return value{Value: at(50), P99: at(99), Unit: microseconds, Calls: len(times)}
}

// measure samples a trial and records its figure. An error says whose it is.
func (b *bench) measure(subject string, who contender, try trial) error {
	v, err := b.sample(try)
	if err != nil {
		return blame(subject, who, err)
	}
	return b.record(subject, who, v)
}
