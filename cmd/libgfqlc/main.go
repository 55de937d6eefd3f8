//go:build cgo && unix

// Libgfqlc is the C library that gfqlc.h declares. Build it with
//
//	go build -buildmode=c-shared -o libgfqlc.so ./cmd/libgfqlc
//
// It only carries calls across; package internal/frames gives them their meaning.
package main

func main() {}
