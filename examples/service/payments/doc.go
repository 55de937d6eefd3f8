// Package payments is what gfqlc generates from schema.gfql and queries.gfql, for the service in the folder above.
//
// Only the Go code is committed, so the kernels are compiled when a program starts. `gfqlc generate` in this folder
// writes the usual package, which embeds them as examples/social does.
package payments

//go:generate go run github.com/gfqlc/gfqlc/internal/tools/bindings/generate
