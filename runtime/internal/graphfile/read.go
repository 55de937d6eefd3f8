package graphfile

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"hash/crc32"
	"io"
	"maps"
	"slices"

	"github.com/gfqlc/gfqlc/internal/crash"
	"github.com/gfqlc/gfqlc/runtime/internal/failure"
)

// File is a file whose manifest is sound, in that its arrays fill the file and do not overlap. So what is allocated for
// them is bounded by the file's size.
type File struct {
	Manifest
	content io.ReaderAt
}

// Damaged returns the error for a file that no writer made.
func Damaged(format string, args ...any) error {
	return failure.New(failure.ErrDamaged, "the file is damaged: "+format, args...)
}

var errCutShort = failure.New(failure.ErrDamaged, "the file is cut short")

// Read reads the header and the manifest.
func Read(content io.ReaderAt, size int64) (*File, error) {
	f, start := &File{content: content}, make([]byte, min(size, headerBytes))
	if err := f.readAt(start, 0); err != nil {
		return nil, err
	}
	if n := min(len(start), len(magic)); string(start[:n]) != magic[:n] {
		return nil, failure.New(failure.ErrDamaged, "the file is not a saved graph")
	}
	var h header
	switch _, err := binary.Decode(start, binary.LittleEndian, &h); {
	case err != nil:
		return nil, errCutShort
	case h.Version > Version:
		return nil, failure.New(failure.ErrVersion, "the file has format %d, and this gfqlc reads up to format %d; use a later gfqlc", h.Version, Version)
	case h.Version == 0, h.ManifestAt < headerBytes:
		return nil, Damaged("its header is wrong")
	case h.ManifestAt > uint64(size), h.ManifestLen > uint64(size)-h.ManifestAt:
		return nil, errCutShort
	case h.ManifestAt+h.ManifestLen < uint64(size):
		return nil, Damaged("it goes on after its end")
	}
	text := make([]byte, h.ManifestLen)
	if err := f.readAt(text, int64(h.ManifestAt)); err != nil {
		return nil, err
	}
	if crc32.Checksum(text, castagnoli) != h.ManifestCRC {
		return nil, Damaged("its manifest fails its checksum")
	}
	if err := json.Unmarshal(text, &f.Manifest); err != nil {
		return nil, Damaged("its manifest: %v", err)
	}
	return f, f.checkArrays(int64(h.ManifestAt))
}

func (f *File) checkArrays(end int64) error {
	all := slices.Collect(maps.Values(f.Strings))
	for _, rows := range append(slices.Concat(f.Rels...), f.Nodes...) {
		for _, arrays := range append([]Arrays{rows.Arrays}, rows.Columns...) {
			all = slices.AppendSeq(all, maps.Values(arrays))
		}
	}
	slices.SortFunc(all, func(a, b Array) int { return cmp.Or(cmp.Compare(a.At, b.At), cmp.Compare(a.Count, b.Count)) })
	at := int64(headerBytes)
	for _, a := range all {
		if a.At != at || a.Width < 1 || a.Count < 0 || int64(a.Count) > (end-at)/int64(a.Width) || len(a.CRCs) != (a.Count+BlockItems-1)/BlockItems {
			return Damaged("its manifest misplaces the array at byte %d", at)
		}
		at += int64(a.Count) * int64(a.Width)
	}
	if at != end {
		return Damaged("its manifest does not account for byte %d", at)
	}
	return nil
}

func (f *File) readAt(data []byte, at int64) error {
	n, err := f.content.ReadAt(data, at)
	switch {
	case n == len(data):
		return nil
	case errors.Is(err, io.EOF):
		return errCutShort
	}
	return err
}

// AnyCount has Array take an array of any length.
const AnyCount = -1

// Get returns an array that must be there, with a width and a count.
func (arrays Arrays) Get(name string, width, count int) (Array, error) {
	a, ok := arrays[name]
	if !ok || a.Width != width || count != AnyCount && a.Count != count {
		return Array{}, Damaged("an array `%s` is missing or of the wrong size", name)
	}
	return a, nil
}

// Block reads and checks the block that starts at an item, into the start of a buffer. Calls may come side by side.
func (f *File) Block(a Array, first int, buffer []byte) error {
	data, at := buffer[:min(BlockItems, a.Count-first)*a.Width], a.At+int64(first)*int64(a.Width)
	if err := f.readAt(data, at); err != nil {
		return err
	}
	if crc32.Checksum(data, castagnoli) != a.CRCs[first/BlockItems] {
		return Damaged("the %d bytes from byte %d fail their checksum", len(data), at)
	}
	return nil
}

// Whole is Get for an array that is then read, into memory that is aligned for any item.
func (f *File) Whole(arrays Arrays, name string, width, count int) ([]byte, error) {
	a, err := arrays.Get(name, width, count)
	if err != nil {
		return nil, err
	}
	size := a.Count * a.Width
	data, errs := make([]byte, size, (size+7)&^7), make([]error, len(a.CRCs))
	crash.Each(len(errs), func(i int) { errs[i] = f.Block(a, i*BlockItems, data[i*BlockItems*a.Width:]) })
	return data, cmp.Or(errs...)
}
