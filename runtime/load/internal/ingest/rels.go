package ingest

import (
	"fmt"
	"slices"

	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/load/internal/source"
)

// A relCopy is a COPY into a relationship table.
type relCopy struct {
	loader    *loader
	statement *abi.Copy
	table     *abi.RelTable
	// routes are the pairs that the file's rows may belong to. With several, each row's keys decide.
	routes []route
	// ends holds the source and target columns, and sides the tables where each may be found.
	ends  [2]int
	sides [2]side
	// endpoints collects the keys at each end, if the nodes are the endpoints.
	endpoints [2]*keySet
}

type route struct {
	tables [2]int
	wanted bool
	// sink is set by bind, if the pair is wanted.
	sink *sink
}

func (l *loader) newRelCopy(c *abi.Copy) (*relCopy, error) {
	index := slices.IndexFunc(l.schema.Rels, func(t abi.RelTable) bool { return t.Name == c.Table })
	if index < 0 {
		return nil, fmt.Errorf("%s: the schema has no table `%s`", c.File, c.Table)
	}
	rc := &relCopy{loader: l, statement: c, table: &l.schema.Rels[index]}
	for _, pair := range rc.table.Pairs {
		rc.routes = append(rc.routes, route{tables: [2]int{pair.From, pair.To}})
	}
	for end, name := range []string{c.From, c.To} {
		if name != "" && !rc.narrow(end, tablesCalled(l.schema.Nodes, name)) {
			return nil, fmt.Errorf("%s: `%s` cannot have `%s` as its %s", c.File, c.Table, name, endNames[end])
		}
	}
	for i, route := range rc.routes {
		from, to := rc.names(route)
		givesNodes := l.implicitNodes && (l.builder.WantsNodes(from) || l.builder.WantsNodes(to))
		rc.routes[i].wanted = givesNodes || l.builder.WantsRelationships(c.Table, from, to)
	}
	return rc, nil
}

// narrow keeps the routes that have one of the tables at an end, and reports whether that leaves a way for rows.
func (rc *relCopy) narrow(end int, tables []int) bool {
	rc.routes = slices.DeleteFunc(rc.routes, func(r route) bool { return !slices.Contains(tables, r.tables[end]) })
	return len(rc.routes) > 0 || len(rc.table.Pairs) == 0
}

func (rc *relCopy) names(r route) (from, to string) {
	return rc.loader.schema.Nodes[r.tables[0]].Name, rc.loader.schema.Nodes[r.tables[1]].Name
}

// soleNames returns the names of the endpoints' tables, if there is no choice.
func (rc *relCopy) soleNames() (from, to string) {
	if len(rc.routes) == 1 {
		return rc.names(rc.routes[0])
	}
	return rc.statement.From, rc.statement.To
}

// edgeHeaderOf knows a header by any of a file's statements. It is nil for a file of nodes.
func edgeHeaderOf(statements []statement) source.EdgeHeader {
	if _, edges := statements[0].(*relCopy); !edges {
		return nil
	}
	return func(cells []string) bool {
		return slices.ContainsFunc(statements, func(s statement) bool {
			rc := s.(*relCopy)
			from, to := rc.soleNames()
			return edgeHeader(rc.statement, from, to, rc.table.Columns)(cells)
		})
	}
}

func (rc *relCopy) markSearched() {
	if searched := rc.loader.searched; len(rc.routes) > 1 && rc.wanted() {
		for _, route := range rc.routes {
			searched[route.tables[0]], searched[route.tables[1]] = true, true
		}
	}
}

func (rc *relCopy) copy() *abi.Copy { return rc.statement }

func (rc *relCopy) wanted() bool {
	return slices.ContainsFunc(rc.routes, func(r route) bool { return r.wanted })
}

func (rc *relCopy) bind(sinks *sinks) statement {
	bound := *rc
	bound.routes = slices.Clone(rc.routes)
	for i, route := range rc.routes {
		if from, to := rc.names(route); route.wanted {
			bound.routes[i].sink = sinks.add(rc.table.Name, rc.loader.builder.Relationships(rc.table.Name, from, to))
		}
	}
	return &bound
}

