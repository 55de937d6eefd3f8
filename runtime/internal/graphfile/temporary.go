package graphfile

import (
	"os"
	"path/filepath"
	"strings"
)

// temporaryPrefix starts the name of a file until it is whole.
const temporaryPrefix = ".gfqlc-saving-"

// removeAbandoned deletes what killed saves have left in a folder. A save does not depend on that, so errors are ignored.
func removeAbandoned(folder string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), temporaryPrefix) && entry.Type().IsRegular() {
			removeUnclaimed(filepath.Join(folder, entry.Name()))
		}
	}
}
