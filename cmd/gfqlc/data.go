package main

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/gfqlc/gfqlc"
	"github.com/gfqlc/gfqlc/internal/script"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/load"
)

type dataFlags struct {
	Data  string `placeholder:"DIR|FILE.cypher" help:"Where the COPY statements look (default: beside their source), or a script of CREATE clauses."`
	Graph string `placeholder:"FILE" help:"A graph that gfqlc save or Save wrote, in place of all other data."`
	fileFlags
}

// data is where a graph comes from: a saved one, a script, or else loose files and the COPY statements of other tables.
type data struct {
	saved        string
	script       *script.Script
	files        looseFiles
	dir          string
	skipDangling bool
	// inferred says that the schema came from the data.
	inferred bool
}

func (f *dataFlags) openData() (*data, error) {
	files, err := f.looseFiles()
	if err != nil {
		return nil, err
	}
	d := &data{saved: f.Graph, files: files, skipDangling: f.Dangling == "skip"}
	if f.Graph != "" && (f.Data != "" || files.any()) {
		return nil, usagef("--graph has all the data, so it takes no --data, --nodes or --edges")
	}
	if f.Data == "" {
		return d, nil
	}
	info, err := os.Stat(f.Data)
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		d.dir = f.Data
		return d, nil
	case d.files.any():
		return nil, usagef("beside --nodes or --edges, --data takes only a folder")
	case !slices.Contains([]string{".cypher", ".gfql"}, filepath.Ext(f.Data)):
		return nil, usagef("--data takes a folder or a .cypher script; give a file of data with --nodes or --edges")
	}
	text, err := os.ReadFile(f.Data)
	if err != nil {
		return nil, err
	}
	d.script, err = script.Parse(f.Data, string(text))
	return d, err
}

func (d *data) inferSchema(ctx context.Context) func() (string, error) {
	return func() (string, error) {
		d.inferred = true
		switch {
		case d.saved != "":
			return runtime.SavedSchema(d.saved)
		case d.script != nil:
			return d.script.Schema()
		case d.dir != "":
			return "", usagef("--data names a folder, but the sources declare no tables to load from it")
		default:
			ctx, stop := withProgress(ctx)
			defer stop()
			return load.Infer(ctx, d.files.nodes, d.files.edges)
		}
	}
}

func (d *data) fill(ctx context.Context, program *gfqlc.Program, options ...runtime.BuildOption) (b *runtime.Builder, err error) {
	schema, dir := program.Schema(), cmp.Or(d.dir, program.DataDir())
	if d.files.any() && d.inferred {
		dir = ""
	} else if d.files.any() {
		if schema, err = load.Assign(ctx, schema, d.files.nodes, d.files.edges); err != nil {
			return nil, err
		}
	}
	if d.skipDangling {
		options = append(options, runtime.SkipDangling())
	}
	if b, err = runtime.NewBuilder(schema, options...); err != nil {
		return nil, err
	}
	if d.script != nil {
		return b, d.script.Fill(b)
	}
	return b, load.Files(ctx, b, dir)
}
