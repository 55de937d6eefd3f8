// Package social is what gfqlc generates from schema.gfql and queries.gfql: a small social network, with invented
// data in the folder data.
package social

//go:generate go run github.com/gfqlc/gfqlc/cmd/gfqlc generate
