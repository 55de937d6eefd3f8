//go:build !linux && !darwin

package graphfile

import (
	"os"
	"runtime"
	"time"
)

// On Windows, to have a file open is to claim it, since it cannot be removed then. Other systems remove nothing.

func createClaimed(path string) (*os.File, error) { return createBeside(path) }

// removeUnclaimed spares a recent file, whose save may have closed it and not yet renamed it.
func removeUnclaimed(name string) {
	if info, err := os.Stat(name); err == nil && runtime.GOOS == "windows" && time.Since(info.ModTime()) > time.Minute {
		_ = os.Remove(name)
	}
}

// renameAndClose closes first, since Windows cannot rename an open file.
func renameAndClose(f *os.File, path string) error {
	if err := f.Close(); err != nil {
		return err
	}
	return os.Rename(f.Name(), path)
}
