//go:build cgo && unix

package main

// #include "interchange.h"
import "C"

import (
	"context"
)

//export goGatherPlan
func goGatherPlan(call *C.gfqlc_call, handle C.gfqlc_handle, query, params *C.char) C.int32_t {
	return onGraph(call, handle, func(g *graph) (outcome, error) {
		s, args, err := g.prepare(call, query, params)
		if err != nil {
			return outcome{}, err
		}
		plan, err := s.GatherPlan(args)
		if err != nil {
			return outcome{}, err
		}
		return described(nil, plan)
	})
}

//export goGatherRound
func goGatherRound(call *C.gfqlc_call, handle C.gfqlc_handle, query, params *C.char, frontier C.int32_t, columns *C.gfqlc_columns, count C.size_t) C.int32_t {
	return onGraph(call, handle, func(g *graph) (outcome, error) {
		s, args, err := g.prepare(call, query, params)
		if err != nil {
			return outcome{}, err
		}
		in, err := importFrames(columns, count, 1, g.gpu)
		if err != nil {
			return outcome{}, err
		}
		return schedule(call, false, func(ctx context.Context) (outcome, error) {
			defer in.release()
			answer, err := s.Round(ctx, args, int(frontier), in[0])
			if err != nil {
				return outcome{}, err
			}
			return described(answer, answer)
		})
	})
}
