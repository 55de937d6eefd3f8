package storage

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/gfqlc/gfqlc/internal/crash"
	"github.com/gfqlc/gfqlc/runtime/driver"
	"github.com/gfqlc/gfqlc/runtime/internal/layout"
	"github.com/gfqlc/gfqlc/runtime/internal/memory"
)

// arrayPadding follows each array of a graph, zeroed, so that a kernel may load a whole vector at its last item.
const arrayPadding = 16

// An array is device memory that versions of a graph share. A nil array has the address 0.
type array struct {
	memory.Region
	// users counts the graphs that have it, and the job that made it until that ends.
	users atomic.Int32
}

// at returns the address of a byte, which may lie before the array; see abi.Binding.
func (a *array) at(offset int) uint64 {
	if a == nil {
		return 0
	}
	return uint64(a.Addr) + uint64(offset)
}

// A job is one build or change. After its first error nothing more reaches the device and every result is zero, so its
// steps need no checks.
type job struct {
	device Device
	shop   *Workshop
	// pooled is set for a change. A build allocates exactly what it needs.
	pooled bool
	err    error

	made []*array
	// spare has the regions that the job is done with. Launches may still be using those from settled on, which can
	// therefore serve later launches, but no upload.
	spare   []idleRegion
	settled int

	kernels map[string]driver.Kernel
	stream  driver.Stream
	// resume is set from a launch until the next wait.
	resume func()
}

func newJob(device Device, pooled bool) *job {
	return &job{device: device, shop: device.Workshop(), pooled: pooled}
}

// stopped reports whether further work would be wasted.
func (j *job) stopped() bool {
	if j.err == nil {
		j.err = j.device.Err()
	}
	return j.err != nil
}

func (j *job) fail(err error) { j.err = cmp.Or(j.err, err) }

// finish returns a graph that the job has made, or else its error. All that the graph does not have is released.
func (j *job) finish(g *Graph) (*Graph, error) {
	if j.wait(); j.stream != nil {
		j.shop.giveStream(j.stream)
	}
	if j.err == nil {
		j.writeDirectories(g)
	}
	if j.err == nil {
		g.publish(j.shop, j.pooled)
	}
	for _, a := range j.made {
		if a.Size > 0 && a.users.Add(-1) == 0 {
			j.spare = append(j.spare, idleRegion{Region: a.Region})
		}
	}
	// An error in freeing is a lost device, which the next call reports.
	for _, r := range j.spare {
		_ = j.shop.give(r.Region, j.pooled)
	}
	if j.pooled {
		_ = j.shop.endChange()
	}
	if j.err != nil {
		return nil, j.err
	}
	return g, nil
}

// temporary returns an array for kernels to write.
func (j *job) temporary(bytes int) *array { return j.alloc(bytes, len(j.spare)) }

// writable returns an array that the host may write at once.
func (j *job) writable(bytes int) *array { return j.alloc(bytes, j.settled) }

// alloc considers the first few spare regions.
func (j *job) alloc(bytes, usable int) *array {
	if j.stopped() {
		return nil
	}
	a, size := new(array), bytes+arrayPadding
	if i := bestFit(j.spare[:usable], size, false); i >= 0 {
		a.Region = j.spare[i].Region
		j.spare = slices.Delete(j.spare, i, i+1)
		if i < j.settled {
			j.settled--
		}
	} else if a.Region, j.err = j.region(size); j.err != nil {
		return nil
	}
	a.users.Store(1)
	j.made = append(j.made, a)
	return a
}

func (j *job) region(size int) (memory.Region, error) {
	if j.pooled {
		if r := j.shop.take(size, false); r.Size > 0 {
			return r, nil
		}
	}
	if j.stream == nil {
		return j.device.Alloc(size)
	}
	roomy := size
	if j.pooled {
		roomy = withRoom(size)
	}
	if r, err := j.device.TryAlloc(roomy, false); !errors.Is(err, driver.ErrOutOfMemory) {
		return r, err
	}
	if j.wait(); j.err != nil { // the device will wait for running calls, which may be waiting for the job's launches
		return memory.Region{}, j.err
	}
	for _, r := range j.spare {
		j.fail(j.shop.give(r.Region, false))
	}
	j.spare, j.settled = nil, 0
	j.fail(j.shop.Trim())
	if j.err != nil {
		return memory.Region{}, j.err
	}
	return j.device.Alloc(size)
}

// drop ends the use of temporary arrays early, which lowers the peak.
func (j *job) drop(arrays ...*array) {
	for _, a := range arrays {
		if a != nil && a.Size > 0 {
			j.spare, a.Size = append(j.spare, idleRegion{Region: a.Region}), 0
		}
	}
}

