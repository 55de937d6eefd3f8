// Package route is what gfqlc generates from route.gfql, for the benchmark to time.
package route

//go:generate go run github.com/gfqlc/gfqlc/internal/tools/bindings/generate
