//go:build (amd64 || arm64) && !nocuda

package cuda

import (
	"fmt"

	"github.com/ebitengine/purego"
)

func openLibrary() (*api, error) {
	// The unversioned name belongs to the toolkit, where it is often a stub.
	library, err := purego.Dlopen("libcuda.so.1", purego.RTLD_NOW|purego.RTLD_LOCAL)
	if err != nil {
		return nil, fmt.Errorf("no NVIDIA driver: %w", err)
	}
	return resolve(func(symbol string) (uintptr, error) { return purego.Dlsym(library, symbol) })
}

func invoke(function uintptr, args []uintptr) result {
	code, _, _ := purego.SyscallN(function, args...)
	return result(code) // drops the upper half of the register, which is undefined
}
