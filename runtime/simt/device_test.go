package simt_test

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"unsafe"

	"github.com/gfqlc/gfqlc/runtime/driver"
	"github.com/gfqlc/gfqlc/runtime/simt"
)

func TestFaults(t *testing.T) {
	inEachMode(t, func(t *testing.T, device driver.Device) {
		for code, want := range map[string]string{
			"trap;": "thread 0: trap",
			"mov.u64 %d0, 0; ld.global.u32 %r0, [%d0];":                         "invalid read of 4 bytes at global address 0x0",
			"mov.u64 %d0, -8; st.u64 [%d0], 1;":                                 "invalid write",
			"st.global.u32 [%mine+3720], 1;":                                    "thread 30: out-of-bounds write of 4 bytes",
			"ld.global.u32 %r0, [%mine+3720];":                                  "thread 30: out-of-bounds read of 4 bytes",
			"red.global.add.u32 [%mine+3720], 1;":                               "offset 4096 in an allocation of 4096 bytes",
			"ld.global.u64 %d0, [%mine];":                                       "thread 1: misaligned read",
			"ld.global.v4.u32 {%r0, %r1, %r2, %r3}, [%base+8];":                 "multiple of 16",
			"st.shared.u8 [box+16], 1;":                                         "out-of-bounds write of 1 bytes at shared",
			"ld.shared.u64 %d0, [box+16];":                                      "out-of-bounds read of 8 bytes at shared",
			"ld.shared.u32 %r0, [box+2];":                                       "misaligned read",
			"st.global.u64 [%mine], 1;":                                         "thread 1: misaligned write",
			"ld.local.u32 %r0, [stack+-4];":                                     "at local address",
			"cvta.shared.u64 %d0, box; ld.global.u32 %r0, [%d0];":               "nothing is allocated there",
			"bar.warp.sync 0xffff;":                                             "thread 16: the thread is not in its member mask",
			"setp.lt.u32 %p0, %t, 32; @%p0 barrier.sync 0; barrier.sync 1;":     "deadlock",
			"setp.lt.u32 %p0, %t, 8; @%p0 bar.warp.sync -1; barrier.sync 0;":    "wait for other lanes",
			"mul.wide.u32 %d0, %t, 0x80000000; st.shared.u8 [%d0+0x400000], 1;": "at shared address",
		} {
			// The fault must also end block 0, which spins.
			ptx := module(".shared .align 8 .b8 box[16];", `.local .align 8 .b8 stack[8];
				setp.eq.u32 %p0, %b, 0; spin: @%p0 bra spin;`+"\n"+code)
			_, err := run(t, device, ptx, 2, 64)
			wantError(t, err, want, lineOf(t, ptx, code))
		}
	})
}

// The assembly gives such an access up after its first lanes, and Go makes it again.
func TestLanesOfAnAccessInSeveralPlaces(t *testing.T) {
	ptx := module(".shared .align 4 .b8 near[128]; .global .align 4 .b8 far[128];", `
		cvta.shared.u64 %d0, near; cvta.global.u64 %d1, far;
		setp.lt.u32 %p0, %t, 9; selp.u64 %d0, %base, %d0, %p0;
		setp.lt.u32 %p0, %t, 20; selp.u64 %d0, %d0, %d1, %p0;
		mad.wide.u32 %d0, %t, 4, %d0;
		add.u32 %r0, %t, 100; st.u32 [%d0], %r0;
		ld.u32 %r1, [%d0]; ld.u32 %d0, [%d0];
		cvt.u32.u64 %r2, %d0; add.u32 %r1, %r1, %r2;
		st.global.u32 [%mine+128], %r1;`)
	inEachMode(t, func(t *testing.T, device driver.Device) {
		for _, threads := range []int{32, 25} {
			words := must(run(t, device, ptx, 1, threads))(t)
			for lane := range threads {
				if got, want := words[32+lane], uint32(2*(lane+100)); got != want {
					t.Errorf("lane %d of %d has %d, want %d", lane, threads, got, want)
				}
			}
		}
	})
}

func TestBoundsOfEachArrayAreChecked(t *testing.T) {
	ptx := module(".shared .align 4 .b8 first[6]; .shared .align 4 .b8 second[64];", "st.shared.u32 [second], 1; st.shared.u32 [first+4], 1;")
	_, err := run(t, open(t, simt.Options{Check: true}), ptx, 1, 1)
	wantError(t, err, "offset 4 in `first` of 6 bytes")
}

