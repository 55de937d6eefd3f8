package layout

import "unsafe"

// batch is how many lookups go through each step together. One at a time, their misses of the cache are most of a
// load, so each step fetches for all of them what the next will read.
const batch = 256

// fetch says that an item will be used soon.
func fetch[T any](item *T) { prefetch(unsafe.Pointer(item)) }

// eachBatch cuts the items from from to to into batches.
func eachBatch(from, to int, work func(from, to int)) {
	for ; from < to; from += batch {
		work(from, min(from+batch, to))
	}
}

// fetchStart fetches the first few kilobytes of some memory.
func fetchStart(memory []byte) {
	const line, most = 64, 4096
	for at := 0; at < min(len(memory), most); at += line {
		fetch(&memory[at])
	}
}
