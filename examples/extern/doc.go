// Package extern is what gfqlc generates from schema.gfql and queries.gfql, which call two functions written in
// CUDA C++. Their source is similarity.cu, and similarity.ptx is what nvcc 13.0 made of it with
//
//	nvcc -ptx -rdc=true similarity.cu
//
// The papers in the folder data are invented.
//
// Only the Go code is committed, so the kernels are compiled when a program starts. `gfqlc generate` in this folder
// writes the usual package, which embeds them as examples/social does.
package extern

//go:generate go run github.com/gfqlc/gfqlc/internal/tools/bindings/generate
