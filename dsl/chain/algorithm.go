package chain

import (
	"slices"

	"github.com/gfqlc/gfqlc/dsl/diag"
)

// Algorithm adds the result of a graph algorithm to the nodes.
type Algorithm struct {
	At
	// Name is that of a procedure, such as pagerank for algo.pagerank.
	Name string
	// Columns names its outputs after the node, as far as they are wanted. An empty name leaves one out.
	Columns []Name
	// Options holds values by the procedure's names for them. There, start is a key, and sources a list of keys.
	Options map[string]*Value
	// Weight is a column of the edges, or nil.
	Weight *Name
	// These are as in typed.Variant.
	Undirected, Multigraph, Simple, MustConverge, PerNode bool
	Unscaled, ByGreatest, ByPairs                         bool
}

// counterpart is an algorithm of a library that a procedure has too.
type counterpart struct {
	procedure string
	// columns are those of Algorithm. An asterisk stands for the algorithm's name. Nil means that alone.
	columns []string
	// options, which may be nil, reads the library's.
	options func(f *fields, a *Algorithm)
}

// libraries has the counterparts, by the names that Cypher's procedures give their libraries.
var libraries = map[string]map[string]counterpart{"cugraph": cugraphAlgorithms, "igraph": igraphAlgorithms, "nx": networkXAlgorithms}

// computeIn decodes compute_cugraph or compute_igraph.
func computeIn(library string) func(*fields) Stage {
	return func(f *fields) Stage {
		alg := f.name(f.need("alg"))
		return f.algorithm(library, alg, f.nested("params", f.owner))
	}
}

// algorithm decodes what is common to a library's calls, and then the params of one. It gives nil after a mistake.
func (f *fields) algorithm(library string, alg *Name, params *fields) Stage {
	a := &Algorithm{At: At{f.span}, Options: map[string]*Value{}, Undirected: !f.flag("directed", true)}
	column := f.name(f.take("out_col"))
	f.take("kind")
	f.take("use_vids")
	f.refuse("G", "a prebuilt cuGraph graph", "leave `G` out: the algorithm runs on the chain's graph")
	if alg == nil {
		return nil
	}
	same, ok := libraries[library][alg.Text]
	if !ok {
		f.report(diag.Unsupported(alg.Span, "the algorithm `"+alg.Text+"` of `"+f.owner+"`").
			WithHelp("compute it beforehand and load it as a column, or see whether `CALL algo.*` has one that will do"))
		return nil
	}
	if same.columns == nil {
		same.columns = []string{"*"}
	}
	for _, text := range same.columns {
		name := Name{alg.Span, text}
		if text == "*" {
			name = *alg
		}
		if text != "" && column != nil {
			name, column = *column, nil
		}
		a.Columns = append(a.Columns, name)
	}
	if a.Name, params.owner = same.procedure, alg.Text; same.options != nil {
		same.options(params, a)
	}
	// The libraries have many options, and any of them may change the answer.
	for _, e := range params.entries {
		if e.value.Data != nil && !slices.Contains(params.asked, e.key.Text) {
			f.report(diag.Unsupported(e.key.Span, "the option `"+e.key.Text+"` of `"+alg.Text+"`").Suggest(e.key.Text, params.asked))
		}
	}
	return a
}

// pass hands a library's option on under the procedure's name for it. Absent, unless nil, is the library's default.
func (f *fields) pass(a *Algorithm, theirs, ours string, absent any) {
	if v := f.take(theirs); v != nil {
		a.Options[ours] = f.operand(v)
	} else if absent != nil {
		a.Options[ours] = &Value{Span: f.span, Data: absent}
	}
}

// require is pass for an option that must be there.
func (f *fields) require(a *Algorithm, theirs, ours string) {
	if v := f.need(theirs); v != nil {
		a.Options[ours] = f.operand(v)
	}
}

// only refuses an option unless it has, or defaults to, the one value for which the algorithms agree.
func (f *fields) only(key, want string) {
	if given := f.nameOr(key, want); given.Text != want {
		f.report(diag.Unsupported(given.Span, "`"+f.owner+"` with the `"+key+"` `"+given.Text+"`").WithHelp("it has only `%s`", want))
	}
}

// onlyIf is only for a boolean.
func (f *fields) onlyIf(key string, want bool) {
	if f.flag(key, want) != want {
		f.report(diag.Unsupported(f.entries.get(key).Span, "this value of the option `"+key+"` of `"+f.owner+"`"))
	}
}
