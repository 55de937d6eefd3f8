package runtime

import "sync/atomic"

// tally counts the users of something that can be closed. Passing a cache line between cores takes a good part of a
// short call, so each turn counts in a line of its own; a user must leave by the turn that it came by.
//
// A user adds itself and then looks at the owner's flag, and whoever closes sets that flag and then looks at the
// tally. So one of them sees the other.
type tally [8]struct {
	users atomic.Int64
	_     [cacheLines - 8]byte
}

// cacheLines is what a core may fetch together.
const cacheLines = 128

func (t *tally) add(by *turn, users int64) {
	stripe := 0
	if by != nil {
		stripe = by.number % len(t)
	}
	t[stripe].users.Add(users)
}

func (t *tally) empty() bool {
	for i := range t {
		if t[i].users.Load() != 0 {
			return false
		}
	}
	return true
}
