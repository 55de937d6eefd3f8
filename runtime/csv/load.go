// Package csv loads graphs from delimited text, gzipped or not, with plain, Neptune or neo4j-admin headers.
//
// [Load] runs the COPY statements of a schema. For files that no statement names, [Infer] makes a schema that
// has some, and [Assign] gives them to a declared one. An error starts with its file, line and column, where
// columns count cells.
package csv

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	goruntime "runtime"
	"slices"

	"github.com/gfqlc/gfqlc/internal/crash"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// Load fills a builder by the COPY statements of its schema, whose files are relative to dir. It opens only the
// files that the builder wants; see [runtime.ForQueries]. If no statement loads nodes, the nodes are the
// endpoints of the relationships.
//
// A bad cell is a [*runtime.DataError]. Mistakes that involve several rows, such as a duplicate key, are found
// by [runtime.Builder.Build]. After an error the builder holds part of the data, and must be dropped.
func Load(ctx context.Context, b *runtime.Builder, dir string) error {
	l := &loader{builder: b, dir: dir, spaces: map[string][]int{}}
	if err := json.Unmarshal([]byte(b.Schema()), &l.schema); err != nil {
		return fmt.Errorf("reading the schema: %w", err)
	}
	nodes, rels, err := l.plan()
	if err != nil {
		return err
	}
	for _, statements := range [][]statement{nodes, rels} {
		if err := l.run(ctx, statements); err != nil {
			return err
		}
	}
	if l.implicitNodes {
		return l.addEndpoints()
	}
	return nil
}

type loader struct {
	builder *runtime.Builder
	dir     string
	schema  abi.Schema
	// implicitNodes says that the nodes are the endpoints.
	implicitNodes bool
	// keys has an entry for each node table, which is nil unless its keys were collected.
	keys []*keySet
	// spaces lists the node tables in each key space that a header names.
	spaces map[string][]int
}

// A statement is one COPY while it runs. Between start and finish it changes nothing outside itself.
type statement interface {
	copy() *abi.Copy
	// wanted reports whether the statement has work to do. If not, it only accounts for rows with its label.
	wanted() bool
	// start reads the header, and returns the width that rows have if there is none.
	start(r *reader) (width int, err error)
	add(r *reader) error
	finish()
}

// plan makes the statements. Their parts are made here, in the schema's order, so that the graph does not
// depend on which file is read first.
func (l *loader) plan() (nodes, rels []statement, err error) {
	l.keys = make([]*keySet, len(l.schema.Nodes))
	l.implicitNodes = !slices.ContainsFunc(l.schema.Copies, func(c abi.Copy) bool { return l.nodeTable(c.Table) >= 0 })
	searched := make([]bool, len(l.schema.Nodes))
	for i := range l.schema.Copies {
		if c := &l.schema.Copies[i]; l.nodeTable(c.Table) < 0 {
			rel, err := l.newRelCopy(c)
			if err != nil {
				return nil, nil, err
			}
			rel.markSearched(searched)
			rels = append(rels, rel)
		}
	}
	for i := range l.schema.Copies {
		c := &l.schema.Copies[i]
		if table := l.nodeTable(c.Table); table >= 0 {
			nodes = append(nodes, l.newNodeCopy(c, table, searched[table]))
		}
	}
	return nodes, rels, nil
}

func (l *loader) nodeTable(name string) int {
	return slices.IndexFunc(l.schema.Nodes, func(t abi.NodeTable) bool { return t.Name == name })
}

// sole reports whether a statement is its table's only one.
func (l *loader) sole(c *abi.Copy) bool {
	return !slices.ContainsFunc(l.schema.Copies, func(other abi.Copy) bool { return other.Table == c.Table && other != *c })
}

// run reads the statements' files side by side, each once however many statements name it.
func (l *loader) run(ctx context.Context, statements []statement) error {
	var files [][]statement
	for _, s := range statements {
		i := slices.IndexFunc(files, func(file []statement) bool {
			return file[0].copy().File == s.copy().File && formatOf(file[0].copy()) == formatOf(s.copy())
		})
		if i < 0 {
			i, files = len(files), append(files, nil)
		}
		files[i] = append(files[i], s)
	}
	errs := make([]error, len(files))
	var group crash.Group
	turns := make(chan struct{}, goruntime.GOMAXPROCS(0))
	for i, file := range files {
		if slices.ContainsFunc(file, statement.wanted) {
			turns <- struct{}{}
			group.Go(func() {
				defer func() { <-turns }()
				errs[i] = l.runFile(ctx, file)
			})
		}
	}
	group.Wait()
	if err := cmp.Or(errs...); err != nil { // the first in the schema's order, not in time
		return err
	}
	for _, s := range statements {
		if s.wanted() {
			s.finish()
		}
	}
	return nil
}

func formatOf(c *abi.Copy) format {
	return format{delim: c.Delim, listDelim: c.ListDelim, noHeader: c.NoHeader}
}

func (l *loader) runFile(ctx context.Context, statements []statement) error {
	path := filepath.FromSlash(statements[0].copy().File)
	if !filepath.IsAbs(path) {
		path = filepath.Join(l.dir, path)
	}
	wanted := slices.DeleteFunc(slices.Clone(statements), func(s statement) bool { return !s.wanted() })
	return read(path, formatOf(statements[0].copy()), func(r *reader) error {
		width := len(r.header)
		for _, s := range wanted {
			needed, err := s.start(r)
			if err != nil {
				return err
			}
			if r.header == nil {
				width = max(width, needed)
			}
		}
		label, byLabel := r.header.withRole(roleLabel), map[string][]statement{}
		return r.each(ctx, width, func() error {
			takers := wanted
			if label >= 0 {
				var known bool
				if takers, known = byLabel[string(r.row[label].text)]; !known {
					table, err := l.tableFor(r, label, statements)
					if err != nil {
						return err
					}
					takers = slices.DeleteFunc(slices.Clone(wanted), func(s statement) bool { return s.copy().Table != table })
					byLabel[string(r.row[label].text)] = takers
				}
			}
			for _, s := range takers {
				if err := s.add(r); err != nil {
					return err
				}
			}
			return nil
		})
	})
}

// tableFor picks, among the tables of a file's statements, the one that the current row's label means.
func (l *loader) tableFor(r *reader, label int, statements []statement) (string, error) {
	var nodes []*abi.NodeTable
	var rels []string
	for _, s := range statements {
		if table := l.nodeTable(s.copy().Table); table >= 0 {
			nodes = append(nodes, &l.schema.Nodes[table])
		} else {
			rels = append(rels, s.copy().Table)
		}
	}
	if len(nodes) > 0 {
		return r.nodeTableFor(label, nodes)
	}
	return r.relTableFor(label, rels)
}

// addEndpoints makes a node for each key that the relationships mention.
func (l *loader) addEndpoints() error {
	for i, keys := range l.keys {
		if table := &l.schema.Nodes[i]; keys != nil {
			part := l.builder.Nodes(table.Name)
			part.EndRows(keys.appendTo(part.Column(table.Columns[table.Key].Name)))
			if err := part.Err(); err != nil {
				return fmt.Errorf("no file lists nodes, so those of `%s` have only keys: %w", table.Name, err)
			}
		}
	}
	return nil
}
