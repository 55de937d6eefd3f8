package layout

import "hash/maphash"

// queued is how many lookups overlap their misses of the cache. One at a time, those are most of a load.
const queued = 64

// Queue interns the strings of a column in batches. The zero Queue is empty.
type Queue struct {
	text    []byte
	waiting []waiting
	// touched keeps the compiler from dropping the loads that only fetch memory.
	touched byte
}

type waiting struct {
	// end is where the string ends in text.
	end, row int
	hash     uint64
}

// Append adds a cell for a string, which it copies. The cell has its number after the next Flush at the latest.
func (q *Queue) Append(cells *Cells, strings *Strings, text string) {
	q.text = append(q.text, text...)
	q.waiting = append(q.waiting, waiting{len(q.text), len(cells.Words), maphash.String(seed, text)})
	if cells.Words = append(cells.Words, 0); len(q.waiting) == queued || len(q.text) > 64*queued {
		q.Flush(cells, strings)
	}
}

// Flush gives every waiting cell its number.
func (q *Queue) Flush(cells *Cells, strings *Strings) {
	if slots := strings.slots; len(slots) > 0 {
		var first [queued]uint64
		for i, w := range q.waiting {
			first[i] = slots[w.hash&uint64(len(slots)-1)]
		}
		for i, w := range q.waiting {
			for at := w.hash + 1; first[i] != 0 && (first[i]^w.hash)&^startMask != 0; at++ {
				first[i] = slots[at&uint64(len(slots)-1)]
			}
		}
		for _, slot := range first[:len(q.waiting)] {
			start := max(slot&startMask, 1) - 1
			q.touched += strings.records[start] + strings.records[min(start+2*recordHeader, uint64(len(strings.records)-1))]
		}
	}
	start := 0
	for _, w := range q.waiting {
		cells.Words[w.row] = uint64(strings.intern(w.hash, view(q.text[start:w.end])))
		start = w.end
	}
	q.text, q.waiting = q.text[:0], q.waiting[:0]
}
