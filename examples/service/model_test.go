package main

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/gfqlc/gfqlc/examples/service/payments"
	"github.com/gfqlc/gfqlc/runtime"
)

// community is a model of some accounts that pay only each other, so one client knows every answer about them.
type community struct {
	random    *rand.Rand
	accounts  []payments.Account
	transfers []payments.TransferEdge
	now       time.Time
}

func newCommunity(first, size int, start time.Time) *community {
	c := &community{random: rand.New(rand.NewPCG(uint64(first), 1)), now: start}
	for i := range size {
		c.accounts = append(c.accounts, payments.Account{ID: int64(first + i), Holder: fmt.Sprint("holder ", i), Flagged: i%7 == 0})
	}
	return c
}

func (c *community) pick() *payments.Account { return &c.accounts[c.random.IntN(len(c.accounts))] }

// pay adds transfers, each with a string that no other has.
func (c *community) pay(count int) []payments.TransferEdge {
	for range count {
		c.now = c.now.Add(time.Second)
		c.transfers = append(c.transfers, payments.TransferEdge{
			Source: c.pick().ID, Target: c.pick().ID, Amount: 1 + c.random.Int64N(1000), At: c.now, Memo: fmt.Sprintf("%x", c.random.Uint64()),
		})
	}
	return c.transfers[len(c.transfers)-count:]
}

func (c *community) expire(id int64, before time.Time) {
	c.transfers = slices.DeleteFunc(c.transfers, func(t payments.TransferEdge) bool { return t.Source == id && t.At.Before(before) })
}

func (c *community) risk(a *payments.Account) risk {
	r := risk{SentRow: payments.SentRow{Holder: a.Holder}, FlaggedPayers: []int64{}}
	for _, out := range c.transfers {
		if out.Source != a.ID {
			continue
		}
		r.Transfers, r.Amount = r.Transfers+1, r.Amount+out.Amount
		for _, back := range c.transfers {
			if back.Source == out.Target && back.Target == a.ID && back.At.After(out.At) {
				r.RoundTrips++
			}
		}
	}
	payers := map[int64]bool{}
	for hop, reached := 0, map[int64]bool{a.ID: true}; hop < 3; hop++ {
		further := map[int64]bool{}
		for _, t := range c.transfers {
			if reached[t.Target] {
				further[t.Source], payers[t.Source] = true, true
			}
		}
		reached = further
	}
	for _, payer := range c.accounts {
		if payers[payer.ID] && payer.Flagged && len(r.FlaggedPayers) < 20 {
			r.FlaggedPayers = append(r.FlaggedPayers, payer.ID)
		}
	}
	return r
}

// memos is the answer to memosQuery.
func (c *community) memos(id, least int64) table {
	t := table{[]string{"memo"}, [][]runtime.Value{}}
	for _, paid := range c.transfers {
		if paid.Source == id && paid.Amount >= least {
			t.Rows = append(t.Rows, []runtime.Value{runtime.StringValue(paid.Memo)})
		}
	}
	return t
}

const memosQuery = "MATCH (:Account {id: %d})-[t]->() WHERE t.amount >= %d RETURN t.memo AS memo ORDER BY t.at"

func (c *community) conduits() []payments.ConduitsRow {
	paidBy, times := map[int64][]*payments.TransferEdge{}, map[int64]int64{}
	for i := range c.transfers {
		paidBy[c.transfers[i].Source] = append(paidBy[c.transfers[i].Source], &c.transfers[i])
	}
	for _, got := range c.transfers {
		for _, paid := range paidBy[got.Target] {
			if 9*got.Amount <= 10*paid.Amount && paid.Amount <= got.Amount && got.At.Before(paid.At) {
				times[got.Target]++
			}
		}
	}
	var rows []payments.ConduitsRow
	for id, n := range times {
		rows = append(rows, payments.ConduitsRow{ID: id, Times: n})
	}
	slices.SortFunc(rows, func(a, b payments.ConduitsRow) int {
		return cmp.Or(cmp.Compare(b.Times, a.Times), cmp.Compare(a.ID, b.ID))
	})
	return slices.Clone(rows[:min(len(rows), 10)])
}
