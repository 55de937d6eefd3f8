// Package fraud is what gfqlc generates from schema.gfql and queries.gfql: a search for accounts that collect
// money and pass it on, with invented data in the folder data. Its pipeline of a filter, PageRank, another filter
// and a chain is one launch.
//
// Only the Go code is committed, so the kernels are compiled when a program starts. `gfqlc generate` in this folder
// writes the usual package, which embeds them as examples/social does.
package fraud

//go:generate go run github.com/gfqlc/gfqlc/internal/tools/bindings/generate
