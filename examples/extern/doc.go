// Package extern is what gfqlc generates from schema.gfql and queries.gfql, which call two functions written in
// CUDA C++. Their source is similarity.cu, and similarity.ptx is what nvcc 13.0 made of it with
//
//	nvcc -ptx -rdc=true similarity.cu
//
// The papers in the folder data are invented.
package extern

//go:generate go run github.com/gfqlc/gfqlc/cmd/gfqlc generate
