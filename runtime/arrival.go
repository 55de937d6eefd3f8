package runtime

import (
	"sync/atomic"

	"github.com/gfqlc/gfqlc/runtime/abi"
)

// arrival tells when a reply and its result have reached the host; see abi.CodeArriving.
type arrival struct {
	reply []uint64
	// call is what abi.ReplyCall will receive.
	call uint64
	// light is nil unless the kernel is. result is then the start of the output, if the host can read that.
	light  *abi.Descriptor
	result []uint64
}

// awaitArrival must come before the request.
func awaitArrival(mailbox []uint64, p *plan, out *output) arrival {
	a := arrival{reply: mailbox[abi.MailboxReply/8:][:abi.ReplyWords]}
	if !p.Light {
		return a
	}
	if a.light = p.Descriptor; out.home == onHost {
		a.result = out.words()[:min(out.size, abi.LightBytes)/8]
	}
	for _, words := range [...][]uint64{a.reply[abi.ReplyCall+1:], a.result} {
		for i := range words {
			words[i] = abi.Unwritten
		}
	}
	return a
}

// complete orders later reads of the reply and the result after the kernel's writes, once it holds.
func (a *arrival) complete() bool {
	if atomic.LoadUint64(&a.reply[abi.ReplyCall]) != a.call {
		return false
	}
	if a.light == nil {
		return true
	}
	if !written(a.reply[abi.ReplyCall+1:]) {
		return false
	}
	if a.reply[abi.ReplyCode] != abi.CodeArriving || a.result == nil {
		return true
	}
	rows, rest := int(a.reply[abi.ReplyRows]), a.result
	for i := range a.light.Columns {
		t := a.light.Columns[i].Type
		column := rest[:abi.ColumnBytes(t, rows)/8]
		if !written(column[:rows]) || abi.HasTags(t) && !tagsWritten(column[rows:], rows) {
			return false
		}
		rest = rest[len(column):]
	}
	return true
}

func written(words []uint64) bool {
	for i := range words {
		if atomic.LoadUint64(&words[i]) == abi.Unwritten {
			return false
		}
	}
	return true
}

func tagsWritten(words []uint64, rows int) bool {
	for row := range rows {
		if byte(atomic.LoadUint64(&words[row/8])>>(row%8*8)) == byte(abi.Unwritten&0xff) {
			return false
		}
	}
	return true
}
