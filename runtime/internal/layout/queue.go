package layout

// Queue interns the strings of a column in batches. The zero Queue is empty.
type Queue struct {
	text    []byte
	waiting []waiting
}

// A waiting string belongs to a row, and ends somewhere in the queue's text.
type waiting struct{ row, end int }

const (
	// longestQueued is the length past which copying a string costs more than the misses that queueing it hides.
	longestQueued = 256
	// mostQueued bounds the bytes of the strings that wait.
	mostQueued = 64 * batch
)

// Append adds a cell for a string, which it copies. The cell has its number after the next Flush at the latest.
func (q *Queue) Append(cells *Cells, strings *Strings, text string) {
	row := len(cells.Words)
	if cells.Words = append(cells.Words, 0); len(text) > longestQueued {
		strings.internAll([]string{text}, cells.Words[row:])
		return
	}
	q.text = append(q.text, text...)
	if q.waiting = append(q.waiting, waiting{row, len(q.text)}); len(q.waiting) == batch || len(q.text) > mostQueued {
		q.Flush(cells, strings)
	}
}

// Flush gives every waiting cell its number.
func (q *Queue) Flush(cells *Cells, strings *Strings) {
	var texts [batch]string
	var numbers [batch]uint64
	start := 0
	for i, w := range q.waiting {
		texts[i], start = View(q.text[start:w.end]), w.end
	}
	strings.internAll(texts[:len(q.waiting)], numbers[:])
	for i, w := range q.waiting {
		cells.Words[w.row] = numbers[i]
	}
	q.text, q.waiting = q.text[:0], q.waiting[:0]
}
