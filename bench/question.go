package main

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/gfqlc/gfqlc/internal/crash"
	"github.com/gfqlc/gfqlc/runtime"
)

// question is a query with its sets of parameters and their answers, for a generated graph of the type G and for a peer.
type question[G any] struct {
	subject, name string
	firstSet      any
	ours          func(context.Context, G) trial
	theirs        func(*peer) trial
}

// newQuestion takes the generated method of the query that a peer knows by a name. Its result is reduced to an answer
// after the clock has stopped. The peer's JSON must give the same answer, and so must want.
func newQuestion[G, P, R, A any](subject, name string, method func(G, context.Context, P) (R, error), reduce func(R) A, sets []P, want func(P) A) question[G] {
	answers := make([]A, len(sets))
	crash.Each(len(sets), func(i int) { answers[i] = want(sets[i]) })
	check := func(set int, got A) error {
		if !reflect.DeepEqual(got, answers[set]) {
			return fmt.Errorf("%+v gave %+v, want %+v", sets[set], got, answers[set])
		}
		return nil
	}
	return question[G]{
		subject: subject, name: name, firstSet: sets[0],
		ours: func(ctx context.Context, g G) trial {
			return func(turn int) (time.Duration, error) {
				set, start := turn%len(sets), time.Now()
				result, err := method(g, ctx, sets[set])
				took := time.Since(start)
				if err != nil {
					return 0, err
				}
				return took, check(set, reduce(result))
			}
		},
		theirs: func(p *peer) trial {
			return func(turn int) (time.Duration, error) {
				var got A
				took, err := p.call(name, sets[turn%len(sets)], &got)
				if err != nil {
					return 0, err
				}
				return took, check(turn%len(sets), got)
			}
		},
	}
}

// rowsQuestion is newQuestion for a query whose rows are the answer.
func rowsQuestion[G, P, R any](subject, name string, method func(G, context.Context, P) ([]R, error), sets []P, want func(P) []R) question[G] {
	notNil := func(rows []R) []R { return append([]R{}, rows...) }
	return newQuestion(subject, name, method, notNil, sets, func(p P) []R { return notNil(want(p)) })
}

// fixedQuestion is rowsQuestion for a query without parameters.
func fixedQuestion[G, R any](subject, name string, method func(G, context.Context) ([]R, error), want ...R) question[G] {
	call := func(g G, ctx context.Context, _ struct{}) ([]R, error) { return method(g, ctx) }
	return rowsQuestion(subject, name, call, []struct{}{{}}, func(struct{}) []R { return want })
}

type generatedGraph interface{ Runtime() *runtime.Graph }

// prepareContest loads a graph on every device and into a peer. Its measurements then put each question to them all.
// A question that fails, or a peer that does, leaves the others to go on.
func prepareContest[G generatedGraph](ctx context.Context, b *bench, source string, questions []question[G], load func(*runtime.Device) (G, error), startRival func() (*peer, error)) (func() error, error) {
	devices, err := b.openDevices()
	if err != nil {
		return nil, err
	}
	var (
		loading  errgroup.Group
		graphs   = make([]G, len(devices))
		rival    *peer
		failures error
	)
	loading.Go(func() error {
		rival, failures = b.ifInstalled(startRival)
		return nil
	})
	for i, d := range devices {
		loading.Go(func() (err error) {
			if graphs[i], err = load(d.Device); err == nil && d.System == onGPU {
				for _, q := range questions {
					_, _ = q.ours(ctx, graphs[i])(0) // the driver compiles the kernel; an error will come again
				}
			}
			return err
		})
	}
	if err := loading.Wait(); err != nil {
		return nil, err
	}
	return func() error {
		for i, d := range devices {
			for _, q := range questions {
				failures = errors.Join(failures, b.measure(q.subject, d.contender, q.ours(ctx, graphs[i])))
			}
		}
		if rival != nil {
			for _, q := range questions {
				failures = errors.Join(failures, b.measure(q.subject, rival.contender, q.theirs(rival)))
			}
		}
		params := map[string]any{}
		for _, q := range questions {
			params[q.name] = q.firstSet
		}
		return errors.Join(failures, b.profileTasks(ctx, graphs[0].Runtime(), source, params))
	}, nil
}
