package simt_test

import (
	"encoding/binary"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/runtime/driver"
	"github.com/gfqlc/gfqlc/runtime/simt"
)

const header = ".version 7.0\n.target sm_75\n.address_size 64\n"

// module wraps a body in an entry. The body finds its argument in %base, its place in %t (within the block),
// %b, %lane and %id (within the grid), and the address of word %id of the argument in %mine.
func module(declarations, body string) string {
	return header + declarations + `
.visible .entry main(.param .u64 base)
{
	.reg .pred %p<16>;
	.reg .b16 %h<16>;
	.reg .b32 %r<16>, %t, %b, %lane, %id;
	.reg .b64 %d<16>, %base, %mine;
	ld.param.u64 %base, [base];
	mov.u32 %t, %tid.x;
	mov.u32 %b, %ctaid.x;
	mov.u32 %lane, %laneid;
	mov.u32 %id, %ntid.x;
	mad.lo.u32 %id, %id, %b, %t;
	mad.wide.u32 %mine, %id, 4, %base;
` + body + "\n\tret;\n}\n"
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		check(t, err)
		return value
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t testing.TB, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("got the error %v, want one with %q", err, part)
		}
	}
}

// lineOf returns how errors name the first line of a module that holds some text.
func lineOf(t testing.TB, ptx, text string) string {
	t.Helper()
	before, _, found := strings.Cut(ptx, text)
	if !found {
		t.Fatalf("the module has no %q", text)
	}
	return fmt.Sprintf("PTX line %d", strings.Count(before, "\n")+1)
}

func open(t testing.TB, options simt.Options) driver.Device {
	device := simt.Open(options)
	t.Cleanup(func() { check(t, device.Close()) })
	return device
}

// onEachDevice runs a test on the GPU if that is asked for, and otherwise in both modes of the CPU device.
func onEachDevice(t *testing.T, test func(*testing.T, driver.Device)) {
	if testdevice.OnGPU() {
		test(t, testdevice.Driver(t, simt.Options{}))
		return
	}
	inEachMode(t, test)
}

// announce names the module that a GPU is about to load and run. It bypasses the test's log, which is lost if the
// driver crashes the process.
func announce(t *testing.T) {
	if testdevice.OnGPU() {
		fmt.Fprintln(os.Stderr, "loading and running", t.Name())
	}
}

func inEachMode(t *testing.T, test func(*testing.T, driver.Device)) {
	t.Run("fast", func(t *testing.T) { test(t, open(t, simt.Options{Processors: 4})) })
	t.Run("checking", func(t *testing.T) { test(t, open(t, simt.Options{Processors: 4, Check: true, Seed: 1})) })
}

// runOn launches the entry main with the address of a copy of data, and then updates data.
func runOn(t testing.TB, device driver.Device, ptx string, blocks, threads int, data []byte) error {
	t.Helper()
	kernel := must(device.Load(ptx, "main"))(t)
	stream := must(device.NewStream())(t)
	addr := must(device.Alloc(len(data)))(t)
	check(t, device.Upload(addr, data))
	check(t, stream.Launch(kernel, blocks, threads, uint64(addr)))
	err := stream.Wait()
	check(t, device.Download(data, addr))
	check(t, device.Free(addr))
	check(t, stream.Close())
	check(t, kernel.Unload())
	return err
}

// run launches the entry main on 1,024 zeroed words, and returns them.
func run(t testing.TB, device driver.Device, ptx string, blocks, threads int) ([]uint32, error) {
	t.Helper()
	data, words := make([]byte, 4096), make([]uint32, 1024)
	err := runOn(t, device, ptx, blocks, threads, data)
	must(binary.Decode(data, binary.LittleEndian, words))(t)
	return words, err
}
