package abi

// Resident describes the kernel that stays on the device and serves the queries of one package. A request to it is
// that of a launch, by the query's own descriptor. Its three arguments are:
//
//   - the posts, one for each coordinator, PostBytes apart in mapped host memory;
//   - the control block, of ResidentHeader bytes and then ControlBytes for each coordinator, all zero;
//   - the number of coordinators, from 1 to MaxCoordinators. At least as many blocks must be able to run at once.
//
// It ends when each coordinator has been told to leave.
type Resident struct {
	Version string `json:"version"`
	Entry   string `json:"entry"`
	// Queries names the descriptors in the order of their numbers.
	Queries      []string `json:"queries"`
	PostBytes    int      `json:"postBytes"`
	ControlBytes int      `json:"controlBytes"`
}

// The limits of a resident kernel.
const (
	MaxCoordinators = 32
	ResidentHeader  = 256 + MaxCoordinators*32
)

// A post is a bell of BellWords 64-bit words, and then a mailbox.
//
// Reading across the bus takes longer than a small query, so the bell carries all that is new in a request, and the
// coordinator needs only the one read that finds it. It keeps the last request, and the bell lists what has changed.
// Each word has the ring's number, so a read that overtakes part of the host's writes is noticed and repeated.
//
// The host writes the whole request to the mailbox, then a patch to each of the bell's words from 1 on, and last
// word 0. The reply's ReplyCall receives word 0, and a coordinator serves any word 0 that differs from its
// ReplyCall, even one that was written before the kernel started. It reads the mailbox for its first request.
const (
	BellWords   = 32
	PostMailbox = 8 * BellWords
)

// The fields of a bell's word, from the top: the ring's number, an index, and 32 bits of data.
//
// In word 0, the index is the number of patches or BellReload, and the data is the query's number or BellLeave. In
// a patch, the index counts 32-bit halves from the start of the request or, with BellParam added, from the start
// of its parameters.
const (
	BellRingShift  = 44
	BellIndexShift = 32
	BellIndexMask  = 1<<(BellRingShift-BellIndexShift) - 1

	// BellReload makes the coordinator read the whole mailbox. The host must use it for another query than the last.
	BellReload = BellIndexMask
	BellParam  = 1 << 11
	BellLeave  = 1<<32 - 1

	// BellRings is where ring numbers wrap. A stale word must never have the current number, so the host writes all
	// the words at least once in half as many rings.
	BellRings = 1 << (64 - BellRingShift)
)

// BellWord packs the fields of a bell's word.
func BellWord(ring, index, data uint32) uint64 {
	return uint64(ring)<<BellRingShift | uint64(index)<<BellIndexShift | uint64(data)
}
