// Package lsqb is what gfqlc generates from lsqb.gfql, for the benchmark to time.
package lsqb

//go:generate go run github.com/gfqlc/gfqlc/internal/tools/bindings/generate
