package value

import (
	"encoding/binary"
	"math"

	"github.com/gfqlc/gfqlc/internal/temporal"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// Zone is a temporal.Zone in registers.
type Zone struct{ Offset, Number kernel.I64 }

// A kernel holds the names or the rules of zones only if its code looks at them, and only of those in its repertoire.

// zoneData returns the address of what encode makes of a zone, whose number is not 0.
func (e *Env) zoneData(name string, number kernel.I64, encode func(number int) []byte) kernel.U64 {
	b := e.B
	if n, ok := number.Const(); ok {
		return b.Data(name, encode(int(n))).Addr()
	}
	var address kernel.U64
	e.Routine(name, kernel.Refs{&number}, kernel.Refs{&address}, func(*kernel.Label) {
		if !e.Repertoire.AnyZone {
			for _, n := range e.Repertoire.Zones {
				address.Set(kernel.Select(number.Is(int64(n)), b.Data(name, encode(n)).Addr(), address))
			}
			return
		}
		// The table starts with the offset of each zone's data. Many names share their rules.
		zones := len(temporal.ZoneNames())
		table, places := make([]byte, abi.Align(4*zones)), map[string]int{}
		for n := 1; n < zones; n++ {
			data := encode(n)
			if places[string(data)] == 0 {
				places[string(data)], table = len(table), append(table, data...)
			}
			binary.LittleEndian.PutUint32(table[4*n:], uint32(places[string(data)]))
		}
		start := b.Data(name, table)
		address.Set(start.Addr().Add(start.Index(number.U32(), 4).U32().U64()))
	})
	return address
}

// IsNamed holds where a zone has a name.
func (e *Env) IsNamed(z Zone) kernel.Bool {
	if !e.Repertoire.AnyZone && len(e.Repertoire.Zones) == 0 {
		return e.B.Bool(false)
	}
	return z.Number.IsNot(0)
}

// ZoneName returns the name of a zone that IsNamed.
func (e *Env) ZoneName(number kernel.I64) Str {
	return Str{e.zoneData("zone_name", number, func(number int) []byte {
		name := temporal.ZoneNames()[number]
		object := binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(nil, uint32(len(name))), abi.HashBytes(name))
		return append(append(object, name...), make([]byte, abi.Align(len(name))-len(name))...)
	})}
}

// The words of a zone's rules. The changes follow, each a word with the instant above the offset.
const (
	rulesCount = iota
	// rulesYearly is the instant from which the two yearly changes apply. Each is its Earliest, Phase and Offset.
	rulesYearly
	rulesFirstYearly
	rulesChanges = rulesFirstYearly + 2*3

	offsetBits = 20
)

func encodeRules(number int) (data []byte) {
	rules := temporal.RulesOf(number)
	words := make([]int64, rulesChanges)
	words[rulesCount], words[rulesYearly] = int64(len(rules.Changes)), math.MaxInt64
	for i, y := range rules.Yearly {
		words[rulesYearly] = rules.Changes[len(rules.Changes)-1].At
		copy(words[rulesFirstYearly+3*i:], []int64{y.Earliest, y.Phase, y.Offset})
	}
	for _, c := range rules.Changes {
		words = append(words, c.At<<offsetBits|c.Offset&(1<<offsetBits-1))
	}
	data, _ = binary.Append(nil, binary.LittleEndian, words) // they have a fixed size
	return data
}

// offsetAt looks an instant up in the rules at an address.
func (e *Env) offsetAt(rules kernel.U64, seconds kernel.I64) (offset kernel.I64) {
	b := e.B
	e.Routine("zone_offset", kernel.Refs{&rules, &seconds}, kernel.Refs{&offset}, func(*kernel.Label) {
		word := func(i int) kernel.I64 { return At(rules).Plus(8 * i).U64().I64() }
		b.IfElse(seconds.Ge(word(rulesYearly)), func() {
			// Years start in March. Their mean length may miss that by a day or two, where no zone has a change.
			const firstOfMarchInYear0, secondsPerYear = -719_468, 12 * temporal.SecondsPerMonth
			year := seconds.Minus(firstOfMarchInYear0 * temporal.SecondsPerDay).U64().Over(secondsPerYear)
			march := year.Times(365).Add(year.Shr(2)).Sub(year.Over(100)).Add(year.Over(400)).I64().Plus(firstOfMarchInYear0)
			passed := func(at int) kernel.Bool {
				_, later := FloorDivide(word(at+1).Sub(march), 7)
				return seconds.Ge(march.Add(later).Times(temporal.SecondsPerDay).Add(word(at)))
			}
			between := passed(rulesFirstYearly).And(passed(rulesFirstYearly + 3).Not())
			offset.Set(kernel.Select(between, word(rulesFirstYearly+2), word(rulesFirstYearly+5)))
		}, func() {
			change := func(i kernel.U32) kernel.I64 { return At(rules).Plus(8*rulesChanges).Index(i, 8).U64().I64() }
			last, end := b.U32(0).Var(), word(rulesCount).U32().Var()
			b.Loop("bisect", func(loop *kernel.Label) {
				middle := last.Add(end).Shr(1)
				loop.BreakIf(middle.Eq(last))
				b.IfElse(change(middle).Shr(offsetBits).Le(seconds), func() { last.Set(middle) }, func() { end.Set(middle) })
			})
			offset.Set(change(last).Shl(64 - offsetBits).Shr(64 - offsetBits))
		})
	})
	return offset
}

// ZoneAt gives a zone the offset that it has at an instant.
func (e *Env) ZoneAt(z Zone, seconds kernel.I64) Zone {
	if named := e.IsNamed(z); !named.IsFalse() {
		z.Offset = z.Offset.Var()
		e.B.If(named, func() { z.Offset.Set(e.offsetAt(e.zoneData("zone_rules", z.Number, encodeRules), seconds)) })
	}
	return z
}

// Resolve returns the instant at which a zone's clocks show a local time, as temporal.Zone.Resolve does. Where they
// show it twice, the zone's own offset wins if it is one of the two.
func (e *Env) Resolve(z Zone, local kernel.I64) (seconds kernel.I64) {
	b, named := e.B, e.IsNamed(z)
	if seconds = local.Sub(z.Offset); named.IsFalse() {
		return seconds
	}
	seconds = seconds.Var()
	b.If(named, func() {
		rules, preferred := e.zoneData("zone_rules", z.Number, encodeRules), z.Offset
		var offset kernel.I64
		e.Routine("zone_resolve", kernel.Refs{&rules, &local, &preferred}, kernel.Refs{&offset}, func(done *kernel.Label) {
			offset.Set(preferred)
			done.BreakIf(e.offsetAt(rules, local.Sub(preferred)).Eq(preferred))
			before := e.offsetAt(rules, local.Minus(temporal.SecondsPerDay))
			after := e.offsetAt(rules, local.Sub(before))
			offset.Set(kernel.Select(e.offsetAt(rules, local.Sub(after)).Eq(after), after, before))
		})
		seconds.Set(local.Sub(offset))
	})
	return seconds
}
