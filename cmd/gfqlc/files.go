package main

import (
	"strings"

	"github.com/gfqlc/gfqlc/internal/copyoption"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/load"

	// The command reads every format.
	_ "github.com/gfqlc/gfqlc/runtime/load/arrow"
	_ "github.com/gfqlc/gfqlc/runtime/load/parquet"
)

type fileFlags struct {
	Nodes    []string `sep:"none" placeholder:"[Label=]FILE" help:"A file, folder or pattern of nodes: CSV, JSON Lines, Parquet or Arrow. Repeats."`
	Edges    []string `sep:"none" placeholder:"[TYPE[:From:To]=]FILE" help:"The same for relationships, or an edge list. Repeats."`
	Options  []string `name:"option" sep:"none" placeholder:"[Label.]NAME=VALUE" help:"An option of COPY for those files, such as key=email, source=payer or date_order=dmy. Repeats."`
	Dangling string   `enum:"error,skip" default:"error" help:"What to do with a relationship whose endpoint is not listed: error or skip."`
}

// looseFiles are those of --nodes and --edges.
type looseFiles struct{ nodes, edges []load.File }

func (l *looseFiles) any() bool { return len(l.nodes)+len(l.edges) > 0 }

func (f *fileFlags) looseFiles() (l looseFiles, err error) {
	for _, flag := range f.Nodes {
		label, path := cutName(flag)
		l.nodes = append(l.nodes, load.File{Path: path, Label: label, Options: map[string]string{}})
	}
	for _, flag := range f.Edges {
		name, path := cutName(flag)
		parts := strings.Split(name, ":")
		if len(parts) != 1 && len(parts) != 3 {
			return l, usagef("--edges takes FILE, TYPE=FILE or TYPE:From:To=FILE, not `%s`", flag)
		}
		options := map[string]string{}
		for i, label := range parts[1:] {
			if label != "" {
				options[[]string{"from", "to"}[i]] = label
			}
		}
		if f.Dangling == "skip" {
			options["dangling"] = f.Dangling
		}
		l.edges = append(l.edges, load.File{Path: path, Label: parts[0], Options: options})
	}
	for _, flag := range f.Options {
		if err := l.setOption(flag); err != nil {
			return l, err
		}
	}
	return l, nil
}

// cutName splits NAME=FILE. An equals sign after a slash is the path's own.
func cutName(flag string) (name, path string) {
	if name, path, found := strings.Cut(flag, "="); found && !strings.ContainsAny(name, `/\`) {
		return name, path
	}
	return "", flag
}

// setOption gives [WHICH.]NAME=VALUE to the files that take it, where WHICH is a label, a type or a path.
func (l *looseFiles) setOption(flag string) error {
	name, value, found := strings.Cut(flag, "=")
	if !found {
		return usagef("--option takes NAME=VALUE or Label.NAME=VALUE, not `%s`", flag)
	}
	dot := strings.LastIndexByte(name, '.')
	which, name := name[:max(dot, 0)], strings.ToLower(name[dot+1:])
	if value == `\t` {
		value = "\t"
	}
	if err := copyoption.Set(new(abi.Copy), copyoption.Nodes|copyoption.Rels|copyoption.Inferred, name, value); err != nil {
		return usagef("--option: %w", err)
	}
	taken := false
	for tables, files := range map[copyoption.Tables][]load.File{copyoption.Nodes: l.nodes, copyoption.Rels: l.edges} {
		for _, file := range files {
			option, known := copyoption.Find(tables|copyoption.Inferred, name)
			if !known || which != "" && which != file.Label && which != file.Path {
				continue
			}
			if earlier, set := file.Options[name]; set && option.List != nil {
				file.Options[name] = earlier + "," + value
			} else {
				file.Options[name] = value
			}
			taken = true
		}
	}
	if !taken {
		return usagef("no file of --nodes or --edges takes --option %s; a COPY statement has its own options", flag)
	}
	return nil
}