func (rc *relCopy) start(f *file) (err error) {
	l, c := rc.loader, rc.statement
	from, to := rc.soleNames()
	if rc.ends, err = f.endpointColumns(c, from, to, rc.table.Columns); err != nil {
		return err
	}
	if err := rc.narrowBySpaces(f); err != nil {
		return err
	}
	columns, err := f.propertyColumns(wanted{table: c.Table, fields: rc.table.Columns, key: abi.NoKey, ends: rc.ends[:], sole: l.sole(c)})
	if err != nil {
		return err
	}
	if l.implicitNodes {
		if len(rc.routes) > 1 {
			return f.headerf(-1, "`%s` joins several pairs of tables; %s", c.Table, sayWhichTables)
		}
		rc.endpoints = [2]*keySet{new(keySet), new(keySet)}
		if tables := rc.routes[0].tables; tables[0] == tables[1] {
			rc.endpoints[1] = rc.endpoints[0]
		}
	}
	for _, route := range rc.routes {
		if err := rc.connect(f, route, columns); err != nil {
			return err
		}
	}
	return nil
}

// narrowBySpaces applies headings such as ":START_ID(Person)" where the statement does not name the table.
func (rc *relCopy) narrowBySpaces(f *file) error {
	for end, given := range []string{rc.statement.From, rc.statement.To} {
		if given != "" || f.header[rc.ends[end]].space == "" {
			continue
		}
		space := f.header[rc.ends[end]].space
		tables := rc.loader.spaces[space]
		if len(tables) == 0 {
			tables = tablesCalled(rc.loader.schema.Nodes, space)
		}
		if len(tables) > 0 && !rc.narrow(end, tables) {
			return f.headerf(rc.ends[end], "`%s` cannot have `%s` as its %s", rc.table.Name, space, endNames[end])
		}
	}
	return nil
}

func (rc *relCopy) connect(f *file, route route, columns []int) error {
	var keys [2]*abi.Type
	for end, t := range route.tables {
		table := &rc.loader.schema.Nodes[t]
		if table.Key == abi.NoKey {
			return f.headerf(rc.ends[end], "`%s` has no key by which a file could refer to its nodes", table.Name)
		}
		keys[end] = &table.Columns[table.Key].Type
		rc.sides[end].include(t, keys[end], rc.loader.keys[t])
	}
	s := route.sink
	if s == nil {
		return nil
	}
	skip := rc.statement.Dangling == "skip"
	if rc.statement.Dangling != "" {
		s.part.SkipDangling(skip)
	}
	s.feeds = []feed{
		{from: rc.ends[0], to: s.part.Source(), name: endNames[0], typ: keys[0], keys: rc.endpoints[0], forgiving: skip},
		{from: rc.ends[1], to: s.part.Target(), name: endNames[1], typ: keys[1], keys: rc.endpoints[1], forgiving: skip},
	}
	s.feedProperties(rc.table.Columns, columns)
	s.locateIn(f.path)
	return nil
}

func (rc *relCopy) route(r *reader) (*sink, error) {
	if len(rc.routes) == 1 {
		return rc.routes[0].sink, nil
	}
	chosen, err := rc.choose(r)
	if chosen == nil {
		return nil, err
	}
	return chosen.sink, nil
}

// choose finds the one route whose tables have both of the row's keys.
func (rc *relCopy) choose(r *reader) (*route, error) {
	sources := rc.sides[0].find(make([]int, 0, 4), r, rc.ends[0])
	targets := rc.sides[1].find(make([]int, 0, 4), r, rc.ends[1])
	nodes := rc.loader.schema.Nodes
	// A dangling row goes where its other end fits, and the builder, which knows the option, drops or blames it.
	dangling := len(sources) == 0 || len(targets) == 0
	fits := func(found []int, table int) bool { return len(found) == 0 || slices.Contains(found, table) }
	var chosen *route
	for i := range rc.routes {
		route := &rc.routes[i]
		if !fits(sources, route.tables[0]) || !fits(targets, route.tables[1]) || dangling && route.sink == nil {
			continue
		}
		if dangling {
			return route, nil
		}
		if chosen != nil {
			end := 0
			if chosen.tables[0] == route.tables[0] {
				end = 1
			}
			return nil, r.ambiguous(rc.ends[end], nodes[chosen.tables[end]].Name, nodes[route.tables[end]].Name)
		}
		chosen = route
	}
	if chosen == nil && !dangling {
		return nil, r.errorf(rc.ends[1], "`%s` cannot lead from `%s` to `%s`", rc.table.Name, nodes[sources[0]].Name, nodes[targets[0]].Name)
	}
	return chosen, nil
}

func (rc *relCopy) finish() {
	for end, keys := range rc.endpoints {
		if keys != nil && (end == 0 || keys != rc.endpoints[0]) {
			table := rc.routes[0].tables[end]
			rc.loader.keys[table] = rc.loader.keys[table].union(keys)
		}
	}
}
