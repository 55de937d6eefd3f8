package main

import (
	"context"
	"errors"
	"time"
)

// A limitedTrial is a trial that gives up at the deadline of its context.
type limitedTrial func(context.Context) (time.Duration, error)

// ration is the time for the next of some jobs that must all end by a deadline. Most jobs need far less than an equal
// share, so each may take several, and one that does still leaves time for every other.
func ration(deadline time.Time, jobs int) time.Duration {
	const shares = 6
	return max(0, time.Until(deadline)) * shares / time.Duration(jobs+shares-1)
}

// sampleWithin is sample with a limit for all calls together. If that cuts it short, the calls that ended count, and the
// first only if it is alone. If none ended, the value is the limit, as a lower bound.
func (b *bench) sampleWithin(ctx context.Context, limit time.Duration, try limitedTrial) (value, error) {
	if limit <= 0 {
		return value{}, errors.New("the workload has no time left")
	}
	deadline := time.Now().Add(limit)
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	var times []time.Duration
	v, err := b.sample(func(int) (time.Duration, error) {
		if len(times) > 1 && time.Until(deadline) < times[len(times)-1] {
			return 0, context.DeadlineExceeded
		}
		took, err := try(ctx)
		if err == nil {
			times = append(times, took)
		}
		return took, err
	})
	switch {
	case !errors.Is(err, context.DeadlineExceeded):
		return v, err
	case len(times) == 0:
		return value{Value: float64(limit) / float64(time.Microsecond), Unit: microseconds, Over: true}, nil
	default:
		return percentiles(times[min(1, len(times)-1):]), nil
	}
}
