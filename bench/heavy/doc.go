// Package heavy is what gfqlc generates from heavy.gfql, for the benchmark to time.
package heavy

//go:generate go run github.com/gfqlc/gfqlc/internal/tools/bindings/generate
