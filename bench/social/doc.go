// Package social is what gfqlc generates from social.gfql, for the benchmark to time.
package social

//go:generate go run github.com/gfqlc/gfqlc/internal/tools/bindings/generate
