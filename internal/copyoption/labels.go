package copyoption

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/runtime/abi"
)

// MarkLabels makes the columns that a statement's options labels and type name those of its table.
func MarkLabels(schema *abi.Schema, c *abi.Copy) error {
	for i := range schema.Nodes {
		if t := &schema.Nodes[i]; t.Name == c.Table {
			return markLabelColumns(t, c.Labels)
		}
	}
	t := &schema.Rels[slices.IndexFunc(schema.Rels, func(t abi.RelTable) bool { return t.Name == c.Table })]
	switch column := t.Columns.Index(c.Type); {
	case c.Type == "":
	case column < 0:
		return fmt.Errorf("`%s` has no column `%s` to take types from", t.Name, c.Type)
	case t.Columns[column].Type.Kind != abi.String:
		return fmt.Errorf("types are text, and the column `%s` is of type `%s`", c.Type, t.Columns[column].Type.NotNull())
	case t.TypeColumn != "" && t.TypeColumn != c.Type:
		return fmt.Errorf("`%s` takes its types from the column `%s` already", t.Name, t.TypeColumn)
	default:
		t.TypeColumn = c.Type
	}
	return nil
}

func markLabelColumns(t *abi.NodeTable, patterns []string) error {
	for _, pattern := range patterns {
		found := false
		for _, column := range t.Columns {
			if !NamesLabels(pattern, column.Name) {
				continue
			}
			kind := column.Type.Kind
			if kind != abi.String && kind != abi.Bool && (kind != abi.List || column.Type.Elem.Kind != abi.String) {
				return fmt.Errorf("labels are text, lists of text or booleans, and the column `%s` is of type `%s`", column.Name, column.Type.NotNull())
			}
			if found = true; !slices.Contains(t.LabelColumns, column.Name) {
				t.LabelColumns = append(t.LabelColumns, column.Name)
			}
		}
		if !found {
			return fmt.Errorf("`%s` has no column `%s` to take labels from", t.Name, pattern)
		}
	}
	return nil
}

// NamesLabels reports whether an entry of the option labels stands for a column.
func NamesLabels(pattern, column string) bool {
	prefix, open := strings.CutSuffix(pattern, "*")
	return column == pattern || open && strings.HasPrefix(column, prefix)
}
