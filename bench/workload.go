package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/bits"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/cuda"
	"github.com/gfqlc/gfqlc/runtime/driver"
	"github.com/gfqlc/gfqlc/runtime/simt"
)

// A workload prepares while others do: it generates, loads and compiles. The function that it returns then has the host
// to itself, and measures.
type workload struct {
	name    string
	prepare func(context.Context, *bench) (measure func() error, err error)
}

var workloads = []workload{
	{"searches", prepareSearches},
	{"seeded", prepareSeeded},
	{"sharing", prepareSharing},
	{"floors", prepareFloors},
	{"social", prepareSocial(1)},
	{"social10", prepareSocial(10)},
	{"lsqb", prepareLSQB},
	{"chains", prepareChains},
	{"heavy", prepareHeavy(1)},
	{"heavy10", prepareHeavy(10)},
	{"pagerank", preparePageRank},
	{"analysis", prepareAnalysis},
	{"routes", prepareRoutes},
	{"streaming", prepareStreaming},
	{"storage", prepareStorage},
	{"storage-cpu", prepareSmallStorage},
	{"parquet", prepareParquet},
	{"churn", prepareChurn},
	{"billion", prepareBillion},
}

// missingError says that something is not installed, or not asked for. It is no failure.
type missingError string

func (e missingError) Error() string { return string(e) }

// bench is what a workload works with. While it prepares, any goroutine may use it.
type bench struct {
	settings
	name string
	emit func(figure) error

	mu      sync.Mutex
	closers []io.Closer
}

func (b *bench) logf(format string, args ...any) {
	fmt.Fprintf(os.Stderr, "%6.1f s  %s: %s\n", time.Since(b.Start).Seconds(), b.name, fmt.Sprintf(format, args...))
}

func (b *bench) closeLater(c io.Closer) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.closers = append(b.closers, c)
}

func (b *bench) close() (err error) {
	for _, c := range slices.Backward(b.closers) {
		err = errors.Join(err, c.Close())
	}
	return err
}

// scaled shrinks a size by the scale, down to some least size.
func (b *bench) scaled(size, least int) int { return max(least, int(float64(size)*b.Scale)) }

// scaledLevels is scaled for a size of 2^levels, and keeps to powers of two.
func (b *bench) scaledLevels(levels int) int { return bits.Len(uint(b.scaled(1<<levels, 64))) - 1 }

// record reports a figure for one subject, such as a query.
func (b *bench) record(subject string, who contender, v value) error {
	b.logf("%s: %s: %s", subject, who.System, v)
	return b.emit(figure{Subject: subject, contender: who, value: v, Scale: b.Scale, Run: b.Start.UTC().Truncate(time.Second)})
}

// device is gfqlc on one kind of processor.
type device struct {
	*runtime.Device
	contender
}

// openDevices opens those that were asked for and exist, the GPU first.
func (b *bench) openDevices() (devices []device, err error) {
	for _, kind := range []system{onGPU, onCPU} {
		if !slices.Contains(b.Devices, kind) {
			continue
		}
		d, err := b.open(kind, nil)
		if missing, ok := errors.AsType[missingError](err); ok {
			b.logf("not run: %v", missing)
			continue
		}
		if err != nil {
			return nil, err
		}
		devices = append(devices, d)
	}
	if len(devices) == 0 {
		return nil, missingError("there is no device")
	}
	return devices, nil
}

// openBest opens the GPU or, failing that, the CPU device. It is for workloads that have no target on the latter.
func (b *bench) openBest(wrap func(driver.Device) driver.Device, options ...runtime.Option) (d device, err error) {
	err = missingError("there is no device")
	for _, kind := range []system{onGPU, onCPU} {
		if slices.Contains(b.Devices, kind) {
			d, err = b.open(kind, wrap, options...)
			if _, missing := errors.AsType[missingError](err); !missing {
				break
			}
		}
	}
	return d, err
}

// open opens a device until the workload ends. Unless wrap is nil, the runtime sees the driver through it.
func (b *bench) open(kind system, wrap func(driver.Device) driver.Device, options ...runtime.Option) (device, error) {
	var raw driver.Device
	if kind == onGPU {
		gpu, err := cuda.Open()
		if err != nil {
			return device{}, missingError(fmt.Sprintf("%s: %v", kind, err))
		}
		raw = gpu
	} else if wrap != nil {
		raw = simt.Open(simt.Options{})
	}
	if wrap != nil {
		raw = wrap(raw)
	}
	// Given no driver, the runtime sets the CPU device up to suit the other options.
	opened, err := runtime.Open(append(options, runtime.WithMode(runtime.CPU), runtime.WithDriver(raw))...)
	if err != nil {
		return device{}, err
	}
	b.closeLater(opened)
	info := opened.Info()
	return device{opened, contender{kind, fmt.Sprintf("%s, %d processors", info.Name, info.Processors)}}, nil
}
