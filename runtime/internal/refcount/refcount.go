// Package refcount counts the users of something that can be closed, without making their cores contend.
package refcount

import "sync/atomic"

// CacheLines is the number of bytes that a core may fetch together. Padding of that size keeps two fields from sharing.
const CacheLines = 128

// Counter is a count in several stripes. Passing a cache line between cores takes a good part of a short call, so
// concurrent calls count in different stripes. A user must leave by the stripe that it entered by.
//
// A user adds itself and then reads its owner's closed flag, and whoever closes sets that flag and then reads the
// counter. So at least one of them sees the other.
type Counter [8]struct {
	users atomic.Int64
	_     [CacheLines - 8]byte
}

// Stripe chooses a part of a Counter. Any number will do.
type Stripe uint

// AnyStripe is for users that are too rare to contend.
const AnyStripe Stripe = 0

// Add changes the count.
func (c *Counter) Add(stripe Stripe, users int64) { c[stripe%Stripe(len(c))].users.Add(users) }

// IsZero reports whether there are no users.
func (c *Counter) IsZero() bool {
	for i := range c {
		if c[i].users.Load() != 0 {
			return false
		}
	}
	return true
}

// Notify wakes whoever waits, or is about to, for a count to fall. The channel has room for one.
func Notify(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
