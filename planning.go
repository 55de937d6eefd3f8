package gfqlc

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/internal/statistics"
	"github.com/gfqlc/gfqlc/ir/build"
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/ir/opt"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// planning is what a query's plan depends on, beside the query.
type planning struct {
	statistics statistics.Graph
	skip       func(pass string) bool
	batch      bool
}

func newPlanning(options Options) (planning, error) {
	p := planning{skip: func(pass string) bool { return options.NoRewrites || slices.Contains(options.SkipPasses, pass) }}
	for _, name := range options.SkipPasses {
		if !slices.Contains(Passes(), name) {
			return p, fmt.Errorf("%w: there is no pass `%s` to skip; the choices are %s", runtime.ErrArgument, name, strings.Join(Passes(), ", "))
		}
	}
	if options.Statistics != "" {
		var err error
		if p.statistics, err = statistics.Parse(options.Statistics); err != nil {
			return p, fmt.Errorf("%w: reading the statistics: %w", runtime.ErrArgument, err)
		}
	}
	return p, nil
}

// Passes names the optimizer's passes that can be switched off, in their order.
func Passes() (names []string) {
	for _, pass := range opt.Passes {
		if !pass.Required {
			names = append(names, pass.Name)
		}
	}
	return names
}

// optimize builds a query's logical plan and rewrites it. It shows observe, which may be nil, the plan after each pass.
func (p planning) optimize(q *typed.Query, observe func(pass string, plan *logical.Query)) (plan *logical.Query, err error) {
	defer diag.Recover(&err)
	plan = build.Query(logical.NewCatalog(q, p.statistics), p.batch)
	if observe != nil {
		observe("as written", plan)
	}
	return opt.Optimize(plan, opt.Options{Skip: p.skip, Observe: observe})
}

// explainPasses prints the logical plan as it is written, and after each pass that changes it.
func (p planning) explainPasses(q *typed.Query) string {
	var out strings.Builder
	var last string
	_, _ = p.optimize(q, func(pass string, plan *logical.Query) { // it has succeeded before
		if text := plan.String(); text != last {
			fmt.Fprintf(&out, "-- %s\n%s\n", pass, text)
			last = text
		}
	})
	return strings.TrimSuffix(out.String(), "\n")
}
