package main

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc"
	"github.com/gfqlc/gfqlc/internal/script"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/csv"
)

type dataFlags struct {
	Data     string   `placeholder:"DIR|FILE.cypher" help:"Where the COPY statements look (default: beside their source), or a script of CREATE clauses."`
	Nodes    []string `sep:"none" placeholder:"[Label=]FILE" help:"A CSV file of nodes. Repeats."`
	Edges    []string `sep:"none" placeholder:"[TYPE[:From:To]=]FILE" help:"A CSV file of relationships. Repeats."`
	Dangling string   `enum:"error,skip" default:"error" help:"What to do with a relationship whose endpoint is not listed: error or skip."`
}

// data is where a graph comes from: a script, loose files, or else the schema's COPY statements.
type data struct {
	script *script.Script
	files  csv.Files
	dir    string
	// inferred says that the schema came from the data.
	inferred bool
}

func (f *dataFlags) openData() (*data, error) {
	d := &data{files: csv.Files{SkipDangling: f.Dangling == "skip"}}
	for _, flag := range f.Nodes {
		label, path := cutName(flag)
		d.files.Nodes = append(d.files.Nodes, csv.NodeFile{Path: path, Label: label})
	}
	for _, flag := range f.Edges {
		name, path := cutName(flag)
		switch parts := strings.Split(name, ":"); len(parts) {
		case 1:
			d.files.Edges = append(d.files.Edges, csv.EdgeFile{Path: path, Type: name})
		case 3:
			d.files.Edges = append(d.files.Edges, csv.EdgeFile{Path: path, Type: parts[0], From: parts[1], To: parts[2]})
		default:
			return nil, usagef("--edges takes FILE, TYPE=FILE or TYPE:From:To=FILE, not `%s`", flag)
		}
	}
	if f.Data == "" {
		return d, nil
	}
	if d.loose() {
		return nil, usagef("--data cannot be used with --nodes or --edges")
	}
	info, err := os.Stat(f.Data)
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		d.dir = f.Data
		return d, nil
	case !slices.Contains([]string{".cypher", ".gfql"}, filepath.Ext(f.Data)):
		return nil, usagef("--data takes a folder or a .cypher script; give a CSV file with --nodes or --edges")
	}
	text, err := os.ReadFile(f.Data)
	if err != nil {
		return nil, err
	}
	d.script, err = script.Parse(f.Data, string(text))
	return d, err
}

// cutName splits NAME=FILE. An equals sign after a slash is the path's own.
func cutName(flag string) (name, path string) {
	if name, path, found := strings.Cut(flag, "="); found && !strings.ContainsAny(name, `/\`) {
		return name, path
	}
	return "", flag
}

func (d *data) loose() bool { return len(d.files.Nodes)+len(d.files.Edges) > 0 }

func (d *data) inferSchema(ctx context.Context) func() (string, error) {
	return func() (string, error) {
		d.inferred = true
		switch {
		case d.script != nil:
			return d.script.Schema()
		case d.dir != "":
			return "", usagef("--data names a folder, but the sources declare no tables to load from it")
		default:
			return csv.Infer(ctx, d.files)
		}
	}
}

func (d *data) fill(ctx context.Context, program *gfqlc.Program, options ...runtime.BuildOption) (b *runtime.Builder, err error) {
	schema, dir := program.Schema(), cmp.Or(d.dir, program.DataDir())
	if d.loose() {
		dir = ""
	}
	if d.loose() && !d.inferred {
		if schema, err = csv.Assign(schema, d.files); err != nil {
			return nil, err
		}
	}
	if d.files.SkipDangling {
		options = append(options, runtime.SkipDangling())
	}
	if b, err = runtime.NewBuilder(schema, options...); err != nil {
		return nil, err
	}
	if d.script != nil {
		return b, d.script.Fill(b)
	}
	return b, csv.Load(ctx, b, dir)
}
