package main

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/bench/heavy"
)

// This file has the host's answers to the heavy queries on accounts and payments.

const largeCents = 1_000_000

// podium keeps the best rows: those with the highest score, and then with the lowest keys.
type podium struct {
	places int
	rows   [][3]int64
}

func (p *podium) offer(score, key, secondKey int64) {
	if len(p.rows) == p.places && score < p.rows[p.places-1][0] {
		return
	}
	row := [3]int64{score, key, secondKey}
	at, _ := slices.BinarySearchFunc(p.rows, row, func(a, b [3]int64) int {
		return cmp.Or(cmp.Compare(b[0], a[0]), slices.Compare(a[1:], b[1:]))
	})
	p.rows = slices.Insert(p.rows, at, row)
	p.rows = p.rows[:min(len(p.rows), p.places)]
}

func (p *podium) addTo(s *summer, columns int) {
	for _, row := range p.rows {
		s.add(row[:columns]...)
	}
}

// eachRun visits the distinct values of a sorted list, with how often each occurs.
func eachRun[T comparable](sorted []T, visit func(value T, times int64)) {
	start := 0
	for i, value := range sorted {
		if i+1 == len(sorted) || sorted[i+1] != value {
			visit(value, int64(i+1-start))
			start = i + 1
		}
	}
}

func medianWord(sorted []int64) int64 {
	return floatWord(float64(sorted[(len(sorted)-1)/2]+sorted[len(sorted)/2]) / 2)
}

func (k *bank) largestAmounts(s *summer) {
	cents := k.sortedCents()
	for i := range min(100, len(cents)) {
		s.add(cents[len(cents)-1-i])
	}
}

func (k *bank) latestPayments(s *summer) {
	best := podium{places: 1000}
	for _, p := range k.Paid {
		best.offer(p.Sent.Unix(), p.Source, p.Target)
	}
	best.addTo(s, 3)
}

func (k *bank) medianAmount(s *summer) { s.add(medianWord(k.sortedCents())) }

func (k *bank) medianByCountry(s *summer) {
	var amounts [bankCountries][]int64
	for i, p := range k.payments {
		country := countryOf(p.Source)
		amounts[country] = append(amounts[country], k.Paid[i].Cents)
	}
	for country, cents := range amounts {
		if len(cents) > 0 {
			slices.Sort(cents)
			s.add(textWord(countryName(country)), medianWord(cents))
		}
	}
}

func (k *bank) distinctAmounts(s *summer) {
	var amounts int64
	eachRun(k.sortedCents(), func(int64, int64) { amounts++ })
	s.add(amounts)
}

func (k *bank) mostSenders(s *summer) {
	best := podium{places: 10}
	for v := range k.Account {
		var senders int64
		eachRun(k.payers.of(v), func(uint32, int64) { senders++ })
		best.offer(senders, scattered(v), 0)
	}
	best.addTo(s, 2)
}

// totals adds a row for each group that has payments: its keys, their number and their sum.
func (k *bank) totals(s *summer, groups int, groupOf func(payment int) int, keys func(group int) []int64) {
	totals := make([]struct{ payments, cents int64 }, groups)
	for i, p := range k.Paid {
		total := &totals[groupOf(i)]
		total.payments++
		total.cents += p.Cents
	}
	for group, total := range totals {
		if total.payments > 0 {
			s.add(append(keys(group), total.payments, total.cents)...)
		}
	}
}

func (k *bank) totalsByMonth(s *summer) {
	k.totals(s, 13, func(i int) int { return int(k.Paid[i].Sent.Month()) }, func(month int) []int64 { return []int64{int64(month)} })
}

func (k *bank) totalsByCountries(s *summer) {
	k.totals(s, bankCountries*bankCountries,
		func(i int) int {
			return countryOf(k.payments[i].Source)*bankCountries + countryOf(k.payments[i].Target)
		},
		func(pair int) []int64 {
			return []int64{textWord(countryName(pair / bankCountries)), textWord(countryName(pair % bankCountries))}
		})
}

