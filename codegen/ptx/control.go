package ptx

import (
	"strconv"

	"github.com/gfqlc/gfqlc/ir/kernel"
)

func (p *printer) block(b *kernel.Block) {
	for _, in := range b.Instrs {
		switch in.Op {
		case kernel.OpComment:
			writeComment(&p.body, "\t", in.Text)
		case kernel.OpIf:
			p.conditional(in)
		case kernel.OpBlock:
			p.labels[in.Label] = p.newLabel(in.Label.Name)
			p.block(in.Body)
			p.place(p.labels[in.Label])
		case kernel.OpLoop:
			top := p.newLabel(in.Label.Name)
			p.labels[in.Label] = top + "_end"
			p.place(top)
			p.block(in.Body)
			p.line("bra", top)
			p.place(p.labels[in.Label])
		case kernel.OpBreak:
			p.line(p.guard(in.Args[0], in.Negate)+"bra", p.labels[in.Label])
		case kernel.OpCall:
			p.call(in)
		default:
			p.instr("", in)
		}
	}
}

func (p *printer) conditional(in *kernel.Instr) {
	if in.Else == nil && len(in.Body.Instrs) == 1 && in.Body.Instrs[0].Op <= kernel.OpFence {
		p.instr(p.guard(in.Args[0], in.Negate), in.Body.Instrs[0])
		return
	}
	end := p.newLabel("endif")
	skip := end
	if in.Else != nil {
		skip = p.newLabel("else")
	}
	p.line(p.guard(in.Args[0], !in.Negate)+"bra", skip)
	p.block(in.Body)
	if in.Else != nil {
		p.line("bra", end)
		p.place(skip)
		p.block(in.Else)
	}
	p.place(end)
}

// guard returns the prefix that makes an instruction conditional. A constant condition is always true.
func (p *printer) guard(cond kernel.Operand, negate bool) string {
	switch {
	case cond.IsConst():
		return ""
	case negate:
		return "@!" + p.operand(cond) + " "
	}
	return "@" + p.operand(cond) + " "
}

func (p *printer) newLabel(name string) string {
	p.nextLabel++
	return "$" + name + "_" + strconv.Itoa(p.nextLabel)
}

func (p *printer) place(label string) { p.body.WriteString(label + ":\n") }
