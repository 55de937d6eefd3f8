package abi

// Resident describes the kernel that stays on the device and serves the queries of one package. A request to it is
// that of a launch, by the query's own descriptor. Its three arguments are:
//
//   - the channels, one for each coordinator, ChannelBytes apart in mapped host memory;
//   - the control block, of ResidentHeader bytes and then ControlBytes for each coordinator, zero before the first launch;
//   - the number of coordinators, from 1 to MaxCoordinators, with the number of the launch in the upper half. Launches
//     count from 0, and all have the same grid. At least as many blocks as coordinators must be able to run at once.
//
// A coordinator stores the launch's number plus one at MailboxStarted. It leaves, between requests, once the word
// DoorbellLease of its doorbell is not that number. The kernel ends when all have left.
type Resident struct {
	Version string `json:"version"`
	Entry   string `json:"entry"`
	// Queries names the descriptors in the order of their numbers.
	Queries      []string `json:"queries"`
	ChannelBytes int      `json:"channelBytes"`
	ControlBytes int      `json:"controlBytes"`
}

// The limits of a resident kernel.
const (
	MaxCoordinators = 32
	ResidentHeader  = 256 + MaxCoordinators*32
)

// A channel is a doorbell of DoorbellWords 64-bit words, and then a mailbox.
//
// Reading across the bus takes longer than a small query, so the doorbell carries all that is new in a request, and the
// coordinator needs only the one read that finds it. It keeps the last request, and the doorbell lists what has changed.
// Each word has the ring's number, so a read that overtakes part of the host's writes is noticed and repeated.
//
// The host writes the whole request to the mailbox, then a patch to each of the doorbell's words from 1 on, short of
// DoorbellLease, and last word 0. The reply's ReplyCall receives word 0, and a coordinator serves any word 0 that differs from its
// ReplyCall, even one that was written before the kernel started. It reads the mailbox for its first request.
const (
	DoorbellWords  = 16
	DoorbellLease  = DoorbellWords - 1
	MailboxStarted = MailboxReply + 8*ReplyWords
	ChannelMailbox = 8 * DoorbellWords
)

// The fields of a doorbell's word, from the top: the ring's number, an index, and 32 bits of data.
//
// In word 0, the index is the number of patches or DoorbellReload, and the data is the query's number. In
// a patch, the index counts 32-bit halves from the start of the request or, with DoorbellParam added, from the start
// of its parameters.
const (
	DoorbellRingShift  = 44
	DoorbellIndexShift = 32
	DoorbellIndexMask  = 1<<(DoorbellRingShift-DoorbellIndexShift) - 1

	// DoorbellReload makes the coordinator read the whole mailbox. The host must use it for another query than the last.
	DoorbellReload = DoorbellIndexMask
	DoorbellParam  = 1 << 11

	// DoorbellRings is where ring numbers wrap. A stale word must never have the current number, so the host writes all
	// the words at least once in half as many rings.
	DoorbellRings = 1 << (64 - DoorbellRingShift)
)

// DoorbellWord packs the fields of a doorbell's word.
func DoorbellWord(ring, index, data uint32) uint64 {
	return uint64(ring)<<DoorbellRingShift | uint64(index)<<DoorbellIndexShift | uint64(data)
}
