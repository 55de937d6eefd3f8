//go:build nocuda || !((linux || windows) && (amd64 || arm64))

package cuda

import "errors"

func openLibrary() (*api, error) {
	return nil, errors.New("this build uses no GPU: that takes Linux or Windows on amd64 or arm64, without the build tag nocuda")
}

func invoke(uintptr, []uintptr) result { panic("cuda: a call without a library") }
