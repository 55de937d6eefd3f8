package frames

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"sync"
	"sync/atomic"

	"github.com/gfqlc/gfqlc"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// Options configures [New].
type Options struct {
	Names
	// SkipDangling drops the edges that have a null or unlisted endpoint.
	SkipDangling bool `json:"skip_dangling"`
	// Lazy puts off all loading, and so the checks of keys and endpoints, until the first query.
	Lazy bool `json:"lazy"`
	// DropIn is that of [gfqlc.FrameModel].
	DropIn bool `json:"drop_in"`
	// Partitioned is likewise. Owned is then the number of the first nodes that are the partition's own; see [Statement.Round].
	Partitioned bool `json:"partitioned"`
	Owned       int  `json:"owned"`
}

// Graph is safe for concurrent use.
//
// One that keeps its frames loads a column when a query first reads it, and its answers refer to the frames' rows. Any
// other is whole on its device, and its answers hold all columns.
type Graph struct {
	device   *runtime.Device
	schema   *abi.Schema
	options  Options
	model    gfqlc.FrameModel
	compiler *gfqlc.Compiler
	style    style

	// current is nil until a lazy graph is loaded.
	current atomic.Pointer[loaded]
	// loading has room for the one caller that may read the frames or replace current.
	loading      chan struct{}
	edges, nodes Frame
	closing      sync.Once
	life         context.Context
	end          context.CancelFunc
	history      history
	// disguises holds the disguise of each [typed.FrameColumn] that has been looked at.
	disguises sync.Map
}

// loaded is the graph with some of its columns.
type loaded struct {
	*runtime.Graph
	// columns is nil if it has them all.
	columns map[columnID]bool
	skipped int
	// served is the last query that it had the columns for.
	served atomic.Pointer[abi.Descriptor]
}

// A columnID is a position among the columns of the nodes or of the edges.
type columnID struct {
	ofEdges bool
	index   int
}

var errClosed = fmt.Errorf("%w: the graph has been closed", runtime.ErrClosed)

// New takes over the frames, also if it fails. Their memory on the host must not change until the graph is closed, and
// that on the device until New returns.
func New(ctx context.Context, device *runtime.Device, edges, nodes Frame, options Options) (*Graph, error) {
	keeps := !edges.onDevice() && !nodes.onDevice()
	schema, err := schemaOf(edges, nodes, options.Names)
	var g *Graph
	if err == nil {
		g, err = newGraph(device, schema, gfqlc.FrameModel{RowNumbers: keeps, DropIn: options.DropIn, Partitioned: options.Partitioned})
	}
	if err != nil {
		edges.Release()
		nodes.Release()
		return nil, err
	}
	g.edges, g.nodes, g.options, g.style = edges, nodes, options, styleOf(edges, nodes, options.DropIn)
	switch {
	case !keeps:
		_, err = g.load(ctx, nil)
		g.dropFrames()
	case !options.Lazy:
		_, err = g.load(ctx, map[columnID]bool{})
	}
	if err != nil {
		return nil, errors.Join(err, g.Close())
	}
	return g, nil
}

func newGraph(device *runtime.Device, schema *abi.Schema, model gfqlc.FrameModel) (*Graph, error) {
	compiler, err := compilerFor(schemaText(schema), model)
	if err != nil {
		return nil, err
	}
	g := &Graph{device: device, schema: schema, model: model, compiler: compiler, loading: make(chan struct{}, 1)}
	g.options.Names, _ = namesOf(schema)
	g.life, g.end = context.WithCancel(context.Background())
	return g, nil
}

// Open takes any saved graph, also one that has many tables.
func Open(ctx context.Context, device *runtime.Device, path string) (*Graph, error) {
	opened, err := runtime.OpenGraph(ctx, device, path, "")
	if err != nil {
		return nil, err
	}
	return adopt(device, opened)
}

func adopt(device *runtime.Device, whole *runtime.Graph) (*Graph, error) {
	schema := new(abi.Schema)
	if err := json.Unmarshal([]byte(whole.Schema()), schema); err != nil {
		return nil, errors.Join(err, whole.Close())
	}
	g, err := newGraph(device, schema, gfqlc.FrameModel{})
	if err != nil {
		return nil, errors.Join(err, whole.Close())
	}
	g.current.Store(&loaded{Graph: whole})
	return g, nil
}

