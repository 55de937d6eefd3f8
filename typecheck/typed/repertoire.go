package typed

import (
	"slices"

	"github.com/gfqlc/gfqlc/internal/temporal"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// Repertoire is what the values of one query can be, beyond the basic kinds. Code that goes by the tag of an ANY has
// cases only for those, so a kernel pays for no type that its query does not meet.
type Repertoire struct {
	// kinds has a bit for each tag that the query names.
	kinds uint32
	// Nanos is set if an interval may have nanoseconds.
	Nanos bool
	// Zones has the numbers of the named zones, ascending, unless it may be any of them.
	Zones   []int
	AnyZone bool
}

// Everything is the repertoire of a query that can meet any value.
var Everything = Repertoire{kinds: 1<<abi.Any - 1, Nanos: true, AnyZone: true}

// Has reports whether a value can be of a kind.
func (r *Repertoire) Has(kind abi.Kind) bool { return !kind.IsComposite() || r.Names(kind) }

// Names reports whether a type in the query has a kind, other than by way of ANY.
func (r *Repertoire) Names(kind abi.Kind) bool { return r.kinds>>kind.Wide()&1 != 0 }

// HasComposites reports whether a value can be of any composite kind.
func (r *Repertoire) HasComposites() bool { return r.kinds>>abi.LocalTime != 0 }

// Add takes in a kind of value that the query makes.
func (r *Repertoire) Add(kind abi.Kind) {
	if kind = kind.Wide(); kind.IsSequence() {
		r.kinds |= 1 << kind
	}
}

// AddNanos takes in intervals with nanoseconds. Adding one to a TIMESTAMP makes a DATETIME.
func (r *Repertoire) AddNanos() {
	r.Nanos = true
	r.Add(abi.DateTime)
}

// AddZone takes in a zone.
func (r *Repertoire) AddZone(zone temporal.Zone) {
	if at, found := slices.BinarySearch(r.Zones, zone.Number); !found && zone.Number != 0 {
		r.Zones = slices.Insert(slices.Clone(r.Zones), at, zone.Number)
	}
}

// Admit takes in all that a column or a parameter of a type can bring.
func (r *Repertoire) Admit(t abi.Type) {
	switch r.Add(t.Kind); {
	case t.Variant:
		*r = Everything
	case t.Kind == abi.Interval && t.Unit == abi.Nanosecond:
		r.AddNanos()
	case t.Kind == abi.DateTime && t.Zone == "":
		r.AnyZone = true
	case t.Kind == abi.DateTime:
		zone, _ := temporal.ParseZone(t.Zone) // the checker or the loader has read it before
		r.AddZone(zone)
	case t.Elem != nil:
		r.Admit(*t.Elem)
	}
	for _, f := range t.Fields {
		r.Admit(f.Type)
	}
}

// Exceeds reports whether r has grown since it was earlier, in a way that bears on types.
func (r *Repertoire) Exceeds(earlier Repertoire) bool {
	return r.kinds>>abi.LocalTime != earlier.kinds>>abi.LocalTime || r.Nanos != earlier.Nanos
}
