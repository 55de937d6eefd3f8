package syntax

import (
	"math"
	"strconv"
)

// nameScope holds the names of the module, of a function's parameters or of a block.
type nameScope struct {
	names map[string]Operand
	// families holds declarations like %r<100>, by prefix. Their members are declared when first used.
	families map[string]*family
	// forward lists the uses of names that were unknown where they stood. Labels may yet define them.
	forward []*Operand
}

type family struct {
	element Type
	count   int
	// members holds the register of each member, plus one, in pages, since count may be huge and few used.
	members map[int]*[familyPage]int32
}

const familyPage = 64

func (p *parser) innermost() *nameScope { return &p.scopes[len(p.scopes)-1] }

func (p *parser) openScope() {
	if len(p.scopes) > maxDepth {
		p.fail("blocks are nested more than %d deep", maxDepth)
	}
	p.scopes = append(p.scopes, nameScope{names: map[string]Operand{}})
}

func (p *parser) closeScope() {
	closed := p.innermost()
	p.scopes = p.scopes[:len(p.scopes)-1]
	for _, use := range closed.forward {
		if label := closed.names[p.module.Names[use.Index]]; label.Kind == Label {
			*use = label
		} else if len(p.scopes) > 1 {
			p.innermost().forward = append(p.innermost().forward, use)
		}
	}
}

func (p *parser) declare(s *nameScope, name string, o Operand) {
	if _, taken := s.names[name]; taken {
		p.fail("`%s` is declared twice", name)
	}
	s.names[name] = o
}

func (p *parser) newRegister(t Type) int32 {
	p.function.Registers = append(p.function.Registers, t)
	return int32(len(p.function.Registers) - 1)
}

func (p *parser) declareRegister(s *nameScope, name string, t Type) Operand {
	o := Operand{Kind: Register, Index: p.newRegister(t)}
	p.declare(s, name, o)
	return o
}

func (p *parser) registers() {
	s, t := p.innermost(), p.typeName()
	for more := true; more; more = p.accept(",") {
		name := p.identifier()
		if !p.accept("<") {
			p.declareRegister(s, name, t)
			continue
		}
		if s.families == nil {
			s.families = map[string]*family{}
		}
		if s.families[name] != nil {
			p.fail("`%s` is declared twice", name)
		}
		s.families[name] = &family{element: t, count: p.count(math.MaxInt32), members: map[int]*[familyPage]int32{}}
		p.expect(">")
	}
	p.expect(";")
}

// lookUp resolves a name. Labels stay unresolved until their block ends, as an inner one may come later.
func (p *parser) lookUp(name string) Operand {
	prefix := name
	for prefix != "" && isDigit(prefix[len(prefix)-1]) {
		prefix = prefix[:len(prefix)-1]
	}
	for i := len(p.scopes) - 1; i >= 0; i-- {
		s := &p.scopes[i]
		if f := s.families[prefix]; f != nil {
			if number, err := strconv.Atoi(name[len(prefix):]); err == nil && number < f.count {
				return Operand{Kind: Register, Index: p.member(f, number)}
			}
		}
		if o, found := s.names[name]; found && o.Kind != Label {
			return o
		}
	}
	p.module.Names = append(p.module.Names, name)
	return Operand{Kind: Name, Index: int32(len(p.module.Names) - 1)}
}

func (p *parser) member(f *family, number int) int32 {
	page := f.members[number/familyPage]
	if page == nil {
		page = new([familyPage]int32)
		f.members[number/familyPage] = page
	}
	if page[number%familyPage] == 0 {
		page[number%familyPage] = p.newRegister(f.element) + 1
	}
	return page[number%familyPage] - 1
}