func TestStreamAfterAFault(t *testing.T) {
	inEachMode(t, func(t *testing.T, device driver.Device) {
		kernel := must(device.Load(module("", "red.global.add.u32 [%base], 1;"), "main"))(t)
		stream, live, freed := must(device.NewStream())(t), must(device.Alloc(4))(t), must(device.Alloc(4))(t)
		check(t, device.Upload(live, make([]byte, 4)))
		check(t, device.Free(freed))
		for _, addr := range []driver.Addr{live, freed, live} {
			check(t, stream.Launch(kernel, 1, 1, uint64(addr)))
		}
		wantError(t, stream.Wait(), "nothing is allocated there")
		idle, err := stream.Idle()
		if wantError(t, err, "main"); !idle {
			t.Error("the stream is not idle")
		}
		check(t, stream.Launch(kernel, 10, 10, uint64(live)))
		check(t, stream.Wait())
		count := make([]byte, 1)
		if check(t, device.Download(count, live)); count[0] != 101 {
			t.Errorf("%d threads ran, want those of the first launch and the last", count[0])
		}
	})
}

func TestMisuse(t *testing.T) {
	device := simt.Open(simt.Options{Threads: 100})
	kernel, stream, addr := must(device.Load(module("", ""), "main"))(t), must(device.NewStream())(t), must(device.Alloc(10))(t)
	if kernel.Threads() != 128 || device.Info().Processors < 2 {
		t.Errorf("the device has %d threads and %+v", kernel.Threads(), device.Info())
	}
	if _, err := device.Alloc(math.MaxInt); !errors.Is(err, driver.ErrOutOfMemory) {
		t.Errorf("a huge allocation gave %v", err)
	}
	wantError(t, stream.Launch(kernel, 1, 1025, 0), "1025 threads")
	wantError(t, stream.Launch(kernel, 0, 32, 0), "0 blocks")
	wantError(t, stream.Launch(kernel, 1, 32), "takes 1 arguments")
	wantError(t, stream.Launch(nil, 1, 32, 0), "not loaded on this device")
	wantError(t, device.Upload(addr+8, make([]byte, 3)), "not within one allocation")
	wantError(t, device.Free(addr+1), "no such allocation")
	wantError(t, device.FreeMapped(driver.Mapped{Addr: addr}), "no such allocation")
	check(t, kernel.Unload())
	wantError(t, stream.Launch(kernel, 1, 32, 0), "unloaded")
	check(t, device.Close())
	wantError(t, device.Free(addr), "closed")
	_, err := device.Load(module("", ""), "main")
	wantError(t, err, "closed")
}

func TestAllocationsStayApart(t *testing.T) {
	device, owner := open(t, simt.Options{}), map[driver.Addr]byte{}
	for i := range 5000 {
		addr := must(device.Alloc(1))(t)
		if _, taken := owner[addr]; taken || addr%256 != 0 {
			t.Fatalf("allocation %d is at %#x", i, addr)
		}
		if check(t, device.Upload(addr, []byte{byte(i)})); i%4 == 0 {
			owner[addr] = byte(i)
		} else {
			check(t, device.Free(addr))
		}
	}
	for addr, want := range owner {
		got := []byte{0}
		if check(t, device.Download(got, addr)); got[0] != want {
			t.Fatalf("%#x holds %d, want %d", addr, got[0], want)
		}
	}
}

// echo answers request n, in word 0, by doubling word 2 into word 3 and setting word 1 to n.
// The blocks take turns, so each access of the payload is ordered only through the host.
var echo = module("", `
	setp.ne.u32 %p0, %t, 0; @%p0 exit;
	mov.u32 %r3, %nctaid.x; add.u32 %r0, %b, 1;
poll: nanosleep.u32 100; ld.relaxed.sys.u32 %r1, [%base];
	setp.eq.u32 %p0, %r1, -1; @%p0 exit;
	setp.ne.u32 %p0, %r1, %r0; @%p0 bra poll;
	fence.acq_rel.sys; ld.u32 %r2, [%base+8]; add.u32 %r2, %r2, %r2; st.u32 [%base+12], %r2;
	st.release.sys.u32 [%base+4], %r0;
	add.u32 %r0, %r0, %r3; bra poll;`)

