package runtime

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gfqlc/gfqlc/runtime/abi"
)

// TestBellRebuildsEachRequest follows the bell as a coordinator does, through a wrap of the ring's number.
func TestBellRebuildsEachRequest(t *testing.T) {
	const words, paramsAt = 40, 30
	p := newPost(make([]uint64, (abi.PostMailbox+abi.MailboxRequest)/8+words))
	random := rand.New(rand.NewPCG(1, 2))
	request, held := make([]uint64, words), make([]uint64, words)
	index := func(word uint64) int { return int(word >> abi.BellIndexShift & abi.BellIndexMask) }
	patched := 0
	for ring := range abi.BellRings + 1000 {
		changes := random.IntN(3)
		if ring < 1000 { // these leave words in the bell that later rings do not overwrite
			changes = random.IntN(words)
		}
		for range changes {
			request[random.IntN(words)] ^= random.Uint64() >> random.IntN(64)
		}
		head := p.send(uint32(ring>>12&1), request, paramsAt)
		if index(head) == abi.BellReload {
			copy(held, p.mailbox[abi.MailboxRequest/8:])
			continue
		}
		patched++
		for i, word := range p.bell[1:] {
			if current := (word^head)>>abi.BellRingShift == 0; current != (i < index(head)) && ring > 1000 {
				t.Fatalf("at ring %d, word %d of the bell looks current: %v", ring, i+1, current)
			}
			if half := index(word); i < index(head) {
				if half >= abi.BellParam {
					half += 2*paramsAt - abi.BellParam
				}
				shift := 32 * (half % 2)
				held[half/2] = held[half/2]&^(0xffffffff<<shift) | uint64(uint32(word))<<shift
			}
		}
		if !slices.Equal(held, request) {
			t.Fatalf("at ring %d the coordinator has %x, want %x", ring, held, request)
		}
	}
	if patched < abi.BellRings*9/10 {
		t.Errorf("only %d requests went as patches", patched)
	}
}
