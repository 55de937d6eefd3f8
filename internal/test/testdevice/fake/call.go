package fake

import (
	"encoding/binary"
	"errors"
	"sync/atomic"
	"unsafe"

	"github.com/gfqlc/gfqlc/runtime/abi"
)

// ErrSilent makes a kernel end without a reply, and without failing.
var ErrSilent = errors.New("fake: no reply")

// Call is one launch, as its kernel sees it.
type Call struct {
	*Device
	Blocks, Threads int
	Control, Number uint64
	// Reply starts as CodeDone with no rows.
	Reply [abi.ReplyWords]uint64

	mailbox uint64
	// written is the bytes of the output that are taken.
	written int
}

func (c *Call) word(offset int) *uint64 {
	return (*uint64)(unsafe.Pointer(&c.At(c.mailbox+uint64(offset), 8)[0]))
}

func (c *Call) run(kernel Kernel) error {
	size := int(c.Request(abi.RequestInputBytes))
	copy(c.At(c.Request(abi.RequestHeap), size), c.At(c.Request(abi.RequestInput), size))
	c.Reply[abi.ReplyEpoch] = c.Request(abi.RequestEpoch)
	if err := kernel(c); errors.Is(err, ErrSilent) {
		return nil
	} else if err != nil {
		return err
	}
	for i := abi.ReplyCall + 1; i < abi.ReplyWords; i++ {
		*c.word(abi.MailboxReply + 8*i) = c.Reply[i]
	}
	atomic.StoreUint64(c.word(abi.MailboxReply+8*abi.ReplyCall), c.Number)
	return nil
}

// Request returns a word of the request. Bindings start at abi.RequestWords.
func (c *Call) Request(word int) uint64 { return *c.word(abi.MailboxRequest + 8*word) }

// Cancelled reads the cancel flag.
func (c *Call) Cancelled() bool { return atomic.LoadUint64(c.word(abi.MailboxCancel)) != 0 }

// Param reads a parameter of a query that has that many bindings.
func (c *Call) Param(bindings, i int) Datum {
	at := abi.RequestWords + bindings + 2*i
	return c.Read(abi.Kind(c.Request(at+1)), c.Request(at))
}

// Datum is a value as it lies in memory: a tag with a word, the text of a string, or the items of a sequence.
type Datum struct {
	Tag   abi.Kind
	Word  uint64
	Text  string
	Items []Datum
}

// Int returns an integer.
func Int(n int64) Datum { return Datum{Tag: abi.Int64, Word: uint64(n)} }

// String returns a string that is in no dictionary.
func String(text string) Datum { return Datum{Tag: abi.String, Text: text} }

// Sequence returns a list, a map, an interval or a path.
func Sequence(tag abi.Kind, items ...Datum) Datum { return Datum{Tag: tag, Items: items} }

// Element returns a node or a relationship in the form of a result.
func Element(tag abi.Kind, table, number, target int64, columns ...Datum) Datum {
	return Sequence(tag, append([]Datum{Int(table), Int(number), Int(target)}, columns...)...)
}

// Read decodes a value. It panics at a string with a wrong hash or wrong padding.
func (d *Device) Read(tag abi.Kind, payload uint64) Datum { return Memory(d.At).Read(tag, payload) }

// Memory returns bytes of any device.
type Memory func(addr uint64, size int) []byte

// Read is [Device.Read].
func (at Memory) Read(tag abi.Kind, payload uint64) Datum {
	if tag < abi.String {
		return Datum{Tag: tag, Word: payload}
	}
	header := at(payload, abi.ObjectHeader)
	length, second := int(binary.LittleEndian.Uint32(header)), binary.LittleEndian.Uint32(header[4:])
	if tag == abi.String {
		body := at(payload+abi.ObjectHeader, abi.Align(length))
		if second != abi.HashBytes(body[:length]) || string(body[length:]) != string(make([]byte, len(body)-length)) {
			panic("fake: a malformed string")
		}
		return String(string(body[:length]))
	}
	body := at(payload+abi.ObjectHeader, 9*int(second))
	datum := Datum{Tag: tag}
	for i := range length {
		datum.Items = append(datum.Items, at.Read(abi.Kind(body[8*int(second)+i]), binary.LittleEndian.Uint64(body[8*i:])))
	}
	return datum
}

// Return writes a result, or asks for a larger output. A string with a Word is at that address already.
func (c *Call) Return(columns []abi.Field, rows ...[]Datum) error {
	size, offsets := 0, make([]int, len(columns))
	for i, column := range columns {
		offsets[i], size = size, size+abi.ColumnBytes(column.Type, len(rows))
	}
	c.written = size
	for _, row := range rows {
		for _, datum := range row {
			size += objectBytes(datum)
		}
	}
	if uint64(size) > c.Request(abi.RequestOutputBytes) {
		c.Reply[abi.ReplyCode], c.Reply[abi.ReplyDemand] = abi.CodeNeedOutput, uint64(size)
		return nil
	}
	output := c.At(c.Request(abi.RequestOutput), size)
	for r, row := range rows {
		for i, datum := range row {
			binary.LittleEndian.PutUint64(output[offsets[i]+8*r:], c.write(output, datum))
			if abi.HasTags(columns[i].Type) {
				output[offsets[i]+8*len(rows)+r] = byte(datum.Tag)
			}
		}
	}
	c.Reply[abi.ReplyRows] = uint64(len(rows))
	return nil
}

// spare is the unused capacity of each sequence that is written, so that a reader cannot confuse it with the length.
const spare = 1

func objectBytes(d Datum) int {
	switch {
	case d.Tag == abi.String && d.Word == 0:
		return abi.StringBytes(len(d.Text))
	case d.Tag <= abi.String && d.Items == nil:
		return 0
	}
	size := abi.SequenceBytes(len(d.Items) + spare)
	for _, item := range d.Items {
		size += objectBytes(item)
	}
	return size
}

func (c *Call) write(output []byte, d Datum) uint64 {
	if objectBytes(d) == 0 {
		return d.Word
	}
	addr, object := c.Request(abi.RequestOutput)+uint64(c.written), output[c.written:]
	if d.Tag == abi.String {
		c.written += abi.StringBytes(len(d.Text))
		binary.LittleEndian.PutUint64(object, uint64(len(d.Text))|uint64(abi.HashBytes(d.Text))<<32)
		copy(object[abi.ObjectHeader:], d.Text)
		return addr
	}
	capacity := len(d.Items) + spare
	c.written += abi.SequenceBytes(capacity)
	binary.LittleEndian.PutUint64(object, uint64(len(d.Items))|uint64(capacity)<<32)
	for i, item := range d.Items {
		binary.LittleEndian.PutUint64(object[abi.ObjectHeader+8*i:], c.write(output, item))
		object[abi.ObjectHeader+8*capacity+i] = byte(item.Tag)
	}
	return addr
}
