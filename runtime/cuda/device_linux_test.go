//go:build (amd64 || arm64) && !nocuda

package cuda

import (
	"errors"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/ebitengine/purego"

	"github.com/gfqlc/gfqlc/runtime/driver"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func succeed(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got the error %v, want one that says %q", err, text)
	}
}

func openMock(t *testing.T) (*mock, driver.Device) {
	t.Helper()
	m, a := newMock(t)
	d := must(open(a, 0))
	m.calls = nil
	return m, d
}

func TestOpenAndClose(t *testing.T) {
	m, d := openMock(t)
	if want := (driver.Info{Name: "Mock H", GPU: true, Processors: 132, Memory: 80 << 30}); d.Info() != want {
		t.Errorf("got %+v", d.Info())
	}
	succeed(t, d.Close(), d.Close())
	_, err := d.Alloc(1)
	wantError(t, err, "closed")
	m.expect(t, "release")
}

func TestOpenSaysWhatIsWrong(t *testing.T) {
	for text, spoil := range map[string]func(*mock){
		"cuInit: CUDA_ERROR_MOCK (it failed)": func(m *mock) { m.failures["init"] = 100 },
		"cuInit: error 100":                   func(m *mock) { m.failures["init"], m.failures["name"] = 100, 1 },
		"it supports CUDA 10.2":               func(m *mock) { m.version = 10020 },
		"compute capability is 7.0":           func(m *mock) { m.attributes[75] = 7 },
		"cannot map host memory":              func(m *mock) { m.attributes[19] = 0 },
	} {
		m, a := newMock(t)
		spoil(m)
		_, err := open(a, 0)
		wantError(t, err, text)
	}
	_, err := resolve(func(string) (uintptr, error) { return 0, errors.New("undefined symbol") })
	wantError(t, err, "too old")
}

func TestAdoptedContextStaysTheCallers(t *testing.T) {
	m, a := newMock(t)
	_, err := adopt(a, nil)
	wantError(t, err, "no context is current")

	m.own = mockContext + 1
	d := must(adopt(a, nil))
	if d.Info().Name != "Mock H" || slices.Contains(m.calls, "retain") {
		t.Errorf("got %+v after %q", d.Info(), m.calls)
	}
	m.calls, m.failures["free"] = nil, invalidValue
	wantError(t, d.Free(must(d.Alloc(1))), "cuMemFree")
	m.expect(t, "alloc", "free", "name", "text")

	m.failures["push"] = invalidContext
	_, err = d.Alloc(1)
	wantError(t, err, "cuCtxPushCurrent")
	succeed(t, d.Close())
	m.expect(t, "name", "text")

	m.attributes[75] = 7
	_, err = adopt(a, nil)
	wantError(t, err, "compute capability is 7.0")
}

func TestMemory(t *testing.T) {
	m, d := openMock(t)
	addr, got := must(d.Alloc(0)), make([]byte, 5)
	succeed(t, d.Upload(addr+1, []byte("data")), d.Upload(addr+2, []byte{0, 0}), d.Download(got, addr), d.Free(addr))
	succeed(t, d.Upload(addr, nil), d.Download(nil, addr))
	if string(got) != "\x00d\x00\x00a" {
		t.Errorf("read back %q", got)
	}
	m.expect(t, "alloc", "upload", "finish", "upload", "finish", "download", "free")

	for _, size := range []int{0, 16} {
		mapped := must(d.AllocMapped(size))
		if len(mapped.Host) != size || mapped.Addr != mockMapped {
			t.Errorf("got %+v", mapped)
		}
		succeed(t, d.FreeMapped(mapped))
		m.expect(t, "host alloc", "map", "host free")
	}

	m.failures["alloc"], m.failures["map"] = 2, invalidValue
	if _, err := d.Alloc(1); !errors.Is(err, driver.ErrOutOfMemory) {
		t.Errorf("got %v", err)
	}
	m.calls = nil
	if _, err := d.AllocMapped(1); err == nil || errors.Is(err, driver.ErrOutOfMemory) {
		t.Errorf("got %v", err)
	}
	m.expect(t, "host alloc", "map", "name", "text", "host free")
}

func TestLoad(t *testing.T) {
	m, d := openMock(t)
	for allowed, want := range map[int32]int{1024: 1024, 2048: 1024, 650: 640} {
		m.threads = allowed
		k := must(d.Load("good", "entry"))
		if succeed(t, k.Unload()); k.Threads() != want {
			t.Errorf("a function that allows %d threads got %d", allowed, k.Threads())
		}
		m.expect(t, "load", "function", "threads", "unload")
	}
	_, err := d.Load("good", "other")
	wantError(t, err, "entry other: cuModuleGetFunction")
	m.expect(t, "load", "name", "text", "unload")
	_, err = d.Load("bad", "entry")
	wantError(t, err, "cuModuleLoadDataEx: CUDA_ERROR_MOCK (it failed)\nptxas line 1; fatal")
}

