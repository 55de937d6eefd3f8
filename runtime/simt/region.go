package simt

import (
	"runtime"
	"sync/atomic"
	"unsafe"
)

// poison fills what is undefined in checking mode. At any width it is far outside every allocation as an
// address or an index, and absurd as a count.
const poison = 0xdbdb_dbdb_dbdb_dbdb

const pageSize = 4096

type page [pageSize / 8]uint64

// A region is one allocation. In checking mode device memory is held in pages that appear when first touched,
// so that poisoning a large arena costs only what is used. All other memory is contiguous.
type region struct {
	addr, size uint64
	mapped     bool
	bytes      []byte
	pages      []atomic.Pointer[page]
	// ifLost is set if bytes lies outside the heap. It frees them if the device is dropped without being closed.
	ifLost *runtime.Cleanup
	// blank is what each word of a new page holds. It may change only before the region is used.
	blank uint64
}

// leastFromSystem is the size from which a region lies outside Go's heap. There, a freed one would stay resident until
// the next collection, and a live one would let as much other garbage gather.
const leastFromSystem = 1 << 20

func newRegion(size int, mapped, check bool) (r *region, err error) {
	r = &region{size: uint64(size), mapped: mapped}
	switch words := size/8 + 1; {
	case check && !mapped:
		r.pages, r.blank = make([]atomic.Pointer[page], size/pageSize+1), poison
	case check:
		poisoned := make([]uint64, words)
		fill(poisoned, poison)
		r.bytes = bytesOf(poisoned)
	case size < leastFromSystem:
		r.bytes = bytesOf(make([]uint64, words))
	default:
		if r.bytes, err = takeFromSystem(8 * words); err != nil {
			return nil, err
		}
		r.ifLost = new(runtime.AddCleanup(r, func(memory []byte) { _ = returnToSystem(memory) }, r.bytes))
	}
	return r, nil
}

// free runs when nothing uses the region.
func (r *region) free() error {
	if r.ifLost == nil {
		return nil
	}
	r.ifLost.Stop()
	defer runtime.KeepAlive(r) // or the cleanup might have been queued already
	return returnToSystem(r.bytes)
}

// from returns the contiguous bytes that start at an offset: at least those of the aligned word around it.
func (r *region) from(offset uint64) []byte {
	if r.pages == nil {
		return r.bytes[offset:]
	}
	entry := &r.pages[offset/pageSize]
	if entry.Load() == nil {
		fresh := new(page)
		fill(fresh[:], r.blank)
		entry.CompareAndSwap(nil, fresh)
	}
	return bytesOf(entry.Load()[:])[offset%pageSize:]
}

func (r *region) write(offset uint64, data []byte) {
	for done := 0; done < len(data); {
		done += copy(r.from(offset+uint64(done)), data[done:])
	}
}

func (r *region) read(offset uint64, data []byte) {
	for done := 0; done < len(data); {
		done += copy(data[done:], r.from(offset+uint64(done)))
	}
}

func bytesOf(words []uint64) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), 8*len(words))
}

func fill(words []uint64, value uint64) {
	for i := range words {
		words[i] = value
	}
}
