// Package ingest turns the rows of files into nodes and relationships. Which column holds what, which table a row
// belongs to, what type a column has and where a mistake lies are each decided here once, for every format.
package ingest

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/gfqlc/gfqlc/internal/crash"
	"github.com/gfqlc/gfqlc/internal/progress"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/load/internal/source"
)

// Files runs the COPY statements of a builder's schema.
func Files(ctx context.Context, b *runtime.Builder, dir string) error {
	schema, err := parseSchema(b.Schema())
	if err != nil {
		return err
	}
	return load(ctx, b, schema, func(c *abi.Copy) ([]part, error) { return findParts(dir, c.File) })
}

// Tables runs other statements in their place. The File of each is its own, and is a key of tables.
func Tables(ctx context.Context, b *runtime.Builder, copies []abi.Copy, tables map[string]*source.Table) error {
	schema, err := parseSchema(b.Schema())
	if err != nil {
		return err
	}
	schema.Copies = copies
	return load(ctx, b, schema, func(c *abi.Copy) ([]part, error) {
		return []part{{path: c.File, table: tables[c.File]}}, nil
	})
}

func parseSchema(text string) (*abi.Schema, error) {
	schema := new(abi.Schema)
	if err := json.Unmarshal([]byte(text), schema); err != nil {
		return nil, fmt.Errorf("reading the schema: %w", err)
	}
	return schema, nil
}

type loader struct {
	builder *runtime.Builder
	schema  *abi.Schema
	crew    crew
	// implicitNodes says that the nodes are the endpoints.
	implicitNodes bool
	// searched marks the node tables whose keys may be needed to choose among a statement's routes.
	searched []bool
	// keys has an entry for each node table, which is nil unless its keys were collected.
	keys []*keySet
	// spaces lists the node tables in each key space that a header names.
	spaces map[string][]int
}

// A statement is one COPY.
type statement interface {
	copy() *abi.Copy
	// wanted reports whether the statement has work to do. If not, it only accounts for rows with its label.
	wanted() bool
	// bind returns the statement as it runs on one file, with parts of the builder that are its own. The methods
	// below are for that one, and between start and finish it changes nothing outside itself.
	bind(*sinks) statement
	start(*file) error
	// route returns where a reader's row goes, or nil. Workers call it side by side.
	route(*reader) (*sink, error)
	finish()
}

func load(ctx context.Context, b *runtime.Builder, schema *abi.Schema, find func(*abi.Copy) ([]part, error)) error {
	l := &loader{
		builder: b, schema: schema, crew: newCrew(), spaces: map[string][]int{},
		searched: make([]bool, len(schema.Nodes)), keys: make([]*keySet, len(schema.Nodes)),
	}
	nodes, rels, err := l.statements()
	if err != nil {
		return err
	}
	var stages [2][]*job
	var size int64
	for i, statements := range [][]statement{nodes, rels} {
		if stages[i], err = l.plan(ctx, statements, find); err != nil {
			return err
		}
		for _, j := range stages[i] {
			size += j.part.size
		}
	}
	progress.From(ctx).Begin("reading", size)
	for _, jobs := range stages {
		if err := l.run(ctx, jobs); err != nil {
			return err
		}
	}
	if l.implicitNodes {
		return l.addEndpoints()
	}
	return nil
}

func (l *loader) statements() (nodes, rels []statement, err error) {
	l.implicitNodes = !slices.ContainsFunc(l.schema.Copies, func(c abi.Copy) bool { return l.nodeTable(c.Table) >= 0 })
	for i := range l.schema.Copies {
		c := &l.schema.Copies[i]
		if table := l.nodeTable(c.Table); table >= 0 {
			nodes = append(nodes, &nodeCopy{loader: l, statement: c, table: table})
			continue
		}
		rel, err := l.newRelCopy(c)
		if err != nil {
			return nil, nil, err
		}
		rel.markSearched()
		rels = append(rels, rel)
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

// plan makes a job for each file that is needed, however many statements name it. The builder's parts are made
// here, so that the graph does not depend on which file is read first.
func (l *loader) plan(ctx context.Context, statements []statement, find func(*abi.Copy) ([]part, error)) (jobs []*job, err error) {
	var groups [][]statement
	for _, s := range statements {
		i := slices.IndexFunc(groups, func(group []statement) bool { return sameInput(group[0].copy(), s.copy()) })
		if i < 0 {
			i, groups = len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], s)
	}
	for _, group := range groups {
		if !slices.ContainsFunc(group, statement.wanted) {
			continue
		}
		parts, err := find(group[0].copy())
		if err != nil {
			return nil, err
		}
		in := newInput(ctx, group[0].copy(), edgeHeaderOf(group), parts)
		for _, p := range parts {
			j := &job{loader: l, input: in, part: p}
			for _, s := range group {
				j.statements = append(j.statements, s.bind(&j.sinks))
			}
			jobs = append(jobs, j)
		}
	}
	return jobs, nil
}

// sameInput reports whether two statements name one file, and agree on how it is written.
func sameInput(a, b *abi.Copy) bool {
	return a.File == b.File && a.Format == b.Format && a.Delim == b.Delim && a.ListDelim == b.ListDelim &&
		a.Encoding == b.Encoding && a.DateOrder == b.DateOrder && a.Decimal == b.Decimal &&
		samePointee(a.Header, b.Header) && samePointee(a.Skip, b.Skip)
}

func samePointee[T comparable](a, b *T) bool { return a == b || a != nil && b != nil && *a == *b }

// run reads files side by side.
func (l *loader) run(ctx context.Context, jobs []*job) error {
	errs := make([]error, len(jobs))
	var failed atomic.Bool
	var group crash.Group
	for i := 0; i < len(jobs) && !failed.Load(); i++ {
		l.crew <- struct{}{}
		group.Go(func() {
			defer func() { <-l.crew }()
			if errs[i] = jobs[i].run(ctx); errs[i] != nil {
				failed.Store(true)
			}
		})
	}
	group.Wait()
	if err := cmp.Or(errs...); err != nil { // the first in the schema's order, not in time
		return err
	}
	for _, j := range jobs {
		for _, s := range j.statements {
			s.finish()
		}
	}
	return checkLacks(jobs)
}

// addEndpoints makes a node for each key that the relationships mention.
func (l *loader) addEndpoints() error {
	for i, keys := range l.keys {
		if keys == nil {
			continue
		}
		table := &l.schema.Nodes[i]
		part := l.builder.Nodes(table.Name)
		column, rows := part.Column(table.Columns[table.Key].Name), 0
		for key := range keys.all {
			column.Append(key)
			rows++
		}
		keys.texts.Release()
		if part.EndRows(rows); part.Err() != nil {
			return fmt.Errorf("no file lists nodes, so those of `%s` have only keys: %w", table.Name, part.Err())
		}
	}
	return nil
}
