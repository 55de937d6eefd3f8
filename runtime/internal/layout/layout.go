// Package layout computes the arrays of a graph, as package abi describes them, in host memory.
// It knows nothing of devices, and reports a bad row by its index.
package layout

import "unsafe"

// Bytes returns the memory of an array. Hosts, like devices, are little-endian.
func Bytes[T byte | uint32 | uint64](words []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), len(words)*int(unsafe.Sizeof(T(0))))
}

// As returns the whole items in some memory, which must be aligned for them.
func As[T any](memory []byte) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(memory))), len(memory)/int(unsafe.Sizeof(*new(T))))
}

// View returns some bytes as a string, for as long as they do not change.
func View(text []byte) string { return unsafe.String(unsafe.SliceData(text), len(text)) }
