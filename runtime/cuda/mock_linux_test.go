//go:build (amd64 || arm64) && !nocuda

package cuda

import (
	"cmp"
	"errors"
	"slices"
	"sync"
	"syscall"
	"testing"
	"unsafe"

	"github.com/ebitengine/purego"
)

// The mock's handles.
const (
	mockDevice   = 3
	mockContext  = 0xC0_0000_0000
	mockModule   = 0xD0_0000_0000
	mockFunction = 0xE0_0000_0000
	mockStream   = 0xF0_0000_0000
	mockMemory   = 0x7000_0000_0000
	mockMapped   = 0x7100_0000_0000
)

// mock plays the driver behind real C function pointers, with the signatures and constants of cuda.h.
type mock struct {
	version, threads int32
	attributes       map[int32]int32
	// failures holds the code that a function returns in place of its work.
	failures map[string]uint32

	// pushed has each thread's stack of contexts.
	pushed map[int][]uint64
	// own is the context that the caller has made current, below that stack.
	own      uint64
	calls    []string
	memory   [64]byte
	launches [][]uint64
}

var (
	// mu guards active, which receives the calls. Callbacks are never freed, so all tests share one set.
	mu     sync.Mutex
	active *mock

	errorName, errorText = []byte("CUDA_ERROR_MOCK\x00"), []byte("it failed\x00")
)

const (
	invalidValue   = 1
	invalidContext = 201
	invalidPTX     = 218
	notFound       = 500
)

func text(p *byte) string {
	n := 0
	for unsafe.Slice(p, n+1)[n] != 0 {
		n++
	}
	return string(unsafe.Slice(p, n))
}

// plain runs the body of a function that needs no context, and which reports whether its arguments were right.
func plain(name string, body func(m *mock) bool) uint64 {
	const garbage = 0xDEAD << 32 // a C function that returns an int leaves the upper half undefined
	mu.Lock()
	defer mu.Unlock()
	active.calls = append(active.calls, name)
	if code := active.failures[name]; code != 0 {
		return garbage | uint64(code)
	}
	if !body(active) {
		return garbage | invalidValue
	}
	return garbage
}

// bound is plain for a function that needs the device's context: the caller's own, or else the primary one.
func bound(name string, body func(m *mock) bool) uint64 {
	mu.Lock()
	stack := active.pushed[syscall.Gettid()]
	current := len(stack) > 0 && stack[len(stack)-1] == cmp.Or(active.own, mockContext)
	mu.Unlock()
	if !current {
		return invalidContext
	}
	return plain(name, body)
}

// restack changes the calling thread's stack of contexts. It is left out of the calls, since it surrounds them all.
func restack(name string, change func([]uint64) []uint64) uint64 {
	mu.Lock()
	defer mu.Unlock()
	if active.failures[name] == 0 {
		active.pushed[syscall.Gettid()] = change(active.pushed[syscall.Gettid()])
	}
	return uint64(active.failures[name])
}

func set[T any](p *T, v T) bool {
	*p = v
	return true
}

func loadModule(module *uint64, image *byte, count uint32, options *int32, values *[2]uintptr) uint64 {
	if text(image) != "good" && text(image) != probePTX && count == 2 && slices.Equal(unsafe.Slice(options, 2), []int32{5, 6}) {
		log := *(**byte)(unsafe.Pointer(&values[0]))
		copy(unsafe.Slice(log, values[1]), "ptxas line 1; fatal\n\x00")
		return invalidPTX
	}
	return bound("load", func(*mock) bool { return set(module, mockModule) })
}

func launchKernel(f uint64, gx, gy, gz, bx, by, bz, shared, stream uint64, params *[3]*uint64, extra uint64) uint64 {
	return bound("launch", func(m *mock) bool {
		m.launches = append(m.launches, []uint64{gx, bx, *params[0], *params[1], *params[2]})
		return f == mockFunction && gy*gz*by*bz == 1 && shared == 0 && stream == mockStream && extra == 0
	})
}