func TestProbe(t *testing.T) {
	m, d := openMock(t)
	succeed(t, Probe(d))
	m.expect(t, "load", "function", "threads", "unload")
	const compilerNotFound, compilationDisabled = 221, 223
	for _, m.failures["load"] = range []uint32{compilerNotFound, compilationDisabled} {
		wantError(t, Probe(d), "cannot compile PTX: cuModuleLoadDataEx")
	}
}

func TestLostDeviceHasAClass(t *testing.T) {
	m, d := openMock(t)
	s := must(d.NewStream())
	for code, lost := range map[uint32]bool{1: false, 2: false, 218: false, 701: false, 214: true, 700: true, 702: true, 719: true} {
		for _, step := range []string{"wait", "push"} {
			m.failures = map[string]uint32{step: code}
			err := s.Wait()
			if errors.Is(err, driver.ErrDeviceLost) != lost || strings.Contains(err.Error(), "started again") != lost {
				t.Errorf("code %d of %s gave %v", code, step, err)
			}
		}
	}
}

func TestLoadCubin(t *testing.T) {
	m, d := openMock(t)
	loader := d.(driver.CubinLoader)
	if got := loader.Capability(); got != 90 {
		t.Errorf("the capability is %d", got)
	}
	succeed(t, must(loader.LoadCubin("good\x00\x01", "entry")).Unload())
	m.expect(t, "load", "function", "threads", "unload")
}

func TestStream(t *testing.T) {
	m, d := openMock(t)
	k, s := must(d.Load("good", "entry")), must(d.NewStream())
	m.calls = nil
	succeed(t, s.Launch(k, 132, 1024, 1<<40, 2, 3), s.Launch(k, 1, 32, 4, 5, 6), s.Wait(), s.Close())
	m.expect(t, "launch", "launch", "wait", "destroy")
	if want := [][]uint64{{132, 1024, 1 << 40, 2, 3}, {1, 32, 4, 5, 6}}; !reflect.DeepEqual(m.launches, want) {
		t.Errorf("launched %v", m.launches)
	}
	const notReady, illegalAddress = 600, 700
	for _, code := range []uint32{0, notReady, illegalAddress} {
		m.failures["query"] = code
		if idle, err := s.Idle(); idle != (code != notReady) || (err != nil) != (code == illegalAddress) {
			t.Errorf("code %d gave %v, %v", code, idle, err)
		}
	}
	wantError(t, s.Launch(&kernel{}, 1, 32), "another device")
}

func TestContextFollowsGoroutines(t *testing.T) {
	_, d := openMock(t)
	k := must(d.Load("good", "entry"))
	var callers sync.WaitGroup
	for range 8 {
		callers.Go(func() {
			s := must(d.NewStream())
			for range 50 {
				if err := s.Launch(k, 1, 32, 1, 2, 3); err != nil {
					t.Error(err)
				}
				runtime.Gosched()
			}
		})
	}
	callers.Wait()
}

// idleLaunch returns a launch through a C function that returns 0 at once. The mock's callbacks would allocate.
func idleLaunch(t testing.TB) func() {
	t.Helper()
	libc, err := purego.Dlopen("libc.so.6", purego.RTLD_NOW)
	if err != nil {
		t.Skip(err)
	}
	abs := must(purego.Dlsym(libc, "abs"))
	d := &device{api: &api{cuCtxPushCurrent: abs, cuCtxPopCurrent: abs, cuLaunchKernel: abs}}
	s, k, args := &stream{device: d}, &kernel{device: d}, make([]uint64, 3)
	return func() {
		if err := s.Launch(k, 1, 32, args...); err != nil {
			t.Fatal(err)
		}
	}
}

func TestLaunchAllocatesNothing(t *testing.T) {
	// The race detector makes purego's pool drop a quarter of its items, which the average rounds away.
	if allocations := testing.AllocsPerRun(1000, idleLaunch(t)); allocations != 0 {
		t.Errorf("a launch makes %v allocations", allocations)
	}
}

// BenchmarkLaunch times what this package adds to the driver's own work.
func BenchmarkLaunch(b *testing.B) {
	launch := idleLaunch(b)
	for b.Loop() {
		launch()
	}
}
