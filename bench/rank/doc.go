// Package rank is what gfqlc generates from rank.gfql, for the benchmark to time.
package rank

//go:generate go run github.com/gfqlc/gfqlc/internal/tools/bindings/generate
