// Command bench times gfqlc beside hand-written programs on the same GPU, and checks every answer.
// docs/performance.md has its method and results.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"

	"github.com/gfqlc/gfqlc/runtime"
)

func main() {
	baselines := flag.Bool("baselines", true, "also run the baselines, which need nvcc, and PyTorch for one line")
	flag.Parse()
	if err := run(context.Background(), *baselines); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, withBaselines bool) error {
	device, err := runtime.Open(runtime.WithMode(runtime.GPU))
	if err != nil {
		return err
	}
	report := report{card: device.Info().Name}
	report.ours, err = timeSearches(ctx, device, searches)
	if closeErr := device.Close(); err == nil {
		err = closeErr
	}
	if err == nil && withBaselines {
		report.baselines, err = runBaselines(ctx)
	}
	if err != nil {
		return err
	}
	return report.print(os.Stdout)
}
