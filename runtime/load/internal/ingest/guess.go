package ingest

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/internal/copyoption"
	"github.com/gfqlc/gfqlc/internal/temporal"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/load/internal/parse"
	"github.com/gfqlc/gfqlc/runtime/load/internal/source"
)

// A guess is what a column's cells so far say about its type. The zero guess has seen nothing.
type guess struct {
	ruledOut kinds
	// scalars, maps and nulls say what has been seen. Only the items of a list keep track of nulls.
	scalars, maps, nulls bool
	// stated is nil unless an exact type has been; see isExact. length is that of all lists, if that is stated.
	stated *abi.Type
	length int
	// items is nil unless a list has been seen.
	items *guess
	// typed has a bit for each family in which the format itself has put a cell.
	typed uint8
	// exact says that the format has stated the type of these very cells.
	exact bool
	// settled says that the header, the format or a code has shown what the column is, so no cell is astray.
	settled bool
	// counts and firsts are by family, and varied says that the words differ.
	counts [families]int
	firsts [families]sighting
	varied bool
	// severalLabels is set if the column holds labels, and a cell of text lists more than one.
	severalLabels bool
	// amounts counts the words that are numbers with a currency or percent sign.
	amounts int
	// doubts has the first cell with each.
	doubts [commas + 1]sighting
}

// The families of cells.
const (
	words = iota
	numbers
	dates
	booleans
	families
)

var familyNames = [families]string{"words", "numbers", "dates", "booleans"}

// A sighting is a cell to blame, or is zero.
type sighting struct {
	at           runtime.Position
	column, text string
}

func (s *sighting) note(r *reader, column int) {
	if s.at.Line == 0 {
		*s = sighting{r.position(column), r.header[column].Name, string(parse.Trim(r.row.Cells[column].AsText()))}
	}
}

func (g *guess) allow(k kinds) {
	if k&canInt != 0 {
		k |= canIntKey
	}
	g.ruledOut |= canAll &^ (k | canString)
	g.scalars = true
}

func (g *guess) list() *guess {
	if g.items == nil {
		g.items = new(guess)
	}
	return g.items
}

// merge takes in the guess of later cells.
func (g *guess) merge(other *guess) {
	g.ruledOut, g.typed = g.ruledOut|other.ruledOut, g.typed|other.typed
	g.scalars, g.maps, g.nulls, g.settled = g.scalars || other.scalars, g.maps || other.maps, g.nulls || other.nulls, g.settled || other.settled
	g.varied = g.varied || other.varied || g.counts[words] > 0 && other.counts[words] > 0 && g.firsts[words].text != other.firsts[words].text
	g.amounts, g.severalLabels = g.amounts+other.amounts, g.severalLabels || other.severalLabels
	for family, count := range other.counts {
		g.counts[family], g.firsts[family] = g.counts[family]+count, cmp.Or(g.firsts[family], other.firsts[family])
	}
	for why, first := range other.doubts {
		g.doubts[why] = cmp.Or(g.doubts[why], first)
	}
	if other.stated != nil {
		g.state(*other.stated)
	}
	if other.items != nil {
		if g.items == nil {
			g.length = other.length
		} else if g.length != other.length {
			g.length = 0
		}
		g.list().merge(other.items)
	}
}

// seeHeading takes in the type that a heading or the format states.
func (g *guess) seeHeading(h *heading) {
	// In Neptune's and neo4j-admin's files a key may be any text.
	if g.settled = h.hint != 0 || h.Type != nil || h.role != roleProperty; h.hint == 0 {
		g.seeType(h.Type)
		return
	}
	if h.list {
		g = g.list()
	}
	switch {
	case h.exact != nil:
		g.state(*h.exact)
		g.ruledOut |= canIntKey
	case h.zone != temporal.Zone{} && h.hint&canDateTime != 0:
		g.allow(canDateTime)
	case h.hint == canInt:
		g.allow(canDouble | canInt) // another file may add floats to the column
	default:
		g.allow(h.hint)
	}
}

