// Package ptx prints the kernel IR as PTX ISA 7.0 for sm_75, unless linked code needs more. It decides nothing: each
// instruction has one form, and control flow is laid out in the order of the IR. It is the compiler's own and
// no API.
package ptx

import (
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"

	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/ir/kernel"
)

// Print returns the text of a verified module.
func Print(m *kernel.Module) string { return printModule(m, sourceFiles(m)) }

// PrintRelative is Print with each query as a file of its own, so that the text stays the same when a query moves.
// The runtime puts the true files and lines back.
func PrintRelative(m *kernel.Module, queries ...Query) string {
	return printModule(m, queryFiles(queries))
}

func printModule(m *kernel.Module, files files) string {
	var out strings.Builder
	writeComment(&out, "", m.Comment)
	writeHeader(&out, m)
	writeFiles(&out, files.names)
	writeLinked(&out, m)
	for _, symbol := range m.Symbols {
		writeComment(&out, "", symbol.Comment)
		writeSymbol(&out, symbol)
	}
	names := make([]string, m.Regs)
	for _, f := range m.Funcs {
		if f.Linked != nil {
			continue
		}
		writeHeading(&out, f.Heading)
		p := printer{names: names, files: files, counts: map[int]int{}, labels: map[*kernel.Label]string{}}
		p.function(&out, f)
	}
	return out.String()
}

func writeSymbol(out *strings.Builder, s *kernel.Symbol) {
	if s.Data == nil {
		fmt.Fprintf(out, ".%s .align 8 .b8 %s[%d];\n", s.Space, s.Name, s.Bytes)
		return
	}
	const wordsPerLine = 6
	fmt.Fprintf(out, ".global .align 8 .b64 %s[%d] = {", s.Name, len(s.Data)/8)
	for i := range len(s.Data) / 8 {
		switch {
		case i > 0 && i%wordsPerLine == 0:
			out.WriteString(",\n\t")
		case i > 0:
			out.WriteString(", ")
		}
		fmt.Fprintf(out, "%#x", binary.LittleEndian.Uint64(s.Data[8*i:]))
	}
	out.WriteString("};\n")
}

// printer prints one function.
type printer struct {
	body strings.Builder
	// names holds the name of each register that has been seen, by ID.
	names []string
	// counts holds the number of registers of each width.
	counts map[int]int
	labels map[*kernel.Label]string
	// nextLabel makes labels unique.
	nextLabel int
	files     files
	// last is the source of the instruction before, once located is set.
	last    source.Span
	located bool
}

var registerClasses = []struct {
	bits         int
	prefix, decl string
}{{1, "%p", ".pred"}, {32, "%r", ".b32"}, {64, "%d", ".b64"}}

func (p *printer) newRegister(bits int) string {
	for _, class := range registerClasses {
		if class.bits == bits {
			p.counts[bits]++
			return class.prefix + strconv.Itoa(p.counts[bits]-1)
		}
	}
	panic(fmt.Sprintf("ptx: no register has %d bits", bits))
}

func (p *printer) operand(o kernel.Operand) string {
	switch {
	case o.Reg != nil:
		if p.names[o.Reg.ID] == "" {
			p.names[o.Reg.ID] = p.newRegister(o.Reg.Bits)
		}
		return p.names[o.Reg.ID]
	case o.Type == kernel.TypeF64:
		return fmt.Sprintf("0d%016X", o.Bits)
	case o.IsConst() && (o.Bits == 1<<63 || !o.Type.IsSigned() && o.Bits > 1<<24):
		return fmt.Sprintf("%#x", o.Bits)
	}
	return o.String()
}

func (p *printer) line(mnemonic string, operands ...string) { p.remarked("", mnemonic, operands...) }

// remarked prints an instruction with a comment after it, unless that is empty.
func (p *printer) remarked(remark, mnemonic string, operands ...string) {
	p.body.WriteByte('\t')
	p.body.WriteString(mnemonic)
	for i, o := range operands {
		if i > 0 {
			p.body.WriteByte(',')
		}
		p.body.WriteByte(' ')
		p.body.WriteString(o)
	}
	if remark == "" {
		p.body.WriteString(";\n")
	} else {
		writeComment(&p.body, "; ", strings.ReplaceAll(remark, "\n", " "))
	}
}

func (p *printer) function(out *strings.Builder, f *kernel.Func) {
	p.locate(firstSource(f))
	signature := p.enter(f)
	p.block(f.Body)
	p.leave(f)

	out.WriteByte('\n')
	writeComment(out, "", f.Comment)
	out.WriteString(signature + "\n{\n")
	for _, class := range registerClasses {
		if n := p.counts[class.bits]; n > 0 {
			fmt.Fprintf(out, "\t.reg %s %s<%d>;\n", class.decl, class.prefix, n)
		}
	}
	for _, symbol := range f.Locals {
		out.WriteByte('\t')
		writeSymbol(out, symbol)
	}
	out.WriteString(p.body.String() + "}\n")
}
