package gfqlc

import (
	"fmt"
	"sync"

	"github.com/gfqlc/gfqlc/ir/gather"
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// Gathering says what to collect from the partitions of a graph for a statement, and has a kernel for each round of that.
// Like all in this file, it serves the C library, and its form may change.
type Gathering struct {
	*gather.Plan
	rounds []func() (*Query, error)
}

func newGathering(checked *typed.Query, how planning) (*Gathering, error) {
	var whole *logical.Query
	if _, err := how.optimize(checked, func(pass string, plan *logical.Query) {
		if pass == gather.LastPass {
			whole = plan
		}
	}); err != nil {
		return nil, err
	}
	plan, err := gather.Analyze(whole)
	if err != nil {
		return nil, asSourceError(err)
	}
	g := &Gathering{Plan: plan}
	for _, f := range plan.Frontiers {
		g.rounds = append(g.rounds, sync.OnceValues(func() (*Query, error) {
			round, err := newQuery(plan.Round(f), how)
			return round, asSourceError(err)
		}))
	}
	return g, nil
}

// Gathering needs a [FrameModel] that is Partitioned. Statements of one shape share it.
func (s *Statement) Gathering() (*Gathering, error) {
	g, err := s.kernel.query.gathering()
	if err != nil { // the text as it is written has the right positions
		if written, failed := s.Query(); failed == nil {
			if _, placed := written.gathering(); placed != nil {
				err = placed
			}
		}
	}
	return g, err
}

// ExplainGathering returns the plan with the statement's literals in place.
func (s *Statement) ExplainGathering() (string, error) {
	written, err := s.Query()
	if err != nil {
		return "", err
	}
	g, err := written.gathering()
	if err != nil {
		return "", err
	}
	return g.String(), nil
}

// Descriptor describes the query's kernel. The caller must not change it.
func (q *Query) Descriptor() *abi.Descriptor { return q.kernel.descriptor }

// Round returns the query of one frontier.
func (g *Gathering) Round(frontier int) (*Query, error) {
	if frontier < 0 || frontier >= len(g.rounds) {
		return nil, fmt.Errorf("%w: the query has no frontier %d", runtime.ErrArgument, frontier)
	}
	return g.rounds[frontier]()
}

// WithLiterals returns the arguments of the statement's kernel by name, and so those of its rounds.
func (s *Statement) WithLiterals(args map[string]runtime.Value) (map[string]runtime.Value, error) {
	values, err := s.positional(nil, args)
	if err != nil {
		return nil, err
	}
	all := make(map[string]runtime.Value, len(values))
	for i, param := range s.Descriptor().Params {
		all[param.Name] = values[i]
	}
	return all, nil
}
