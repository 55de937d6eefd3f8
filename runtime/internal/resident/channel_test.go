package resident

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gfqlc/gfqlc/runtime/abi"
)

// TestDoorbellRebuildsEachRequest follows the doorbell as a coordinator does, through a wrap of the ring's number.
func TestDoorbellRebuildsEachRequest(t *testing.T) {
	const words, paramsAt = 40, 30
	c := newChannel(make([]uint64, (abi.ChannelMailbox+abi.MailboxRequest)/8+words))
	random := rand.New(rand.NewPCG(1, 2))
	request, held := make([]uint64, words), make([]uint64, words)
	index := func(word uint64) int { return int(word >> abi.DoorbellIndexShift & abi.DoorbellIndexMask) }
	patched := 0
	for ring := range abi.DoorbellRings + 1000 {
		changes := random.IntN(3)
		if ring < 1000 { // these leave words in the doorbell that later rings do not overwrite
			changes = random.IntN(words)
		}
		for range changes {
			request[random.IntN(words)] ^= random.Uint64() >> random.IntN(64)
		}
		head := c.Send(uint32(ring>>12&1), request, paramsAt)
		if index(head) == abi.DoorbellReload {
			copy(held, c.mailbox[abi.MailboxRequest/8:])
			continue
		}
		patched++
		for i, word := range c.doorbell[1:] {
			if current := (word^head)>>abi.DoorbellRingShift == 0; current != (i < index(head)) && ring > 1000 {
				t.Fatalf("at ring %d, word %d of the doorbell looks current: %v", ring, i+1, current)
			}
			if half := index(word); i < index(head) {
				if half >= abi.DoorbellParam {
					half += 2*paramsAt - abi.DoorbellParam
				}
				shift := 32 * (half % 2)
				held[half/2] = held[half/2]&^(0xffffffff<<shift) | uint64(uint32(word))<<shift
			}
		}
		if !slices.Equal(held, request) {
			t.Fatalf("at ring %d the coordinator has %x, want %x", ring, held, request)
		}
	}
	if patched < abi.DoorbellRings*9/10 {
		t.Errorf("only %d requests went as patches", patched)
	}
}
