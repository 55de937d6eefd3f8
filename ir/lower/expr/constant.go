package expr

import (
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/lower/pipeline"
	"github.com/gfqlc/gfqlc/ir/task"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// constant is the value of an expression that the coordinator has evaluated for all rows. If that failed, the reply
// code waits for a row that needs the value, since none may.
type constant struct {
	t               abi.Type
	bits, tag, code task.Var
}

// EvaluateConstants has the coordinator evaluate, once, the expressions that are the same in all rows.
func (l *Evaluator) EvaluateConstants() {
	g := l.G
	for _, e := range l.Plan.Constants {
		c := constant{bits: g.NewVar("constant"), tag: g.NewVar("its tag"), code: g.NewVar("its reply code")}
		g.Do("evaluate "+pipeline.Brief(e.String()), func() {
			l.Lanes(func(code kernel.U32) { c.code.Set(code.U64()) }).Try(l.B.Bool(true), func(drop *kernel.Label) {
				v := l.Eval(pipeline.NewRow(drop), e)
				c.t = v.Type
				c.bits.Set(v.Bits)
				c.tag.Set(v.Tag().U64())
			})
		})
		l.constants[e] = c
	}
}

func (l *Evaluator) readConstant(c constant) value.Value {
	code := c.code.U32()
	l.B.If(code.IsNot(abi.CodeDone), func() { l.Raise(code) })
	return value.Tagged(c.t, c.tag.U32(), c.bits.Get())
}