// statedKinds leaves it to the cells to narrow what a column of each type may become.
var statedKinds = map[abi.Kind]kinds{
	abi.Int64: canInt | canDouble, abi.Double: canDouble | canIntKey, abi.Bool: canBool, abi.String: canString,
	abi.Date: canDate | canInstant, abi.Timestamp: canInstant, abi.Interval: canInterval, abi.Decimal: canInt | canString,
}

func (g *guess) seeType(t *abi.Type) {
	switch {
	case t == nil:
	case t.Kind == abi.List:
		g.length = t.Length
		g.list().seeType(t.Elem)
	case isExact(t):
		g.state(*t)
		g.exact = true
	default:
		g.allow(statedKinds[t.Kind])
	}
}

// see takes in a cell. A type in the heading stands even if the cell does not fit it: loading reports that.
func (g *guess) see(r *reader, column int) {
	cell, h := &r.row.Cells[column], &r.header[column]
	switch {
	case h.exact != nil:
	case h.hint&canDateTime != 0 && !h.list:
		g.allow(cmp.Or(dateKinds(parse.Trim(cell.AsText())), canDate|canInstant))
	case h.hint&canDateTime != 0:
		items, _ := r.items(cell.AsText(), &abi.Type{Kind: abi.Timestamp})
		for _, item := range items {
			g.list().allow(cmp.Or(dateKinds(parse.Trim(item.Text)), canDate|canInstant))
		}
	case h.hint == canInterval && !h.list:
		if v, err := runtime.ParseValue(runtime.KindInterval, string(parse.Trim(cell.AsText()))); err == nil {
			g.seeUnstated(v)
		}
	case h.hint != 0:
	case cell.Value != nil:
		if g.seeValue(*cell.Value, r, column); cell.Inexact {
			g.doubts[inexact].note(r, column)
		}
	default:
		if text := parse.Trim(cell.Text); len(text) > 0 {
			found, why := r.kindsOf(text)
			if g.seeText(text, found, r, column); why != noDoubt {
				g.doubts[why].note(r, column)
			}
			if found == 0 && isAmount(text) {
				g.amounts++
			}
		}
	}
}

func (g *guess) seeText(text []byte, found kinds, r *reader, column int) {
	family := words
	switch {
	case parse.Missing(text):
		if found != 0 {
			g.allow(found)
		}
		return
	case found == canString:
		g.settled = true
	case found&canDouble != 0:
		family = numbers
	case found&canDateTime != 0:
		family = dates
	case found == canBool && len(text) > len("yes"): // yes and no may be words among others
		family = booleans
	}
	g.allow(found)
	g.counts[family]++
	g.firsts[family].note(r, column)
	g.varied = g.varied || family == words && g.firsts[words].text != string(text)
}

func (g *guess) seeValue(v runtime.Value, r *reader, column int) {
	switch {
	case g.exact && !v.IsNull():
		g.seeExact(v)
		return
	case v.Kind() >= runtime.KindInterval && g.seeUnstated(v):
		return
	case v.Kind() == runtime.KindBlob: // old writers mark no text as such
		g.allow(canString)
		g.settled, g.typed = true, g.typed|1<<words
		return
	}
	switch v.Kind() {
	case runtime.KindNull:
		g.nulls = true
	case runtime.KindInt:
		if g.allow(canInt | canDouble); v.Int() < -exactFloats || v.Int() > exactFloats {
			g.doubts[rounded].note(r, column)
		}
		g.typed |= 1 << numbers
	case runtime.KindFloat:
		if g.allow(canDouble | canIntKey); !isWhole(v.Float()) {
			g.allow(canDouble)
		}
		g.typed |= 1 << numbers
	case runtime.KindBool:
		g.allow(canBool)
		g.typed |= 1 << booleans
	case runtime.KindString:
		// JSON has no other way to write a date. A number that nothing else holds comes as its text.
		text := source.Bytes(v.Text())
		if g.scalars = true; len(text) > 0 {
			g.seeText(text, dateKinds(text), r, column)
		}
		if r.Format == copyoption.JSONL || g.typed&(1<<words) == 0 && !parse.IsDatum(v.Text()) {
			g.typed |= 1 << words
		}
	case runtime.KindList:
		items := g.list()
		for _, item := range v.List() {
			items.seeValue(item, r, column)
		}
	case runtime.KindMap:
		g.maps = true
	default:
		g.allow(statedKinds[abi.Kind(v.Kind())])
	}
}

