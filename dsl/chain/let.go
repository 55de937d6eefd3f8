package chain

import (
	"slices"

	"github.com/gfqlc/gfqlc/dsl/diag"
)

// let is a Let while it is being decoded. Bindings are decoded on demand, because they may refer forward.
type let struct {
	bindings []*binding
	byName   map[string]*binding
	// current is the binding that is being decoded.
	current *binding
}

type binding struct {
	key     Name
	syntax  *Value
	started bool
	value   *Chain
	// needs holds the bindings of the same Let that it refers to, from nested Lets too.
	needs map[*binding]bool
}

// operation decodes what a query or a binding can be.
func (d *decoder) operation(v *Value) *Chain {
	c := &Chain{Span: v.Span}
	if steps, ok := v.Data.([]*Value); ok {
		c.Stages = d.stages(steps, nil)
		return c
	}
	if entries, ok := v.Data.(object); ok && entries.get("type") == nil && entries.get("chain") != nil {
		v = &Value{Span: v.Span, Data: append(slices.Clip(entries), entry{Name{v.Span, "type"}, &Value{Span: v.Span, Data: "Chain"}})}
	}
	f := d.tagged(v, "a chain")
	if f == nil {
		return c
	}
	switch f.tag {
	case "Chain":
		c.Stages = d.stages(d.list(f.need("chain")), d.list(f.take("where")))
	case "Ref":
		c.From = d.resolve(d.name(f.need("ref")))
		c.Stages = d.stages(d.list(f.take("chain")), d.list(f.take("where")))
	case "Let":
		c.From = f.let()
	case "Node", "Edge", "Call":
		c.Stages = d.stages([]*Value{{Span: v.Span, Data: f.entries}}, nil)
		return c
	default:
		f.misplaced("a chain", "Chain", "Let", "Ref", "Node", "Edge", "Call")
		return c
	}
	if f.close(); c.From != nil && len(c.Stages) == 0 {
		return c.From
	}
	if c.From != nil && endsInRows(c.From.Stages) {
		d.report(diag.New(diag.BadChain, v.Span, "a chain starts from a graph, and this binding is rows").WithLabel(c.From.Span, "the binding"))
	}
	return c
}

func (f *fields) let() *Chain {
	v, output := f.need("bindings"), f.name(f.take("output"))
	entries, ok := as[object](f.decoder, v, "an object")
	switch {
	case !ok:
		return nil
	case len(entries) == 0:
		f.report(diag.New(diag.BadChainOption, v.Span, "`%s` needs a binding", f.owner))
		return nil
	case len(entries) > maxParts:
		f.report(errTooManyParts(v.Span))
		return nil
	}
	l := &let{byName: map[string]*binding{}}
	for _, e := range entries {
		b := &binding{key: e.key, syntax: e.value, needs: map[*binding]bool{}}
		l.bindings, l.byName[e.key.Text] = append(l.bindings, b), b
	}
	outer := f.lets
	f.lets = append(slices.Clip(outer), l)
	defer func() { f.lets = outer }()
	for _, b := range l.bindings {
		f.force(len(outer), b)
	}
	if output == nil {
		return l.last()
	}
	if b := l.byName[output.Text]; b != nil {
		return b.value
	}
	f.report(errUnknownBinding(*output, []*let{l}))
	return nil
}

// force decodes a binding of the Let at some depth, in the scope that it has there.
func (d *decoder) force(depth int, b *binding) {
	if b.started {
		return
	}
	lets, l := d.lets, d.lets[depth]
	current := l.current
	d.lets, l.current, b.started = lets[:depth+1], b, true
	b.value = d.operation(b.syntax)
	d.lets, l.current = lets, current
	if !d.bound[b.value] { // a Let, or a Ref without steps, is another binding's value
		d.bindings, d.bound[b.value] = append(d.bindings, b.value), true
	}
}

func (d *decoder) resolve(name *Name) *Chain {
	if name == nil {
		return nil
	}
	for depth, l := range slices.Backward(d.lets) {
		b := l.byName[name.Text]
		if b == nil {
			continue
		}
		l.current.needs[b] = true
		if d.force(depth, b); b.value == nil {
			d.report(diag.New(diag.BadChain, name.Span, "the binding `%s` depends on itself", name.Text).WithLabel(b.key.Span, "bound here"))
		}
		return b.value
	}
	d.report(errUnknownBinding(*name, d.lets))
	return nil
}

// last gives the binding that GFQL's queue would run last, or nil if they form a cycle.
func (l *let) last() *Chain {
	queue := slices.DeleteFunc(slices.Clone(l.bindings), func(b *binding) bool { return len(b.needs) > 0 })
	for i := 0; i < len(queue); i++ {
		for _, b := range l.bindings {
			if b.needs[queue[i]] {
				if delete(b.needs, queue[i]); len(b.needs) == 0 {
					queue = append(queue, b)
				}
			}
		}
	}
	if len(queue) < len(l.bindings) {
		return nil
	}
	return queue[len(queue)-1].value
}

func errUnknownBinding(name Name, lets []*let) *diag.Diagnostic {
	var known []string
	for _, l := range lets {
		for _, b := range l.bindings {
			known = append(known, b.key.Text)
		}
	}
	return diag.New(diag.UnknownGraph, name.Span, "there is no binding `%s`", name.Text).Suggest(name.Text, known)
}
