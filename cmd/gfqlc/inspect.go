package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/gfqlc/gfqlc"
)

type checkCommand struct{ inputFlags }

func (c *checkCommand) Run(ctx context.Context) error {
	_, err := c.compile(ctx, false)
	return err
}

type ptxCommand struct {
	inputFlags
	Batch bool `help:"Print the kernel that runs many sets of parameters at once."`
}

func (c *ptxCommand) Run(ctx context.Context) error {
	in, err := c.compile(ctx, false)
	if err != nil {
		return err
	}
	return printEach(in.program.Queries(), func(q *gfqlc.Query) (string, error) {
		if c.Batch {
			return q.BatchPTX()
		}
		return q.PTX(), nil
	})
}

type explainCommand struct {
	inputFlags
	Stage      gfqlc.Stage `enum:"types,plan,tasks,kernel" default:"plan" help:"The stage: types, plan, tasks or kernel."`
	NoRewrites bool        `help:"Show the plan as the query is written, without optimization."`
	Batch      bool        `help:"Show the kernel that runs many sets of parameters at once."`
}

func (c *explainCommand) Run(ctx context.Context) error {
	in, err := c.compile(ctx, c.NoRewrites)
	if err != nil {
		return err
	}
	return printEach(in.program.Queries(), func(q *gfqlc.Query) (string, error) {
		if c.Batch {
			return q.ExplainBatch(c.Stage)
		}
		return q.Explain(c.Stage), nil
	})
}

// printEach prints a text for each query, under its name if there are several.
func printEach(queries []*gfqlc.Query, text func(*gfqlc.Query) (string, error)) error {
	if len(queries) == 0 {
		return errNoQuery
	}
	texts := make([]string, len(queries))
	for i, q := range queries {
		whole, err := text(q)
		if err != nil {
			return err
		}
		texts[i] = strings.TrimRight(whole, "\n")
		if len(queries) > 1 {
			texts[i] = "// name: " + q.Name() + "\n" + texts[i]
		}
	}
	_, err := fmt.Println(strings.Join(texts, "\n\n"))
	return err
}
