package call

import (
	"math/rand/v2"
	"testing"

	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/internal/memory"
	"github.com/gfqlc/gfqlc/runtime/internal/output"
)

// The writes of a light kernel may reach the host in any order, and only the last one completes the call.
func TestAReplyAwaitsEveryWrite(t *testing.T) {
	const rows, call = 9, 77
	columns := []abi.Field{{Type: abi.Of(abi.Int64).OrNull()}, {Type: abi.Of(abi.Double)}}
	p := &prepared{Descriptor: &abi.Descriptor{Light: true, Columns: columns}}
	mailbox, out := make([]uint64, abi.ReplyWords), &Result{Table: output.Table{Region: memory.Region{Size: 1024, Host: make([]byte, 1024)}}}
	var writes []func()
	for i, word := range [abi.ReplyWords]uint64{abi.ReplyCall: call, abi.ReplyCode: abi.CodeArriving, abi.ReplyRows: rows} {
		writes = append(writes, func() { mailbox[i] = word })
	}
	second := abi.ColumnBytes(columns[0].Type, rows) / 8
	for row := range rows {
		writes = append(writes,
			func() { out.Words()[row] = 0 }, func() { out.Host[8*rows+row] = byte(abi.Null) }, func() { out.Words()[second+row] = 0 })
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		mailbox[abi.ReplyCall] = call - 1
		pending := expectReply(mailbox, p, out)
		pending.call = call
		for done, i := range random.Perm(len(writes)) {
			if pending.arrived() {
				t.Fatalf("complete after %d of %d writes", done, len(writes))
			}
			writes[i]()
		}
		if !pending.arrived() {
			t.Fatal("not complete after all writes")
		}
	}
}
