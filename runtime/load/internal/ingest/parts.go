package ingest

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/load/internal/source"
)

// A part is one file of an input, not yet open.
type part struct {
	path    string
	size    int64
	regular bool
	// table is set for one in memory.
	table *source.Table
}

// findParts lists the files that a statement names, in order: a file, those in a folder, or else those that match
// a pattern.
func findParts(dir string, c *abi.Copy) ([]part, error) {
	name := filepath.FromSlash(c.File)
	if filepath.IsAbs(name) || c.Loose {
		dir = ""
	}
	path, pattern := filepath.Join(dir, name), filepath.Join(literal(dir), name)
	switch info, err := os.Stat(path); {
	case err == nil && !info.IsDir():
		return []part{{path: path, size: info.Size(), regular: info.Mode().IsRegular()}}, nil
	case err == nil:
		pattern = filepath.Join(literal(path), "*")
	case !strings.ContainsAny(name, "*?["):
		return nil, (&file{part: part{path: path}}).place(err)
	}
	matches, err := filepath.Glob(pattern)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	var parts []part
	for _, match := range matches {
		if filepath.Base(match) == "_delta_log" {
			return nil, fmt.Errorf("%s: %w: the files of a Delta table include rows that were deleted; export it", path, runtime.ErrUnsupported)
		} else if hidden(match, pattern) {
			continue
		}
		info, err := os.Stat(match)
		if err != nil {
			return nil, err
		}
		if !info.Mode().IsRegular() {
			return nil, fmt.Errorf("%s: a part must be a regular file; name the files in folders by a pattern such as */*.parquet", match)
		}
		if p := (part{path: match, size: info.Size(), regular: true}); strings.Contains(strings.ToLower(filepath.Base(match)), "header") {
			parts = slices.Insert(parts, 0, p) // the others may lack theirs
		} else if p.size > 0 {
			parts = append(parts, p)
		}
	}
	if len(parts) == 0 {
		return nil, fmt.Errorf("%s: no part files, or only empty ones: %w", path, fs.ErrNotExist)
	}
	return parts, nil
}

// hidden reports whether a wildcard has matched the _ or . that starts the name of a file or folder. Spark and Hadoop
// leave _SUCCESS, checksums and unfinished work in _temporary beside their parts.
func hidden(match, pattern string) bool {
	for ; match != filepath.Dir(match); match, pattern = filepath.Dir(match), filepath.Dir(pattern) {
		if first := filepath.Base(match)[0]; (first == '.' || first == '_') && first != filepath.Base(pattern)[0] {
			return true
		}
	}
	return false
}

// literal returns the pattern that matches only a path.
func literal(path string) string {
	escapes := []string{"*", "[*]", "?", "[?]", "[", "[[]"}
	if filepath.Separator != '\\' {
		escapes = append(escapes, `\`, `\\`)
	}
	return strings.NewReplacer(escapes...).Replace(path)
}
