package gfqlc_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/gfqlc/gfqlc/"

// The compiler and the runtime meet only in runtime/abi, and no stage knows a later one.
func TestImportsPointDown(t *testing.T) {
	forbidden := map[string][]string{
		"dsl":       {"typecheck", "ir", "codegen", "runtime"},
		"typecheck": {"ir", "codegen", "runtime"},
		"ir":        {"codegen", "runtime"},
		"codegen":   {"runtime"},
		"runtime":   {"dsl", "typecheck", "ir", "codegen"},
	}
	args := []string{"list", "-f", `{{.ImportPath}} {{join .Deps " "}}`}
	for folder := range forbidden {
		args = append(args, "./"+folder+"/...")
	}
	out, err := exec.CommandContext(t.Context(), "go", args...).Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(strings.ReplaceAll(string(out), module, "./")) {
		paths := strings.Fields(line)
		if strings.HasPrefix(paths[0], "./codegen/gobind/internal/") { // generated bindings, which are programs
			continue
		}
		from := strings.Split(paths[0], "/")[1]
		for _, path := range paths[1:] {
			if !strings.HasPrefix(path, "./") || path == "./runtime/abi" && from != "dsl" {
				continue
			}
			if slices.Contains(forbidden[from], strings.Split(path, "/")[1]) || strings.HasPrefix(path, "./internal/test/") {
				t.Errorf("%s depends on %s", paths[0], path)
			}
		}
	}
}
