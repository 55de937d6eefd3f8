package ingest

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// findParts lists the files that a name stands for, in order: itself if it is a file, those in it if it is a
// folder, or else those that it matches as a pattern.
func findParts(dir, name string) ([]part, error) {
	name = filepath.FromSlash(name)
	if filepath.IsAbs(name) {
		dir = ""
	}
	path, pattern := filepath.Join(dir, name), filepath.Join(literal(dir), name)
	switch info, err := os.Stat(path); {
	case err == nil && !info.IsDir():
		return []part{newPart(path, info)}, nil
	case err == nil:
		pattern = filepath.Join(literal(path), "*")
	case !strings.ContainsAny(name, "*?["):
		return nil, new(file{path: path}).place(err)
	}
	matches, err := filepath.Glob(pattern)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	var parts []part
	for _, match := range matches {
		// Spark and Hadoop leave _SUCCESS and checksums beside their parts.
		if first := filepath.Base(match)[0]; (first == '.' || first == '_') && first != filepath.Base(pattern)[0] {
			continue
		}
		info, err := os.Stat(match)
		if err != nil {
			return nil, err
		}
		if info.IsDir() {
			return nil, fmt.Errorf("%s: a part is a file, not a folder; name the files in folders by a pattern such as */*.parquet", match)
		}
		parts = append(parts, newPart(match, info))
	}
	if len(parts) == 0 {
		return nil, fmt.Errorf("%s: no part files: %w", path, fs.ErrNotExist)
	}
	return parts, nil
}

func newPart(path string, info fs.FileInfo) part {
	return part{path: path, size: info.Size(), regular: info.Mode().IsRegular()}
}

// literal returns the pattern that matches only a path.
func literal(path string) string {
	escapes := []string{"*", "[*]", "?", "[?]", "[", "[[]"}
	if filepath.Separator != '\\' {
		escapes = append(escapes, `\`, `\\`)
	}
	return strings.NewReplacer(escapes...).Replace(path)
}

func totalSize(inputs []*input) (size int64) {
	for _, in := range inputs {
		for _, p := range in.parts {
			size += p.size
		}
	}
	return size
}
