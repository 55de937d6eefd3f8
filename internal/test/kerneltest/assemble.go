package kerneltest

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Assemble requires the real assembler to take a module without a warning, for the oldest and a recent GPU.
// Only continuous integration must have an assembler.
func Assemble(t *testing.T, ptx string) {
	t.Helper()
	ptxas, err := exec.LookPath("ptxas")
	if err != nil && os.Getenv("CI") == "" {
		t.Skip("ptxas is not on the PATH")
	} else if err != nil {
		t.Fatal(err)
	}
	source := filepath.Join(t.TempDir(), "module.ptx")
	if err := os.WriteFile(source, []byte(ptx), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, arch := range []string{"sm_75", "sm_90"} {
		command := exec.CommandContext(t.Context(), ptxas, "--warning-as-error", "-arch="+arch, "-o", source+".cubin", source)
		if output, err := command.CombinedOutput(); err != nil || len(output) > 0 {
			t.Errorf("ptxas for %s: %v\n%.4000s", arch, err, output)
		}
	}
}
