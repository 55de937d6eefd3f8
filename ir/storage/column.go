package storage

import (
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// Column is one property of a table of nodes or of relationships.
type Column struct {
	// Of is abi.Node or abi.Rel.
	Of           abi.Kind
	Table, Index int
	Type         abi.Type
}

// IsNull holds where an element of the column's table has no value.
func (g *Graph) IsNull(c Column, element kernel.U32) kernel.Bool {
	if !c.Type.Nullable {
		return g.b.Bool(false)
	}
	valid := g.array(byKind(c.Of, abi.NodeValid, abi.RelValid), c.Table, c.Index)
	return valid.Index(element.Shr(5), 4).U32().ShiftRight(element.Mask(31)).Mask(1).Is(0)
}

// Cell finds an element's cell, and returns the code that loads its payload. That of an ANY is a sequence of one item.
func (g *Graph) Cell(c Column, element kernel.U32) (load func() kernel.U64) {
	width := abi.CellBytes(c.Type.Kind)
	cell := g.array(byKind(c.Of, abi.NodeColumn, abi.RelColumn), c.Table, c.Index).Index(element, width)
	return func() kernel.U64 {
		switch c.Type.Kind {
		case abi.Any, abi.Uint64:
			return cell.U64()
		case abi.Bool, abi.Uint8:
			return cell.U8().U64()
		case abi.Uint16:
			return cell.U16().U64()
		case abi.Uint32:
			return cell.U32().U64()
		case abi.Float:
			return cell.F32().Bits()
		case abi.String:
			return g.array(abi.Dictionary, 0, 0).Index(cell.U32(), abi.ObjectAlign).Addr()
		default:
			return cell.Signed(width).U64()
		}
	}
}

// InDictionary holds where the string at an address is one of the graph's own.
func (g *Graph) InDictionary(address kernel.U64) kernel.Bool {
	start, end := g.array(abi.Dictionary, 0, 0).Addr(), g.array(abi.DictionaryEnd, 0, 0).Addr()
	return address.Ge(start).And(address.Lt(end))
}
