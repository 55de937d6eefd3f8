package faults

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	goruntime "runtime"
	"strings"
	"testing"
	"time"

	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/driver"
	"github.com/gfqlc/gfqlc/runtime/simt"
)

// childVariable tells a test that it runs in the process which its other run has started.
const childVariable = "GFQLC_FAULTS_CHILD"

func isChild() bool { return os.Getenv(childVariable) != "" }

// A child is the running test once more, in a process of its own.
type child struct {
	*exec.Cmd
	lines *bufio.Scanner
}

func startChild(t *testing.T) child {
	t.Helper()
	self, err := os.Executable()
	succeed(t, err)
	cmd := exec.CommandContext(t.Context(), self, "-test.timeout=1m", "-test.run=^"+strings.ReplaceAll(t.Name(), "/", "$/^")+"$")
	cmd.Env, cmd.Stderr = append(os.Environ(), childVariable+"=1"), os.Stderr
	output, err := cmd.StdoutPipe()
	succeed(t, err)
	succeed(t, cmd.Start())
	return child{cmd, bufio.NewScanner(output)}
}

func (c child) await(t *testing.T, line string) {
	t.Helper()
	for c.lines.Scan() {
		if c.lines.Text() == line {
			return
		}
		t.Log(c.lines.Text())
	}
	t.Fatalf("the child ended without saying %q: %v", line, c.Wait())
}

// runEndless is the part of a child. It tells its parent when the call runs, and when it has stopped.
func runEndless(ctx context.Context, t *testing.T, m mode) {
	g, w := mustLoad(t, m.open(t, 0)), endless[0]
	succeed(t, g.answers(t.Context(), w))
	wait := g.start(ctx, w)
	time.Sleep(headStart)
	fmt.Println("running")
	if err := wait(); !errors.Is(err, context.Canceled) {
		t.Fatalf("the call gave %v", err)
	}
	fmt.Println("stopped")
	succeed(t, errors.Join(g.answers(t.Context(), w), g.isSound(t.Context())))
}

func TestInterruptStopsACall(t *testing.T) {
	if goruntime.GOOS == "windows" {
		t.Skip("one process cannot interrupt another")
	}
	inBothModes(t, func(t *testing.T, m mode) {
		if isChild() {
			ctx, stop := signal.NotifyContext(t.Context(), os.Interrupt)
			defer stop()
			runEndless(ctx, t, m)
			return
		}
		c := startChild(t)
		c.await(t, "running")
		interrupted := time.Now()
		succeed(t, c.Process.Signal(os.Interrupt))
		c.await(t, "stopped")
		checkStopTime(t, "the child's call", time.Since(interrupted))
		c.await(t, "PASS")
		succeed(t, c.Wait())
	})
}

// takeMost allocates so much of a GPU that two processes cannot both have it. CPU devices share no pool.
func takeMost(d driver.Device) (driver.Addr, error) {
	if !d.Info().GPU {
		return d.Alloc(1 << 20)
	}
	return d.Alloc(int(d.Info().Memory / 100 * 55))
}

func TestKilledProcessLeavesTheDeviceFree(t *testing.T) {
	inBothModes(t, func(t *testing.T, m mode) {
		d := testdevice.Driver(t, simt.Options{})
		if isChild() {
			_, err := takeMost(d)
			succeed(t, err)
			runEndless(t.Context(), t, m)
			return
		}
		c := startChild(t)
		c.await(t, "running")
		if testdevice.OnGPU() {
			if _, err := takeMost(d); !errors.Is(err, runtime.ErrOutOfMemory) {
				t.Fatalf("beside the child, most of the memory gave %v", err)
			}
		}
		killed := time.Now()
		succeed(t, c.Process.Kill())
		if c.Wait() == nil {
			t.Fatal("the child ended by itself")
		}
		most, err := takeMost(d)
		for ; err != nil && time.Since(killed) < 5*time.Second; time.Sleep(10 * time.Millisecond) {
			most, err = takeMost(d)
		}
		succeed(t, err)
		t.Logf("the memory was free after %v", time.Since(killed))
		succeed(t, errors.Join(d.Free(most), mustLoad(t, m.open(t, 0)).isSound(t.Context())))
	})
}
