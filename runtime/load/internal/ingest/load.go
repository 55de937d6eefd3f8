// Package ingest turns the rows of files into nodes and relationships. Which column holds what, which table a row
// belongs to, what type a column has and where a mistake lies are each decided here once, for every format.
package ingest

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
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
	return newLoader(ctx, b, schema, dir).load()
}

// Tables runs other statements in their place. The File of each is its own, and is a key of tables.
func Tables(ctx context.Context, b *runtime.Builder, copies []abi.Copy, tables map[string]*source.Table) error {
	schema, err := parseSchema(b.Schema())
	if err != nil {
		return err
	}
	schema.Copies = copies
	l := newLoader(ctx, b, schema, "")
	l.find = func(c *abi.Copy) ([]part, error) { return []part{{path: c.File, table: tables[c.File]}}, nil }
	return l.load()
}

func parseSchema(text string) (*abi.Schema, error) {
	schema := new(abi.Schema)
	if err := json.Unmarshal([]byte(text), schema); err != nil {
		return nil, fmt.Errorf("reading the schema: %w", err)
	}
	return schema, nil
}

type loader struct {
	ctx     context.Context
	builder *runtime.Builder
	schema  *abi.Schema
	find    func(*abi.Copy) ([]part, error)
	crew    crew
	// implicitNodes says that the nodes are the endpoints.
	implicitNodes bool
	// searched marks the node tables whose keys may be needed to choose among a statement's routes.
	searched []bool
	// keys has an entry for each node table, which is nil unless its keys were collected.
	keys []*keySet
	// spaces lists the node tables in each key space that a header names.
	spaces map[string][]int
	orders orders
	// statements counts those of each table.
	statements map[string]int
	// nodeInputs are those that are read.
	nodeInputs []*input
}

func newLoader(ctx context.Context, b *runtime.Builder, schema *abi.Schema, dir string) *loader {
	return &loader{
		ctx: ctx, builder: b, schema: schema, crew: newCrew(), spaces: map[string][]int{}, orders: orders{}, statements: map[string]int{},
		find:          func(c *abi.Copy) ([]part, error) { return findParts(dir, c) },
		implicitNodes: !slices.ContainsFunc(schema.Copies, func(c abi.Copy) bool { return nodeTable(schema, c.Table) >= 0 }),
		searched:      make([]bool, len(schema.Nodes)), keys: make([]*keySet, len(schema.Nodes)),
	}
}

// keyType is of the kind Null for a table without a key.
func (l *loader) keyType(table int) *abi.Type {
	if t := &l.schema.Nodes[table]; t.Key != abi.NoKey {
		return &t.Columns[t.Key].Type
	}
	return &abi.Type{Kind: abi.Null}
}

func (l *loader) load() error {
	var nodes, rels []*statement
	for i := range l.schema.Copies {
		l.statements[l.schema.Copies[i].Table]++
		s, err := l.newStatement(&l.schema.Copies[i])
		switch {
		case err != nil:
			return err
		case s.edges:
			rels = append(rels, s)
		default:
			nodes = append(nodes, s)
		}
	}
	for _, s := range nodes {
		s.routes[0].wanted = s.routes[0].wanted || l.searched[s.routes[0].tables[0]]
	}
	var stages [2][]*job
	var size int64
	for i, statements := range [][]*statement{nodes, rels} {
		var err error
		if stages[i], err = l.plan(statements); err != nil {
			return err
		}
		for _, j := range stages[i] {
			size += j.part.size
		}
	}
	progress.From(l.ctx).Begin("reading", size)
	for _, jobs := range stages {
		if err := l.run(jobs); err != nil {
			return err
		}
	}
	if l.implicitNodes {
		return l.addEndpoints()
	}
	return nil
}

// plan makes a job for each file that is needed, however many statements name it. The builder's parts are made
// here, so that the graph does not depend on which file is read first.
func (l *loader) plan(statements []*statement) (jobs []*job, _ error) {
	var groups [][]*statement
	for _, s := range statements {
		i := slices.IndexFunc(groups, func(group []*statement) bool { return sameInput(*group[0].Copy, *s.Copy) })
		if i < 0 {
			i, groups = len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], s)
	}
	for _, group := range groups {
		if !slices.ContainsFunc(group, (*statement).wanted) {
			continue
		}
		parts, err := l.find(group[0].Copy)
		if err != nil {
			return nil, err
		}
		in := newInput(l.ctx, group[0].Copy, parts, group[0].edges)
		if in.nodes = l.nodeInputs; !in.edges {
			l.nodeInputs = append(l.nodeInputs, in)
		}
		var tables []string
		for _, s := range group {
			in.names, tables = append(in.names, s.names()...), append(tables, s.Table)
		}
		for _, p := range parts {
			j := &job{loader: l, input: in, part: p, tables: tables}
			for _, s := range group {
				if s.wanted() {
					j.statements = append(j.statements, s.bind(j))
				}
			}
			jobs = append(jobs, j)
		}
	}
	return jobs, nil
}

// sameInput reports whether two statements name one file, and agree on how it is written.
func sameInput(a, b abi.Copy) bool {
	a.Table, a.Key, a.From, a.To, a.Source, a.Target, a.Dangling = b.Table, b.Key, b.From, b.To, b.Source, b.Target, b.Dangling
	return a.File == b.File && reflect.DeepEqual(a, b)
}

// run reads files side by side.
func (l *loader) run(jobs []*job) error {
	errs := make([]error, len(jobs))
	var failed atomic.Bool
	var group crash.Group
	for i := 0; i < len(jobs) && !failed.Load(); i++ {
		l.crew <- struct{}{}
		group.Go(func() {
			defer func() { <-l.crew }()
			if errs[i] = jobs[i].run(); errs[i] != nil {
				failed.Store(true)
			}
		})
	}
	group.Wait()
	if err := cmp.Or(errs...); err != nil { // the first in the schema's order, not in time
		return err
	}
	return l.finish(jobs)
}

// finish also checks that some file of a table has each property, or a misspelt heading would load as nulls.
func (l *loader) finish(jobs []*job) error {
	var firsts []*statement
	byTable, ran, unread := map[string]*statement{}, map[*abi.Copy]bool{}, maps.Clone(l.statements)
	for _, j := range jobs {
		for _, s := range j.statements {
			if s.file == nil {
				continue
			}
			if err := s.finish(); err != nil {
				return err
			}
			if byTable[s.Table] == nil {
				byTable[s.Table], firsts = s, append(firsts, s)
			}
			if !ran[s.Copy] {
				ran[s.Copy], unread[s.Table] = true, unread[s.Table]-1
			}
			for field, column := range s.columns { // the first gathers what any has
				byTable[s.Table].columns[field] = max(byTable[s.Table].columns[field], column)
			}
		}
	}
	for _, s := range firsts {
		for field := range s.fields {
			if s.lacks(field) && unread[s.Table] == 0 {
				return s.errLacks(field)
			}
		}
	}
	return nil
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
		keys.drain(func(key runtime.Value) {
			column.Append(key)
			rows++
		})
		if part.EndRows(rows); part.Err() != nil {
			return fmt.Errorf("no file lists nodes, so those of `%s` have only keys: %w", table.Name, part.Err())
		}
	}
	return nil
}
