//go:build unix

package main

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// The notice that the command takes the CPU shows that it listens for signals. A GPU's part is in internal/test/faults.
func TestInterruptIsReported(t *testing.T) {
	const endless = "UNWIND range(1, 1000000) AS i UNWIND range(1, 1000000) AS j RETURN max(i % j)"
	cmd := exec.CommandContext(t.Context(), "gfqlc", "run", "--device", "auto", "--timeout", "1m", "-e", endless)
	cmd.Env = append(os.Environ(), "CUDA_VISIBLE_DEVICES=-1")
	pipe, err := cmd.StderrPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	stderr := bufio.NewReader(pipe)
	if line, _ := stderr.ReadString('\n'); !strings.Contains(line, "running on the CPU") {
		t.Fatalf("the command said %q", line)
	}
	if err := cmd.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	said, _ := io.ReadAll(stderr)
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != exitError || !strings.Contains(string(said), "interrupted") {
		t.Errorf("the command said %q, and ended with %v", said, err)
	}
}
