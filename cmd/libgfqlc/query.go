//go:build cgo && unix

package main

// #include "interchange.h"
import "C"

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"unsafe"

	"github.com/gfqlc/gfqlc/internal/frames"
	"github.com/gfqlc/gfqlc/runtime"
)

func textOf(call *C.gfqlc_call, query *C.char) frames.Text {
	return frames.Text{Source: C.GoString(query), JSON: call.flags&C.GFQLC_JSON != 0}
}

func (g *graph) prepare(call *C.gfqlc_call, query, params *C.char) (s frames.Statement, args frames.Args, err error) {
	if err = decode(params, "parameters", &args); err == nil {
		s, err = g.Prepare(textOf(call, query), args)
	}
	return s, args, err
}

// A request is one call of a query.
type request struct {
	graph *graph
	flags C.uint64_t
	args  frames.Args
}

// run keeps the caller's thread for a query that was brief the last time, since a change of threads would take longer
// than the query. Queries only read, so one that then turns out long can be stopped, and started again as a job.
func (r request) run(call *C.gfqlc_call, prepare func() (frames.Statement, error)) (outcome, error) {
	if r.flags&(C.GFQLC_YIELD|C.GFQLC_BACKGROUND) == C.GFQLC_YIELD {
		s, err := prepare()
		if err != nil {
			return outcome{}, err
		}
		if s.WasBrief() {
			if o, err := r.answer(soon(), s); err == nil || !errors.Is(err, context.DeadlineExceeded) {
				return o, err
			}
		}
		prepare = func() (frames.Statement, error) { return s, nil }
	}
	return schedule(call, false, func(ctx context.Context) (outcome, error) {
		s, err := prepare()
		if err != nil {
			return outcome{}, err
		}
		return r.answer(ctx, s)
	})
}

func (r request) answer(ctx context.Context, s frames.Statement) (outcome, error) {
	if r.flags&C.GFQLC_ON_DEVICE != 0 {
		return r.answerOnDevice(ctx, s)
	}
	var result *runtime.Result
	var profile fmt.Stringer
	var err error
	if r.flags&C.GFQLC_PROFILE != 0 {
		result, profile, err = s.Profile(ctx, r.args)
	} else {
		result, err = s.Run(ctx, r.args)
	}
	if err != nil {
		return outcome{}, err
	}
	defer result.Close()
	if name, value, ok := s.Integer(result); ok && r.flags&C.GFQLC_INLINE != 0 && profile == nil && len(name) <= longestName {
		return outcome{inline: true, name: name, integer: value}, nil
	}
	answer, err := s.Answer(result)
	if err != nil {
		return outcome{}, err
	}
	if profile != nil {
		answer.Profile = profile.String()
	}
	return described(answer, answer)
}

//export goQuery
func goQuery(call *C.gfqlc_call, handle C.gfqlc_handle, query, params *C.char) C.int32_t {
	return onGraph(call, handle, func(g *graph) (outcome, error) {
		var args frames.Args
		if err := decode(params, "parameters", &args); err != nil {
			return outcome{}, err
		}
		text := textOf(call, query)
		return request{g, call.flags, args}.run(call, func() (frames.Statement, error) { return g.Prepare(text, args) })
	})
}

//export goQueryBatch
func goQueryBatch(call *C.gfqlc_call, handle C.gfqlc_handle, query *C.char, columns *C.gfqlc_columns, count C.size_t) C.int32_t {
	return onGraph(call, handle, func(g *graph) (outcome, error) {
		in, err := importFrames(columns, count, 1, g.gpu)
		if err != nil {
			return outcome{}, err
		}
		text := textOf(call, query)
		return schedule(call, false, func(ctx context.Context) (outcome, error) {
			defer in.release()
			answer, err := g.Batch(ctx, text, in[0])
			if err != nil {
				return outcome{}, err
			}
			return described(answer, answer)
		})
	})
}

//export goExplain
func goExplain(call *C.gfqlc_call, handle C.gfqlc_handle, query, params, stage *C.char) C.int32_t {
	return onGraph(call, handle, func(g *graph) (o outcome, err error) {
		s, _, err := g.prepare(call, query, params)
		if err == nil {
			o.text, err = s.Explain(C.GoString(stage))
		}
		return o, err
	})
}

// A statement is a query with the kernel that takes integers for all its parameters.
type statement struct {
	graph  *graph
	params []string
	kernel func() (frames.Statement, error)
}

//export goPrepare
func goPrepare(call *C.gfqlc_call, handle C.gfqlc_handle, query *C.char) C.int32_t {
	return onGraph(call, handle, func(g *graph) (outcome, error) {
		text := textOf(call, query)
		checked, err := g.Prepare(text, nil)
		if err != nil {
			return outcome{}, err
		}
		s, integers := &statement{graph: g, params: []string{}}, frames.Args{}
		for _, param := range checked.Params() {
			s.params, integers[param.Name] = append(s.params, param.Name), runtime.IntValue(0)
		}
		s.kernel = sync.OnceValues(func() (frames.Statement, error) { return g.Prepare(text, integers) })
		return described(s, s.params)
	})
}

//export goExecute
func goExecute(call *C.gfqlc_call, handle C.gfqlc_handle, params *C.int64_t, count C.size_t) C.int32_t {
	return reply(call, func() (outcome, error) {
		s, err := lookUp[*statement](uint64(handle), "statement")
		if err != nil {
			return outcome{}, err
		}
		if int(count) != len(s.params) {
			return outcome{}, fmt.Errorf("%w: the query has %d parameters, and got %d", runtime.ErrArgument, len(s.params), count)
		}
		args := make(frames.Args, count)
		for i, value := range unsafe.Slice(params, count) {
			args[s.params[i]] = runtime.IntValue(int64(value))
		}
		return request{s.graph, call.flags, args}.run(call, s.kernel)
	})
}