var mockFunctions = map[string]any{
	"cuInit":             func(flags uint32) uint64 { return plain("init", func(*mock) bool { return flags == 0 }) },
	"cuDriverGetVersion": func(v *int32) uint64 { return plain("version", func(m *mock) bool { return set(v, m.version) }) },
	"cuGetErrorName": func(_ uint32, p **byte) uint64 {
		return plain("name", func(*mock) bool { return set(p, &errorName[0]) })
	},
	"cuGetErrorString": func(_ uint32, p **byte) uint64 {
		return plain("text", func(*mock) bool { return set(p, &errorText[0]) })
	},
	"cuDeviceGetCount": func(n *int32) uint64 { return plain("count", func(*mock) bool { return set(n, 1) }) },
	"cuDeviceGet": func(d *int32, ordinal int32) uint64 {
		return plain("get", func(*mock) bool { return ordinal == 0 && set(d, mockDevice) })
	},
	"cuDeviceGetName": func(name *byte, size, d int32) uint64 {
		return plain("model", func(*mock) bool { return d == mockDevice && copy(unsafe.Slice(name, size), "Mock H\x00junk") > 0 })
	},
	"cuDeviceGetAttribute": func(v *int32, which, d int32) uint64 {
		return plain("attribute", func(m *mock) bool { return d == mockDevice && set(v, m.attributes[which]) })
	},
	"cuDeviceTotalMem_v2": func(bytes *uint64, d int32) uint64 {
		return plain("total", func(*mock) bool { return d == mockDevice && set(bytes, 80<<30) })
	},
	"cuDevicePrimaryCtxRetain": func(c *uint64, d int32) uint64 {
		return plain("retain", func(*mock) bool { return d == mockDevice && set(c, mockContext) })
	},
	"cuDevicePrimaryCtxRelease_v2": func(d int32) uint64 { return plain("release", func(*mock) bool { return d == mockDevice }) },
	"cuCtxGetCurrent":              func(c *uint64) uint64 { return plain("current", func(m *mock) bool { return set(c, m.own) }) },
	"cuCtxGetDevice":               func(d *int32) uint64 { return plain("its device", func(*mock) bool { return set(d, mockDevice) }) },
	"cuCtxPushCurrent_v2": func(c uint64) uint64 {
		return restack("push", func(stack []uint64) []uint64 { return append(stack, c) })
	},
	"cuCtxPopCurrent_v2": func(*uint64) uint64 {
		return restack("pop", func(stack []uint64) []uint64 { return stack[:len(stack)-1] })
	},
	"cuModuleLoadDataEx": loadModule,
	"cuModuleGetFunction": func(f *uint64, module uint64, name *byte) uint64 {
		if text(name) != "entry" && text(name) != "probe" {
			return notFound
		}
		return bound("function", func(*mock) bool { return module == mockModule && set(f, mockFunction) })
	},
	"cuModuleUnload": func(module uint64) uint64 { return bound("unload", func(*mock) bool { return module == mockModule }) },
	"cuFuncGetAttribute": func(v *int32, which int32, f uint64) uint64 {
		return bound("threads", func(m *mock) bool { return which == 0 && f == mockFunction && set(v, m.threads) })
	},
	"cuMemAlloc_v2": func(addr *uint64, size uint64) uint64 {
		return bound("alloc", func(*mock) bool { return size > 0 && set(addr, mockMemory) })
	},
	"cuMemFree_v2": func(addr uint64) uint64 { return bound("free", func(*mock) bool { return addr == mockMemory }) },
	"cuMemHostAlloc": func(p **byte, size uint64, flags uint32) uint64 {
		return bound("host alloc", func(m *mock) bool { return size > 0 && flags == 2 && set(p, &m.memory[0]) })
	},
	"cuMemHostGetDevicePointer_v2": func(addr *uint64, p *byte, flags uint32) uint64 {
		return bound("map", func(m *mock) bool { return p == &m.memory[0] && flags == 0 && set(addr, mockMapped) })
	},
	"cuMemFreeHost": func(p *byte) uint64 { return bound("host free", func(m *mock) bool { return p == &m.memory[0] }) },
	"cuMemcpyHtoD_v2": func(to uint64, from *byte, size uint64) uint64 {
		return bound("upload", func(m *mock) bool { return copy(m.memory[to-mockMemory:], unsafe.Slice(from, size)) > 0 })
	},
	"cuMemcpyDtoH_v2": func(to *byte, from, size uint64) uint64 {
		return bound("download", func(m *mock) bool { return copy(unsafe.Slice(to, size), m.memory[from-mockMemory:]) > 0 })
	},
	"cuStreamCreate": func(s *uint64, flags uint32) uint64 {
		return bound("stream", func(*mock) bool { return flags == 1 && set(s, mockStream) })
	},
	"cuStreamQuery": func(s uint64) uint64 { return bound("query", func(*mock) bool { return s == mockStream }) },
	"cuStreamSynchronize": func(s uint64) uint64 {
		if s == 0 {
			return bound("finish", func(*mock) bool { return true })
		}
		return bound("wait", func(*mock) bool { return s == mockStream })
	},
	"cuStreamDestroy_v2": func(s uint64) uint64 { return bound("destroy", func(*mock) bool { return s == mockStream }) },
	"cuLaunchKernel":     launchKernel,
}

var mockAPI = sync.OnceValues(func() (*api, error) {
	return resolve(func(symbol string) (uintptr, error) {
		if f, ok := mockFunctions[symbol]; ok {
			return purego.NewCallback(f), nil
		}
		return 0, errors.New("undefined symbol")
	})
})

// newMock makes a recent GPU the active one. The test fails if it leaves any thread in another context than it was.
func newMock(t *testing.T) (*mock, *api) {
	t.Helper()
	a, err := mockAPI()
	if err != nil {
		t.Fatal(err)
	}
	mu.Lock()
	defer mu.Unlock()
	active = &mock{
		version: 13000, threads: 1024, attributes: map[int32]int32{16: 132, 19: 1, 75: 9, 76: 0},
		failures: map[string]uint32{}, pushed: map[int][]uint64{},
	}
	m := active
	t.Cleanup(func() {
		for thread, stack := range m.pushed {
			if len(stack) > 0 {
				t.Errorf("thread %d was left with the contexts %#x", thread, stack)
			}
		}
	})
	return m, a
}

// expect checks the calls since the last expect.
func (m *mock) expect(t *testing.T, calls ...string) {
	t.Helper()
	if !slices.Equal(m.calls, calls) {
		t.Errorf("the driver got %q, want %q", m.calls, calls)
	}
	m.calls = nil
}
