package main

import (
	"context"
	"os"

	"github.com/gfqlc/gfqlc/cmd/gfqlc/internal/printer"
)

type schemaCommand struct{ dataFlags }

func (c *schemaCommand) Run(ctx context.Context) error {
	data, err := c.openData()
	if err != nil {
		return err
	}
	if !c.bringsSchema() {
		return usagef("give the data to infer a schema from: --nodes, --edges, --graph or --data FILE.cypher")
	}
	schema, err := data.inferSchema(ctx)()
	if err != nil {
		return err
	}
	return printer.Schema(os.Stdout, schema)
}
