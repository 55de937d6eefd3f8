package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/gfqlc/gfqlc/bench/payments"
	"github.com/gfqlc/gfqlc/runtime"
)

// changing is the latest version of a ledger's graph, with what the host knows of it.
type changing struct {
	*payments.Graph
	totals              totals
	accounts, transfers int
}

// draw returns new accounts, and transfers among all accounts. Each of the first goes to a new account, and the others to
// one of the first few. It also returns what the last account has then received.
func (c *changing) draw(accounts, transfers, among int) (rows payments.Tables, sums totals, received payments.ReceivedRow) {
	for i := range accounts {
		id := accountID(c.accounts + i)
		rows.Account = append(rows.Account, payments.Account{ID: id, Name: runtime.Some(accountName(id))})
	}
	rows.Transfer = make([]payments.TransferEdge, transfers)
	for i := range transfers {
		source, target, amount, at := transferAt(c.transfers+i, among)
		if i < accounts {
			target = rows.Account[i].ID
			received = payments.ReceivedRow{Transfers: 1, Amounts: amount * float64(source%7)}
		}
		rows.Transfer[i] = payments.TransferEdge{Source: source, Target: target, Amount: runtime.Some(amount), At: runtime.Some(time.UnixMicro(at))}
		sums.add(source, target, amount, at)
	}
	c.accounts, c.transfers = c.accounts+accounts, c.transfers+transfers
	return rows, sums, received
}

// put times a change from Go's rows until a query has seen it and the old version is closed.
func (c *changing) put(ctx context.Context, accounts, transfers int) (time.Duration, error) {
	rows, sums, received := c.draw(accounts, transfers, c.accounts)
	c.totals.join(sums)
	return c.apply(ctx, payments.Changes{Put: rows}, received)
}

func (c *changing) apply(ctx context.Context, changes payments.Changes, want payments.ReceivedRow) (time.Duration, error) {
	start := time.Now()
	next, err := c.Apply(ctx, changes)
	if err != nil {
		return 0, err
	}
	got, err := next.Received(ctx, payments.ReceivedParams{ID: accountID(c.accounts - 1)})
	if err == nil && got != want {
		err = fmt.Errorf("the new account has received %+v, and the host says %+v", got, want)
	}
	err, c.Graph = errors.Join(err, c.Close()), next
	return time.Since(start), err
}

const (
	churnedScan   = "all edges after 10,000 changes"
	churnedList   = "one list after 10,000 changes"
	churnedMemory = "memory after 10,000 changes"
	churnChange   = "10 accounts replaced among 32M edges"

	earlier system = "gfqlc, after 1,000 changes"
	// asFast allows for the spread between two measurements of the same thing.
	asFast = 0.95
)

// prepareChurn changes a graph many times without changing its size: each change adds accounts with a transfer each, and
// deletes those of the change fifty before.
func prepareChurn(ctx context.Context, b *bench) (func() error, error) {
	const accounts, lifetime = 10, 50
	var m meter
	d, err := b.openBest(m.wrap)
	if err != nil {
		return nil, err
	}
	l := newLedger(b.scaled(32<<20, 1024))
	path, err := b.saveLedger(ctx, d, l)
	if err != nil {
		return nil, err
	}
	g, err := payments.Open(ctx, d.Device, path)
	if err != nil {
		return nil, err
	}
	c := &changing{Graph: g, totals: l.totals, accounts: len(l.ids), transfers: len(l.sources)}
	return func() error {
		defer func() { _ = c.Close() }() // the device goes next
		changes, first := b.scaled(10_000, 2*lifetime), c.accounts
		var added []totals
		var times []time.Duration
		for i := range changes {
			rows, sums, received := c.draw(accounts, accounts, first)
			change := payments.Changes{Put: rows}
			for k := 0; i >= lifetime && k < accounts; k++ {
				change.Delete.Account = append(change.Delete.Account, accountID(first+(i-lifetime)*accounts+k))
			}
			took, err := c.apply(ctx, change, received)
			if added, times = append(added, sums), append(times, took); err == nil && i == changes/10 {
				err = b.record(churnedMemory, contender{earlier, d.Engine}, m.inUse())
			}
			if err != nil {
				return blame(churnChange, d.contender, err)
			}
		}
		for _, sums := range added[changes-lifetime:] {
			c.totals.join(sums)
		}
		if err := errors.Join(b.record(churnChange, d.contender, percentiles(times)), b.record(churnedMemory, d.contender, m.inUse())); err != nil {
			return err
		}
		return b.measureChurned(ctx, d, c, first, filepath.Join(filepath.Dir(path), "churned.graph"))
	}, nil
}

// inUse returns what is allocated now.
func (m *meter) inUse() value {
	m.mu.Lock()
	defer m.mu.Unlock()
	return value{Value: float64(m.held) / (1 << 20), Unit: mebibytes}
}

// measureChurned compares a changed graph with one that is built from its saved rows.
func (b *bench) measureChurned(ctx context.Context, d device, c *changing, accounts int, path string) error {
	if err := c.Save(ctx, path); err != nil {
		return err
	}
	fresh, err := payments.Open(ctx, d.Device, path)
	if err != nil {
		return err
	}
	defer fresh.Close()
	scan := func(g *payments.Graph) trial {
		return func(int) (time.Duration, error) {
			start := time.Now()
			err := c.totals.check(ctx, g)
			return time.Since(start), err
		}
	}
	list := func(g, other *payments.Graph) trial {
		return func(turn int) (time.Duration, error) {
			p, start := payments.ReceivedParams{ID: accountID(stream(26).below(turn, accounts))}, time.Now()
			got, err := g.Received(ctx, p)
			took := time.Since(start)
			want, otherErr := other.Received(ctx, p)
			if err = errors.Join(err, otherErr); err == nil && got != want {
				err = fmt.Errorf("account %d has received %+v in one graph, and %+v in the other", p.ID, got, want)
			}
			return took, err
		}
	}
	rival := contender{afresh, d.Engine}
	return errors.Join(b.measure(churnedScan, d.contender, scan(c.Graph)), b.measure(churnedScan, rival, scan(fresh)),
		b.measure(churnedList, d.contender, list(c.Graph, fresh)), b.measure(churnedList, rival, list(fresh, c.Graph)))
}
