package main

import (
	"context"
	"encoding/json"

	"github.com/gfqlc/gfqlc"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

type saveCommand struct {
	Sources []string `arg:"" optional:"" name:"source" help:"Files or folders with the schema (default: the current folder, unless the data gives one)."`
	Output  string   `short:"o" required:"" placeholder:"FILE" help:"The file to write. One that is there is replaced only by a whole one."`
	dataFlags
	Device runtime.Mode `enum:"auto,gpu,cpu," default:"" env:"GFQLC_DEVICE" placeholder:"auto|gpu|cpu" help:"Where to build the graph. The file is the same."`
}

func (*saveCommand) Help() string {
	return "Other commands take the file with --graph, and Go code with Open.\n\n" + examples(
		"gfqlc save -o social.graph", "gfqlc save --nodes Person=people.csv --edges KNOWS=knows.csv -o social.graph")
}

func (c *saveCommand) Run(ctx context.Context) error {
	in, err := c.compile(ctx)
	if err != nil {
		return err
	}
	device, err := runtime.Open(runtime.WithMode(c.Device))
	if err != nil {
		return err
	}
	defer device.Close()
	graph, err := in.loadAndTell(ctx, device)
	if err != nil {
		return err
	}
	return graph.Save(ctx, c.Output)
}

// compile takes only the schema of the sources.
func (c *saveCommand) compile(ctx context.Context) (in *input, err error) {
	in = new(input)
	if in.data, err = c.openData(); err != nil {
		return nil, err
	}
	var sources []gfqlc.Source
	if len(c.Sources) > 0 || !c.bringsSchema() {
		if sources, err = (&inputFlags{sourceFlags: sourceFlags{Sources: c.Sources}, dataFlags: c.dataFlags}).sources(); err != nil {
			return nil, err
		}
	}
	for i := range sources {
		sources[i].SchemaOnly = true
	}
	if in.program, err = gfqlc.Compile(sources, gfqlc.Options{InferSchema: in.data.inferSchema(ctx)}); err != nil {
		return nil, err
	}
	var schema abi.Schema
	if err := json.Unmarshal([]byte(in.program.Schema()), &schema); err != nil {
		return nil, err
	}
	if !c.bringsSchema() && len(schema.Copies) == 0 {
		return nil, usagef("there is nothing to save: the sources have no COPY statement, and no flag names data")
	}
	return in, nil
}