// padded is writable for an array of a graph.
func (j *job) padded(bytes int) *array {
	a := j.writable(bytes)
	j.write(a.at(bytes), make([]byte, arrayPadding))
	return a
}

// computed is temporary for an array of a graph.
func (j *job) computed(bytes int) *array {
	a := j.temporary(bytes + 4)
	j.launch("fill", arrayPadding/4+1, a.at(bytes&^3), 0)
	return a
}

// filled returns a temporary array of 32-bit words that all have a value.
func (j *job) filled(words int, value uint32) *array {
	a := j.temporary(4 * words)
	j.launch("fill", words, a, value)
	return a
}

func (j *job) write(to uint64, data []byte) {
	const piece = 1 << 20
	switch {
	case len(data) == 0 || j.stopped():
	case j.shop.info.GPU || len(data) <= piece:
		j.err = j.device.Upload(driver.Addr(to), data)
	default: // on the CPU, most of the time goes to first touches of pages, which cores can share
		errs := make([]error, (len(data)+piece-1)/piece)
		crash.Each(len(errs), func(i int) {
			errs[i] = j.device.Upload(driver.Addr(to)+driver.Addr(i*piece), data[i*piece:min((i+1)*piece, len(data))])
		})
		j.err = cmp.Or(errs...)
	}
}

// upload returns a temporary array with some data, or nil for none.
func (j *job) upload(data []byte) *array {
	if len(data) == 0 {
		return nil
	}
	a := j.writable(len(data))
	j.write(a.at(0), data)
	return a
}

// read waits for the launches, and returns the items at an address.
func read[T byte | uint32 | uint64](j *job, from uint64, count int) []T {
	items := layout.Zeros[T](count)
	if j.wait(); count > 0 && !j.stopped() {
		j.err = j.device.Download(layout.Bytes(items), driver.Addr(from))
	}
	return items
}

// flag returns a word for kernels to raise.
func (j *job) flag() *array { return j.filled(1, 0) }

func (j *job) raised(flag *array) bool { return read[uint32](j, flag.at(0), 1)[0] != 0 }

// startKernels must come before the first launch.
func (j *job) startKernels() {
	if !j.stopped() {
		j.kernels, j.err = j.shop.load(j.device)
	}
	if !j.stopped() {
		j.stream, j.err = j.shop.takeStream()
	}
}

const warpSize = 32

// launch starts a kernel over some items; see package kernels for its arguments. An array stands for its address.
func (j *job) launch(kernel string, items int, args ...any) {
	j.launchWarps(kernel, items, (items+warpSize-1)/warpSize, args...)
}

// launchWarps is launch for a kernel that has work for only so many warps.
func (j *job) launchWarps(kernel string, items, warps int, args ...any) {
	if items == 0 || j.stopped() {
		return
	}
	if j.pause(); j.err != nil {
		return
	}
	// A GPU gets many short blocks, so that queries find room between them. On the CPU a block is a goroutine's turn.
	blockWarps, blocks := 8, min((warps+7)/8, 32*j.shop.info.Processors)
	if !j.shop.info.GPU {
		blockWarps, blocks = 1, min((warps+15)/16, 4*j.shop.info.Processors)
	}
	j.err = j.stream.Launch(j.kernels[kernel], blocks, blockWarps*warpSize, appendWords([]uint64{uint64(items)}, args...)...)
}

// pause keeps a resident kernel parked until the next wait.
func (j *job) pause() {
	if j.resume == nil && j.err == nil {
		j.resume, j.err = j.device.Pause(false)
	}
}

func appendWords(words []uint64, args ...any) []uint64 {
	for _, arg := range args {
		switch arg := arg.(type) {
		case int:
			words = append(words, uint64(arg))
		case uint32:
			words = append(words, uint64(arg))
		case uint64:
			words = append(words, arg)
		case form:
			words = append(words, uint64(arg))
		case *array:
			words = append(words, arg.at(0))
		case splice:
			words = appendWords(words, arg.quick, arg.removed, arg.removedBefore, arg.at, arg.atBefore)
		case []any:
			words = appendWords(words, arg...)
		default:
			panic(fmt.Sprintf("storage: a kernel takes no %T", arg))
		}
	}
	return words
}

// wait returns when the launches have ended, even after an error.
func (j *job) wait() {
	if j.resume != nil {
		j.fail(j.stream.Wait())
		j.resume()
		j.resume = nil
	}
	j.settled = len(j.spare)
}
