package ingest

import (
	"regexp"
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/internal/copyoption"
)

var (
	endNames    = [2]string{"source", "target"}
	unknownEnds = [2]int{absent, absent}
)

// A naming tests whether a column is named as the source, for the end 0, or as the target.
type naming func(c *heading, end int) bool

func byRole(c *heading, end int) bool { return c.role == roleSource+role(end) }

// byName takes the names of each end, separated by spaces, and also knows them with id after them.
func byName(names ...string) naming {
	return func(c *heading, end int) bool {
		return slices.ContainsFunc(strings.Fields(names[end]), func(name string) bool { return c.folded == name || c.folded == name+"id" })
	}
}

func byWord(words ...string) naming {
	return func(c *heading, end int) bool { return c.hasWord(strings.Fields(words[end])...) }
}

func withID(n naming) naming {
	return func(c *heading, end int) bool { return n(c, end) && c.hasWord("id", "node") }
}

var (
	usualNames = []naming{byName("src", "dst dest"), byName("source", "target destination"), byName("from fromnode", "to tonode")}
	usualWords = byWord("from src source origin sender", "to dst dest destination target receiver recipient")
	// gluedWords is for names such as srcip. As many a word starts with to, it too counts only in the first two places.
	gluedWords  naming = func(c *heading, end int) bool { return gluedStarts[end].MatchString(c.folded) }
	gluedStarts        = [2]*regexp.Regexp{regexp.MustCompile(`^(src|source|from)`), regexp.MustCompile(`^(dst|dest|target|to)`)}
	// pairWords are as common in other pairs, such as score1 and score2, so they need id, node or the first two places.
	pairWords = byWord("1 start", "2 end")
)

// match fills in the unknown ends by the first naming that fits exactly one of some columns for each.
func (h header) match(columns []int, known [2]int, namings ...naming) ([2]int, bool) {
	for _, named := range namings {
		ends := known
		var found [2][]int
		for end := range ends {
			if found[end] = h.among(columns, func(c *heading) bool { return named(c, end) }); ends[end] == absent && len(found[end]) == 1 {
				ends[end] = found[end][0]
			}
		}
		if known == unknownEnds && len(found[0]) == 2 && slices.Equal(found[0], found[1]) { // both are named after one table
			ends = [2]int(found[0])
		}
		if ends[0] != absent && ends[1] != absent && ends[0] != ends[1] {
			return ends, true
		}
	}
	return known, false
}

// matchWords is match for names that have more to them, such as from_account.
func (h header) matchWords(columns []int, known [2]int) ([2]int, bool) {
	if ends, ok := h.match(columns, known, withID(usualWords), usualWords, withID(pairWords)); ok {
		return ends, true
	}
	return h.match(columns[:min(2, len(columns))], known, pairWords, gluedWords)
}

// namesEnds reports whether a header names both endpoints, without regard to their tables.
func (h header) namesEnds() bool {
	_, usual := h.match(h.where(isPlain), unknownEnds, usualNames...)
	_, worded := h.matchWords(h.where(func(c *heading) bool { return isPlain(c) && !c.measure() }), unknownEnds)
	return usual || worded || h.withRole(roleSource) >= 0
}

// A basis is what showed which columns are the endpoints.
type basis uint8

const (
	undecided basis = iota
	// outright is by options, marks or the usual names, which mean the same whatever the schema.
	outright
	worded
	positional
)

// endpointColumns finds the source and target columns.
func (f *file) endpointColumns(w *want) (ends [2]int, by basis, err error) {
	lead := f.lead
	ends = unknownEnds
	for end, name := range []string{w.Source, w.Target} {
		if name == "" {
			continue
		}
		if ends[end], err = lead.column(name); err != nil {
			return ends, by, err
		}
	}
	if ends, by = lead.header.endpoints(w, ends, f.Headless); by == undecided {
		return ends, by, lead.headerf(-1, "relationships need a source and a target column, and no names show which those are; "+
			"name both, as with %s; %s", copyoption.Advice("source", "NAME"), lead.describeHeader())
	}
	for end := 0; end < len(ends) && err == nil; end++ {
		ends[end], err = f.fromLead(ends[end])
	}
	return ends, by, err
}

