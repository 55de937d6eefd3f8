//go:build (amd64 || arm64) && !nocuda

package cuda

import (
	"fmt"
	"syscall"

	"golang.org/x/sys/windows"
)

func openLibrary() (*api, error) {
	library, err := windows.LoadLibraryEx("nvcuda.dll", 0, windows.LOAD_LIBRARY_SEARCH_SYSTEM32)
	if err != nil {
		return nil, fmt.Errorf("no NVIDIA driver: nvcuda.dll: %w", err)
	}
	return resolve(func(symbol string) (uintptr, error) { return windows.GetProcAddress(library, symbol) })
}

func invoke(function uintptr, args []uintptr) result {
	code, _, _ := syscall.SyscallN(function, args...)
	return result(code) // drops the upper half of the register, which is undefined
}