func (k *bank) totalsByReceiver(s *summer) {
	k.totals(s, len(k.Account), func(i int) int { return int(k.payments[i].Target) }, func(v int) []int64 { return []int64{scattered(v)} })
}

func (k *bank) busiestPairs(s *summer) {
	best := podium{places: 10}
	for v := range k.Account {
		eachRun(k.payees.of(v), func(w uint32, payments int64) { best.offer(payments, scattered(v), scattered(w)) })
	}
	best.addTo(s, 3)
}

func (k *bank) busiestDevices(s *summer) {
	uses := map[string]int64{}
	for _, u := range k.Uses {
		uses[u.Target]++
	}
	serials, best := slices.Sorted(maps.Keys(uses)), podium{places: 100}
	for i, serial := range serials {
		best.offer(uses[serial], int64(i), 0)
	}
	for _, row := range best.rows {
		s.add(row[0], textWord(serials[row[1]]))
	}
}

func countOf[T any](items []T, holds func(T) bool) (count int64) {
	for _, item := range items {
		if holds(item) {
			count++
		}
	}
	return count
}

func (k *bank) noLargeReceipt(s *summer) {
	largest := make([]int64, len(k.Account))
	for i, p := range k.payments {
		largest[p.Target] = max(largest[p.Target], k.Paid[i].Cents)
	}
	s.add(countOf(largest, func(cents int64) bool { return cents < largeCents }))
}

// paymentsFrom counts those that one account got from another.
func (k *bank) paymentsFrom(payer uint32, payee int) int64 {
	from, _ := slices.BinarySearch(k.payers.of(payee), payer)
	to, _ := slices.BinarySearch(k.payers.of(payee), payer+1)
	return int64(to - from)
}

func (k *bank) neverPaidBack(s *summer) {
	var payments int64
	for v := range k.Account {
		payments += countOf(k.payees.of(v), func(w uint32) bool { return k.paymentsFrom(w, v) == 0 })
	}
	s.add(payments)
}

func (k *bank) emailSearch(s *summer) {
	s.add(countOf(k.Account, func(a heavy.Account) bool { return strings.Contains(strings.ToLower(a.Email), "a.ko") }))
}

func (k *bank) emailPattern(s *summer) {
	pattern := regexp.MustCompile(`^[A-M][a-z]+[.][A-Za-z]+[0-9]*7@.*[.]org$`)
	s.add(countOf(k.Account, func(a heavy.Account) bool { return pattern.MatchString(a.Email) }))
}

func (k *bank) domains(s *summer) {
	accounts := map[string]int64{}
	for _, a := range k.Account {
		_, domain, _ := strings.Cut(a.Email, "@")
		accounts[domain]++
	}
	for domain, n := range accounts {
		s.add(textWord(domain), n)
	}
}

func (k *bank) sortedEmails(s *summer) {
	for _, a := range slices.SortedFunc(slices.Values(k.Account), func(a, b heavy.Account) int { return strings.Compare(a.Email, b.Email) }) {
		s.add(textWord(a.Email), a.ID)
	}
}

func (k *bank) sortedAmounts(s *summer) {
	for _, cents := range k.sortedCents() {
		s.add(cents)
	}
}

func (k *bank) largePayments(s *summer) {
	for _, p := range k.Paid {
		if p.Cents >= largeCents {
			s.add(p.Source, p.Target, p.Cents)
		}
	}
}

// threeHopPaths counts by the middle payment. No account pays itself, so only the first and the last can be the same.
func (k *bank) threeHopPaths(s *summer) {
	var paths int64
	for v := range k.Account {
		for _, w := range k.payees.of(v) {
			paths += int64(len(k.payers.of(v)))*int64(len(k.payees.of(int(w)))) - k.paymentsFrom(w, v)
		}
	}
	s.add(paths)
}
