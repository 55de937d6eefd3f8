package main

import (
	"context"
	"errors"
	"io/fs"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gfqlc/gfqlc"
	"github.com/gfqlc/gfqlc/examples/service/payments"
	"github.com/gfqlc/gfqlc/runtime"
)

// service is the graph, with what it runs on.
type service struct {
	config
	device   *runtime.Device
	live     *payments.Live
	compiler *gfqlc.Compiler
	metrics  *metrics

	// saving keeps a save of an older graph from ending after that of a newer one.
	saving sync.Mutex
	// unsaved is set after each change.
	unsaved atomic.Bool
}

func open(ctx context.Context, c config) (_ *service, err error) {
	metrics := newMetrics()
	options := []runtime.Option{runtime.WithCallMemoryLimit(c.callMemory), runtime.WithCallHook(metrics.observe)}
	if c.resident {
		options = append(options, runtime.WithResident(runtime.Resident{}))
	}
	device, err := runtime.Open(options...)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, device.Close())
		}
	}()
	metrics.watch(device)

	g, err := payments.Open(ctx, device, c.graph)
	if errors.Is(err, fs.ErrNotExist) {
		g, err = payments.New(ctx, device, payments.Tables{})
	}
	if err != nil {
		return nil, err
	}
	// Ad hoc queries are launched, so that they never take the place of the package's resident kernel.
	compiler, err := gfqlc.NewCompiler(g.Runtime().Schema(), gfqlc.Options{Resident: []string{}})
	if err != nil {
		return nil, err
	}
	s := &service{config: c, device: device, live: payments.NewLive(g), compiler: compiler, metrics: metrics}
	return s, warmUp(ctx, g)
}

// warmUp loads the kernels of the short queries, since a first call would wait for any long one that is running.
func warmUp(ctx context.Context, g *payments.Graph) error {
	_, sentErr := g.Sent(ctx, payments.SentParams{})
	if errors.Is(sentErr, runtime.ErrNoRows) {
		sentErr = nil
	}
	_, payersErr := g.FlaggedPayers(ctx, payments.FlaggedPayersParams{})
	_, tripsErr := g.RoundTrips(ctx, payments.RoundTripsParams{})
	return errors.Join(sentErr, payersErr, tripsErr)
}

func (s *service) close() error {
	return errors.Join(s.save(context.Background()), s.live.Close(), s.device.Close())
}

func (s *service) apply(ctx context.Context, changes payments.Changes) error {
	err := s.live.Apply(ctx, changes)
	if err == nil {
		s.unsaved.Store(true)
	}
	return err
}

// save writes all changes that have been answered. Reads and changes go on meanwhile.
func (s *service) save(ctx context.Context) error {
	s.saving.Lock()
	defer s.saving.Unlock()
	if !s.unsaved.Swap(false) {
		return nil
	}
	err := s.live.View(func(g *payments.Graph) error { return g.Save(ctx, s.graph) })
	if err != nil {
		s.unsaved.Store(true)
	}
	return err
}

type risk struct {
	payments.SentRow
	FlaggedPayers []int64 `json:"flaggedPayers"`
	RoundTrips    int64   `json:"roundTrips"`
}

// riskOf asks three queries of one version of the graph, so their answers agree.
func (s *service) riskOf(ctx context.Context, id int64) (r risk, err error) {
	err = s.live.View(func(g *payments.Graph) (err error) {
		if r.SentRow, err = g.Sent(ctx, payments.SentParams{ID: id}); err != nil {
			return err
		}
		payers, err := g.FlaggedPayersColumns(ctx, payments.FlaggedPayersParams{ID: id})
		if err != nil {
			return err
		}
		trips, err := g.RoundTrips(ctx, payments.RoundTripsParams{ID: id})
		r.FlaggedPayers, r.RoundTrips = payers.ID, trips.Count
		return err
	})
	return r, err
}

func (s *service) conduits(ctx context.Context, from, until time.Time) (rows []payments.ConduitsRow, err error) {
	err = s.live.View(func(g *payments.Graph) (err error) {
		rows, err = g.Conduits(ctx, payments.ConduitsParams{From: from, Until: until})
		return err
	})
	return rows, err
}

type table struct {
	Columns []string          `json:"columns"`
	Rows    [][]runtime.Value `json:"rows"`
}

// A badRequest is the client's mistake.
type badRequest struct{ error }

const mostRows = 10_000

func (s *service) query(ctx context.Context, text string) (t table, err error) {
	statement, err := s.compiler.Prepare(gfqlc.Source{Text: text}, nil)
	if err != nil {
		return t, badRequest{err}
	}
	err = s.live.View(func(g *payments.Graph) error {
		result, err := statement.Call(adHoc(ctx), g.Runtime(), nil)
		if err != nil {
			return err
		}
		defer result.Close()
		if _, _, isGraph := result.Subgraph(); isGraph || result.Len() > mostRows {
			return badRequest{errors.New("the answer must be a table of at most 10,000 rows")}
		}
		t = table{result.Columns(), make([][]runtime.Value, result.Len())}
		for row := range t.Rows {
			for column := range t.Columns {
				t.Rows[row] = append(t.Rows[row], result.Cell(row, column).Value())
			}
		}
		return nil
	})
	return t, err
}
