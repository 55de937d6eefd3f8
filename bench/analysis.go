package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/gfqlc/gfqlc/bench/analysis"
)

const (
	strongComponents = "strongly connected components"
	louvain          = "Louvain"
	modularity       = "Louvain, modularity"
	betweenness      = "betweenness from 64 samples"
	neighbourhoods   = "samples of [10, 5] from 10,000 starts"

	betweennessSamples = 64
	analysisLead       = 20
)

func analysisTargets() (all []target) {
	for _, theirs := range []system{networKit, igraph} {
		for _, subject := range []string{strongComponents, louvain, betweenness} {
			all = append(all, target{name: subject, subjects: []string{subject}, ours: onGPU, theirs: theirs, lead: analysisLead})
		}
	}
	all = append(all, target{name: modularity, subjects: []string{modularity}, ours: onGPU, theirs: networKit, lead: 0.98})
	for i, subject := range []string{neighbourhoods, roadDistances, cheapestPath} {
		all = append(all, target{name: subject, subjects: []string{subject}, ours: onGPU, lead: 1, budget: []float64{1000, 20_000, 200}[i]})
	}
	return all
}

// skewedGraph is an R-MAT graph without self-loops and parallel links, on which all systems' definitions agree. Its lists
// are sorted.
func (b *bench) skewedGraph() (links []analysis.LinkEdge, out adjacency) {
	levels := b.scaledLevels(21)
	links = powerLawEdges[analysis.LinkEdge](levels, 16<<levels)
	out = newAdjacency(1<<levels, links, false)
	inRuns(out.vertices(), func(from, to int) {
		for v := from; v < to; v++ {
			slices.Sort(out.of(v))
		}
	})
	distinct, links := adjacency{make([]uint32, 1, len(out.offsets)), out.neighbours[:0]}, links[:0]
	for v := range out.vertices() {
		for _, w := range slices.Compact(out.of(v)) {
			if int(w) != v {
				distinct.neighbours, links = append(distinct.neighbours, w), append(links, analysis.LinkEdge{Source: int64(v), Target: int64(w)})
			}
		}
		distinct.offsets = append(distinct.offsets, uint32(len(links)))
	}
	return links, distinct
}

// analyst is the graph on a device, with the host's answers.
type analyst struct {
	*analysis.Graph
	out        adjacency
	components analysis.ComponentsRow
	sources    []int
	scores     []float64
	// communities is the first answer, once the host has checked it. The same seed must give it again.
	communities []int64
	modularity  float64
}

func prepareAnalysis(ctx context.Context, b *bench) (func() error, error) {
	d, err := b.openBest(nil)
	if err != nil {
		return nil, err
	}
	links, out := b.skewedGraph()
	b.logf("%d vertices and %d links", out.vertices(), len(links))
	a := &analyst{out: out, sources: sampledSources(out.vertices(), betweennessSamples)}
	// A call that takes too long ends its process, so each call has its own.
	rivals := []*rival{
		{who: networKit, subject: louvain}, {who: networKit, subject: strongComponents}, {who: networKit, subject: betweenness},
		{who: igraph, subject: strongComponents}, {who: igraph, subject: betweenness}, {who: igraph, subject: louvain},
	}
	var others sync.WaitGroup
	defer others.Wait()
	others.Go(func() { a.components = hostComponents(out) })
	others.Go(func() { a.scores = hostBetweenness(out, a.sources) })
	for _, r := range rivals {
		others.Go(func() {
			r.peer, r.err = b.ifInstalled(func() (*peer, error) {
				return startOnLinks(ctx, b, r.who, "analysis.py", links, map[string]any{"library": r.who, "vertices": out.vertices(), "directed": r.subject != louvain})
			})
		})
	}
	if a.Graph, err = analysis.New(ctx, d.Device, analysis.Tables{Vertex: vertices[analysis.Vertex](out.vertices()), Link: links}); err != nil {
		return nil, err
	}
	return func() error {
		ours, failures := map[string]value{}, error(nil)
		trials := []trial{a.findComponents(ctx), a.findCommunities(ctx), a.findBrokers(ctx), a.drawSamples(ctx, b.scaled(10_000, 10))}
		for i, subject := range []string{strongComponents, louvain, betweenness, neighbourhoods} {
			if ours[subject], err = b.sample(trials[i]); err != nil {
				failures = errors.Join(failures, blame(subject, d.contender, err))
			} else {
				failures = errors.Join(failures, b.record(subject, d.contender, ours[subject]))
			}
		}
		if a.communities != nil {
			failures = errors.Join(failures, b.record(modularity, d.contender, value{Value: a.modularity, Unit: fraction}))
		}
		for _, r := range rivals {
			if r.peer != nil {
				r.err = a.ask(b, r, ours[r.subject])
			}
			failures = errors.Join(failures, r.err)
		}
		return failures
	}, nil
}

func (a *analyst) findComponents(ctx context.Context) trial {
	return func(int) (time.Duration, error) {
		start := time.Now()
		got, err := a.Components(ctx)
		if took := time.Since(start); err != nil || got == a.components {
			return took, err
		}
		return 0, fmt.Errorf("got %+v, want %+v", got, a.components)
	}
}

