package layout

import (
	"math/bits"

	"github.com/gfqlc/gfqlc/runtime/abi"
)

// IndexMask returns the mask of a new index over so many rows, whose buckets have one or two of them on average.
func IndexMask(rows int) int { return 1<<bits.Len(uint(rows/2)) - 1 }

// Bucket returns the bucket of a cell that is not null and no string; see abi.NodeIndexMask.
func Bucket(payload uint64, mask int) uint32 {
	if payload == 1<<63 {
		payload = 0
	}
	return abi.HashWord(payload) & uint32(mask)
}

// NewIndex lists rows by their buckets, the last of which is mask+1. It takes over the words, which are those buckets.
func NewIndex(buckets []uint64, mask int) (offsets, rows []uint32) {
	for row, bucket := range buckets {
		buckets[row] = join(uint32(bucket), uint32(row))
	}
	lists := NewAdjacency(buckets, nil)
	offsets = lists.Turn(0, mask+2, 0, 0)
	return offsets, lists.Neighbours
}
