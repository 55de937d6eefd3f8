// Package analysis is what gfqlc generates from analysis.gfql, for the benchmark to time.
package analysis

//go:generate go run github.com/gfqlc/gfqlc/internal/tools/bindings/generate
