package device

import "github.com/gfqlc/gfqlc/ir/kernel"

// Combiner merges, in a warp's registers, the contributions that have the same key. Atomic operations on one address take
// turns, so without it a few large groups would make the whole device wait. Each lane can hold one key from round to round.
type Combiner struct {
	// Ones says that each offered word is 0 or 1, and that merging adds them, as holds too if there are none. Lanes are then counted instead.
	Ones bool

	b *kernel.Builder
	// merge adds a contribution to variables.
	merge func(total, other []kernel.U64)
	held  Contribution
	// These two are the same in all lanes. worthwhile is cleared once keys have proved too many.
	holders    kernel.U32
	worthwhile kernel.Bool
}

// Contribution is some words that a lane has for a key, if it is live.
type Contribution struct {
	Key, Words []kernel.U64
	Live       kernel.Bool
}

func (c Contribution) vars() Contribution {
	copied := Contribution{Live: c.Live.Var()}
	for _, word := range c.Key {
		copied.Key = append(copied.Key, word.Var())
	}
	for _, word := range c.Words {
		copied.Words = append(copied.Words, word.Var())
	}
	return copied
}

func (c Contribution) set(other Contribution) {
	for i, word := range c.Key {
		word.Set(other.Key[i])
	}
	for i, word := range c.Words {
		word.Set(other.Words[i])
	}
	c.Live.Set(other.Live)
}

func fromLane(words []kernel.U64, lane kernel.U32) (theirs []kernel.U64) {
	for _, word := range words {
		theirs = append(theirs, word.FromLane(lane))
	}
	return theirs
}

func lowestLane(lanes kernel.U32) kernel.U32 { return lanes.TrailingZeros().Mask(lastLane) }

// NewCombiner declares one before a task's loop, for keys and contributions of so many words.
func NewCombiner(b *kernel.Builder, keyWords, words int, merge func(total, other []kernel.U64)) *Combiner {
	zeros := make([]kernel.U64, max(keyWords, words))
	for i := range zeros {
		zeros[i] = b.U64(0)
	}
	held := Contribution{zeros[:keyWords], zeros[:words], b.Bool(false)}.vars()
	return &Combiner{b: b, merge: merge, held: held, holders: b.U32(0).Var(), worthwhile: b.Bool(true).Var()}
}

// Offer takes a contribution from each lane, and returns those that the caller must apply now. All lanes must call it.
func (c *Combiner) Offer(offered Contribution) Contribution {
	b, mine := c.b, offered.vars()
	lanes := mine.Live.Ballot()
	b.If(c.worthwhile.And(lanes.IsNot(0)), func() {
		c.mergePeers(mine, lanes)
		b.If(c.holders.IsNot(0), func() { c.mergeIntoHolders(mine) })
		b.If(mine.Live.And(c.held.Live.Not()), func() {
			c.held.set(mine)
			mine.Live.Set(b.Bool(false))
		})
		c.holders.Set(c.held.Live.Ballot().PopCount())
		nearlyFull, passed := c.holders.Above(kernel.WarpSize*3/4), mine.Live.Ballot().PopCount()
		c.worthwhile.Set(nearlyFull.And(passed.Times(8).Ge(lanes.PopCount().Times(7))).Not())
	})
	return mine
}

// Held returns what the caller must apply after the last round.
func (c *Combiner) Held() Contribution { return c.held }

// mergePeers leaves each key live in its lowest lane only. Each step merges every second of a key's lanes into the one before.
func (c *Combiner) mergePeers(mine Contribution, peers kernel.U32) {
	b := c.b
	for _, word := range mine.Key {
		peers = peers.And(word.Peers())
	}
	rank := peers.And(b.LanesBelow()).PopCount().Var()
	if c.Ones {
		for _, word := range mine.Words {
			word.Set(peers.And(word.IsNot(0).Ballot()).PopCount().U64())
		}
		mine.Live.Set(mine.Live.And(rank.Is(0)))
		return
	}
	above := kernel.Select(mine.Live, peers.And(b.LanesBelow().Not().Shl(1)), b.U32(0)).Var()
	mine.Live.Set(mine.Live.And(rank.Is(0)))
	b.Loop("merge_peers", func(loop *kernel.Label) {
		loop.BreakUnless(above.IsNot(0).InAnyLane())
		other := fromLane(mine.Words, lowestLane(above))
		b.If(above.IsNot(0), func() { c.merge(mine.Words, other) })
		above.Set(above.And(rank.Mask(1).Is(0).Ballot()))
		rank.Set(rank.Shr(1))
	})
}

// mergeIntoHolders takes live lanes whose keys differ. They offer them in turn, so rows that come in runs take few turns.
func (c *Combiner) mergeIntoHolders(mine Contribution) {
	b := c.b
	givers, giver, taken := mine.Live.Ballot().Var(), b.U32(0).Var(), b.U32(0).Var()
	b.Loop("giver", func(loop *kernel.Label) {
		rest := givers.And(givers.Minus(1))
		turn := givers.Xor(rest)
		same := c.held.Live
		for i, word := range fromLane(mine.Key, turn.Minus(1).PopCount()) {
			same = same.And(word.Eq(c.held.Key[i]))
		}
		giver.Set(kernel.Select(same, turn, giver))
		b.If(same.InAnyLane(), func() { taken.Set(taken.Or(turn)) })
		givers.Set(rest)
		loop.BreakIf(rest.Is(0))
	})
	mine.Live.Set(mine.Live.And(taken.ShiftRight(b.Lane()).Mask(1).Is(0)))
	given := fromLane(mine.Words, lowestLane(giver))
	b.If(giver.IsNot(0), func() { c.merge(c.held.Words, given) })
}
