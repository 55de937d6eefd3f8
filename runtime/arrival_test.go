package runtime

import (
	"math/rand/v2"
	"testing"

	"github.com/gfqlc/gfqlc/runtime/abi"
)

// The writes of a light kernel may reach the host in any order, and only the last one completes the call.
func TestAnArrivalAwaitsEveryWrite(t *testing.T) {
	const rows, call = 9, 77
	columns := []abi.Field{{Type: abi.Of(abi.Int64).OrNull()}, {Type: abi.Of(abi.Double)}}
	p := &plan{Descriptor: &abi.Descriptor{Light: true, Columns: columns}}
	mailbox, out := make([]uint64, abi.ReplyWords), &output{region: region{size: 1024, host: make([]byte, 1024)}}
	var writes []func()
	for i, word := range [abi.ReplyWords]uint64{abi.ReplyCall: call, abi.ReplyCode: abi.CodeArriving, abi.ReplyRows: rows} {
		writes = append(writes, func() { mailbox[i] = word })
	}
	second := abi.ColumnBytes(columns[0].Type, rows) / 8
	for row := range rows {
		writes = append(writes,
			func() { out.words()[row] = 0 }, func() { out.host[8*rows+row] = byte(abi.Null) }, func() { out.words()[second+row] = 0 })
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		mailbox[abi.ReplyCall] = call - 1
		coming := awaitArrival(mailbox, p, out)
		coming.call = call
		for done, i := range random.Perm(len(writes)) {
			if coming.complete() {
				t.Fatalf("complete after %d of %d writes", done, len(writes))
			}
			writes[i]()
		}
		if !coming.complete() {
			t.Fatal("not complete after all writes")
		}
	}
}
