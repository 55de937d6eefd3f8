// Package ddl writes a schema as source text.
package ddl

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/gfqlc/gfqlc/dsl/ast"
	"github.com/gfqlc/gfqlc/internal/copyoption"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// Statements returns the statements that declare an inferred schema, which is given as JSON.
func Statements(text string) (string, error) {
	var schema abi.Schema
	if err := json.Unmarshal([]byte(text), &schema); err != nil {
		return "", err
	}
	var out bytes.Buffer
	for i := range schema.Nodes {
		writeNodeTable(&out, &schema.Nodes[i])
	}
	for i := range schema.Rels {
		if err := writeRelTable(&out, &schema.Rels[i], schema.Nodes); err != nil {
			return "", err
		}
	}
	for i := range schema.Copies {
		writeCopy(&out, &schema.Copies[i])
	}
	if len(schema.Copies) == 0 {
		writeLabelColumns(&out, &schema)
	}
	out.Truncate(len(bytes.TrimSuffix(out.Bytes(), []byte("\n\n"))))
	if out.Len() > 0 && !bytes.HasSuffix(out.Bytes(), []byte("\n")) {
		out.WriteByte('\n')
	}
	return out.String(), nil
}

func writeNodeTable(out *bytes.Buffer, t *abi.NodeTable) {
	writeParts(out, "NODE", t.Name, columnParts(t.Columns, t.Key))
	if !slices.Equal(t.Labels, []string{t.Name}) {
		labels := make([]string, len(t.Labels))
		for i, label := range t.Labels {
			labels[i] = Identifier(label)
		}
		fmt.Fprintf(out, " LABELS ONLY (%s)", strings.Join(labels, ", "))
	}
	endTable(out, t.Name, t.Columns)
}

func endTable(out *bytes.Buffer, name string, columns abi.Columns) {
	out.WriteString(";\n")
	for _, column := range columns {
		if column.Indexed {
			fmt.Fprintf(out, "CREATE INDEX ON %s(%s);\n", Identifier(name), Identifier(column.Name))
		}
	}
	out.WriteByte('\n')
}

func writeRelTable(out *bytes.Buffer, t *abi.RelTable, nodes []abi.NodeTable) error {
	if len(t.Pairs) == 0 {
		return fmt.Errorf("no relationship of `%s` shows which tables it joins; say so with --edges TYPE:From:To=FILE", t.Name)
	}
	var parts []string
	for _, pair := range t.Pairs {
		parts = append(parts, "FROM "+Identifier(nodes[pair.From].Name)+" TO "+Identifier(nodes[pair.To].Name))
	}
	parts = append(parts, columnParts(t.Columns, abi.NoKey)...)
	if count := map[bool]string{false: "MANY", true: "ONE"}; t.OneSource || t.OneTarget {
		parts = append(parts, count[t.OneSource]+"_"+count[t.OneTarget])
	}
	writeParts(out, "REL", t.Name, parts)
	endTable(out, t.Name, t.Columns)
	return nil
}

func writeParts(out *bytes.Buffer, kind, name string, parts []string) {
	list := strings.Join(parts, "")
	if len(parts) > 1 {
		list = "\n  " + strings.Join(parts, ",\n  ") + "\n"
	}
	fmt.Fprintf(out, "CREATE %s TABLE %s(%s)", kind, Identifier(name), list)
}

// inStruct stands for the key among the fields of a struct, which take no constraint.
const inStruct = abi.NoKey - 1

func columnParts(columns abi.Columns, key int) (parts []string) {
	for i, column := range columns {
		part := Identifier(column.Name) + " " + declaration(column)
		if i == key {
			part += " PRIMARY KEY"
		} else if !column.Type.Nullable && key != inStruct {
			part += " NOT NULL"
		}
		parts = append(parts, part)
	}
	return parts
}

// typeName gives ANY or VARIANT for what a declaration cannot say, such as an item that may be null.
func typeName(t abi.Type) string {
	switch {
	case t.Kind == abi.List:
		item := abi.Type{Kind: abi.Any, Details: abi.Details{Variant: t.IsExtended()}}
		if t.Elem != nil && !t.Elem.Nullable {
			item = *t.Elem
		}
		if t.Length > 0 {
			return fmt.Sprintf("%s[%d]", typeName(item), t.Length)
		}
		return typeName(item) + "[]"
	case len(t.Fields) > 0:
		return "STRUCT(" + strings.Join(columnParts(t.Fields, inStruct), ", ") + ")"
	case t.Elem != nil:
		return "MAP(STRING, " + typeName(*t.Elem) + ")"
	case t.Kind == abi.Null:
		return "ANY"
	default:
		return t.NotNull().String()
	}
}

// writeLabelColumns is for the schema of a saved graph, which has no COPY. Only that statement can name such columns.
func writeLabelColumns(out *bytes.Buffer, schema *abi.Schema) {
	var copies []abi.Copy
	for _, t := range schema.Nodes {
		if len(t.LabelColumns) > 0 {
			copies = append(copies, abi.Copy{Table: t.Name, File: t.Name + ".csv", Labels: t.LabelColumns})
		}
	}
	for _, t := range schema.Rels {
		if t.TypeColumn != "" {
			copies = append(copies, abi.Copy{Table: t.Name, File: t.Name + ".csv", Type: t.TypeColumn})
		}
	}
	if len(copies) > 0 {
		out.WriteString("// These name the columns that hold labels and types. With --graph, their files are not read.\n")
	}
	for i := range copies {
		writeCopy(out, &copies[i])
	}
}

func writeCopy(out *bytes.Buffer, c *abi.Copy) {
	var options []string
	for _, o := range copyoption.For(copyoption.Nodes | copyoption.Rels) {
		if o.List != nil {
			var items []string
			for _, item := range *o.List(c) {
				items = append(items, literal(item))
			}
			if len(items) > 0 {
				options = append(options, o.Name+"=["+strings.Join(items, ", ")+"]")
			}
		} else if value := o.Get(c); value != "" && o.Bare {
			options = append(options, o.Name+"="+value)
		} else if value != "" {
			options = append(options, o.Name+"="+literal(value))
		}
	}
	fmt.Fprintf(out, "COPY %s FROM %s", Identifier(c.Table), literal(c.File))
	if len(options) > 0 {
		fmt.Fprintf(out, " (%s)", strings.Join(options, ", "))
	}
	out.WriteString(";\n")
}

var (
	plainName = regexp.MustCompile(`^[\pL_][\pL\p{Nd}_]*$`)
	// tableWord matches what the grammar of tables would take for its own.
	tableWord = regexp.MustCompile(`(?i)^(from|to|primary|key|if|not|group|(one|many)_(one|many))$`)
)

// Identifier spells a name as a source must, in backticks if need be.
func Identifier(name string) string {
	if plainName.MatchString(name) && !tableWord.MatchString(name) {
		return name
	}
	return ast.Quote(name)
}

func literal(text string) string {
	var out strings.Builder
	for _, r := range text {
		switch {
		case r == '\'' || r == '\\':
			out.WriteString(`\` + string(r))
		case r == '\t':
			out.WriteString(`\t`)
		case unicode.IsControl(r):
			fmt.Fprintf(&out, `\u%04x`, r)
		default:
			out.WriteRune(r)
		}
	}
	return "'" + out.String() + "'"
}
