package runtime_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/gfqlc/gfqlc/internal/test/testdevice"
)

// A limit on the size of files stands for a full disk. It holds for a whole process, so the test runs itself in another.
func TestAFullDiskLeavesTheEarlierFile(t *testing.T) {
	const variable = "GFQLC_TEST_FULL_DISK"
	if os.Getenv(variable) == "" {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), variable+"=1", "GFQLC_DEVICE=cpu")
		if out, err := child.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		return
	}
	g := build(t, socialRows(t), testdevice.Open(t, testdevice.Options{}))
	path := save(t, g)
	size := len(readFile(t, path))
	writeFile(t, path, []byte("earlier"))
	for _, room := range []int{size - 1, size / 2, 40, 0} {
		if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: uint64(room), Max: uint64(room)}); err != nil {
			t.Fatal(err)
		}
		wantError(t, g.Save(t.Context(), path), syscall.EFBIG, "saving "+path)
		if files, _ := os.ReadDir(filepath.Dir(path)); len(files) != 1 || string(readFile(t, path)) != "earlier" {
			t.Errorf("with room for %d bytes, the folder has %v", room, files)
		}
	}
}
