package parquet

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"io"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/gfqlc/gfqlc/internal/temporal"
	"github.com/gfqlc/gfqlc/runtime/load/internal/batches"
)

// openColumns returns a reader of a file's columns, and their types. pqarrow misreads some lists and leaves, and
// cannot read some types that it takes from a stored Arrow schema. So it gets a plainer schema of the same
// layout and no metadata, and then the leaves get their meaning back.
func openColumns(r *file.Reader, allocator memory.Allocator) (*pqarrow.FileReader, *arrow.Schema, error) {
	footer := r.MetaData()
	written, pairs := footer.Schema, footer.KeyValueMetadata()
	stored, err := storedLeaves(pairs.FindValue("ARROW:schema"))
	if err != nil {
		return nil, nil, fmt.Errorf("the data is damaged: the stored schema: %w", err)
	}
	if len(stored) != written.NumColumns() {
		stored = make([]arrow.Field, written.NumColumns())
	}
	footer.Schema = schema.NewSchema(plainGroup(written.Root(), parquet.Repetitions.Required))
	footer.FileMetaData.KeyValueMetadata = nil
	// Not Parallel, whose goroutines would panic beyond the reach of Guard.
	columns, err := pqarrow.NewFileReader(r, pqarrow.ArrowReadProperties{BatchSize: batchRows}, allocator)
	if err != nil {
		return nil, nil, err
	}
	var retype func(*pqarrow.SchemaField)
	retype = func(f *pqarrow.SchemaField) {
		for i := range f.Children {
			retype(&f.Children[i])
		}
		switch {
		case f.IsLeaf():
			f.Field.Type = leafType(f.Field.Type, written.Column(f.ColIndex), stored[f.ColIndex].Type)
			if name, ok := stored[f.ColIndex].Metadata.GetValue(temporal.TextTypeKey); ok {
				f.Field.Metadata = arrow.MetadataFrom(map[string]string{temporal.TextTypeKey: name})
			}
		case f.Field.Type.ID() == arrow.LIST:
			f.Field.Type = arrow.ListOfField(*f.Children[0].Field)
		case f.Field.Type.ID() == arrow.MAP:
			entry := f.Children[0].Children
			f.Field.Type = arrow.MapOfFields(*entry[0].Field, *entry[1].Field)
		case f.Field.Type.ID() == arrow.STRUCT:
			fields := make([]arrow.Field, len(f.Children))
			for i, child := range f.Children {
				fields[i] = *child.Field
			}
			f.Field.Type = arrow.StructOf(fields...)
		}
	}
	var fields []arrow.Field
	for i := range columns.Manifest.Fields {
		retype(&columns.Manifest.Fields[i])
		fields = append(fields, *columns.Manifest.Fields[i].Field)
	}
	return columns, arrow.NewSchema(fields, new(arrow.NewMetadata(pairs.Keys(), pairs.Values()))), nil
}

// plainGroup copies a group, with INT96 as the bytes that it is stored in, and lists of groups in three levels.
func plainGroup(g *schema.GroupNode, repetition parquet.Repetition) *schema.GroupNode {
	var fields schema.FieldList
	for i := range g.NumFields() {
		field := g.Field(i)
		switch n := field.(type) {
		case *schema.PrimitiveNode:
			if n.PhysicalType() == parquet.Types.Int96 {
				field = schema.NewFixedLenByteArrayNode(n.Name(), n.RepetitionType(), int32(parquet.Int96SizeBytes), -1)
			}
		case *schema.GroupNode:
			if isElement(n, g) { // a required group adds no level to the data
				element := plainGroup(n, parquet.Repetitions.Required)
				field = schema.MustGroup(schema.NewGroupNode("list", parquet.Repetitions.Repeated, schema.FieldList{element}, -1))
			} else {
				field = plainGroup(n, n.RepetitionType())
			}
		}
		fields = append(fields, field)
	}
	logical := g.LogicalType()
	if !logical.IsNested() {
		logical = nil
	}
	return schema.MustGroup(schema.NewGroupNodeLogical(g.Name(), repetition, fields, logical, -1))
}

// isElement reports whether a list has two levels, so that its repeated group is itself the element. These are the
// backward-compatibility rules of the format's LogicalTypes.md.
func isElement(g, list *schema.GroupNode) bool {
	return list.LogicalType().Equals(schema.NewListLogicalType()) && g.RepetitionType() == parquet.Repetitions.Repeated &&
		(g.NumFields() != 1 || g.Field(0).RepetitionType() == parquet.Repetitions.Repeated ||
			g.Name() == "array" || g.Name() == list.Name()+"_tuple")
}

// storedLeaves reads the Arrow schema that a writer may have left in the footer, as a field for each Parquet column.
func storedLeaves(encoded *string) ([]arrow.Field, error) {
	if encoded == nil {
		return nil, nil
	}
	stream, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(*encoded, "="))
	if err != nil {
		return nil, err
	}
	if _, _, err := batches.VerifyStream(io.NewSectionReader(bytes.NewReader(stream), 0, int64(len(stream)))); err != nil {
		return nil, err
	}
	r, err := ipc.NewReader(bytes.NewReader(stream))
	if err != nil {
		return nil, err
	}
	defer r.Release()
	return appendLeafFields(nil, r.Schema().Fields()), nil
}

func appendLeafFields(leaves, fields []arrow.Field) []arrow.Field {
	for _, field := range fields {
		if dictionary, ok := field.Type.(*arrow.DictionaryType); ok {
			field.Type = dictionary.ValueType
		}
		if nested, ok := field.Type.(arrow.NestedType); ok && nested.NumFields() > 0 {
			leaves = appendLeafFields(leaves, nested.Fields())
		} else {
			leaves = append(leaves, field)
		}
	}
	return leaves
}
