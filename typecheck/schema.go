package typecheck

import (
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/dsl/ast"
	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// Schema checks the table and COPY statements of the files, which may come in any order. The schema is never nil:
// after a mistake it holds whatever could be made out, so that queries can still be checked against it.
func Schema(files []*ast.File) (*abi.Schema, diag.List) {
	if limit := checkSchemaSize(files); limit != nil {
		return &abi.Schema{}, diag.List{limit}
	}
	b := &schemaBuilder{places: map[string]source.Span{}}
	b.lostTable = slices.ContainsFunc(files, func(f *ast.File) bool { return f.LostTable })
	for _, rels := range []bool{false, true} {
		for _, file := range files {
			b.file = file.Source
			for _, table := range file.Tables {
				if table.Rel == rels && len(b.diags) < maxReports {
					b.table(table)
				}
			}
		}
	}
	b.indexTemporalKeys()
	for _, file := range files {
		b.file = file.Source
		for _, statement := range file.Indexes {
			if len(b.diags) < maxReports {
				b.index(statement)
			}
		}
		for _, statement := range file.Copies {
			if len(b.diags) < maxReports {
				b.copy(statement)
			}
		}
	}
	return &b.schema, b.diags.Sorted()
}

type schemaBuilder struct {
	schema abi.Schema
	diags  diag.List
	file   *source.File
	// places holds where each table is declared.
	places    map[string]source.Span
	lostTable bool
}

func (b *schemaBuilder) span(node ast.Node) source.Span { return node.Span(b.file) }

func (b *schemaBuilder) report(d *diag.Diagnostic) { b.diags = append(b.diags, d) }

func (b *schemaBuilder) table(syntax *ast.Table) {
	name, at := syntax.Name.String(), b.span(syntax.Name)
	if first, taken := b.places[name]; taken {
		if !syntax.IfAbsent {
			b.report(errRedeclared(at, "table", name, first))
		}
		return
	}
	if b.places[name] = at; syntax.Rel {
		b.schema.Rels = append(b.schema.Rels, b.relTable(syntax))
	} else {
		b.schema.Nodes = append(b.schema.Nodes, b.nodeTable(syntax))
	}
}

func (b *schemaBuilder) nodeTable(syntax *ast.Table) abi.NodeTable {
	name := syntax.Name.String()
	table := abi.NodeTable{Name: name, Labels: labelsOf(name, syntax.Labels), Columns: b.columns(syntax), Key: abi.NoKey}
	for _, part := range syntax.Parts {
		switch {
		case part.Pair != nil || part.Multiplicity != "":
			b.report(errMisplacedPart(b.span(part)))
		case part.Key != nil:
			b.key(&table, part.Key)
		case part.Column.Key:
			b.key(&table, part.Column.Name)
		}
	}
	return table
}

func labelsOf(table string, clause *ast.Labels) []string {
	labels := []string{table}
	if clause == nil {
		return labels
	}
	if clause.Only {
		labels = []string{}
	}
	for _, label := range clause.Names {
		if !slices.Contains(labels, label.String()) {
			labels = append(labels, label.String())
		}
	}
	return labels
}

func (b *schemaBuilder) key(table *abi.NodeTable, name *ast.Name) {
	at, index := b.span(name), table.Columns.Index(name.String())
	switch {
	case index < 0:
		b.report(errKeyColumn(at, name.String(), table))
	case table.Key != abi.NoKey:
		b.report(errSecondKey(at, table))
	default:
		t := &table.Columns[index].Type
		if t.HoldsObjects() {
			b.report(errKeyType(at, t.NotNull()))
		}
		table.Key, *t = index, t.NotNull()
	}
}

func (b *schemaBuilder) relTable(syntax *ast.Table) abi.RelTable {
	table := abi.RelTable{Name: syntax.Name.String(), Columns: b.columns(syntax)}
	if syntax.Labels != nil {
		b.report(errRelLabels(b.span(syntax.Labels)))
	}
	pairs := map[abi.Pair]source.Span{}
	var multiplicity source.Span
	for _, part := range syntax.Parts {
		switch at := b.span(part); {
		case part.Pair != nil:
			pair := abi.Pair{From: b.nodeIndex(part.Pair.From), To: b.nodeIndex(part.Pair.To)}
			if first, taken := pairs[pair]; pair.From >= 0 && pair.To >= 0 && taken {
				b.report(errRedeclared(at, "pair", at.Text(), first))
			} else if pair.From >= 0 && pair.To >= 0 {
				table.Pairs = append(table.Pairs, pair)
			}
			pairs[pair] = at
		case part.Multiplicity != "" && multiplicity.File != nil:
			b.report(errRedeclared(at, "multiplicity of", table.Name, multiplicity))
		case part.Multiplicity != "":
			sources, targets, _ := strings.Cut(strings.ToUpper(part.Multiplicity), "_")
			table.OneSource, table.OneTarget, multiplicity = sources == "ONE", targets == "ONE", at
		case part.Key != nil || part.Column.Key:
			b.report(errRelKey(at))
		}
	}
	if len(pairs) == 0 {
		b.report(errNoPairs(b.span(syntax.Name), table.Name))
	}
	return table
}

// nodeIndex returns the index of a node table, or reports it and returns -1.
func (b *schemaBuilder) nodeIndex(name *ast.Name) int {
	names := b.nodeNames()
	index := slices.Index(names, name.String())
	if index < 0 && !b.lostTable && len(b.diags) < maxReports {
		b.report(errUnknownTable(b.span(name), "node table", name.String(), names))
	}
	return index
}

func (b *schemaBuilder) nodeNames() []string {
	names := make([]string, len(b.schema.Nodes))
	for i, table := range b.schema.Nodes {
		names[i] = table.Name
	}
	return names
}

func (b *schemaBuilder) columns(syntax *ast.Table) abi.Columns {
	var columns abi.Columns
	places := map[string]source.Span{}
	for _, part := range syntax.Parts {
		column := part.Column
		if column == nil {
			continue
		}
		name, at := column.Name.String(), b.span(column.Name)
		if first, taken := places[name]; taken {
			b.report(errRedeclared(at, "column", name, first))
			continue
		}
		field, problem := resolveColumn(b.file, column)
		if problem != nil {
			b.report(problem)
			field = abi.Field{Name: name, Type: abi.Of(abi.Null)} // it fits every use
		}
		columns, places[name] = append(columns, field), at
	}
	return columns
}