func TestMappedMemoryIsLive(t *testing.T) {
	inEachMode(t, func(t *testing.T, device driver.Device) {
		mapped, stream := must(device.AllocMapped(16))(t), must(device.NewStream())(t)
		clear(mapped.Host)
		words := (*[4]uint32)(unsafe.Pointer(&mapped.Host[0]))
		check(t, stream.Launch(must(device.Load(echo, "main"))(t), 4, 64, uint64(mapped.Addr)))
		for n := uint32(1); n <= 40; n++ {
			words[2] = 1000 + n
			for atomic.StoreUint32(&words[0], n); atomic.LoadUint32(&words[1]) != n; runtime.Gosched() {
				if idle, err := stream.Idle(); idle {
					t.Fatalf("the kernel ended early, with %v", err)
				}
			}
			if words[3] != 2*(1000+n) {
				t.Fatalf("request %d got %d", n, words[3])
			}
		}
		atomic.StoreUint32(&words[0], math.MaxUint32)
		check(t, stream.Wait())
		check(t, device.FreeMapped(mapped))
	})
}

func TestStreamsShareAKernel(t *testing.T) {
	inEachMode(t, func(t *testing.T, device driver.Device) {
		kernel := must(device.Load(module("", `
			atom.global.add.u32 %r0, [%base], 1; div.u32 %r1, %r0, 32; mad.wide.u32 %d0, %r1, 4, %base;
			shf.l.wrap.b32 %r1, 0, 1, %r0; red.global.xor.b32 [%d0+4], %r1;`), "main"))(t)
		const streams, launches, blocks, threads = 4, 20, 5, 40
		data := make([]byte, 4+streams*launches*blocks*threads/8)
		addr := must(device.Alloc(len(data)))(t)
		check(t, device.Upload(addr, make([]byte, len(data))))
		var running sync.WaitGroup
		for range streams {
			stream := must(device.NewStream())(t)
			running.Go(func() {
				var err error
				for range launches {
					err = errors.Join(err, stream.Launch(kernel, blocks, threads, uint64(addr)))
				}
				if err = errors.Join(err, stream.Wait()); err != nil {
					t.Error(err)
				}
			})
		}
		running.Wait()
		check(t, device.Download(data, addr))
		for i, tickets := range data[4:] {
			if tickets != 0xff {
				t.Fatalf("not every ticket from %d to %d was drawn once", 8*i, 8*i+7)
			}
		}
	})
}

// manyRegisters is a loop around n conditionals, each with registers of its own.
func manyRegisters(n int) string {
	var body strings.Builder
	fmt.Fprintf(&body, ".reg .b32 %%v<%d>; .reg .pred %%q<%d>; mov.u32 %%r0, 0; mov.u32 %%r1, 2;\ntop:\n", 3*n, n)
	for i := range n {
		fmt.Fprintf(&body, "\tadd.u32 %%v%[2]d, %%id, %[5]d;\n\tsetp.lt.u32 %%q%[1]d, %%v%[2]d, 16;\n\t@%%q%[1]d bra skip%[1]d;\n"+
			"\tand.b32 %%v%[3]d, %%v%[2]d, 1;\n\tadd.u32 %%v%[4]d, %%v%[3]d, %%r0;\n\tmov.u32 %%r0, %%v%[4]d;\nskip%[1]d:\n", i, 3*i, 3*i+1, 3*i+2, i%2)
	}
	return module("", body.String()+"sub.u32 %r1, %r1, 1; setp.ne.u32 %p0, %r1, 0; @%p0 bra top; st.global.u32 [%mine], %r0;")
}

func TestRegistersAreReused(t *testing.T) {
	inEachMode(t, func(t *testing.T, device driver.Device) {
		ptx := manyRegisters(1000)
		if size := simt.FileSize(must(device.Load(ptx, "main"))(t)); size > 32*256 {
			t.Errorf("a warp's registers take %d bytes", size)
		}
		if got := must(run(t, device, ptx, 1, 32))(t); got[3] != 0 || got[20] != 1000 {
			t.Errorf("the sums are %d and %d", got[3], got[20])
		}
	})
}
