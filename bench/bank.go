package main

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/gfqlc/gfqlc/bench/heavy"
	"github.com/gfqlc/gfqlc/bench/search"
)

const bankCountries = 200

// bank is the data of the heavy workloads. The host's answers use positions, where the tables have keys.
type bank struct {
	heavy.Tables
	// payments, links and calls have the ends of Paid, Links and Called.
	payments, links, calls []search.LinkEdge
	// payees and payers have sorted lists.
	payees, payers adjacency
	sortedCents    func() []int64
}

// scattered is the key of the node at a position.
func scattered[I int | int64 | uint32](position I) int64 {
	return int64(stream(30).word(int(position)) >> 1)
}

// skewed draws a number below n from a power law: the higher the power, the more often a small one.
func (s stream) skewed(i, n, power int) int {
	u, x := float64(s.word(i)>>11)/(1<<53), float64(n)
	for range power {
		x *= u
	}
	return int(x)
}

// moment draws a second of the year 2025.
func (s stream) moment(i int) time.Time {
	return time.Unix(1_735_689_600+int64(s.below(i, 365*24*3600)), 0).UTC()
}

func countryOf(account int64) int { return stream(31).skewed(int(account), bankCountries, 2) }

func countryName(country int) string { return fmt.Sprintf("Country %d", country) }

func serialOf(device int) string { return fmt.Sprintf("SN-%016X", stream(32).word(device)) }

func emailOf(account int) string {
	syllables := [...]string{"ba", "den", "fi", "go", "han", "ko", "lu", "mar", "ne", "pol", "ra", "son", "ti", "vik", "wa", "zu"}
	name := func(word uint64) string {
		text := syllables[word&15] + syllables[word>>4&15] + syllables[word>>8&15]
		return string(text[0]-'a'+'A') + text[1:]
	}
	word, domain := stream(33).word(account), stream(34).skewed(account, 1000, 3)
	return fmt.Sprintf("%s.%s%d@mail%d.example.%s", name(word), name(word>>12), account, domain, [...]string{"com", "org", "net"}[domain%3])
}

func newBank(accounts, pages, phones int) *bank {
	k := &bank{}
	var parts sync.WaitGroup
	parts.Go(func() {
		k.links = simplePowerLaw(pages, 16*pages)
		k.Page = tabulated(pages, func(i int) heavy.Page { return heavy.Page{ID: scattered(i)} })
		k.Links = mapped(k.links, func(e search.LinkEdge) heavy.LinksEdge {
			return heavy.LinksEdge{Source: scattered(e.Source), Target: scattered(e.Target)}
		})
	})
	k.calls = simplePowerLaw(phones, 4*phones)
	k.Phone = tabulated(phones, func(i int) heavy.Phone { return heavy.Phone{ID: scattered(i)} })
	k.Called = tabulated(len(k.calls), func(i int) heavy.CalledEdge {
		return heavy.CalledEdge{Source: scattered(k.calls[i].Source), Target: scattered(k.calls[i].Target), Began: stream(35).moment(i)}
	})
	k.Account = tabulated(accounts, func(i int) heavy.Account {
		return heavy.Account{ID: scattered(i), Email: emailOf(i), Country: countryName(countryOf(int64(i)))}
	})
	k.Device = tabulated(accounts, func(i int) heavy.Device { return heavy.Device{Serial: serialOf(i)} })
	k.Uses = tabulated(2*accounts, func(i int) heavy.UsesEdge {
		return heavy.UsesEdge{Source: scattered(stream(36).below(i, accounts)), Target: k.Device[stream(37).skewed(i, accounts, 2)].Serial}
	})
	k.addPayments(accounts)
	parts.Wait()
	return k
}

func (k *bank) addPayments(accounts int) {
	// Multiplying by a large prime permutes the accounts, so the hubs lie apart, and those that pay are not those that are paid.
	spread := func(rank int, prime int64) int { return int(int64(rank+1) * prime % int64(accounts)) }
	k.payments = randomEdges[search.LinkEdge](16*accounts, func(i int) (source, target int) {
		source, target = spread(stream(38).skewed(i, accounts, 2), 15_485_863), spread(stream(39).skewed(i, accounts, 3), 32_452_843)
		if source == target {
			target = (target + 1) % accounts
		}
		return source, target
	})
	k.Paid = tabulated(len(k.payments), func(i int) heavy.PaidEdge {
		// Amounts are even on a logarithmic scale, from 100 cents to 10 million.
		cents := int64(100 * math.Pow(1e5, float64(stream(40).word(i)>>11)/(1<<53)))
		return heavy.PaidEdge{Source: scattered(k.payments[i].Source), Target: scattered(k.payments[i].Target), Cents: cents, Sent: stream(41).moment(i)}
	})
	k.payees, k.payers = newAdjacency(accounts, k.payments, false).sorted(), newAdjacency(accounts, k.payments, true).sorted()
	k.sortedCents = sync.OnceValue(func() []int64 {
		cents := mapped(k.Paid, func(p heavy.PaidEdge) int64 { return p.Cents })
		slices.Sort(cents)
		return cents
	})
}

// sorted sorts each list in place.
func (a adjacency) sorted() adjacency {
	inRuns(a.vertices(), func(from, to int) {
		for v := from; v < to; v++ {
			slices.Sort(a.of(v))
		}
	})
	return a
}

// simplePowerLaw folds an R-MAT graph onto n vertices, and keeps one edge, in a random direction, for each pair that it joins.
func simplePowerLaw(n, draws int) (edges []search.LinkEdge) {
	drawn := mapped(powerLawEdges[search.LinkEdge](bits.Len(uint(n-1)), draws), func(e search.LinkEdge) search.LinkEdge {
		a, b := e.Source%int64(n), e.Target%int64(n)
		return search.LinkEdge{Source: min(a, b), Target: max(a, b)}
	})
	higher := newAdjacency(n, drawn, false).sorted()
	for v := range n {
		for _, w := range slices.Compact(higher.of(v)) {
			ends, flip := [2]int64{int64(v), int64(w)}, stream(42).below(len(edges), 2)
			if ends[0] != ends[1] {
				edges = append(edges, search.LinkEdge{Source: ends[flip], Target: ends[1-flip]})
			}
		}
	}
	return edges
}

// writeFiles writes the tables with strings as CSV, and the others as rows of 64-bit little-endian integers.
func (k *bank) writeFiles(folder string) error {
	integers := func(row []byte, values ...int64) []byte {
		for _, v := range values {
			row = binary.LittleEndian.AppendUint64(row, uint64(v))
		}
		return row
	}
	return errors.Join(
		writeRows(filepath.Join(folder, "account"), k.Account, func(a heavy.Account, row []byte) []byte {
			return fmt.Appendf(row, "%d,%s,%s\n", a.ID, a.Email, a.Country)
		}),
		writeRows(filepath.Join(folder, "uses"), k.Uses, func(u heavy.UsesEdge, row []byte) []byte {
			return fmt.Appendf(row, "%d,%s\n", u.Source, u.Target)
		}),
		writeRows(filepath.Join(folder, "paid"), k.Paid, func(p heavy.PaidEdge, row []byte) []byte {
			return integers(row, p.Source, p.Target, p.Cents, p.Sent.UnixMicro())
		}),
		writeRows(filepath.Join(folder, "links"), k.Links, func(l heavy.LinksEdge, row []byte) []byte {
			return integers(row, l.Source, l.Target)
		}),
		writeRows(filepath.Join(folder, "called"), k.Called, func(c heavy.CalledEdge, row []byte) []byte {
			return integers(row, c.Source, c.Target, c.Began.UnixMicro())
		}),
	)
}