// byVertex puts a column in the order of the vertices, each of which must have one row.
func byVertex[T any](n int, ids []int64, column []T) ([]T, error) {
	values, seen := make([]T, n), make([]bool, n)
	for i, id := range ids {
		values[id], seen[id] = column[i], true
	}
	if len(ids) != n || slices.Contains(seen, false) {
		return nil, fmt.Errorf("got %d rows, want one for each of %d vertices", len(ids), n)
	}
	return values, nil
}

func (a *analyst) findCommunities(ctx context.Context) trial {
	return func(int) (time.Duration, error) {
		start := time.Now()
		got, err := a.CommunitiesColumns(ctx)
		took := time.Since(start)
		if err != nil {
			return 0, err
		}
		communities, err := byVertex(a.out.vertices(), got.ID, got.Community)
		if err == nil && a.communities == nil {
			a.communities = communities
			a.modularity, err = hostModularity(a.out, communities)
		}
		if err == nil && (!slices.Equal(communities, a.communities) || math.Abs(got.Modularity[0]-a.modularity) > 1e-9) {
			err = fmt.Errorf("the communities have changed, or the modularity %v is not theirs, %v", got.Modularity[0], a.modularity)
		}
		return took, err
	}
}

func (a *analyst) findBrokers(ctx context.Context) trial {
	return func(int) (time.Duration, error) {
		start := time.Now()
		got, err := a.BrokersColumns(ctx, analysis.BrokersParams{Samples: betweennessSamples})
		took := time.Since(start)
		if err != nil {
			return 0, err
		}
		scores, err := byVertex(a.out.vertices(), got.ID, got.Score)
		scale := float64(len(scores)) / float64(len(a.sources))
		for v, score := range scores {
			if want := a.scores[v]; !(math.Abs(score/scale-want) <= 1e-9*(want+1)) {
				return 0, fmt.Errorf("vertex %d has the score %v, want %v", v, score, want*scale)
			}
		}
		return took, err
	}
}

// drawSamples starts from distinct vertices that have links.
func (a *analyst) drawSamples(ctx context.Context, count int) trial {
	var starts []int64
	for v := 0; v < a.out.vertices() && len(starts) < count; v++ {
		if len(a.out.of(v)) > 0 {
			starts = append(starts, int64(v))
		}
	}
	return func(turn int) (time.Duration, error) {
		start := time.Now()
		got, err := a.NeighbourhoodsOnDevice(ctx, analysis.NeighbourhoodsParams{Starts: starts, Seed: int64(turn)})
		took := time.Since(start)
		if err != nil {
			return 0, err
		}
		defer got.Close()
		var columns [4][]int64
		for i, download := range []func() ([]int64, error){got.Start.Download, got.Hop.Download, got.Source.Download, got.Target.Download} {
			if columns[i], err = download(); err != nil {
				return 0, err
			}
		}
		return took, checkSamples(a.out, starts, columns, []int{10, 5})
	}
}

// rival is a peer's process for one subject.
type rival struct {
	who     system
	subject string
	peer    *peer
	err     error
}

// ask times one call of a peer. It waits for half as long again as the target needs, and longer for the modularity that
// ours is held against. A call that is cut short gives a lower bound.
func (a *analyst) ask(b *bench, r *rival, ours value) error {
	limit := max(time.Duration(1.5*analysisLead*ours.Value)*time.Microsecond, 16*b.Time)
	if r.who == networKit && r.subject == louvain {
		limit = max(limit, b.Limit/4)
	}
	top := 0
	for v, score := range a.scores {
		if cmp.Less(a.scores[top], score) {
			top = v
		}
	}
	var got struct {
		analysis.ComponentsRow
		Modularity, Total float64
		Top               []int
	}
	// The peer stops its own clock, and works out its answer only for the second request.
	spare := r.peer.killAfter(limit)
	took, err := r.peer.call(r.subject, map[string]any{"sources": a.sources}, &struct{}{})
	if !spare() {
		r.peer.abandoned = true
		return b.record(r.subject, r.peer.contender, value{Value: float64(limit.Microseconds()), Unit: microseconds, Over: true})
	}
	if err == nil {
		_, err = r.peer.call("answer", nil, &got)
	}
	total := 0.0
	for _, score := range a.scores {
		total += score
	}
	switch {
	case err != nil:
	case r.subject == strongComponents && got.ComponentsRow != a.components:
		err = fmt.Errorf("got %+v, want %+v", got.ComponentsRow, a.components)
	case r.subject == louvain:
		err = b.record(modularity, r.peer.contender, value{Value: got.Modularity, Unit: fraction})
	case r.subject == betweenness && !slices.Contains(got.Top, top):
		err = fmt.Errorf("its highest scores are those of %v, without %d", got.Top, top)
	// NetworKit draws its own sources.
	case r.subject == betweenness && r.who == igraph && math.Abs(got.Total-total) > 1e-9*total:
		err = fmt.Errorf("its scores add up to %v, want %v", got.Total, total)
	}
	if err != nil {
		return blame(r.subject, r.peer.contender, err)
	}
	return b.record(r.subject, r.peer.contender, value{Value: float64(took.Microseconds()), Unit: microseconds, Calls: 1})
}
