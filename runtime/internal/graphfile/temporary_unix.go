//go:build linux || darwin

package graphfile

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"syscall"
)

// A save claims its file with a lock, which the system drops when the process dies. Where a file system has no locks, nothing
// is claimed and nothing is removed.

// createClaimed tries again if another save has removed the file before it was locked.
func createClaimed(path string) (*os.File, error) {
	for {
		f, err := createBeside(path)
		if err != nil {
			return nil, err
		}
		if err := syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); !errors.Is(err, syscall.EWOULDBLOCK) {
			if _, err := os.Lstat(f.Name()); !errors.Is(err, fs.ErrNotExist) {
				return f, nil
			}
		}
		_, _ = f.Close(), os.Remove(f.Name()) // it is empty
	}
}

func removeUnclaimed(name string) {
	f, err := os.Open(name)
	if err != nil {
		return
	}
	defer f.Close()
	if syscall.Flock(int(f.Fd()), syscall.LOCK_SH|syscall.LOCK_NB) == nil {
		_ = os.Remove(name)
	}
}

// renameAndClose keeps the claim for as long as the file has its temporary name.
func renameAndClose(f *os.File, path string) error {
	return cmp.Or(os.Rename(f.Name(), path), f.Close())
}
