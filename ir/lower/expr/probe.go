package expr

import (
	"slices"

	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/ir/lower/pipeline"
	"github.com/gfqlc/gfqlc/ir/storage"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// A probeArm is one table's index. That of relationships is read once for each direction that they are followed in.
type probeArm struct {
	table    int
	backward bool
}

// probe is the spread over the buckets that a value falls into.
func (l *Evaluator) probe(s *logical.Probe) pipeline.Spread {
	b, key, failed, fails := l.B, l.Hidden("key"), l.Hidden("failed"), logical.MayFail(s.Value)
	kind, tables := s.Indexed()
	var arms []probeArm
	for _, table := range s.Tables.Indexes {
		arms = append(arms, probeArm{table: table})
	}
	for _, a := range s.Arms {
		if arm := (probeArm{a.Table, a.Backward}); !slices.Contains(arms, arm) {
			arms = append(arms, arm)
		}
	}
	column := func(table int) storage.Column {
		columns := l.Columns(kind, table)
		return storage.Column{Of: kind, Table: table, Index: columns.Index(s.Property), Type: columns[columns.Index(s.Property)].Type}
	}
	return pipeline.Spread{
		Prepare: func(r *pipeline.Row) {
			if !fails {
				r.Set(key, l.Eval(r, s.Value))
				return
			}
			v, fault := l.Attempt(r, s.Value)
			r.Set(key, v)
			r.Set(failed, value.Bool(fault))
		},
		Arms: len(arms), Local: true, Drops: kind == abi.Rel, RunNeeds: logical.VarsOf(key, onlyIf(fails, failed)),
		Run: func(r *pipeline.Row, arm int) (first, count kernel.U32) {
			c := column(arms[arm].table)
			all := l.unsure(c.Type, r.Get(key))
			if fails {
				all = all.Or(r.Get(failed).Bool())
			}
			return l.bucket(c, r.Get(key), all)
		},
		Backward: func(arm int) bool { return arms[arm].backward },
		Bind: func(r *pipeline.Row, position kernel.U32, backward kernel.Bool) {
			element := b.U32(0).Var()
			for _, table := range tables {
				b.If(b.Bool(len(tables) == 1).Or(l.Storage.InTable(kind, table, position)), func() { element.Set(l.Storage.Indexed(column(table), position)) })
			}
			if r.Set(s.Element, value.Element(abi.Type{Kind: kind, Tables: tables}, element.Fixed())); kind == abi.Rel {
				l.bindEnds(r, s, element, backward)
			}
		},
	}
}

// bucket returns variables with the entries that a value can be among. Where all is set, those are the whole table's.
func (l *Evaluator) bucket(c storage.Column, v value.Value, all kernel.Bool) (first, count kernel.U32) {
	first, count = l.B.U32(0).Var(), l.B.U32(0).Var()
	look := func(possible kernel.Bool, cell func() kernel.U64) {
		l.B.If(possible, func() {
			wanted := cell()
			hash := value.HashWord(storage.IndexedWord(wanted))
			if c.Type.Kind == abi.String {
				hash = value.Of(abi.Of(abi.String), wanted).Str().Hash()
			}
			start, length := l.Storage.Bucket(c, hash)
			first.Set(start)
			count.Set(length)
		})
	}
	l.B.IfElse(all, func() {
		first.Set(l.Storage.First(c.Of, c.Table))
		count.Set(l.Storage.Count(c.Of, c.Table))
	}, func() { l.eachCell(c.Type, v, look) })
	return first, count
}

// eachCell shows look the ways in which a value can equal a cell of a type. Where the value is too fine or too large for any, the
// cell may be anything.
func (l *Evaluator) eachCell(t abi.Type, v value.Value, look func(possible kernel.Bool, cell func() kernel.U64)) {
	switch kind := t.Kind.Wide(); {
	case kind == abi.Timestamp || kind == abi.DateTime:
		instant := func(kind abi.Kind) func() kernel.U64 {
			return func() kernel.U64 {
				seconds, nanos := l.Instant(v, kind)
				if t.Unit == abi.Nanosecond {
					return seconds.Times(1e9).Add(nanos).U64()
				}
				return seconds.Times(1e6).Add(nanos.Over(1000)).U64()
			}
		}
		look(v.Is(abi.Timestamp), instant(abi.Timestamp))
		look(l.Holds(v, abi.DateTime), instant(abi.DateTime))
	case kind == abi.LocalTime:
		look(l.Holds(v, kind), func() kernel.U64 { return l.Words(v, kind)[0].U64() })
	case kind == abi.Double:
		look(v.Is(abi.Double).Or(v.Is(abi.Int64)), func() kernel.U64 { return kernel.Select(v.Is(abi.Int64), v.Int().F64().Bits(), v.Bits) })
	case kind != abi.Decimal || v.Kind() != abi.Any:
		key, possible := l.asKey(v, t)
		look(possible, func() kernel.U64 { return key.Bits })
	}
}

// unsure holds where a value may equal a cell of a type, and eachCell would not tell which: between decimals and other numbers.
func (l *Evaluator) unsure(t abi.Type, v value.Value) kernel.Bool {
	if t.Kind.Wide() == abi.Decimal && v.Kind() == abi.Any {
		return v.Null.Not()
	}
	return l.B.Bool(t.Kind.IsNumber()).And(l.Holds(v, abi.Decimal))
}

// bindEnds finds the ends of a relationship, and drops the row unless one of the probe's arms has it in that direction.
func (l *Evaluator) bindEnds(r *pipeline.Row, s *logical.Probe, rel kernel.U32, backward kernel.Bool) {
	b, source, target := l.B, l.B.U32(abi.NoNode).Var(), l.Storage.Target(rel)
	for _, arm := range s.Arms {
		b.If(backward.Xor(b.Bool(!arm.Backward)), func() {
			l.Storage.FindSource(arm.Table, arm.Pair, rel, target, source)
			b.If(b.Bool(arm.SkipLoops).And(source.Eq(target)), func() { source.Set(b.U32(abi.NoNode)) })
		})
	}
	r.Drop.BreakIf(source.Is(abi.NoNode))
	r.Set(s.From, pipeline.NodeIn(s.Arms.Starts(), kernel.Select(backward, target, source.Fixed())))
	r.Set(s.To, pipeline.NodeIn(s.Arms.Ends(), kernel.Select(backward, source.Fixed(), target)))
}
