package call

import (
	"sync/atomic"

	"github.com/gfqlc/gfqlc/runtime/abi"
)

// pendingReply tells when a reply and its result have reached the host. Usually the reply's first word comes last and
// says so. A light kernel saves the fence that this takes, so each of its words is awaited; see abi.CodeArriving.
type pendingReply struct {
	reply []uint64
	// call is what abi.ReplyCall will receive.
	call uint64
	// light is the descriptor of a light kernel, and else nil. result is then the start of its output, if that is mapped.
	light  *abi.Descriptor
	result []uint64
}

// expectReply must come before the request.
func expectReply(mailbox []uint64, p *prepared, out *Result) pendingReply {
	r := pendingReply{reply: mailbox[abi.MailboxReply/8:][:abi.ReplyWords]}
	if !p.Light {
		return r
	}
	if r.light = p.Descriptor; out.placement == OnHost {
		r.result = out.Words()[:min(out.Size, abi.LightBytes)/8]
	}
	for _, words := range [...][]uint64{r.reply[abi.ReplyCall+1:], r.result} {
		for i := range words {
			words[i] = abi.Unwritten
		}
	}
	return r
}

// arrived orders later reads of the reply and the result after the kernel's writes, once it holds.
func (r *pendingReply) arrived() bool {
	if atomic.LoadUint64(&r.reply[abi.ReplyCall]) != r.call {
		return false
	}
	if r.light == nil {
		return true
	}
	if !written(r.reply[abi.ReplyCall+1:]) {
		return false
	}
	if r.reply[abi.ReplyCode] != abi.CodeArriving || r.result == nil {
		return true
	}
	rows, rest := int(r.reply[abi.ReplyRows]), r.result
	for i := range r.light.Columns {
		t := r.light.Columns[i].Type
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
