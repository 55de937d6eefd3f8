package runtime_test

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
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

// A stallingContext stops a save for good at some point after it has made its file, and says so.
type stallingContext struct {
	context.Context
	path string
	// before has the files that earlier saves left.
	before []string
	// asks counts down the questions that come after that.
	asks int
}

func (c *stallingContext) Err() error {
	if now := leftBeside(c.path); len(now) > 0 && !slices.Equal(now, c.before) {
		if c.asks--; c.asks < 0 {
			fmt.Println("stalled")
			_, _ = io.ReadAll(os.Stdin) // which ends if the parent dies first
			os.Exit(1)
		}
	}
	return nil
}

func leftBeside(path string) []string {
	names, _ := filepath.Glob(filepath.Join(filepath.Dir(path), ".gfqlc-saving-*"))
	return names
}

func TestAKilledSaveLeavesTheEarlierFile(t *testing.T) {
	const pathVariable, asksVariable = "GFQLC_TEST_SAVE", "GFQLC_TEST_ASKS"
	b := socialRows(t)
	for id := range 3000 { // enough to reach the disk before the end
		putPeople(b, strconv.Itoa(id), 100+id)
	}
	device := testdevice.Open(t, testdevice.Options{})
	if path := os.Getenv(pathVariable); path != "" {
		asks, _ := strconv.Atoi(os.Getenv(asksVariable))
		if err := build(t, b, device).Save(&stallingContext{t.Context(), path, leftBeside(path), asks}, path); err != nil {
			t.Fatal(err)
		}
		return
	}
	g := build(t, socialRows(t), device)
	path := save(t, g)
	earlier, written := readFile(t, path), int64(0)
	for asks := 0; ; asks += 2 {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), pathVariable+"="+path, asksVariable+"="+strconv.Itoa(asks), "GFQLC_DEVICE=cpu")
		_, inErr := child.StdinPipe()
		out, outErr := child.StdoutPipe()
		if err := errors.Join(inErr, outErr, child.Start()); err != nil {
			t.Fatal(err)
		}
		if line, _ := bufio.NewReader(out).ReadString('\n'); line != "stalled\n" {
			if err := child.Wait(); err != nil || len(leftBeside(path)) > 0 || written == 0 || bytes.Equal(readFile(t, path), earlier) {
				t.Fatalf("the last save gave %v and left %v, after others that wrote up to %d bytes", err, leftBeside(path), written)
			}
			return
		}
		if asks == 4 { // another save leaves the file of a running one alone
			if err := g.Save(t.Context(), path); err != nil {
				t.Error(err)
			}
		}
		if err := child.Process.Kill(); err != nil || child.Wait() == nil {
			t.Fatalf("the child was not killed: %v", err)
		}
		if len(leftBeside(path)) != 1 || !bytes.Equal(readFile(t, path), earlier) {
			t.Fatalf("after a kill at step %d the file has changed, or there is not just one of %v", asks, leftBeside(path))
		}
		if info, err := os.Stat(leftBeside(path)[0]); err == nil {
			written = max(written, info.Size())
		}
	}
}
