package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/gfqlc/gfqlc/runtime"
)

// deviceFlags say where queries run, and within what bounds.
type deviceFlags struct {
	Device  runtime.Mode  `enum:"auto,gpu,cpu," default:"" env:"GFQLC_DEVICE" placeholder:"auto|gpu|cpu" help:"Where to run. auto, the default, takes the CPU if there is no GPU."`
	GPU     *int          `name:"gpu" placeholder:"NUMBER" help:"Run on this GPU, as gfqlc devices numbers them."`
	Timeout time.Duration `placeholder:"30s" help:"Stop a query after this long. Compiling and loading data do not count."`
	Memory  byteSize      `placeholder:"4GiB" help:"The most device memory to use (default: all of it)."`
}

func (f *deviceFlags) check() error {
	switch {
	case f.Timeout < 0:
		return usagef("--timeout is negative")
	case f.GPU != nil && f.Device == runtime.CPU:
		return usagef("--gpu chooses a GPU, but the device is cpu")
	default:
		return nil
	}
}

func (f *deviceFlags) openDevice(options ...runtime.Option) (*runtime.Device, error) {
	options = append(options, runtime.WithMode(f.Device), runtime.WithMemoryLimit(int64(f.Memory)))
	if f.GPU != nil {
		options = append(options, runtime.WithMode(runtime.GPU), runtime.WithGPU(*f.GPU))
	}
	device, err := runtime.Open(options...)
	if err != nil {
		return nil, err
	}
	if why := device.Fallback(); why != nil {
		fmt.Fprintf(os.Stderr, "gfqlc: running on the CPU: %v\n", why)
	}
	return device, nil
}

// callWithin makes a call within the timeout.
func (f *deviceFlags) callWithin(ctx context.Context, call caller, graph *runtime.Graph, args map[string]runtime.Value) (*runtime.Result, error) {
	if f.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, f.Timeout)
		defer cancel()
	}
	result, err := call(ctx, graph, args)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return nil, fmt.Errorf("the query was stopped after %v; see --timeout", f.Timeout)
	case errors.Is(err, context.Canceled):
		return nil, errors.New("the query was interrupted")
	default:
		return result, err
	}
}
