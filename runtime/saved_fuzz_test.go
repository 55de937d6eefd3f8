package runtime_test

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"hash/crc32"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/internal/graphfile"
)

// FuzzOpenGraph edits saved graphs and mends their checksums, so that the reader meets files which are intact and wrong. It
// must refuse each, or give a graph that can be changed, and saved to a file that gives the same graph again.
func FuzzOpenGraph(f *testing.F) {
	devices := []*testdevice.Device{testdevice.Open(f, testdevice.Options{}), testdevice.Open(f, testdevice.Options{AlwaysMerge: true})}
	var files [][]byte
	for seed := range uint64(15) {
		_, b := drawGraph(f, seed, 8)
		files = append(files, readFile(f, save(f, build(f, b, devices[0]))))
	}
	files = append(files, slices.Repeat([][]byte{readFile(f, "../internal/test/saved/testdata/format1.graph")}, 8)...)
	random := rand.NewChaCha8([32]byte{})
	for which := range 250 {
		edits := make([]byte, 4*(1+which%3))
		_, _ = random.Read(edits) // never fails
		f.Add(byte(which), edits)
	}
	path := filepath.Join(f.TempDir(), "edited.graph")
	f.Fuzz(func(t *testing.T, which byte, edits []byte) {
		device := devices[which>>7]
		writeFile(t, path, edit(files[int(which)%len(files)], edits))
		g, err := runtime.OpenGraph(t.Context(), device.Device, path, "")
		if errors.Is(err, runtime.ErrDamaged) || errors.Is(err, runtime.ErrSchema) || errors.Is(err, runtime.ErrVersion) {
			return
		} else if err != nil {
			t.Fatal(err)
		}
		defer g.Close()
		again := save(t, apply(t, g, g.NewChange()))
		if !bytes.Equal(readFile(t, again), readFile(t, save(t, open(t, device, again, "")))) {
			t.Error("the graph changes with each save")
		}
	})
}

var (
	manifestNumber = regexp.MustCompile(`-?\d+`)
	manifestWord   = regexp.MustCompile(`"[^"]*"|true`)
	oddNumbers     = []string{"-1", "0", "1", "2", "3", "4", "8", "31", "33", "131073", "2147483647", "4294967296", "9223372036854775807"}
)

// edit takes four bytes for each edit: its sort, two of place, and a value.
func edit(file, edits []byte) []byte {
	end := binary.LittleEndian.Uint64(file[16:])
	body, manifest := slices.Clone(file[:end]), slices.Clone(file[end:])
	replace := func(pattern *regexp.Regexp, place int, text []byte) {
		if found := pattern.FindAllIndex(manifest, -1); len(found) > 0 {
			at := found[place%len(found)]
			manifest = slices.Concat(manifest[:at[0]], text, manifest[at[1]:])
		}
	}
	words := append(manifestWord.FindAll(slices.Clone(manifest), -1), []byte("false"), []byte("null"), []byte(`"NODE"`), []byte(`"ANY"`))
	for edits = edits[:min(len(edits), 64)]; len(edits) >= 4; edits = edits[4:] {
		switch place, value := int(binary.LittleEndian.Uint16(edits[1:])), edits[3]; edits[0] % 6 {
		case 0:
			replace(manifestNumber, place, []byte(oddNumbers[int(value)%len(oddNumbers)]))
		case 1:
			replace(manifestWord, place, words[len(words)-1-int(value)%len(words)])
		case 2:
			body[32+place%(len(body)-32)] = value
		case 3:
			body[32+place%(len(body)-32)] = value % 4
		default:
			body[32+place%(len(body)-32)] += value%2*2 - 1
		}
	}
	manifest = mendChecksums(body, manifest)
	binary.LittleEndian.PutUint32(body[12:], checksum(manifest))
	binary.LittleEndian.PutUint64(body[24:], uint64(len(manifest)))
	return append(body, manifest...)
}

func checksum(data []byte) uint32 { return crc32.Checksum(data, crc32.MakeTable(crc32.Castagnoli)) }

func mendChecksums(body, text []byte) []byte {
	var manifest graphfile.Manifest
	if json.Unmarshal(text, &manifest) != nil {
		return text
	}
	all := []graphfile.Arrays{manifest.Strings}
	for _, rows := range append(slices.Concat(manifest.Rels...), manifest.Nodes...) {
		all = append(append(all, rows.Arrays), rows.Columns...)
	}
	for _, arrays := range all {
		for _, a := range arrays {
			if end := a.At + int64(a.Count*a.Width); len(a.CRCs) == 1 && a.At >= 0 && a.At <= end && end <= int64(len(body)) {
				a.CRCs[0] = checksum(body[a.At:end])
			}
		}
	}
	mended, _ := json.Marshal(manifest) // it was JSON before
	return mended
}
