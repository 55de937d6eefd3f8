package fraud_test

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"slices"

	"github.com/gfqlc/gfqlc/examples/fraud"
	"github.com/gfqlc/gfqlc/runtime"
)

// check stands for a program's own handling of errors.
func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func ExampleGraph_Suspects() {
	ctx := context.Background()
	device, err := runtime.Open() // a GPU if there is one, else the CPU
	check(err)
	defer device.Close()
	g, err := fraud.Load(ctx, device, "data")
	check(err)

	found, err := g.Suspects(ctx, fraud.SuspectsParams{MinAmount: 1000, MinScore: 0.09})
	check(err)
	for _, account := range found.Account {
		if account.Hub {
			fmt.Printf("%s has the score %.3f\n", account.Holder, account.Score)
		}
	}

	slices.SortFunc(found.Transfer, func(a, b fraud.SuspectsTransfer) int { return cmp.Compare(b.Amount, a.Amount) })
	for _, t := range found.Transfer {
		fmt.Printf("step %v: %d pays %d to %d\n", t.Hop, t.Source, t.Amount, t.Target)
	}
	// Output:
	// Quillfeather Trading has the score 0.094
	// step 1: 7 pays 9900 to 8
	// step 1: 7 pays 9800 to 9
	// step 2: 8 pays 9700 to 10
	// step 2: 9 pays 9500 to 10
	// step 1: 7 pays 6500 to 9
	// step 2: 9 pays 3000 to 15
}

func ExampleGraph_SuspectsColumns() {
	ctx := context.Background()
	device, err := runtime.Open()
	check(err)
	defer device.Close()
	g, err := fraud.Load(ctx, device, "data")
	check(err)

	found, err := g.SuspectsColumns(ctx, fraud.SuspectsParams{MinAmount: 1000, MinScore: 0.09})
	check(err)
	transfers := found.Transfer
	for i, amount := range transfers.Amount {
		fmt.Println(transfers.Source[i], "pays", amount, "to", transfers.Target[i])
	}
	// Unordered output:
	// 7 pays 9900 to 8
	// 7 pays 9800 to 9
	// 8 pays 9700 to 10
	// 9 pays 9500 to 10
	// 7 pays 6500 to 9
	// 9 pays 3000 to 15
}

func ExampleGraph_RanksOnDevice() {
	ctx := context.Background()
	device, err := runtime.Open()
	check(err)
	defer device.Close()
	g, err := fraud.Load(ctx, device, "data")
	check(err)

	ranks, err := g.RanksOnDevice(ctx)
	check(err)
	defer ranks.Close()
	// Here cublasDasum, say, could sum the ranks.Score.Len doubles at ranks.Score.Data.
	scores, err := ranks.Score.Download()
	check(err)

	var sum float64
	for _, score := range scores {
		sum += score
	}
	fmt.Printf("%d scores add up to %.3f\n", ranks.Score.Len, sum)
	// Output: 16 scores add up to 1.000
}
