package ingest

import (
	"bytes"
	"slices"

	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/load/internal/source"
	"github.com/gfqlc/gfqlc/runtime/load/internal/spell"
)

// labelsIn returns the sorted, distinct labels in a cell.
func (r *reader) labelsIn(column int) []string {
	var labels []string
	add := func(cell source.Cell) {
		if label := spell.Trim(cell.Spelling()); len(label) > 0 {
			labels = append(labels, string(label))
		}
	}
	if cell := r.row.Cells[column]; cell.Value != nil && cell.Value.Kind() == runtime.KindList {
		for _, item := range cell.Value.List() {
			if !item.IsNull() {
				add(source.Cell{Value: &item})
			}
		}
	} else {
		for label := range bytes.SplitSeq(cell.Spelling(), r.listDelim) {
			add(source.Cell{Text: label})
		}
	}
	slices.Sort(labels)
	return slices.Compact(labels)
}

func hasAll(labels, wanted []string) bool {
	return !slices.ContainsFunc(wanted, func(label string) bool { return !slices.Contains(labels, label) })
}

// nodeTableFor picks the table for a row's labels. A file need not repeat the labels that its statement implies,
// so that is the table which has them and adds only what every other such table adds too.
func (r *reader) nodeTableFor(column int, tables []*abi.NodeTable) (string, error) {
	labels := r.labelsIn(column)
	fitting := slices.DeleteFunc(slices.Clone(tables), func(t *abi.NodeTable) bool { return !hasAll(t.Labels, labels) })
	for _, table := range fitting {
		if !slices.ContainsFunc(fitting, func(t *abi.NodeTable) bool { return !hasAll(t.Labels, table.Labels) }) {
			return table.Name, nil
		}
	}
	if len(fitting) > 0 {
		return "", r.errorf(column, "the labels %s fit both `%s` and `%s`", r.quote(column), fitting[0].Name, fitting[1].Name)
	}
	return "", r.errorf(column, "no table that is loaded from this file has the labels %s", r.quote(column))
}

// relTableFor picks the table for a row's type, which may be left out if there is no choice.
func (r *reader) relTableFor(column int, tables []string) (string, error) {
	name := string(spell.Trim(r.row.Cells[column].Spelling()))
	if name == "" && len(tables) == 1 {
		return tables[0], nil
	}
	if !slices.Contains(tables, name) {
		return "", r.errorf(column, "no table that is loaded from this file is named %q", name)
	}
	return name, nil
}

// tablesCalled returns the node table with a name or, failing that, those with it as a label.
func tablesCalled(tables []abi.NodeTable, name string) []int {
	var labelled []int
	for i, table := range tables {
		if table.Name == name {
			return []int{i}
		}
		if slices.Contains(table.Labels, name) {
			labelled = append(labelled, i)
		}
	}
	return labelled
}
