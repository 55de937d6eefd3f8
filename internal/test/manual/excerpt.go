package manual

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// findExcerpt requires some source file to have the lines of b, in a row.
func findExcerpt(root string, b block) error {
	extension, wanted := ".go", essence(b.text)
	if b.language == "cuda" {
		extension = ".cu"
		if prototype, ok := strings.CutSuffix(wanted, ");\n"); ok {
			wanted = prototype + ") {\n"
		}
	}
	found := false
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		// Go compiles nothing in testdata, while a CUDA file there has its PTX beside it.
		case entry.IsDir() && path != root && (entry.Name()[0] == '.' || entry.Name() == "testdata" && extension == ".go"):
			return fs.SkipDir
		case filepath.Ext(path) != extension:
			return nil
		}
		text, err := os.ReadFile(path)
		if found = strings.Contains(essence(string(text)), wanted); found {
			return fs.SkipAll
		}
		return err
	})
	if err == nil && !found {
		return errors.New("no " + extension + " file has these lines; put them in an example or a test")
	}
	return err
}

// essence drops what a page may leave out: indentation, and the handling of errors.
func essence(text string) string {
	var kept strings.Builder
	kept.WriteByte('\n')
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "check(err)" {
			kept.WriteString(line)
			kept.WriteByte('\n')
		}
	}
	return kept.String()
}
