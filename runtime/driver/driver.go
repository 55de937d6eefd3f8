// Package driver is the seam between the runtime and something that executes PTX.
// The packages cuda and simt implement it.
package driver

import "errors"

// ErrOutOfMemory is wrapped by an allocation that fails for lack of room.
var ErrOutOfMemory = errors.New("out of device memory")

// ErrDeviceLost is wrapped by a failure that all later work on the device will meet too.
var ErrDeviceLost = errors.New("the device is lost")

// Addr is an address as kernels see it.
type Addr uint64

// Device is one processor with its memory. Its methods may be called from any goroutine, also at once.
// Every allocation is aligned to 256 bytes, and its contents start undefined.
type Device interface {
	Info() Info
	// Load compiles a PTX module and returns one of its entries.
	Load(ptx, entry string) (Kernel, error)
	NewStream() (Stream, error)

	Alloc(bytes int) (Addr, error)
	Free(Addr) error
	// AllocMapped returns host memory that kernels can reach while they run.
	AllocMapped(bytes int) (Mapped, error)
	FreeMapped(Mapped) error

	// Upload and Download have taken effect when they return.
	Upload(to Addr, data []byte) error
	Download(data []byte, from Addr) error

	// Close releases the device. No launch may be running.
	Close() error
}

// CubinLoader is a [Device] that also takes machine code, which it need not compile.
type CubinLoader interface {
	// Capability returns the compute capability, as 90 for 9.0.
	Capability() int
	// LoadCubin is Load for a whole image from ptxas. Refusing one does not harm the device.
	LoadCubin(image, entry string) (Kernel, error)
}

// Info describes a device.
type Info struct {
	Name string
	// GPU is false for a device that runs on the host's processors.
	GPU bool
	// Processors is the number of blocks that can surely run at once.
	Processors int
	// Memory is the device's memory in bytes.
	Memory int64
}

// Mapped is one piece of memory as the host and as kernels see it.
type Mapped struct {
	Host []byte
	Addr Addr
}

// Kernel is a loaded entry.
type Kernel interface {
	// Threads returns the block size that suits the kernel on its device, a multiple of 32.
	Threads() int
	Unload() error
}

// Stream runs launches one after another. It is used by one goroutine at a time.
type Stream interface {
	// Launch starts a kernel whose parameters are all 64 bits wide, and does not wait for it.
	Launch(kernel Kernel, blocks, threads int, args ...uint64) error
	// Idle reports whether every launch has ended, with the error of one that failed.
	Idle() (bool, error)
	// Wait blocks until the stream is idle.
	Wait() error
	Close() error
}
