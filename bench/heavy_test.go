package main

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/gfqlc/gfqlc/bench/search"
)

func TestSlowAndWrongQueriesSpareTheOthers(t *testing.T) {
	var all figures
	b := recorder(&all)
	b.Limit = 2 * time.Second
	s := solver{contender: contender{System: onGPU}, solve: func(ctx context.Context, q heavyQuery) (checksum, time.Duration, error) {
		switch q.name {
		case heavyQueries[0].name:
			<-ctx.Done()
			return checksum{}, 0, ctx.Err()
		case heavyQueries[1].name:
			return checksum{Rows: 1}, time.Millisecond, nil
		case heavyQueries[2].name:
			return checksum{}, 0, errors.New("out of memory")
		}
		return checksum{}, time.Millisecond, nil
	}}
	err := b.measureHeavy(t.Context(), 1, heavyQueries, []solver{s}, make([]checksum, len(heavyQueries)))
	if err == nil || strings.Count(err.Error(), "heavy ×1") != 2 {
		t.Errorf("a wrong answer and a failure gave %v", err)
	}
	if len(all) != len(heavyQueries)-2 || !all[0].Over || all[1].Over || all[1].Value != 1000 {
		t.Errorf("got %+v", all)
	}
}

func TestSlowJobsLeaveTimeForTheLast(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		deadline := time.Now().Add(100 * time.Second)
		limits := newRations(deadline, 50)
		for job := range 50 {
			limit := limits.next()
			if limit < time.Second || job == 0 && limit < 10*time.Second {
				t.Errorf("job %d got %v", job, limit)
			}
			time.Sleep(limit)
		}
		if time.Now().After(deadline) {
			t.Errorf("the jobs ended %v late", time.Since(deadline))
		}
	})
}

func TestTimeLimitIsALowerBound(t *testing.T) {
	subject := heavySubjects(1)[0]
	all := figures{timed(subject, onGPU, 1, 0), timed(subject, duckDB, 50, 0)}
	all[1].Over = true
	if want := "| 1.00 µs | DuckDB | over 50.0 µs | over 50.0 | 10 | met |"; !strings.Contains(all.report(), want) {
		t.Errorf("no %q in\n%s", want, all.report())
	}
	all[0].Over = true
	if want := "| over 1.00 µs | DuckDB | over 50.0 µs |  | 10 | missed |"; !strings.Contains(all.report(), want) {
		t.Errorf("no %q in\n%s", want, all.report())
	}
}

func TestChecksumHeedsOrderOnlyIfAsked(t *testing.T) {
	for _, ordered := range []bool{false, true} {
		a, b := summer{ordered: ordered}, summer{ordered: ordered}
		for i := range int64(3) {
			a.add(i, 7)
			b.add(2-i, 7)
		}
		if (a != b) != ordered {
			t.Errorf("got %+v and %+v", a, b)
		}
	}
}

func TestCliquesOfACompleteGraph(t *testing.T) {
	var edges []search.LinkEdge
	for a := range int64(7) {
		for b := range a {
			edges = append(edges, search.LinkEdge{Source: a, Target: b})
		}
	}
	if diff := cmp.Diff([]int64{35, 35, 21}, []int64{countCliques(7, edges, 3), countCliques(7, edges, 4), countCliques(7, edges, 5)}); diff != "" {
		t.Error(diff)
	}
}

func TestDuckDBHasEveryHeavyQuery(t *testing.T) {
	for _, q := range heavyQueries {
		if !strings.Contains(duckDBSource, "-- name: "+q.name) {
			t.Errorf("duckdb.sql lacks %s", q.name)
		}
	}
}
