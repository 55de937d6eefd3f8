package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/gfqlc/gfqlc"
)

type ptxCommand struct {
	inputFlags
	Batch bool   `help:"Print the kernel that runs many sets of parameters at once."`
	Stats bool   `help:"Print the number of instructions instead and, with ptxas on the PATH, registers, shared memory and spills."`
	Arch  string `placeholder:"sm_90" help:"The GPU that --stats assembles for; by default the oldest that the kernel runs on."`
}

func (c *ptxCommand) Run(ctx context.Context) error {
	if c.Arch != "" && !c.Stats {
		return usagef("--arch needs --stats")
	}
	in, err := c.compile(ctx, false)
	if err != nil {
		return err
	}
	if c.Stats {
		return printStats(ctx, in.program.Queries(), c.kernel, c.Arch)
	}
	return printEach(in.program.Queries(), c.kernel)
}

func (c *ptxCommand) kernel(q *gfqlc.Query) (string, error) {
	if c.Batch {
		return q.BatchPTX()
	}
	return q.PTX(), nil
}

type explainCommand struct {
	inputFlags
	Stage      *gfqlc.Stage `enum:"types,passes,plan,tasks,kernel" help:"The stage: types, passes, plan (the default), tasks or kernel."`
	Format     string       `enum:"text,dot,mermaid" default:"text" help:"The format: text, or a diagram of the tasks in dot or mermaid."`
	NoRewrites bool         `help:"Show the plan as the query is written, without optimization."`
	SkipPass   []string     `placeholder:"PASS" help:"Switch off one pass of the optimizer; --stage passes shows their names."`
	Batch      bool         `help:"Show the kernel that runs many sets of parameters at once."`
}

var diagrams = map[string]gfqlc.Stage{"dot": gfqlc.StageTasksDot, "mermaid": gfqlc.StageTasksMermaid}

func (c *explainCommand) Run(ctx context.Context) error {
	stage, draws := diagrams[c.Format]
	switch {
	case draws && c.Stage != nil && *c.Stage != gfqlc.StageTasks:
		return usagef("--format %s draws the stage `tasks`, not `%s`", c.Format, *c.Stage)
	case !draws:
		stage = *cmp.Or(c.Stage, new(gfqlc.StagePlan))
	}
	in, err := c.compile(ctx, c.NoRewrites, c.SkipPass...)
	if err != nil {
		return err
	}
	queries := in.program.Queries()
	if draws && len(queries) > 1 {
		return usagef("a diagram shows one query, and there are %d; choose one with --query", len(queries))
	}
	return printEach(queries, func(q *gfqlc.Query) (string, error) {
		if c.Batch {
			return q.ExplainBatch(stage)
		}
		return q.Explain(stage), nil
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
