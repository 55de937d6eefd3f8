package extern

import (
	"regexp"
	"slices"
	"strconv"

	"github.com/gfqlc/gfqlc/ir/kernel"
)

// module is a PTX file, cut into the statements that declare something. Instructions stay tokens: the device
// judges them, so linking works for those that did not exist when it was written.
type module struct {
	level  kernel.Level
	tokens []token
	// items are in the order of the file.
	items []*item
	// named holds the definition of each name, or else a declaration.
	named map[string]*item
}

type itemKind uint8

const (
	variable itemKind = iota
	function
	entry
)

// item is a function, or a statement that declares variables.
type item struct {
	kind  itemKind
	names []token
	// defined is false for a prototype and for what is .extern.
	defined bool
	// head lacks the linkage and the final semicolon. Only a defined function has a body, which is in braces.
	head, body      []token
	params, results []token
}

// reader keeps its first flaw, after which it is at the end.
type reader struct {
	*module
	at   int
	end  token
	flaw *flaw
}

func read(text string) (*module, *flaw) {
	tokens, flaw := scan(text)
	if flaw != nil {
		return nil, flaw
	}
	r := &reader{module: &module{tokens: tokens, named: map[string]*item{}}, end: token{at: len(text), first: true}}
	r.header()
	for r.peek().text != "" {
		r.statement()
	}
	return r.module, r.flaw
}

func (r *reader) peek() token {
	if r.at == len(r.tokens) {
		return r.end
	}
	return r.tokens[r.at]
}

func (r *reader) next() token {
	t := r.peek()
	r.at = min(r.at+1, len(r.tokens))
	return t
}

func (r *reader) accept(texts ...string) bool {
	found := slices.Contains(texts, r.peek().text)
	if found {
		r.at++
	}
	return found
}

func (r *reader) fail(at token, format string, args ...any) {
	if r.flaw == nil {
		r.flaw = flawAt(at, format, args...)
	}
	r.at = len(r.tokens)
}

func (r *reader) expected(what string) {
	if t := r.peek(); t.text == "" {
		r.fail(t, "expected %s, found the end of the file", what)
	} else {
		r.fail(t, "expected %s, found `%.40s`", what, t.text)
	}
}

var (
	versionPattern = regexp.MustCompile(`^(\d\d?)\.(\d\d?)$`)
	targetPattern  = regexp.MustCompile(`^sm_(\d\d\d?)([af]?)$`)
)

// directive reads a directive and its argument, and returns the two groups of the argument's pattern.
func (r *reader) directive(name string, argument *regexp.Regexp, example string) (first, second string) {
	if r.accept(name) {
		if groups := argument.FindStringSubmatch(r.peek().text); groups != nil {
			r.next()
			return groups[1], groups[2]
		}
	}
	r.expected("the like of `" + name + " " + example + "`")
	return "", ""
}

func (r *reader) header() {
	major, minor := r.directive(".version", versionPattern, "7.0")
	arch, variant := r.directive(".target", targetPattern, "sm_75")
	r.level = kernel.Level{Major: number(major), Minor: number(minor), Arch: number(arch), Variant: variant}
	for r.accept(",") {
		r.next() // an option, such as debug
	}
	if !r.accept(".address_size") || !r.accept("64") {
		r.expected("`.address_size 64`")
	}
}

// number returns zero for what is none.
func number(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}

func (r *reader) statement() {
	switch {
	case r.accept(".file"):
		for !r.peek().first {
			r.next()
		}
	case r.accept(".section"):
		r.next()
		r.group("{", "}")
	case r.accept(".pragma", ".alias"):
		r.through(";")
	default:
		external := r.accept(".extern")
		r.accept(".visible", ".weak", ".common")
		switch r.peek().text {
		case ".func":
			r.declare(r.function(function))
		case ".entry":
			r.declare(r.function(entry))
		case ".global", ".const", ".shared":
			r.declare(r.variables(!external))
		default:
			r.expected("a function or a variable")
		}
	}
}

// through returns the tokens before a mark, and passes the mark.
func (r *reader) through(mark string) []token {
	for start := r.at; r.peek().text != ""; {
		if r.next().text == mark {
			return r.tokens[start : r.at-1]
		}
	}
	r.expected("`" + mark + "`")
	return nil
}

// group returns the tokens from an opening bracket to its partner.
func (r *reader) group(opener, closer string) []token {
	start, first := r.at, r.peek()
	if !r.accept(opener) {
		r.expected("`" + opener + "`")
		return nil
	}
	for depth := 1; depth > 0; {
		switch r.next().text {
		case opener:
			depth++
		case closer:
			depth--
		case "":
			r.fail(first, "this `%s` is not closed", opener)
			return nil
		}
	}
	return r.tokens[start:r.at]
}

// parameters returns what is inside an optional pair of parentheses.
func (r *reader) parameters() []token {
	if r.peek().text == "(" {
		if list := r.group("(", ")"); list != nil {
			return list[1 : len(list)-1]
		}
	}
	return nil
}

func (r *reader) function(kind itemKind) *item {
	f, start := &item{kind: kind}, r.at
	if r.next(); r.accept(".attribute") {
		r.parameters()
	}
	f.results = r.parameters()
	if !r.peek().isName() {
		r.expected("the name of a function")
	}
	f.names = []token{r.next()}
	f.params = r.parameters()
	for !slices.Contains([]string{"{", ";", ""}, r.peek().text) {
		if r.next().text == ".pragma" {
			r.through(";")
		}
	}
	f.head = r.tokens[start:r.at]
	if f.defined = !r.accept(";"); f.defined {
		f.body = r.group("{", "}")
	}
	return f
}

func (r *reader) variables(defined bool) *item {
	start := r.peek()
	v := &item{kind: variable, defined: defined, head: r.through(";")}
	for _, declarator := range split(v.head) {
		at := slices.IndexFunc(declarator, token.isName)
		if at < 0 {
			r.fail(start, "the variable has no name")
			break
		}
		v.names = append(v.names, declarator[at])
	}
	return v
}

// split cuts a list at the commas that are outside brackets.
func split(list []token) (elements [][]token) {
	depth, start := 0, 0
	for i, t := range list {
		switch t.text {
		case "(", "[", "{":
			depth++
		case ")", "]", "}":
			depth--
		case ",":
			if depth == 0 {
				elements, start = append(elements, list[start:i]), i+1
			}
		}
	}
	if len(list) > 0 {
		elements = append(elements, list[start:])
	}
	return elements
}

func (r *reader) declare(it *item) {
	r.items = append(r.items, it)
	for _, name := range it.names {
		switch earlier := r.named[name.text]; {
		case earlier == nil || !earlier.defined:
			r.named[name.text] = it
		case it.defined:
			r.fail(name, "`%s` is defined twice", name.text)
		}
	}
}
