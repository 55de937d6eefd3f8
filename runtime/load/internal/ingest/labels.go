package ingest

import (
	"bytes"
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/internal/copyoption"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/load/internal/parse"
	"github.com/gfqlc/gfqlc/runtime/load/internal/source"
)

// labelText returns text that two rows share only if they have the same labels. It is valid until the next call.
func (r *reader) labelText() []byte {
	r.scratch = r.scratch[:0]
	for _, column := range r.labels {
		r.scratch = append(append(r.scratch, r.row.Cells[column].AsText()...), 0)
	}
	return r.scratch
}

// rowLabels returns the row's sorted, distinct labels, or its type if it has one.
func (r *reader) rowLabels() (labels []string, _ error) {
	add := func(cell source.Cell) {
		if label := parse.Trim(cell.AsText()); len(label) > 0 {
			labels = append(labels, string(label))
		}
	}
	for _, column := range r.labels {
		switch cell := r.row.Cells[column]; {
		case cell.Value != nil && cell.Value.Kind() == runtime.KindList:
			for _, item := range cell.Value.List() {
				if !item.IsNull() {
					add(source.Cell{Value: &item})
				}
			}
		case r.edges:
			add(cell)
		default:
			for label := range bytes.SplitSeq(cell.AsText(), r.listDelim) {
				add(source.Cell{Text: label})
			}
		}
	}
	slices.Sort(labels)
	if labels = slices.Compact(labels); r.edges && len(labels) > 1 {
		return nil, r.errorf(r.labels[0], "the relationship has two types, `%s` and `%s`", labels[0], labels[1])
	}
	return labels, nil
}

// labelColumns lists the guessed columns that the option labels names. They stay properties, and route no row.
func (s *survey) labelColumns() []int {
	return slices.DeleteFunc(slices.Clone(s.guessed), func(i int) bool {
		return !slices.ContainsFunc(s.options.Labels, func(pattern string) bool { return copyoption.NamesLabels(pattern, s.header[i].property) })
	})
}

func (r *reader) hasSeveralLabels(column int) bool {
	cell := r.row.Cells[column]
	return cell.Value == nil && bytes.Contains(cell.Text, r.listDelim)
}

// tableFor picks, among the names of tables, the one for the labels or the type on a line. A file need not repeat
// the labels that its statement implies, so that is the table which has them and adds only what every other such
// table adds too.
func (f *file) tableFor(schema *abi.Schema, tables []string, labels []string, line int) (string, error) {
	labelsOf := func(table string) []string {
		if f.edges {
			return []string{table}
		}
		return schema.Nodes[nodeTable(schema, table)].Labels
	}
	lacks := func(table string, labels []string) bool {
		return slices.ContainsFunc(labels, func(label string) bool { return !slices.Contains(labelsOf(table), label) })
	}
	fitting := slices.DeleteFunc(slices.Clone(tables), func(table string) bool { return lacks(table, labels) })
	for _, table := range fitting {
		if !slices.ContainsFunc(fitting, func(other string) bool { return lacks(other, labelsOf(table)) }) {
			return table, nil
		}
	}
	r, text := &reader{file: f, row: source.Row{Line: line}}, source.Quote([]byte(strings.Join(labels, ";")))
	if len(fitting) > 0 {
		return "", r.errorf(f.labels[0], "%s fits both `%s` and `%s`", text, fitting[0], fitting[1])
	}
	return "", r.errorf(f.labels[0], "no table that is loaded from this file is for %s", text)
}

func nodeTable(schema *abi.Schema, name string) int {
	return slices.IndexFunc(schema.Nodes, func(t abi.NodeTable) bool { return t.Name == name })
}

// tablesCalled returns the node table with a name or, failing that, those with it as a label.
func tablesCalled(schema *abi.Schema, name string) (tables []int) {
	if table := nodeTable(schema, name); table >= 0 {
		return []int{table}
	}
	for i, table := range schema.Nodes {
		if slices.Contains(table.Labels, name) {
			tables = append(tables, i)
		}
	}
	return tables
}
