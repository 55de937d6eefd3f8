package main

import (
	"context"
	_ "embed"

	"github.com/gfqlc/gfqlc/bench/lsqb"
	"github.com/gfqlc/gfqlc/runtime"
)

//go:embed lsqb/lsqb.gfql
var lsqbSource string

var lsqbSubjects = []string{"LSQB Q3", "LSQB Q6", "LSQB Q9"}

func prepareLSQB(ctx context.Context, b *bench) (func() error, error) {
	if b.LSQB == "" {
		return nil, missingError("-lsqb names no folder")
	}
	// The counts are those that LDBC publishes for scale factor 0.1.
	questions := []question[*lsqb.Graph]{
		fixedQuestion(lsqbSubjects[0], "Q3", (*lsqb.Graph).Q3, lsqb.Q3Row{Matches: 30_456}),
		fixedQuestion(lsqbSubjects[1], "Q6", (*lsqb.Graph).Q6, lsqb.Q6Row{Matches: 55_607_896}),
		fixedQuestion(lsqbSubjects[2], "Q9", (*lsqb.Graph).Q9, lsqb.Q9Row{Matches: 51_009_398}),
	}
	load := func(d *runtime.Device) (*lsqb.Graph, error) { return lsqb.Load(ctx, d, b.LSQB) }
	return prepareContest(ctx, b, lsqbSource, questions, load, func() (*peer, error) { return b.startLadybug(ctx, lsqbSource, b.LSQB) })
}
