//go:build !linux && !darwin

package simt

func hostMemory() int64 { return assumedMemory }
