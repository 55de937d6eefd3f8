package abi

import "slices"

// A kernel takes three 64-bit arguments:
//
//   - the mailbox, in mapped host memory;
//   - the control block, in device memory. It is zero when first used, and any kernel leaves it fit for any
//     other, unless the launch itself failed;
//   - the call's number, which is not zero and differs from all earlier ones on that control block.
//
// Any grid will do, and any block size that is a multiple of 32.

// Byte offsets in the mailbox. Each part has cache lines of its own, because each has one writer.
const (
	MailboxReply   = 0
	MailboxCancel  = 128 // a 64-bit word that the host clears before a call and may set to 1 during it
	MailboxRequest = 256
)

// The 64-bit words of a request. After these come the descriptor's bindings, a word each, and then its
// parameters, two words each: the payload and the tag. If they TakeInput, ShortInputWords follow.
const (
	// RequestArena is device memory for rows between tasks.
	RequestArena = iota
	RequestArenaBytes
	// RequestHeap is device memory for the strings and sequences that the query makes.
	RequestHeap
	RequestHeapBytes
	// RequestInput is mapped host memory with the objects that parameters refer to. The kernel copies it to the
	// start of the heap, so the host writes their addresses as they will be there. The heap must have the room.
	RequestInput
	RequestInputBytes
	// RequestOutput is mapped host memory for the result; see ColumnBytes.
	RequestOutput
	RequestOutputBytes
	// RequestMarks is device memory for Descriptor.Marks words a node, none of them above RequestEpoch. It is
	// kept between calls, so that a search never clears it: the host passes each ReplyEpoch to the next call, and
	// zeroes both once the epoch is above MaxEpoch.
	RequestMarks
	RequestEpoch
	// RequestSolo is the most items a thread in a task that the coordinator block runs alone. 0 sends every
	// task to the workers.
	RequestSolo
	// RequestWindow is the most rows that a step takes at a time, where they need memory. It is at least 1.
	RequestWindow
	// RequestFreeWindow is that where they need none, and are cut only to see how far the work has come.
	RequestFreeWindow
	RequestWords
)

// ShortInputWords is the size up to which a request holds a copy of its input, which saves the kernel a read across the bus.
const ShortInputWords = 16

// TakeInput reports whether any of some parameters may refer to an object.
func TakeInput(params []Field) bool {
	return slices.ContainsFunc(params, func(param Field) bool { return param.Type.IsObject() })
}

// MaxRecords is the most rows that a sort, a grouping or a result holds. It leaves room in a 32-bit counter for the
// attempts that come after an overflow.
const MaxRecords = 1 << 30

// MaxEpoch leaves room in 32 bits for one more call.
const MaxEpoch = 1 << 30

// The 64-bit words of a reply.
const (
	// ReplyCall receives the call's number last, when the reply and the result are complete.
	ReplyCall = iota
	ReplyCode
	ReplyRows
	// ReplyDemand is, for a code that asks for memory, a lower bound on the bytes which that region needs. For a call
	// that is done, it is not zero if a larger arena would have allowed larger windows.
	ReplyDemand
	ReplyEpoch
	// ReplySolo and ReplyPosted count the tasks that the coordinator ran itself and that it queued.
	ReplySolo
	ReplyPosted
	// ReplyFaults is 0 unless sets of a batch have failed. It is then the offset in the output of a uint32 for each
	// set: its reply code. The rows of a failed set are not to be read, apart from their last column.
	ReplyFaults
	ReplyWords

	// A reply that asks for memory has these instead. ReplyEstimate is the size that the region would probably need, or 0,
	// and ReplyStep is a position in Descriptor.Steps.
	ReplyEstimate = ReplyRows
	ReplyStep     = ReplyFaults
)

// The values of ReplyCode. After one that asks for memory, the host grows that region and calls again. If it
// cannot, smaller windows may help a step that is InWindow.
const (
	CodeDone = iota
	CodeCancelled
	CodeNeedArena
	CodeNeedHeap
	CodeNeedOutput
	// CodeOutgrewArena and CodeOutgrewHeap ask for memory for what outlasts all windows, so smaller ones do not help.
	CodeOutgrewArena
	CodeOutgrewHeap
	// CodeNeedWindow asks for smaller windows, since one would make more rows than can be counted.
	CodeNeedWindow
	// CodeTooManyRecords says that a step would have to hold more than MaxRecords rows. ReplyDemand has their size.
	CodeTooManyRecords
	// CodeArriving is CodeDone without the fence before ReplyCall, which would take a quarter of a small query's time. It
	// comes only from a Light kernel, for a result of at most LightBytes that has no word equal to Unwritten. Before
	// any request to such a kernel, the host fills those bytes and the rest of the reply with Unwritten. It then waits
	// for each word and tag to change.
	CodeArriving
	// FirstFault+i stands for Descriptor.Faults[i].
	FirstFault = 16
)

// See CodeArriving. No byte of Unwritten is a tag.
const (
	LightBytes        = 512
	Unwritten  uint64 = 0xa5a5_a5a5_a5a5_a5a5
)

// HasTags reports whether a result column of this type stores tags.
func HasTags(t Type) bool { return t.Nullable || t.Kind == Any }

// ColumnBytes returns the size of a result column: its payloads, then a tag byte a row if it HasTags.
//
// The output holds the columns in order, then the objects that they refer to. Every address in a result points
// into the output or, for a string, into the graph's dictionary.
func ColumnBytes(t Type, rows int) int {
	if HasTags(t) {
		return 8*rows + Align(rows)
	}
	return 8 * rows
}
