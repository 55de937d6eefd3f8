package ingest

import (
	"fmt"
	"slices"

	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// A statement is one COPY. Each file gets a copy of it, which changes nothing outside itself until finish.
type statement struct {
	want
	loader *loader
	edges  bool
	// routes are the pairs that rows may belong to. With several, each row's keys decide. Nodes have one, with their
	// table at both ends.
	routes []route
	// ends holds the source and target columns, and sides the tables where each may be found.
	ends  [2]int
	by    basis
	sides [2]side
	// collected has the keys of nodes that will be searched, or those at each end if the nodes are the endpoints.
	collected [2]*keySet
	// columns has one for each field, and file is nil until they are found.
	columns []int
	file    *file
}

type route struct {
	tables [2]int
	wanted bool
	// sink is set by bind, if the route is wanted.
	sink *sink
}

func (l *loader) newStatement(c *abi.Copy) (*statement, error) {
	s := &statement{want: want{Copy: c, key: abi.NoKey}, loader: l}
	if t := nodeTable(l.schema, c.Table); t >= 0 {
		s.fields, s.key = l.schema.Nodes[t].Columns, l.schema.Nodes[t].Key
		s.routes, s.integers = []route{{tables: [2]int{t, t}, wanted: l.builder.WantsNodes(c.Table)}}, l.keyType(t).Kind.Wide() == abi.Int64
		return s, nil
	}
	t := slices.IndexFunc(l.schema.Rels, func(t abi.RelTable) bool { return t.Name == c.Table })
	if t < 0 {
		return nil, fmt.Errorf("%s: the schema has no table `%s`", c.File, c.Table)
	}
	s.edges, s.fields, s.tables, s.integers = true, l.schema.Rels[t].Columns, [2]string{c.From, c.To}, true
	for _, pair := range l.schema.Rels[t].Pairs {
		from, to := l.schema.Nodes[pair.From].Name, l.schema.Nodes[pair.To].Name
		givesNodes := l.implicitNodes && (l.builder.WantsNodes(from) || l.builder.WantsNodes(to))
		s.routes = append(s.routes, route{tables: [2]int{pair.From, pair.To}, wanted: givesNodes || l.builder.WantsRelationships(c.Table, from, to)})
	}
	for end, name := range s.tables {
		if name != "" && !s.narrow(end, tablesCalled(l.schema, name)) {
			return nil, fmt.Errorf("%s: `%s` cannot have `%s` as its %s", c.File, c.Table, name, endNames[end])
		}
	}
	for _, r := range s.routes {
		for end, t := range r.tables {
			l.searched[t] = l.searched[t] || len(s.routes) > 1 && s.wanted()
			s.integers = s.integers && l.keyType(t).Kind.Wide() == abi.Int64
			if s.tables[end] == "" && !slices.ContainsFunc(s.routes, func(other route) bool { return other.tables[end] != t }) {
				s.tables[end] = l.schema.Nodes[t].Name
			}
		}
	}
	return s, nil
}

// narrow keeps the routes that have one of the tables at an end, and reports whether that leaves a way for rows.
func (s *statement) narrow(end int, tables []int) bool {
	before := len(s.routes)
	s.routes = slices.DeleteFunc(s.routes, func(r route) bool { return !slices.Contains(tables, r.tables[end]) })
	return len(s.routes) > 0 || before == 0
}

// wanted reports whether the statement has work to do. If not, it only accounts for rows with its label.
func (s *statement) wanted() bool {
	return slices.ContainsFunc(s.routes, func(r route) bool { return r.wanted })
}

// bind returns the statement for one file, with parts of the builder that are its own.
func (s statement) bind(j *job) *statement {
	s.routes = slices.Clone(s.routes)
	for i, r := range s.routes {
		if b, nodes := s.loader.builder, s.loader.schema.Nodes; r.wanted && s.edges {
			s.routes[i].sink = j.addSink(s.Table, b.Relationships(s.Table, nodes[r.tables[0]].Name, nodes[r.tables[1]].Name))
		} else if r.wanted {
			s.routes[i].sink = j.addSink(s.Table, b.Nodes(s.Table))
		}
	}
	return &s
}

// start joins the columns of a file to the statement's sinks.
func (s *statement) start(f *file) (err error) {
	var ends []int
	if s.file = f; s.edges {
		if err := s.startEnds(f); err != nil {
			return err
		}
		ends = s.ends[:]
	} else if s.loader.searched[s.routes[0].tables[0]] {
		s.collected[0] = new(keySet)
	}
	if s.columns, err = f.propertyColumns(&s.want, ends); err != nil {
		return err
	}
	if f.lead.assumed && len(s.fields) > 0 && slices.Max(s.columns) == absent {
		return f.headerf(0, "no column holds `%s` of `%s`, and %w", s.fields[0].Name, s.Table, f.header.errFirstRow("a node"))
	}
	for i, field := range s.fields {
		if s.lacks(i) && (!field.Type.Nullable || len(f.parts) == 1 && s.loader.statements[s.Table] == 1) {
			return s.errLacks(i)
		}
	}
	for _, r := range s.routes {
		if r.sink != nil {
			s.connect(r)
		}
	}
	return nil
}

// lacks reports whether a property has neither a column nor a value of its own for the rows that have none.
func (s *statement) lacks(field int) bool {
	return s.columns[field] == absent && !s.fields[field].Serial && s.fields[field].Default == ""
}

func (s *statement) errLacks(field int) error {
	return s.file.headerf(-1, "no column holds `%s` of `%s`; %s", s.fields[field].Name, s.Table, s.file.describeHeader())
}

func (s *statement) startEnds(f *file) (err error) {
	l := s.loader
	if s.ends, s.by, err = f.endpointColumns(&s.want); err != nil {
		return err
	}
	// A heading such as ":START_ID(Person)" means the nodes of that key space or, if there is none, a table.
	for end, given := range []string{s.From, s.To} {
		space := f.header[s.ends[end]].space
		tables := l.spaces[space]
		if len(tables) == 0 && given == "" && space != "" {
			tables = tablesCalled(l.schema, space)
		}
		if len(tables) > 0 && (given == "" || len(s.routes) > 1) && !s.narrow(end, tables) {
			return f.headerf(s.ends[end], "`%s` cannot have `%s` as its %s", s.Table, space, endNames[end])
		}
	}
	for _, r := range s.routes {
		for end, t := range r.tables {
			if l.schema.Nodes[t].Key == abi.NoKey {
				return f.headerf(s.ends[end], "`%s` has no key by which a file could refer to its nodes", l.schema.Nodes[t].Name)
			}
			s.sides[end].include(l, t)
		}
	}
	if !l.implicitNodes {
		return nil
	}
	if len(s.routes) > 1 {
		return f.headerf(-1, "`%s` joins several pairs of tables; %s", s.Table, sayWhichTables)
	}
	return s.collectEnds(f)
}

// mostEmptyRows bounds the nodes that a few bytes of a Matrix Market file can ask for.
const mostEmptyRows = 1 << 26

// collectEnds prepares to make nodes of the endpoints, and of the rows and columns of a matrix that have no entry.
func (s *statement) collectEnds(f *file) error {
	tables := s.routes[0].tables
	if s.collected = [2]*keySet{new(keySet), new(keySet)}; tables[0] == tables[1] {
		s.collected[1] = s.collected[0]
	}
	for end, size := range f.Matrix {
		if size > mostEmptyRows+f.size {
			return f.headerf(end, "%w: the matrix is too large for its rows to be the nodes; list those in a file", runtime.ErrLimit)
		}
		r := &reader{file: f}
		for n := range size {
			key, err := r.convert(runtime.IntValue(n+1), end, s.loader.keyType(tables[end]))
			if err != nil {
				return f.headerf(end, "%w", err)
			}
			s.collected[end].add(key)
		}
	}
	if tables[0] == tables[1] && f.Matrix[0] != f.Matrix[1] {
		return f.headerf(-1, "the matrix is not square, so its rows and columns are different nodes; %s", sayWhichTables)
	}
	return nil
}

func (s *statement) connect(r route) {
	to := r.sink
	if s.edges {
		skip := s.Dangling == "skip"
		if s.Dangling != "" {
			to.part.SkipDangling(skip)
		}
		for end, column := range []*runtime.Column{to.part.Source(), to.part.Target()} {
			to.feeds = append(to.feeds, feed{
				from: s.ends[end], to: column, name: endNames[end], typ: s.loader.keyType(r.tables[end]), key: true, keys: s.collected[end], forgiving: skip,
			})
		}
	}
	for i, column := range s.columns {
		if field := &s.fields[i]; column != absent {
			f := feed{from: column, to: to.part.Column(field.Name), name: field.Name, typ: &field.Type, key: i == s.key}
			if f.key {
				f.keys = s.collected[0]
			}
			to.feeds = append(to.feeds, f)
		}
	}
	to.locateIn(s.file.path)
}

// finish passes on what the statement has learnt from its file.
func (s *statement) finish() error {
	l := s.loader
	for end, keys := range s.collected {
		if keys != nil && (end == 0 || keys != s.collected[0]) {
			table := s.routes[0].tables[end]
			l.keys[table] = l.keys[table].union(keys)
		}
	}
	if key := s.file.header.withRole(roleKey); !s.edges && key >= 0 && s.file.header[key].space != "" {
		space := s.file.header[key].space
		l.spaces[space] = append(l.spaces[space], s.routes[0].tables[0])
	}
	if s.by == positional {
		return l.orders.check(s.file, s.Table, s.ends)
	}
	return nil
}
