// Package chains is what gfqlc generates from chains.gfql, for the benchmark to time.
package chains

//go:generate go run github.com/gfqlc/gfqlc/internal/tools/bindings/generate
