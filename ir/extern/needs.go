package extern

import (
	"iter"
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// role is what a token of an item stands for.
type role uint8

const (
	other role = iota
	mnemonic
	// A symbol is a name that the file's top level may have declared. A callee is one that it must have.
	symbol
	callee
)

// roles yields the tokens of a head or a body, less the debugging directives.
func roles(tokens []token) iter.Seq2[token, role] {
	return func(yield func(token, role) bool) {
		starts, calls, depth := false, false, 0
		for i := 0; i < len(tokens); i++ {
			t, following, r := tokens[i], "", other
			if i+1 < len(tokens) {
				following = tokens[i+1].text
			}
			switch {
			case t.text == ".loc":
				for i+1 < len(tokens) && continuesLocation(tokens[i], tokens[i+1]) {
					i++
				}
				continue
			case t.text == ";" || t.text == ":" || i == 0 && t.text == "{":
				starts, calls = true, false
			case t.text == "(":
				depth++
			case t.text == ")":
				depth--
			case !t.isName():
				starts = starts && t.text[0] != '.'
			case following == "<", t.text == "generic" && following == "(":
				// A family of registers, or an operator.
			case starts && following != ":" && tokens[i-1].text != "@" && tokens[i-1].text != "!":
				r, starts, calls = mnemonic, false, opcode(t) == "call"
			case calls && depth == 0:
				r, calls = callee, false
			default:
				r = symbol
			}
			if !yield(t, r) {
				return
			}
		}
	}
}

// continuesLocation follows the like of `.loc 2 449 9, function_name $name+4, inlined_at 1 12 41`, which has no
// mark at its end.
func continuesLocation(last, t token) bool {
	return '0' <= t.text[0] && t.text[0] <= '9' || last.text == "function_name" && t.isName() ||
		slices.Contains([]string{",", "+", "function_name", "inlined_at"}, t.text)
}

func opcode(mnemonic token) string {
	name, _, _ := strings.Cut(mnemonic.text, ".")
	return name
}

// needs returns the items that a function reaches, itself included.
func (m *module) needs(f *typed.Function, root *item) (map[*item]bool, *diag.Diagnostic) {
	needed := map[*item]bool{root: true}
	for queue := []*item{root}; len(queue) > 0; queue = queue[1:] {
		if it := queue[0]; it.kind == function && !it.followsABI() {
			return nil, report(f, it.names[0], "`%s` has several results or passes a predicate, which CUDA's calling convention does not allow",
				it.names[0].text).WithHelp("pass a predicate as `.b32`, and several results as one `.param` array")
		}
		if name, found := queue[0].obscuredName(); found {
			return nil, report(f, name, "the declaration of `%s` cannot be made out", name.text).WithHelp("make it with `nvcc -ptx -rdc=true`")
		}
		for _, tokens := range [][]token{queue[0].head, queue[0].body} {
			for t, r := range roles(tokens) {
				if problem := m.refuse(f, t, r); problem != nil {
					return nil, problem
				}
				if it := m.named[t.text]; it != nil && r >= symbol && it.kind != entry && !needed[it] {
					needed[it], queue = true, append(queue, it)
				}
			}
		}
	}
	return needed, nil
}

// obscuredName finds a name that the item declares where no symbol is expected, so that it would not be renamed.
func (it *item) obscuredName() (name token, found bool) {
	symbols := map[token]bool{}
	for t, r := range roles(it.head) {
		symbols[t] = r >= symbol
	}
	if i := slices.IndexFunc(it.names, func(name token) bool { return !symbols[name] }); i >= 0 {
		return it.names[i], true
	}
	return token{}, false
}

// followsABI is false for the functions that make the assembler give up the convention for the whole module. The
// compiler in the CUDA 13.0 driver has crashed the process on such a module.
func (it *item) followsABI() bool {
	return len(split(it.results)) <= 1 && !slices.ContainsFunc(it.head, func(t token) bool { return t.text == ".pred" })
}

// refuse reports a token that could not be linked, or that would stall the kernel.
func (m *module) refuse(f *typed.Function, t token, r role) *diag.Diagnostic {
	switch it := m.named[t.text]; {
	case r == mnemonic && opcode(t) == "exit":
		return report(f, t, "`%s` ends its thread, which the query still needs", f.Name).WithHelp("return instead")
	case r == mnemonic && !f.Column && (opcode(t) == "bar" || opcode(t) == "barrier") && t.text != "bar.warp.sync":
		return report(f, t, "`%s` waits for its block, but threads call it one by one", f.Name).
			WithHelp("only a `COLUMN` function may use `__syncthreads`")
	case r >= symbol && it != nil && !it.defined, r == callee && it == nil && t.text[0] != '%':
		return report(f, t, "`%s` needs `%s`, which `%s` does not define", f.Name, t.text, f.PTX.Name).
			WithHelp("%s", adviceOn(t.text, it))
	}
	return nil
}

func adviceOn(name string, declared *item) string {
	switch {
	case name == "vprintf":
		return "a function cannot call `printf`"
	case name == "__assertfail":
		return "compile with `-DNDEBUG`, which removes `assert`"
	case name == "malloc" || name == "free":
		return "a function cannot allocate memory"
	case declared != nil && declared.head[0].text == ".shared":
		return "there is no dynamic shared memory: give the array a size"
	}
	return "define it in the same source file: nothing else is linked"
}
