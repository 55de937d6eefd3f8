package abi_test

import (
	"bytes"
	"crypto/sha256"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/gfqlc/gfqlc/runtime/abi"
)

var update = flag.Bool("update", false, "rewrite Version")

func TestVersionFollowsTheSource(t *testing.T) {
	const versionFile = "version.go"
	read := func(name string) []byte {
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	}
	names, _ := filepath.Glob("*.go") // the pattern is well formed
	digest := sha256.New()
	for _, name := range names {
		if name != versionFile && !strings.HasSuffix(name, "_test.go") {
			digest.Write(read(name))
		}
	}
	switch want := fmt.Sprintf("%.6x", digest.Sum(nil)); {
	case *update:
		text := bytes.Replace(read(versionFile), []byte(strconv.Quote(abi.Version)), []byte(strconv.Quote(want)), 1)
		if err := os.WriteFile(versionFile, text, 0o666); err != nil {
			t.Fatal(err)
		}
	case abi.Version != want:
		t.Error("the ABI has changed: run `go test ./runtime/abi -update`, `go test ./codegen/gobind -run Golden -update` and `go generate ./...`")
	}
}
