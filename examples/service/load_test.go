package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	goruntime "runtime"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gfqlc/gfqlc/examples/service/payments"
)

var (
	duration    = flag.Duration("duration", time.Second, "how long TestUnderLoad drives the service")
	historySize = flag.Int("history", 2000, "the number of old transfers, which the reports read")
	useResident = flag.Bool("resident", false, "run the service in resident mode")
)

const (
	clients, reporters = 4, 2
	rounds             = 6
	reportRequest      = "GET /conduits?from=2000-01-01T00:00:00Z&until=2020-01-01T00:00:00Z"
)

// step makes one random request about a community, and reports whether that was a change.
func (r *running) step(c *community) (isChange bool, err error) {
	a := c.pick()
	switch choice := c.random.IntN(20); {
	case choice < 3 && len(c.transfers) < 400:
		return true, r.expect("POST /transfers", c.pay(1+c.random.IntN(8)), nil)
	case choice < 4:
		before := c.now.Add(-time.Duration(c.random.IntN(100)) * time.Second)
		c.expire(a.ID, before)
		return true, r.expect(fmt.Sprintf("DELETE /accounts/%d/transfers?before=%s", a.ID, before.Format(time.RFC3339)), nil, nil)
	case choice < 5:
		a.Holder, a.Flagged = fmt.Sprint("holder ", c.random.Uint32()), c.random.IntN(4) == 0
		return true, r.expect("POST /accounts", []payments.Account{*a}, nil)
	case choice < 9:
		least := c.random.Int64N(500)
		return false, r.expect("POST /query", fmt.Sprintf(memosQuery, a.ID, least), c.memos(a.ID, least))
	default:
		return false, r.expect(fmt.Sprintf("GET /accounts/%d/risk", a.ID), nil, c.risk(a))
	}
}

// usage is what the process holds while no request runs. What the system does not tell is 0.
type usage struct{ device, heap, process, goroutines, files int64 }

func (r *running) usage() (u usage) {
	r.saving.Lock() // a save holds an old version of the graph
	defer r.saving.Unlock()
	r.client.CloseIdleConnections()
	time.Sleep(10 * time.Millisecond) // the server's goroutines notice
	goruntime.GC()                    // pools give up their contents only in the second collection
	debug.FreeOSMemory()
	var memory goruntime.MemStats
	goruntime.ReadMemStats(&memory)
	statm, _ := os.ReadFile("/proc/self/statm")
	_, _ = fmt.Sscan(string(statm), new(int64), &u.process)
	files, _ := os.ReadDir("/proc/self/fd")
	return usage{r.device.Stats().Memory, int64(memory.HeapAlloc), u.process * int64(os.Getpagesize()), int64(goruntime.NumGoroutine()), int64(len(files))}
}

func TestUnderLoad(t *testing.T) {
	c := testConfig(t)
	c.saveEvery, c.resident = *duration/10, *useResident
	r := start(t, c)
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	history := newCommunity(1_000_000, max(*historySize/50, 10), time.Date(2001, 1, 1, 0, 0, 0, 0, time.UTC))
	must(r.expect("POST /accounts", history.accounts, nil))
	for piece := range slices.Chunk(history.pay(*historySize), 200_000) {
		must(r.expect("POST /transfers", piece, nil))
	}
	report := history.conduits()
	var communities []*community
	for i := range clients {
		communities = append(communities, newCommunity(1000*i, 100, time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)))
		must(r.expect("POST /accounts", communities[i].accounts, nil))
	}

	var used []usage
	var reads, changes, reports atomic.Int64
	for round := range rounds {
		var all sync.WaitGroup
		errs, end := make([]error, clients+reporters), time.Now().Add(*duration/rounds)
		for i := range errs {
			all.Go(func() {
				for first := true; errs[i] == nil && (first || time.Now().Before(end)); first = false {
					if i >= clients {
						errs[i] = r.expect(reportRequest, nil, report)
						reports.Add(1)
						continue
					}
					isChange, err := r.step(communities[i])
					if errs[i] = err; isChange {
						changes.Add(1)
					} else {
						reads.Add(1)
					}
				}
			})
		}
		all.Wait()
		must(errors.Join(errs...))
		used = append(used, r.usage())
		t.Logf("round %d: %d reads, %d changes and %d reports so far; %+v", round, reads.Load(), changes.Load(), reports.Load(), used[round])
	}
	stats := r.device.Stats()
	if t.Logf("%s: %+v", r.device.Info().Name, stats); stats.Failed > 0 || changes.Load() == 0 || r.compiler.Stats().Compiled != 1 {
		t.Errorf("a call has failed, nothing was changed, or ad hoc queries were compiled again: %+v", r.compiler.Stats())
	}

	// The first rounds fill pools and load kernels. Later, one more call than ever before may still run at once, and get a workspace.
	early, late, workspace := used[1], used[rounds-1], c.callMemory/5
	if late.device > early.device+early.device/10+workspace || late.heap > early.heap+early.heap/10+4<<20 ||
		late.process > early.process+early.process/10+workspace || late.goroutines > early.goroutines+clients+reporters ||
		late.files > early.files+clients+reporters {
		t.Errorf("the process held %+v, and later %+v", early, late)
	}

	r.stop()
	r = start(t, c)
	must(r.expect(reportRequest, nil, report))
	for _, c := range communities {
		for i := range c.accounts {
			must(r.expect(fmt.Sprintf("GET /accounts/%d/risk", c.accounts[i].ID), nil, c.risk(&c.accounts[i])))
		}
	}
}