// kind returns the kind of the scalars.
func (g *guess) kind() abi.Kind {
	for i, kind := range []abi.Kind{abi.Int64, abi.Double, abi.Bool, abi.Date, abi.Timestamp, abi.DateTime, abi.Interval} {
		if g.scalars && g.ruledOut&(1<<i) == 0 && g.ruledOut&canBeCode != 0 {
			return kind
		}
	}
	return abi.String
}

// typ returns a type that a schema can declare: there, only an item of type ANY may be null.
func (g *guess) typ() abi.Type {
	var found []abi.Type
	if g.stated != nil {
		found = append(found, *g.stated)
	}
	if g.items != nil {
		found = append(found, abi.Type{Kind: abi.List, Elem: new(g.items.typ()), Details: abi.Details{Length: g.length}})
	}
	if g.scalars || found == nil {
		found = append(found, abi.Of(g.kind()))
	}
	switch {
	case g.maps || g.nulls || bits.OnesCount8(g.typed) > 1 || len(found) > 2:
		return anyFor(found...)
	case len(found) == 2:
		return common(found[0], found[1])
	default:
		return found[0]
	}
}

// keyType keeps to the types that compare exactly.
func (g *guess) keyType() abi.Type {
	switch t := g.typ(); {
	case t.UUID || t.Kind == abi.Uint64:
		return t
	case g.ruledOut&canIntKey == 0 && bits.OnesCount8(g.typed) <= 1 && (g.stated == nil || g.stated.Kind == abi.Decimal):
		return abi.Of(abi.Int64)
	default:
		return abi.Of(abi.String)
	}
}

// check refuses a type that would change what the column means.
func (g *guess) check(t abi.Type, key bool) error {
	lossy := g.doubts[inexact]
	if t.Kind == abi.Double {
		lossy = cmp.Or(lossy, g.doubts[rounded])
	}
	most := slices.Max(g.counts[numbers:])
	switch family := numbers + slices.Index(g.counts[numbers:], most); {
	case lossy.text != "" && !key:
		list := strings.Repeat("[]", strings.Count(t.String(), "["))
		return lossy.errorf("DOUBLE would round it; have that with %s, or keep the digits with DECIMAL%s or STRING%s", lossy.advice("DOUBLE"+list), list, list)
	case t.Kind == abi.List:
		return g.list().check(*t.Elem, false)
	case g.doubts[commas].text != "" && t.Kind != abi.String:
		doubtful := g.doubts[commas]
		return doubtful.errorf("the file does not show what its separator means; for text give %s, and for a number "+
			"name the decimal mark, as with %s", doubtful.advice("STRING"), copyoption.Advice("decimal", decimalFor(source.Bytes(doubtful.text))))
	case t.Kind == abi.String && !key && !g.settled && g.amounts > 0 && g.amounts == g.counts[words]:
		amount := g.firsts[words]
		return amount.errorf("such amounts would compare and sort as text; save them without the sign to have numbers, or give %s",
			amount.advice("STRING"))
	case t.Kind != abi.String || g.settled || most == 0:
	case most > g.counts[words] || most == g.counts[words] && !key || most > 1 && !g.varied:
		firsts := g.firsts
		firsts[family] = sighting{}
		if stray := cmp.Or(firsts[:]...); stray.text != "" {
			return stray.errorf("it is among %s; if it stands for no value, say so as with %s, and if the column is text, give %s",
				familyNames[family], copyoption.Advice("null_strings", stray.text[:min(len(stray.text), 60)]), stray.advice("STRING"))
		}
	}
	return nil
}

func (s sighting) errorf(format string, args ...any) error {
	return fmt.Errorf("%v: %w", s.at, cellErrorf("`%s` has %s, and "+format, append([]any{s.column, source.Quote([]byte(s.text))}, args...)...))
}

func (s sighting) advice(typ string) string { return "--option types=" + s.column + ":" + typ }
