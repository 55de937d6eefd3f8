package function

import (
	"math"

	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/value"
)

// Searches compare bytes: in UTF-8, one valid string occurs in another only at whole code points.
var searches = family{
	"starts_with": func(c Call) value.Value {
		return value.Bool(occursAt(c.Env, c.Args[0].Str(), c.Args[1].Str(), c.B.U32(0)))
	},
	"ends_with": func(c Call) value.Value {
		text, part := c.Args[0].Str(), c.Args[1].Str()
		return value.Bool(occursAt(c.Env, text, part, text.Len().Sub(part.Len())))
	},
	"contains": func(c Call) value.Value {
		return value.Bool(find(c.Env, c.Args[0].Str(), c.Args[1].Str(), c.B.U32(0)).IsNot(nowhere))
	},
}

// nowhere is the position of what is not found.
const nowhere = math.MaxUint32

// occursAt holds where part is in text at a byte position, which must leave room for it unless part is the longer.
func occursAt(e *value.Env, text, part value.Str, at kernel.U32) kernel.Bool {
	var found kernel.U32
	e.Routine("occurs_at", kernel.Refs{&text.Addr, &part.Addr, &at}, kernel.Refs{&found}, func(done *kernel.Label) {
		done.BreakIf(part.Len().Gt(text.Len()))
		leaveUnlessSame(e.B, text.Bytes().Index(at, 1), part, done, func() {})
		found.Set(e.B.U32(1))
	})
	return found.IsNot(0)
}

// find returns the first byte position of part in text that is not before from, or nowhere.
func find(e *value.Env, text, part value.Str, from kernel.U32) (found kernel.U32) {
	b := e.B
	e.Routine("find_text", kernel.Refs{&text.Addr, &part.Addr, &from}, kernel.Refs{&found}, func(done *kernel.Label) {
		found.Set(b.U32(nowhere))
		done.BreakIf(part.Len().Gt(text.Len()))
		b.For("start", from, text.Len().Sub(part.Len()).Plus(1), func(at kernel.U32, _ *kernel.Label) {
			b.Block("differs", func(differs *kernel.Label) {
				leaveUnlessSame(b, text.Bytes().Index(at, 1), part, differs, e.Tick) // each start may compare all of part
				found.Set(at)
				done.Break()
			})
		})
	})
	return found
}

func leaveUnlessSame(b *kernel.Builder, bytes kernel.Ptr, part value.Str, exit *kernel.Label, eachByte func()) {
	b.For("byte", b.U32(0), part.Len(), func(i kernel.U32, _ *kernel.Label) {
		eachByte()
		exit.BreakIf(bytes.Index(i, 1).U8().Ne(part.Byte(i)))
	})
}
