package batches

import (
	"errors"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/gfqlc/gfqlc/runtime"
)

// Guard turns a panic into an error when it is deferred. arrow-go trusts the offsets and lengths in a file.
func Guard(err *error) {
	cause := recover()
	if refusal, ok := cause.(error); ok && errors.Is(refusal, runtime.ErrUnsupported) {
		*err = refusal
	} else if cause != nil {
		*err = fmt.Errorf("the data is damaged: %v", cause)
	}
}

// Allocator returns one that refuses a buffer which no file of that size could fill. A damaged length would
// otherwise end the process.
func Allocator(fileSize int64) memory.Allocator {
	const floor, bestCompression = 256 << 20, 1 << 12
	return bounded{memory.NewGoAllocator(), floor + bestCompression*fileSize}
}

type bounded struct {
	memory.Allocator
	most int64
}

func (b bounded) check(size int) int {
	if int64(size) > b.most {
		panic(fmt.Sprintf("it asks for a buffer of %d bytes", size))
	}
	return size
}

func (b bounded) Allocate(size int) []byte { return b.Allocator.Allocate(b.check(size)) }

func (b bounded) Reallocate(size int, old []byte) []byte {
	return b.Allocator.Reallocate(b.check(size), old)
}