// Save loads every column, and writes the file that [Open] takes.
func (g *Graph) Save(ctx context.Context, path string) error {
	whole, err := g.load(ctx, nil)
	if err != nil {
		return err
	}
	return whole.Save(ctx, path)
}

// Description is what a caller can learn of a graph.
type Description struct {
	Names
	// Loaded lists, by table, the columns that are on the device.
	Loaded map[string][]string `json:"loaded"`
	// Skipped counts the dangling edges that were dropped.
	Skipped int `json:"skipped"`
	// Compiled counts the kernels that have been compiled for graphs of this schema.
	Compiled int64 `json:"compiled"`
}

// Describe loads nothing.
func (g *Graph) Describe() Description {
	d := Description{Names: g.options.Names, Loaded: map[string][]string{}, Compiled: g.compiler.Stats().Compiled}
	now := g.current.Load()
	if now == nil {
		return d
	}
	d.Skipped = now.skipped
	list := func(table string, columns abi.Columns, ofEdges bool, first int) {
		d.Loaded[table] = []string{}
		for i := first; i < len(columns); i++ {
			if now.has(columnID{ofEdges, i}) {
				d.Loaded[table] = append(d.Loaded[table], columns[i].Name)
			}
		}
	}
	for _, t := range g.schema.Nodes {
		list(t.Name, t.Columns, false, 0)
	}
	for _, t := range g.schema.Rels {
		if _, ofFrames := namesOf(g.schema); ofFrames {
			list(t.Name, t.Columns, true, 1)
		} else {
			list(t.Name, t.Columns, true, 0)
		}
	}
	return d
}

func (l *loaded) has(id columnID) bool { return l.columns == nil || l.columns[id] }

// columnsOf returns the columns that a query reads.
func columnsOf(query *abi.Descriptor) map[columnID]bool {
	columns := map[columnID]bool{}
	for i := range query.Bindings {
		b := &query.Bindings[i]
		if ofEdges := b.Kind == abi.RelColumn || b.Kind == abi.RelValid; ofEdges || b.Kind == abi.NodeColumn || b.Kind == abi.NodeValid {
			columns[columnID{ofEdges, b.Index}] = true
		}
	}
	return columns
}

// serving returns the graph with the columns that a query reads.
func (g *Graph) serving(ctx context.Context, query *abi.Descriptor) (*loaded, error) {
	now := g.current.Load()
	if now != nil && now.served.Load() == query {
		return now, nil
	}
	missing := columnsOf(query)
	maps.DeleteFunc(missing, func(id columnID, _ bool) bool { return now != nil && now.has(id) })
	if len(missing) > 0 || now == nil {
		return g.load(ctx, missing)
	}
	now.served.Store(query)
	return now, nil
}

// load returns the graph with some more columns, or with all for nil. To gain any, it is built again.
func (g *Graph) load(ctx context.Context, columns map[columnID]bool) (*loaded, error) {
	select {
	case g.loading <- struct{}{}:
		defer func() { <-g.loading }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if g.life.Err() != nil {
		return nil, errClosed
	}
	old := g.current.Load()
	if old != nil && columns != nil {
		maps.Copy(columns, old.columns)
	}
	if old != nil && (old.columns == nil || columns != nil && len(columns) == len(old.columns)) {
		return old, nil
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(g.life, cancel)()
	next, err := g.build(ctx, columns)
	if g.life.Err() != nil && err != nil {
		return nil, errClosed
	} else if err != nil {
		return nil, err
	}
	if g.current.Store(next); old != nil {
		return next, old.Close()
	}
	return next, nil
}

// use calls work with the graph that serves a query, and again if that was replaced in between.
func (g *Graph) use(ctx context.Context, query *abi.Descriptor, work func(*runtime.Graph) error) error {
	for {
		now, err := g.serving(ctx, query)
		if err != nil {
			return err
		}
		if err = work(now.Graph); err == nil || !errors.Is(err, runtime.ErrClosed) || g.current.Load() == now {
			return err
		}
	}
}

func (g *Graph) dropFrames() {
	g.edges.Release()
	g.nodes.Release()
	g.edges, g.nodes = nil, nil
}

// Close stops any loading, and lets go of the frames. Running calls finish, and answers stay valid.
func (g *Graph) Close() (err error) {
	g.closing.Do(func() {
		g.end()
		g.loading <- struct{}{}
		defer func() { <-g.loading }()
		g.dropFrames()
		if now := g.current.Load(); now != nil {
			err = now.Close()
		}
	})
	return err
}
