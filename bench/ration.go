package main

import (
	"context"
	"errors"
	"time"
)

// A limitedTrial is a trial that gives up at the deadline of its context.
type limitedTrial func(context.Context) (time.Duration, error)

// rations shares the time up to a deadline among jobs that run in turn. Most need far less than an equal share, so each
// may take several shares of what is left, as long as half a share remains for every later job.
type rations struct {
	deadline time.Time
	jobs     int
	least    time.Duration
}

func newRations(deadline time.Time, jobs int) *rations {
	return &rations{deadline, jobs, time.Until(deadline) / time.Duration(2*jobs)}
}

func (r *rations) next() time.Duration {
	const shares = 6
	r.jobs--
	left, later := time.Until(r.deadline), time.Duration(r.jobs)
	return max(r.least, min(left*shares/(later+shares), left-later*r.least))
}

// sampleWithin is sample with a limit for all calls together. If that cuts it short, the calls that ended count, and the
// first only if it is alone. If none ended, the value is the limit, as a lower bound.
func (b *bench) sampleWithin(ctx context.Context, limit time.Duration, try limitedTrial) (value, error) {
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
