// Package payments is what gfqlc generates from payments.gfql, for the benchmark to build, save and change.
package payments

//go:generate go run github.com/gfqlc/gfqlc/internal/tools/bindings/generate

// Schema returns the schema as the runtime takes it, for a builder of whole columns.
func Schema() string { return graphSchema }
