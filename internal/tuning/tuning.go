// Package tuning holds the settings of a runtime device, including those that only tests and benchmarks change.
// A runtime.Option is a function of Settings, so any package of this module can write one.
//
// It is gfqlc's own and no API.
package tuning

import (
	"context"
	"time"

	"github.com/gfqlc/gfqlc/runtime/driver"
)

// DefaultSolo is the abi.RequestSolo of a call.
const DefaultSolo = 2

// Settings configure a device. A zero takes the default, except in Solo and OpenGPU.
type Settings struct {
	Mode                         string
	Driver                       driver.Device
	MemoryLimit, CallMemoryLimit int64
	// GPU is nil unless one has been chosen.
	GPU  *int
	Hook func(context.Context, Call)
	// Resident is nil unless the device is in resident mode.
	Resident *Resident

	// OpenGPU holds a function that opens the chosen one before any option runs.
	OpenGPU func() (driver.Device, error)
	// Arena, Heap and Output are the sizes in bytes that those regions start with.
	Arena, Heap, Output int
	// Window is the abi.RequestWindow that each call starts with.
	Window int
	// Solo is abi.RequestSolo. It holds DefaultSolo before any option runs.
	Solo int
	// Blocks and Threads give the shape of each launch.
	Blocks, Threads int
	// AlwaysMerge has every graph built by kernels, as only large ones on a GPU otherwise are.
	AlwaysMerge bool
	// Observe is told of each call that reached the device, on the caller's goroutine.
	Observe func(Stats)
}

// Resident is runtime.Resident.
type Resident struct {
	Coordinators, Processors int
	Idle                     time.Duration
	// Lease is how long one launch of the kernel stays. That has no end if it is negative, or by default on the CPU.
	Lease time.Duration
}

// Call is runtime.CallInfo.
type Call struct {
	Query                     string
	Duration, Queued, Loading time.Duration
	Rows                      int
	Reruns                    int
	Resident                  bool
	Err                       error
}

// Stats describe one call.
type Stats struct {
	// Solo and Posted count the tasks of the last launch that the coordinator ran itself and that it queued.
	Solo, Posted int
	// Reruns counts the launches before the last, each of which asked for more memory.
	Reruns int
}