// endpoints goes by names, and by position only without a header or where no other column could hold keys.
func (h header) endpoints(w *want, known [2]int, headless bool) ([2]int, basis) {
	need := len(slices.DeleteFunc(slices.Clone(known[:]), func(column int) bool { return column != absent }))
	columns := slices.DeleteFunc(h.where(func(c *heading) bool { return isPlain(c) || byRole(c, 0) || byRole(c, 1) }),
		func(column int) bool { return slices.Contains(known[:], column) })
	if ends, marked := h.match(columns, known, byRole); marked || need == 0 {
		return ends, outright
	}
	if headless && len(columns) >= need {
		return fill(known, columns), outright
	}
	narrow := func(columns []int, test func(*heading) bool) []int {
		if passed := h.among(columns, test); len(passed) >= need {
			return passed
		}
		return columns
	}
	keys := narrow(columns, func(c *heading) bool { return c.couldBeKey(w.integers) })
	spare := narrow(keys, w.unclaimed())
	if ends, ok := h.match(columns, known, usualNames...); ok {
		if h[ends[0]].temporal() && !slices.Contains(keys, ends[0]) && known[0] == absent { // from and to may bound a period
			return known, undecided
		}
		return ends, outright
	}
	tables := byName(fold(w.tables[0]), fold(w.tables[1]))
	if ends, ok := h.match(columns, known, tables); ok {
		return ends, worded
	}
	if ends, ok := h.matchWords(spare, known); ok {
		return ends, worded
	}
	if index := h.where(func(c *heading) bool { return c.Index }); len(index) == 2 && need == 2 {
		return [2]int(index), worded
	}
	// Names that were passed over, for being properties or for their cells, still contradict the position.
	_, contradicted := h.match(h.among(columns, func(c *heading) bool { return !c.measure() }), known, usualWords)
	if len(spare) != need || contradicted {
		return known, undecided
	}
	if need == 1 {
		return fill(known, spare), worded
	}
	for i, column := range spare { // src,amount has lost its target
		other := &h[spare[1-i]]
		if (usualWords(other, 0) || usualWords(other, 1)) && (h[column].measure() || !w.unclaimed()(&h[column])) {
			return known, undecided
		}
	}
	byIndex := func(c *heading, end int) bool { return c.Index && end == 0 }
	for _, named := range []naming{byRole, usualWords, tables, byWord(fold(w.tables[0]), fold(w.tables[1])), byIndex} {
		first, second := &h[spare[0]], &h[spare[1]]
		if forward, backward := named(first, 0) || named(second, 1), named(first, 1) || named(second, 0); forward && !backward {
			return [2]int{spare[0], spare[1]}, worded
		} else if backward && !forward {
			return [2]int{spare[1], spare[0]}, worded
		}
	}
	return [2]int(spare), positional
}

// fill gives the unknown ends the first of some columns.
func fill(ends [2]int, columns []int) [2]int {
	for end := range ends {
		if ends[end] == absent {
			ends[end], columns = columns[0], columns[1:]
		}
	}
	return ends
}

// orders has, for a table and the names of two columns, a file in which their position made them its endpoints.
type orders map[[3]string]string

// check refuses a file that has the same two columns as another in the opposite order.
func (o orders) check(f *file, table string, ends [2]int) error {
	source, target := &f.header[ends[0]], &f.header[ends[1]]
	if other, ok := o[[3]string{table, target.folded, source.folded}]; ok && source.folded != target.folded {
		return f.headerf(ends[0], "`%s` and `%s` are in the opposite order in %s; name the source, as with %s",
			source.Name, target.Name, other, copyoption.Advice("source", target.Name))
	}
	o[[3]string{table, source.folded, target.folded}] = f.path
	return nil
}
