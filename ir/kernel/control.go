package kernel

func (b *Builder) nested(body func()) *Block {
	block := &Block{Func: b.block.Func}
	defer b.Serve(b.Source)()
	b.In(block, body)
	return block
}

// If runs then where cond holds.
func (b *Builder) If(cond Bool, then func()) { b.IfElse(cond, then, nil) }

// IfElse runs then where cond holds, and otherwise, which may be nil, where it does not.
func (b *Builder) IfElse(cond Bool, then, otherwise func()) {
	switch {
	case cond.IsTrue():
		then()
	case cond.IsFalse():
		if otherwise != nil {
			otherwise()
		}
	default:
		in := &Instr{Op: OpIf, Args: []Operand{cond.o}, Negate: cond.negated, Body: b.nested(then)}
		if otherwise != nil {
			in.Else = b.nested(otherwise)
		}
		b.append(in)
	}
}

// Block runs body, which may leave early through its label. The name says where that leads.
func (b *Builder) Block(name string, body func(end *Label)) {
	label := &Label{Name: name, b: b}
	b.append(&Instr{Op: OpBlock, Label: label, Body: b.nested(func() { body(label) })})
}

// Loop repeats body until it leaves through the label.
func (b *Builder) Loop(name string, body func(loop *Label)) {
	label := &Label{Name: name, b: b}
	b.append(&Instr{Op: OpLoop, Label: label, Body: b.nested(func() { body(label) })})
}

// For runs body for each i from from up to, but not including, to.
func (b *Builder) For(name string, from, to U32, body func(i U32, loop *Label)) {
	i := from.Var()
	b.Loop(name, func(loop *Label) {
		loop.BreakIf(i.Ge(to))
		body(i, loop)
		i.Set(i.Plus(1))
	})
}

// Stride runs body for first, first+step and so on, while that is below end. It shares items among threads or warps.
func (b *Builder) Stride(name string, first, step U32, end uint32, body func(i U32)) {
	i := first.Var()
	b.Loop(name, func(loop *Label) {
		loop.BreakUnless(i.Below(end))
		body(i)
		i.Set(i.Add(step))
	})
}

// Switch runs body(i) where x is i, which must be below n.
func (b *Builder) Switch(x U32, n int, body func(i int)) {
	var split func(from, to int)
	split = func(from, to int) {
		if to-from == 1 {
			body(from)
			return
		}
		middle := (from + to) / 2
		b.IfElse(x.Below(uint32(middle)), func() { split(from, middle) }, func() { split(middle, to) })
	}
	if n > 0 {
		split(0, n)
	}
}

// Break leaves the labelled block or loop.
func (l *Label) Break() { l.BreakIf(l.b.Bool(true)) }

// BreakIf leaves it where cond holds.
func (l *Label) BreakIf(cond Bool) {
	if !cond.IsFalse() {
		l.b.append(&Instr{Op: OpBreak, Label: l, Args: []Operand{cond.o}, Negate: cond.negated})
	}
}

// BreakUnless leaves it where cond does not hold.
func (l *Label) BreakUnless(cond Bool) { l.BreakIf(cond.Not()) }
