package graphfile

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
)

// A Writer writes arrays one after the other. After its first error it writes nothing.
type Writer struct {
	out  *bufio.Writer
	size int64
	err  error
}

// Write replaces the file at path with the arrays and the manifest that fill gives. Until the new file is whole and on the
// disk it has another name, so the path always has a whole file.
func Write(path string, fill func(*Writer) (*Manifest, error)) (err error) {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	removeAbandoned(filepath.Dir(path))
	f, err := createClaimed(path)
	if err != nil {
		return err
	}
	defer func() {
		if err != nil {
			_, _ = f.Close(), os.Remove(f.Name()) // the first error says more
		}
	}()
	if err := writeAll(f, fill); err != nil {
		return err
	}
	if err := f.Sync(); err != nil {
		return err
	}
	if err := renameAndClose(f, path); err != nil {
		return err
	}
	return syncFolder(filepath.Dir(path))
}

// createBeside gives the new file the permissions of the one that it will replace.
func createBeside(path string) (*os.File, error) {
	name, flags := filepath.Join(filepath.Dir(path), temporaryPrefix+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL
	earlier, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return os.OpenFile(name, flags, 0o666)
	case err != nil:
		return nil, err
	case !earlier.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	}
	f, err := os.OpenFile(name, flags, earlier.Mode().Perm())
	if err == nil {
		_ = f.Chmod(earlier.Mode().Perm()) // this only undoes the umask, and some file systems refuse it
	}
	return f, err
}

// syncFolder makes a rename last. Windows cannot sync a folder.
func syncFolder(path string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	return cmp.Or(folder.Sync(), folder.Close())
}

func writeAll(f *os.File, fill func(*Writer) (*Manifest, error)) error {
	w := &Writer{out: bufio.NewWriter(f)}
	w.write(make([]byte, headerBytes))
	manifest, err := fill(w)
	if err = cmp.Or(err, w.err); err != nil {
		return err
	}
	text, err := json.Marshal(manifest)
	if err != nil {
		return fmt.Errorf("writing the manifest: %w", err)
	}
	h := header{[len(magic)]byte([]byte(magic)), Version, crc32.Checksum(text, castagnoli), uint64(w.size), uint64(len(text))}
	w.write(text)
	start, err := binary.Append(nil, binary.LittleEndian, h)
	if err = cmp.Or(w.err, w.out.Flush(), err); err == nil {
		_, err = f.WriteAt(start, 0)
	}
	return err
}

func (w *Writer) write(data []byte) {
	if w.err == nil {
		_, w.err = w.out.Write(data)
		w.size += int64(len(data))
	}
}

// Array writes an array a block at a time. block returns the bytes of so many items from the first.
func (w *Writer) Array(width, count int, block func(first, count int) []byte) Array {
	a := Array{At: w.size, Width: width, Count: count, CRCs: []uint32{}}
	for first := 0; first < count && w.err == nil; first += BlockItems {
		data := block(first, min(BlockItems, count-first))
		a.CRCs = append(a.CRCs, crc32.Checksum(data, castagnoli))
		w.write(data)
	}
	return a
}

// Bytes writes an array that is in memory.
func (w *Writer) Bytes(width int, data []byte) Array {
	return w.Array(width, len(data)/width, func(first, count int) []byte { return data[first*width:][:count*width] })
}

// Fail stops the writing.
func (w *Writer) Fail(err error) { w.err = cmp.Or(w.err, err) }
