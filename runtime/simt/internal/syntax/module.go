package syntax

import (
	"encoding/binary"
	"slices"
	"strings"
)

// Limits keep hostile text from claiming memory or time out of proportion to its length.
const (
	maxVariable = 1 << 30
	maxAlign    = 256
	maxDepth    = 64
)

type parser struct {
	scanner
	module   *Module
	function *Function
	scopes   []nameScope
	// Functions and instructions take their slices from these, which saves growing each.
	instructions []Instruction
	operands     []Operand
}

// Parse parses a module. Its error is an *Error.
func Parse(text string) (*Module, error) {
	p := &parser{scanner: scanner{text: text, line: 1}, module: &Module{Source: SourceMap{files: map[int]string{}}}}
	p.instructions = make([]Instruction, 0, min(strings.Count(text, ";"), len(text)/8))
	p.openScope()
	p.next()
	for p.token != "" {
		p.topLevel()
	}
	if p.err != nil {
		return nil, p.err
	}
	return p.module, nil
}

func (p *parser) topLevel() {
	switch p.token {
	case ".version", ".target":
		p.skipLine()
	case ".file":
		p.file()
	case ".section":
		p.section()
	case ".address_size":
		p.next()
		p.expect("64")
	case ".visible", ".weak":
		p.next()
	case ".extern":
		if p.next(); p.token != ".func" {
			p.fail("only functions may be `.extern`")
		}
	case ".pragma":
		p.pragma()
	case ".entry", ".func":
		p.functionDeclaration()
	case ".global", ".const", ".shared":
		p.declaration()
	default:
		p.unexpected("a supported directive")
	}
}

func (p *parser) pragma() {
	for p.token != ";" && p.token != "" {
		p.next()
	}
	p.expect(";")
}

func (p *parser) functionDeclaration() {
	f := &Function{Line: p.line, Entry: p.next() == ".entry"}
	p.function = f
	p.startSpan(span{start: f.Line})
	p.openScope()
	if !f.Entry {
		if f.Results = p.parameters(); len(f.Results) > 1 {
			p.fail("CUDA's calling convention allows a function only one result")
		}
	}
	f.Name = p.identifier()
	f.Params = p.parameters()
	p.tuning()
	f.Defined = p.token == "{"
	p.declareFunction(f)
	if !p.accept(";") {
		f.Body = p.instructions
		p.block()
		p.instructions, f.Body = f.Body[len(f.Body):], slices.Clip(f.Body)
	}
	p.closeScope()
}

// declareFunction lets a definition take the place of its prototype, which earlier calls refer to.
func (p *parser) declareFunction(f *Function) {
	earlier, found := p.scopes[0].names[f.Name]
	switch {
	case !found:
		p.scopes[0].names[f.Name] = Operand{Kind: Callee, Index: int32(len(p.module.Functions))}
		p.module.Functions = append(p.module.Functions, f)
	case earlier.Kind != Callee || f.Defined && p.module.Functions[earlier.Index].Defined:
		p.fail("`%s` is declared twice", f.Name)
	case f.Defined:
		p.module.Functions[earlier.Index] = f
	}
}

func (p *parser) parameters() (list []Operand) {
	if !p.accept("(") || p.accept(")") {
		return nil
	}
	for more := true; more; more = p.accept(",") {
		switch {
		case p.token == ".param":
			list = append(list, p.variable(p.attributes()))
		case !p.function.Entry && p.accept(".reg"):
			t := p.typeName()
			if t.Class == Predicate {
				p.fail("CUDA's calling convention passes no predicates")
			}
			list = append(list, p.declareRegister(p.innermost(), p.identifier(), t))
		default:
			p.unexpected("a parameter")
		}
	}
	p.expect(")")
	return list
}

func (p *parser) tuning() {
	for {
		switch p.token {
		case ".maxntid", ".reqntid":
			p.next()
			p.function.MaxThreads = p.count(1024)
			for p.accept(",") {
				p.expect("1")
			}
		case ".minnctapersm", ".maxnreg":
			p.next()
			p.count(1024)
		case ".noreturn":
			p.next()
		default:
			return
		}
	}
}

func (p *parser) typeName() Type {
	if p.atDirective() {
		if t, ok := TypeNamed(p.token[1:]); ok {
			p.next()
			return t
		}
	}
	p.unexpected("a supported type")
	return Type{Untyped, 8}
}

// attributes are what the variables of one declaration have in common.
type attributes struct {
	space   Space
	align   int
	element Type
}

func (p *parser) attributes() (a attributes) {
	a.space, _ = SpaceNamed(p.next()[1:])
	if p.accept(".align") {
		if a.align = p.count(maxAlign); a.align&(a.align-1) != 0 {
			p.fail("an alignment must be a power of two")
		}
	}
	if a.element = p.typeName(); a.element.Class == Predicate {
		p.fail("a predicate cannot be in memory")
	}
	a.align = max(a.align, a.element.Bytes(), 1)
	return a
}

func (p *parser) declaration() {
	a := p.attributes()
	for more := true; more; more = p.accept(",") {
		p.variable(a)
	}
	p.expect(";")
}

func (p *parser) variable(a attributes) Operand {
	v := Variable{Line: p.line, Name: p.identifier(), Space: a.space, Size: a.element.Bytes(), Align: a.align}
	if p.accept("[") {
		length := 0
		if p.token != "]" {
			length = p.count(maxVariable / max(v.Size, 1))
		}
		v.Size *= length
		p.expect("]")
	}
	if (a.space == Global || a.space == Const) && p.accept("=") {
		v.Init = p.initializer(a.element)
		if v.Size == 0 {
			v.Size = len(v.Init)
		}
	}
	if v.Size == 0 || len(v.Init) > v.Size {
		p.fail("`%s` has %d bytes, and %d bytes of initial values", v.Name, v.Size, len(v.Init))
	}
	address := Operand{Kind: Address, Index: int32(len(p.module.Variables))}
	p.module.Variables = append(p.module.Variables, v)
	p.declare(p.innermost(), v.Name, address)
	return address
}

func (p *parser) initializer(t Type) (data []byte) {
	braced := p.accept("{")
	for more := true; more; more = braced && p.accept(",") {
		bits, ok := p.number().Bits(t)
		if !ok {
			p.fail("the initial value is not a .%s", t)
		}
		data = binary.LittleEndian.AppendUint64(data, bits)[:len(data)+t.Bytes()]
	}
	if braced {
		p.expect("}")
	}
	return data
}
