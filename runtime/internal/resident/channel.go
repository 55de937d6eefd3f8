package resident

import (
	"math"
	"sync/atomic"

	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/internal/refcount"
)

// Channel is the host's side of one resident coordinator's doorbell and mailbox; see abi.Resident. One call uses it at a time.
type Channel struct {
	doorbell, mailbox []uint64
	rings             uint32
	// query is the number of the last request's query, which is still in the mailbox.
	query uint32
	_     [refcount.CacheLines]byte
}

func newChannel(words []uint64) *Channel {
	return &Channel{doorbell: words[:abi.DoorbellWords], mailbox: words[abi.ChannelMailbox/8:], query: math.MaxUint32}
}

// grantLease tells every launch but one to leave. Any goroutine may call it, and the next, during a call.
func (c *Channel) grantLease(launch uint32) {
	atomic.StoreUint64(&c.doorbell[abi.DoorbellLease], uint64(launch))
}

func (c *Channel) started() uint64 { return atomic.LoadUint64(&c.mailbox[abi.MailboxStarted/8]) }

// Mailbox has the reply and the cancel flag, where a launch's mailbox does.
func (c *Channel) Mailbox() []uint64 { return c.mailbox }

// Send asks for a query, and returns the word that its reply will bear. The parameters start at word paramsAt.
func (c *Channel) Send(query uint32, request []uint64, paramsAt int) uint64 {
	previous, next := c.mailbox[abi.MailboxRequest/8:], c.nextRing()
	patches := 0
	for i, word := range request {
		changed := word ^ previous[i]
		if changed == 0 {
			continue
		}
		previous[i] = word
		index := 2 * i
		if i >= paramsAt {
			index = abi.DoorbellParam + 2*(i-paramsAt)
		}
		for half := range 2 {
			if uint32(changed>>(32*half)) == 0 {
				continue
			}
			if patches++; patches < abi.DoorbellLease {
				atomic.StoreUint64(&c.doorbell[patches], abi.DoorbellWord(next, uint32(index+half), uint32(word>>(32*half))))
			}
		}
	}
	if query != c.query || patches >= abi.DoorbellLease || 2*len(request) >= abi.DoorbellParam {
		patches = abi.DoorbellReload
	}
	return c.ring(uint32(patches), query)
}

func (c *Channel) nextRing() uint32 { return (c.rings + 1) % abi.DoorbellRings }

// ring publishes the patches that are written, and all of the mailbox.
func (c *Channel) ring(patches, query uint32) uint64 {
	c.rings, c.query = c.nextRing(), query
	if c.rings%(abi.DoorbellRings/2) == 0 {
		patches = abi.DoorbellReload
		for i := 1; i < abi.DoorbellLease; i++ {
			atomic.StoreUint64(&c.doorbell[i], abi.DoorbellWord(c.rings, 0, 0))
		}
	}
	word := abi.DoorbellWord(c.rings, patches, query)
	atomic.StoreUint64(&c.doorbell[0], word)
	return word
}
