//go:build !((linux || windows) && (amd64 || arm64))

package cuda

import (
	"fmt"
	"runtime"
)

func openLibrary() (*api, error) {
	return nil, fmt.Errorf("no NVIDIA driver: gfqlc uses none on %s/%s", runtime.GOOS, runtime.GOARCH)
}

func invoke(uintptr, []uintptr) result { panic("cuda: a call without a library") }
