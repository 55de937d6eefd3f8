package runtime

import (
	"sync/atomic"

	"github.com/gfqlc/gfqlc/runtime/abi"
)

// post is the host's side of one resident coordinator's bell and mailbox; see abi.Resident. One call uses it at a time.
type post struct {
	bell, mailbox []uint64
	rings         uint32
	// query is the number of the last request's query, which is still in the mailbox.
	query uint32
	_     [cacheLines]byte
}

func newPost(words []uint64) *post {
	return &post{bell: words[:abi.BellWords], mailbox: words[abi.PostMailbox/8:], query: abi.BellLeave}
}

// send asks for a query, and returns the word that its reply will bear. The parameters start at word paramsAt.
func (p *post) send(query uint32, request []uint64, paramsAt int) uint64 {
	held, next := p.mailbox[abi.MailboxRequest/8:], p.nextRing()
	patches := 0
	for i, word := range request {
		changed := word ^ held[i]
		if changed == 0 {
			continue
		}
		held[i] = word
		index := 2 * i
		if i >= paramsAt {
			index = abi.BellParam + 2*(i-paramsAt)
		}
		for half := range 2 {
			if uint32(changed>>(32*half)) == 0 {
				continue
			}
			if patches++; patches < abi.BellWords {
				atomic.StoreUint64(&p.bell[patches], abi.BellWord(next, uint32(index+half), uint32(word>>(32*half))))
			}
		}
	}
	if query != p.query || patches >= abi.BellWords || 2*len(request) >= abi.BellParam {
		patches = abi.BellReload
	}
	return p.ring(uint32(patches), query)
}

func (p *post) nextRing() uint32 { return (p.rings + 1) % abi.BellRings }

// ring publishes the patches that are written, and all of the mailbox.
func (p *post) ring(patches, query uint32) uint64 {
	p.rings, p.query = p.nextRing(), query
	if p.rings%(abi.BellRings/2) == 0 {
		patches = abi.BellReload
		for i := 1; i < abi.BellWords; i++ {
			atomic.StoreUint64(&p.bell[i], abi.BellWord(p.rings, 0, 0))
		}
	}
	word := abi.BellWord(p.rings, patches, query)
	atomic.StoreUint64(&p.bell[0], word)
	return word
}
