package cuda

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/gfqlc/gfqlc/runtime/driver"
)

func (a *api) check(f function, code result) error {
	if code == success {
		return nil
	}
	err := &callError{function: f, code: code, name: fmt.Sprintf("error %d", code)}
	if name := a.describe(cuGetErrorName, code); name != "" {
		err.name = name
	}
	err.text = a.describe(cuGetErrorString, code)
	return err
}

// describe returns one of the driver's texts for a code, or "".
func (a *api) describe(f function, code result) string {
	var text *byte
	if a.try(f, uintptr(code), uintptr(unsafe.Pointer(&text))) != success || text == nil {
		return ""
	}
	length := 0
	for *(*byte)(unsafe.Add(unsafe.Pointer(text), length)) != 0 {
		length++
	}
	return string(unsafe.Slice(text, length))
}

// callError is a failure that the driver reported.
type callError struct {
	function   function
	code       result
	name, text string
}

func (e *callError) Error() string {
	message := symbols[e.function] + ": " + e.name
	if e.text != "" {
		message += " (" + e.text + ")"
	}
	if e.Is(driver.ErrDeviceLost) {
		message += "; this process can no longer use the GPU, and must be started again"
	}
	return message
}

func (e *callError) Is(target error) bool {
	return target == driver.ErrOutOfMemory && e.code == errorOutOfMemory ||
		target == driver.ErrDeviceLost && slices.Contains(sticky, e.code)
}

// sticky has the codes that end a context. Of most, cuda.h says that the process must be terminated and relaunched.
// The two uncorrectable errors say only that memory is corrupt, and the graph may lie in it.
var sticky = []result{
	214, // ECC_UNCORRECTABLE
	220, // NVLINK_UNCORRECTABLE
	226, // CONTAINED
	700, // ILLEGAL_ADDRESS
	702, // LAUNCH_TIMEOUT
	709, // CONTEXT_IS_DESTROYED
	710, // ASSERT
	714, // HARDWARE_STACK_ERROR
	715, // ILLEGAL_INSTRUCTION
	716, // MISALIGNED_ADDRESS
	717, // INVALID_ADDRESS_SPACE
	718, // INVALID_PC
	719, // LAUNCH_FAILED
	721, // TENSOR_MEMORY_LEAK
	810, // MPS_CLIENT_TERMINATED
	911, // EXTERNAL_DEVICE
}
