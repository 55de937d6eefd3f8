package cuda

import "fmt"

// function is one function of the driver API. Each takes only integers and pointers, and returns a CUresult.
type function int

const (
	cuInit function = iota
	cuDriverGetVersion
	cuGetErrorName
	cuGetErrorString
	cuDeviceGetCount
	cuDeviceGet
	cuDeviceGetName
	cuDeviceGetAttribute
	cuDeviceTotalMem
	cuDevicePrimaryCtxRetain
	cuDevicePrimaryCtxRelease
	cuCtxGetCurrent
	cuCtxGetDevice
	cuCtxPushCurrent
	cuCtxPopCurrent
	cuModuleLoadDataEx
	cuModuleGetFunction
	cuModuleUnload
	cuFuncGetAttribute
	cuMemAlloc
	cuMemFree
	cuMemHostAlloc
	cuMemHostGetDevicePointer
	cuMemFreeHost
	cuMemcpyHtoD
	cuMemcpyDtoH
	cuStreamCreate
	cuStreamQuery
	cuStreamSynchronize
	cuStreamDestroy
	cuLaunchKernel
	functions
)

// symbols has the names that cuda.h gives the functions. Without _v2 several take 32-bit sizes and addresses.
var symbols = [functions]string{
	cuInit:                    "cuInit",
	cuDriverGetVersion:        "cuDriverGetVersion",
	cuGetErrorName:            "cuGetErrorName",
	cuGetErrorString:          "cuGetErrorString",
	cuDeviceGetCount:          "cuDeviceGetCount",
	cuDeviceGet:               "cuDeviceGet",
	cuDeviceGetName:           "cuDeviceGetName",
	cuDeviceGetAttribute:      "cuDeviceGetAttribute",
	cuDeviceTotalMem:          "cuDeviceTotalMem_v2",
	cuDevicePrimaryCtxRetain:  "cuDevicePrimaryCtxRetain",
	cuDevicePrimaryCtxRelease: "cuDevicePrimaryCtxRelease_v2",
	cuCtxGetCurrent:           "cuCtxGetCurrent",
	cuCtxGetDevice:            "cuCtxGetDevice",
	cuCtxPushCurrent:          "cuCtxPushCurrent_v2",
	cuCtxPopCurrent:           "cuCtxPopCurrent_v2",
	cuModuleLoadDataEx:        "cuModuleLoadDataEx",
	cuModuleGetFunction:       "cuModuleGetFunction",
	cuModuleUnload:            "cuModuleUnload",
	cuFuncGetAttribute:        "cuFuncGetAttribute",
	cuMemAlloc:                "cuMemAlloc_v2",
	cuMemFree:                 "cuMemFree_v2",
	cuMemHostAlloc:            "cuMemHostAlloc",
	cuMemHostGetDevicePointer: "cuMemHostGetDevicePointer_v2",
	cuMemFreeHost:             "cuMemFreeHost",
	cuMemcpyHtoD:              "cuMemcpyHtoD_v2",
	cuMemcpyDtoH:              "cuMemcpyDtoH_v2",
	cuStreamCreate:            "cuStreamCreate",
	cuStreamQuery:             "cuStreamQuery",
	cuStreamSynchronize:       "cuStreamSynchronize",
	cuStreamDestroy:           "cuStreamDestroy_v2",
	cuLaunchKernel:            "cuLaunchKernel",
}

// Constants of cuda.h.
const (
	deviceMultiprocessorCount = 16
	deviceCanMapHostMemory    = 19
	deviceCapabilityMajor     = 75
	deviceCapabilityMinor     = 76

	funcMaxThreadsPerBlock = 0

	jitErrorLogBuffer     = 5
	jitErrorLogBufferSize = 6

	hostAllocDeviceMap = 0x02
	streamNonBlocking  = 0x01
)

// result is a CUresult.
type result uint32

const (
	success          result = 0
	errorOutOfMemory result = 2
	errorNotReady    result = 600
)

// api holds the address of each function.
type api [functions]uintptr

func resolve(lookup func(symbol string) (uintptr, error)) (*api, error) {
	a := new(api)
	for f, symbol := range symbols {
		var err error
		if a[f], err = lookup(symbol); err != nil {
			return nil, fmt.Errorf("the NVIDIA driver is too old: it lacks %s, and gfqlc needs that of CUDA 11.0 or later", symbol)
		}
	}
	return a, nil
}

// call runs a function on whatever thread the goroutine has. The directive keeps a pointer that is converted in
// the argument list alive and off the stack, which may move.
//
//go:uintptrescapes
func (a *api) call(f function, args ...uintptr) error { return a.check(f, invoke(a[f], args)) }

//go:uintptrescapes
func (a *api) try(f function, args ...uintptr) result { return invoke(a[f], args) }
