// Package search is what gfqlc generates from search.gfql: the queries that the benchmark times.
package search

//go:generate go run github.com/gfqlc/gfqlc/internal/tools/bindings/generate

// Schema is for a workload that fills its own builder.
var Schema = graphSchema
