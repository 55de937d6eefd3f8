//go:build nocuda || !(linux && (amd64 || arm64))

package main

func openSynchronize() (synchronize func() error, release func(), err error) {
	return nil, nil, missingError("the benchmark calls the driver itself only on Linux")
}
