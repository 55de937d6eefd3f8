// Command bench times gfqlc beside hand-written programs on the same GPU, and checks every answer.
// docs/performance.md has its method and results.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"

	"github.com/gfqlc/gfqlc/bench/search"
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
	full := sizes{grids: [2]int{200, 1000}, vertices: 1 << 22, calls: 10_000, callers: 64, batch: 100_000}
	ours, err := measure(ctx, full, runtime.WithMode(runtime.GPU))
	if err != nil {
		return err
	}
	r := report{ours: ours}
	if withBaselines {
		if r.floors, err = runFloors(ctx); err != nil {
			return err
		}
	}
	return r.print(os.Stdout)
}

// sizes scale the workloads, which a test runs small.
type sizes struct {
	grids                           [2]int
	vertices, calls, callers, batch int
}

// figures is what gfqlc achieves.
type figures struct {
	card string
	// searches holds the median of each of searchNames, in microseconds.
	searches []float64
	seeded
}

func measure(ctx context.Context, size sizes, options ...runtime.Option) (f figures, err error) {
	large := uniform(size.vertices, 16)
	s := seededRun{large.seededAnswers(), size.calls, size.callers, size.batch}
	err = onDevice(options, func(device *runtime.Device) error {
		f.card = device.Info().Name
		for _, side := range size.grids {
			if _, err := f.timeSearches(ctx, device, grid(side), 0, unbounded); err != nil {
				return err
			}
		}
		loaded, err := f.timeSearches(ctx, device, large, 7, 3, unbounded)
		if err != nil {
			return err
		}
		return s.timeLaunches(ctx, loaded, &f.seeded)
	})
	if err != nil {
		return f, err
	}
	err = onDevice(append(options, runtime.WithResident(runtime.Resident{})), func(device *runtime.Device) error {
		loaded, err := search.New(ctx, device, large.tables())
		if err != nil {
			return err
		}
		return s.timeResident(ctx, loaded, &f.seeded)
	})
	return f, err
}

func onDevice(options []runtime.Option, use func(*runtime.Device) error) error {
	device, err := runtime.Open(options...)
	if err != nil {
		return err
	}
	return errors.Join(use(device), device.Close())
}
