//go:build !unix && !windows

package simt

// Here the collector is all that there is.

func takeFromSystem(bytes int) ([]byte, error) { return bytesOf(make([]uint64, bytes/8)), nil }

func returnToSystem([]byte) error { return nil }
