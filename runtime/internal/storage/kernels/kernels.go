// Package kernels holds the PTX of the kernels that build and change graphs. The compiler's package ir/storage/merge
// defines them, and says what each takes.
package kernels

import (
	"embed"
	"strings"
)

//go:generate go run github.com/gfqlc/gfqlc/internal/tools/storagekernels

//go:embed *.gen.ptx
var files embed.FS

// All returns the text of each kernel's module, by the name of its entry.
func All() map[string]string {
	all := map[string]string{}
	entries, _ := files.ReadDir(".") // embedded files are always there
	for _, entry := range entries {
		text, _ := files.ReadFile(entry.Name())
		all[strings.TrimSuffix(entry.Name(), ".gen.ptx")] = string(text)
	}
	return all
}
