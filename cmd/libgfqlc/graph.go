//go:build cgo && unix

package main

// #include "interchange.h"
import "C"

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/gfqlc/gfqlc/internal/frames"
	"github.com/gfqlc/gfqlc/runtime"
)

type device struct {
	*runtime.Device
	// gpu is CUDA's number for it, or noGPU.
	gpu int
}

const noGPU = -1

type graph struct {
	*frames.Graph
	gpu int
}

// made is the outcome of making a graph on a GPU or on none.
func made(gpu int, g *frames.Graph, err error) (outcome, error) {
	if err != nil {
		return outcome{}, err
	}
	return outcome{object: &graph{g, gpu}}, nil
}

type deviceOptions struct {
	Mode        runtime.Mode `json:"mode"`
	GPU         *int         `json:"gpu"`
	Resident    bool         `json:"resident"`
	MemoryLimit int64        `json:"memory_limit"`
}

func (o deviceOptions) open() (outcome, error) {
	if !slices.Contains([]runtime.Mode{"", runtime.Auto, runtime.GPU, runtime.CPU}, o.Mode) {
		return outcome{}, fmt.Errorf("%w: a device is auto, gpu or cpu, and not `%s`", runtime.ErrArgument, o.Mode)
	}
	options, d := []runtime.Option{runtime.WithMode(o.Mode), runtime.WithMemoryLimit(o.MemoryLimit)}, new(device)
	if o.GPU != nil {
		options, d.gpu = append(options, runtime.WithGPU(*o.GPU)), *o.GPU
	}
	if o.Resident {
		options = append(options, runtime.WithResident(runtime.Resident{}))
	}
	var err error
	if d.Device, err = runtime.Open(options...); err != nil {
		return outcome{}, err
	}
	description := map[string]any{"name": d.Info().Name, "gpu": d.gpu}
	if !d.Info().GPU {
		d.gpu, description["gpu"] = noGPU, nil
	}
	return described(d, description)
}

//export goDeviceOpen
func goDeviceOpen(call *C.gfqlc_call, text *C.char) C.int32_t {
	return reply(call, func() (outcome, error) {
		var options deviceOptions
		if err := decode(text, "options", &options); err != nil {
			return outcome{}, err
		}
		return options.open()
	})
}

//export goDeviceStats
func goDeviceStats(call *C.gfqlc_call, handle C.gfqlc_handle) C.int32_t {
	return reply(call, func() (outcome, error) {
		d, err := lookUp[*device](uint64(handle), "device")
		if err != nil {
			return outcome{}, err
		}
		s := d.Stats()
		return described(nil, map[string]any{
			"memory": s.Memory, "capacity": cmp.Or(s.MemoryLimit, d.Info().Memory), "running": s.Running, "queued": s.Queued,
		})
	})
}

//export goGraphNew
func goGraphNew(call *C.gfqlc_call, handle C.gfqlc_handle, columns *C.gfqlc_columns, count C.size_t, text *C.char) C.int32_t {
	return reply(call, func() (outcome, error) {
		d, err := lookUp[*device](uint64(handle), "device")
		if err != nil {
			return outcome{}, err
		}
		options := frames.Options{Names: frames.Names{Source: "src", Destination: "dst", Node: "id"}}
		if err := decode(text, "options", &options); err != nil {
			return outcome{}, err
		}
		in, err := importFrames(columns, count, 2, d.gpu)
		if err != nil {
			return outcome{}, err
		}
		return schedule(call, true, func(ctx context.Context) (outcome, error) {
			g, err := frames.New(ctx, d.Device, in[C.GFQLC_EDGES], in[C.GFQLC_NODES], options)
			return made(d.gpu, g, err)
		})
	})
}

//export goGraphOpen
func goGraphOpen(call *C.gfqlc_call, handle C.gfqlc_handle, text *C.char) C.int32_t {
	return reply(call, func() (outcome, error) {
		d, err := lookUp[*device](uint64(handle), "device")
		if err != nil {
			return outcome{}, err
		}
		path := C.GoString(text)
		return schedule(call, false, func(ctx context.Context) (outcome, error) {
			g, err := frames.Open(ctx, d.Device, path)
			return made(d.gpu, g, err)
		})
	})
}

// onGraph is reply for an entry whose handle is a graph.
func onGraph(call *C.gfqlc_call, handle C.gfqlc_handle, body func(*graph) (outcome, error)) C.int32_t {
	return reply(call, func() (outcome, error) {
		g, err := lookUp[*graph](uint64(handle), "graph")
		if err != nil {
			return outcome{}, err
		}
		return body(g)
	})
}

//export goGraphSave
func goGraphSave(call *C.gfqlc_call, handle C.gfqlc_handle, text *C.char) C.int32_t {
	return onGraph(call, handle, func(g *graph) (outcome, error) {
		path := C.GoString(text)
		return schedule(call, false, func(ctx context.Context) (outcome, error) { return outcome{}, g.Save(ctx, path) })
	})
}

//export goGraphApply
func goGraphApply(call *C.gfqlc_call, handle C.gfqlc_handle, columns *C.gfqlc_columns, count C.size_t) C.int32_t {
	return onGraph(call, handle, func(g *graph) (outcome, error) {
		in, err := importFrames(columns, count, 4, g.gpu)
		if err != nil {
			return outcome{}, err
		}
		return schedule(call, true, func(ctx context.Context) (outcome, error) {
			defer in.release()
			next, err := g.Apply(ctx, frames.Change{
				Edges: in[C.GFQLC_EDGES], Nodes: in[C.GFQLC_NODES], DeleteEdges: in[C.GFQLC_DELETED_EDGES], DeleteNodes: in[C.GFQLC_DELETED_NODES],
			})
			return made(g.gpu, next, err)
		})
	})
}

//export goGraphDescribe
func goGraphDescribe(call *C.gfqlc_call, handle C.gfqlc_handle) C.int32_t {
	return onGraph(call, handle, func(g *graph) (outcome, error) { return described(nil, g.Describe()) })
}
