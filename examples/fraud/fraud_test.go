package fraud_test

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/gfqlc/gfqlc/examples/fraud"
	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/runtime"
)

// bank invents accounts whose keys are their indexes, and transfers that favour the first of them.
func bank(accounts, transfers int) fraud.Tables {
	random := rand.New(rand.NewPCG(1, 2))
	var tables fraud.Tables
	for id := range int64(accounts) {
		tables.Account = append(tables.Account, fraud.Account{ID: id, Holder: string(rune('A' + id%26)), Verified: random.IntN(3) == 0})
	}
	for day := range runtime.Date(transfers) { // no two on a day, which tells parallel transfers apart
		tables.Transfer = append(tables.Transfer, fraud.TransferEdge{
			Source: random.Int64N(int64(accounts)), Target: random.Int64N(1 + random.Int64N(int64(accounts))),
			Amount: random.Int64N(10_000), Day: day,
		})
	}
	return tables
}

// pageRank scores the ends of some transfers.
func pageRank(transfers []fraud.TransferEdge) map[int64]float64 {
	const damping, iterations = 0.85, 20
	sent, scores := map[int64]float64{}, map[int64]float64{}
	for _, t := range transfers {
		sent[t.Source]++
		scores[t.Source], scores[t.Target] = 0, 0
	}
	n := float64(len(scores))
	for id := range scores {
		scores[id] = 1 / n
	}
	for range iterations {
		var stranded float64
		for id, score := range scores {
			if sent[id] == 0 {
				stranded += score
			}
		}
		next := map[int64]float64{}
		for id := range scores {
			next[id] = (1 - damping + damping*stranded) / n
		}
		for _, t := range transfers {
			next[t.Target] += damping * scores[t.Source] / sent[t.Source]
		}
		scores = next
	}
	return scores
}

// suspects is the query of that name.
func suspects(tables fraud.Tables, p fraud.SuspectsParams) (want fraud.SuspectsGraph) {
	large := slices.DeleteFunc(slices.Clone(tables.Transfer), func(t fraud.TransferEdge) bool { return t.Amount < p.MinAmount })
	scores := pageRank(large)
	isHub := func(id int64) bool { return scores[id] > p.MinScore && !tables.Account[id].Verified }
	paidByHub := map[int64]bool{}
	for _, t := range large {
		paidByHub[t.Target] = paidByHub[t.Target] || isHub(t.Source)
	}
	involved, hubs := map[int64]bool{}, map[int64]bool{}
	for _, t := range large {
		hop := int64(2)
		if isHub(t.Source) {
			hop, hubs[t.Source] = 1, true
		} else if !paidByHub[t.Source] {
			continue
		}
		involved[t.Source], involved[t.Target] = true, true
		want.Transfer = append(want.Transfer, fraud.SuspectsTransfer{
			Source: t.Source, Target: t.Target, Amount: t.Amount, Day: t.Day, Hop: runtime.Some(hop),
		})
	}
	for _, a := range tables.Account {
		if involved[a.ID] {
			want.Account = append(want.Account, fraud.SuspectsAccount{
				ID: a.ID, Holder: a.Holder, Verified: a.Verified, Score: scores[a.ID], Hub: hubs[a.ID],
			})
		}
	}
	return want
}

// nearly lets sums differ by their order.
var nearly = cmpopts.EquateApprox(1e-9, 0)

func TestSuspects(t *testing.T) {
	tables, device := bank(300, 900), testdevice.Open(t, testdevice.Options{})
	graph, err := fraud.New(t.Context(), device.Device, tables)
	if err != nil {
		t.Fatal(err)
	}
	for i, c := range []struct {
		params fraud.SuspectsParams
		empty  bool
	}{
		{params: fraud.SuspectsParams{MinAmount: 0, MinScore: 0.01}},
		{params: fraud.SuspectsParams{MinAmount: 6000, MinScore: 0.01}},
		{params: fraud.SuspectsParams{MinAmount: 9000, MinScore: 0}},
		{params: fraud.SuspectsParams{MinAmount: 0, MinScore: 1}, empty: true},
		{params: fraud.SuspectsParams{MinAmount: 10_000}, empty: true},
	} {
		device.Driver.Take()
		got, err := graph.Suspects(t.Context(), c.params)
		if err != nil {
			t.Fatal(err)
		}
		// The first call also loads the kernel and allocates a workspace.
		if calls := device.Driver.Take(); calls.Launches != 1 || i > 0 && calls != (testdevice.Calls{Launches: 1}) {
			t.Errorf("%+v took %+v, want one launch", c.params, calls)
		}
		want := suspects(tables, c.params)
		if (len(want.Transfer) == 0) != c.empty {
			t.Errorf("%+v matches %d transfers, but is meant to be empty: %v", c.params, len(want.Transfer), c.empty)
		}
		slices.SortFunc(got.Account, func(a, b fraud.SuspectsAccount) int { return cmp.Compare(a.ID, b.ID) })
		slices.SortFunc(got.Transfer, func(a, b fraud.SuspectsTransfer) int { return cmp.Compare(a.Day, b.Day) })
		if diff := gocmp.Diff(want, got, nearly); diff != "" {
			t.Errorf("%+v: %s", c.params, diff)
		}
	}
}

func TestRanksStayOnTheDevice(t *testing.T) {
	tables, device := bank(50, 400), testdevice.Open(t, testdevice.Options{})
	graph, err := fraud.New(t.Context(), device.Device, tables)
	if err != nil {
		t.Fatal(err)
	}
	device.Driver.Take()
	ranks, err := graph.RanksOnDevice(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer ranks.Close()
	if calls := device.Driver.Take(); calls.Launches != 1 || calls.Downloads != 0 {
		t.Errorf("the call took %+v, want one launch and no download", calls)
	}
	byKey, want := pageRank(tables.Transfer), make([]float64, len(tables.Account))
	for id := range want {
		want[id] = byKey[int64(id)]
	}
	got, err := ranks.Score.Download()
	if diff := gocmp.Diff(want, got, nearly); err != nil || diff != "" {
		t.Error(err, diff)
	}
}
