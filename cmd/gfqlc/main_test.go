package main

import (
	"errors"
	"os"
	"os/exec"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/gfqlc/gfqlc/internal/crash"
	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/runtime"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"gfqlc": main})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			mode := runtime.CPU
			if testdevice.OnGPU() {
				mode = runtime.GPU
			}
			env.Setenv("GFQLC_DEVICE", string(mode))
			for _, name := range []string{"LD_LIBRARY_PATH", "CUDA_VISIBLE_DEVICES"} { // how the driver finds a GPU
				if value, set := os.LookupEnv(name); set {
					env.Setenv(name, value)
				}
			}
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
	})
}

func TestPanicOfAnotherGoroutineIsAFault(t *testing.T) {
	status := guard(func() error {
		var group crash.Group
		group.Go(func() { panic("a planted fault") })
		group.Wait()
		return nil
	})
	if status != exitFault {
		t.Errorf("the exit status is %d, want %d", status, exitFault)
	}
}

// exits runs a command that must fail in a given way: "exits 2 gfqlc run --nonsense".
func exits(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: exits STATUS COMMAND [ARG...]")
	}
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || strconv.Itoa(exit.ExitCode()) != args[0] {
		ts.Fatalf("got %v, want exit status %s", err, args[0])
	}
}

// need skips a test that lacks a program, except in continuous integration.
func need(t *testing.T, program string) {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil && os.Getenv("CI") == "" {
		t.Skipf("%s is not on the PATH", program)
	}
}
