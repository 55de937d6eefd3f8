package frames

import (
	"errors"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// Answer is a result in Go's heap, which needs neither the graph nor the device.
type Answer struct {
	// Tables has the rows; or the nodes and the edges of a subgraph; or the rows of a batch, and where those of each set start.
	Tables []arrow.RecordBatch `json:"-"`
	// Kind is rows, subgraph or batch.
	Kind string `json:"kind"`
	// Absent lists the names that the graph lacks, and that were read as null.
	Absent []string `json:"absent,omitempty"`
	// Lineages has an entry for each column of the drop-in's rows.
	Lineages []typed.Lineage `json:"lineages,omitempty"`
	// Failures has the error of each set of a batch that has one.
	Failures map[int]Failure `json:"failures,omitempty"`
	Profile  string          `json:"profile,omitempty"`
}

func isMarked(name string) bool {
	return name == typecheck.SubgraphMark || strings.HasPrefix(name, typecheck.NodeMark) || strings.HasPrefix(name, typecheck.EdgeMark)
}

func isSubgraph(query *abi.Descriptor) bool { return query.Columns[0].Name == typecheck.SubgraphMark }

// Integer returns a result that is one INT64 and nothing else, with the name of its column.
func (s Statement) Integer(result *runtime.Result) (name string, value int64, ok bool) {
	columns := s.Descriptor().Columns
	if len(columns) != 1 || columns[0].Type.Kind != abi.Int64 || result.Len() != 1 || isMarked(columns[0].Name) || len(s.Absent()) > 0 || s.graph.model.DropIn {
		return "", 0, false
	}
	cell := result.Cell(0, 0)
	if cell.IsNull() {
		return "", 0, false
	}
	return columns[0].Name, cell.Int(), true
}

// Answer copies a result of the statement.
func (s Statement) Answer(result *runtime.Result) (*Answer, error) {
	if isSubgraph(s.Descriptor()) {
		return s.subgraph(result)
	}
	var t table
	for i, field := range s.Descriptor().Columns {
		name, ofNodes := strings.CutPrefix(field.Name, typecheck.NodeMark)
		name, ofEdges := strings.CutPrefix(name, typecheck.EdgeMark)
		if err := s.addColumn(&t, name, field.Type, result, i, nil); err != nil {
			return nil, err
		}
		if ofNodes {
			t.markRows(nodeTable)
		} else if ofEdges {
			t.markRows(edgeTable)
		}
	}
	answer := &Answer{Kind: "rows", Tables: []arrow.RecordBatch{t.batch(result.Len())}, Absent: s.Absent()}
	if s.graph.model.DropIn {
		answer.Lineages = s.Lineages()
	}
	return answer, nil
}

func (s Statement) subgraph(result *runtime.Result) (*Answer, error) {
	answer, columns := &Answer{Kind: "subgraph", Absent: s.Absent()}, s.Descriptor().Columns
	sides := sortPositions(result.Ints(0), s.graph.model.RowNumbers, len(columns) > 1)
	for i, of := range []struct{ mark, frame string }{{typecheck.NodeMark, nodeTable}, {typecheck.EdgeMark, edgeTable}} {
		var t table
		if s.graph.model.RowNumbers {
			t.add("", wordArray(arrow.PrimitiveTypes.Int64, sides[i].rows))
			t.markRows(of.frame)
		}
		for column, field := range columns {
			if name, ok := strings.CutPrefix(field.Name, of.mark); ok {
				if err := s.addColumn(&t, name, field.Type, result, column, sides[i].origins); err != nil {
					return nil, err
				}
			}
		}
		answer.Tables = append(answer.Tables, t.batch(len(sides[i].rows)))
	}
	return answer, nil
}

func (s Statement) batchAnswer(batch *runtime.BatchResult) (*Answer, error) {
	rows, offsets, failed := batch.Rows()
	answer, err := s.Answer(rows)
	if err != nil {
		return nil, err
	}
	starts := make([]int64, len(offsets))
	for i, offset := range offsets {
		starts[i] = int64(offset)
	}
	var t table
	t.add("start", wordArray(arrow.PrimitiveTypes.Int64, starts))
	answer.Kind, answer.Tables, answer.Failures = "batch", append(answer.Tables, t.batch(len(starts))), map[int]Failure{}
	if sets, ok := errors.AsType[*runtime.BatchError](failed); ok {
		for set, err := range sets.Sets {
			if err != nil {
				answer.Failures[set] = Classify(err)
			}
		}
	}
	return answer, nil
}

// A table is a record batch on its way.
type table struct {
	fields  []arrow.Field
	columns []arrow.Array
}

func (t *table) add(name string, column arrow.Array) {
	t.fields, t.columns = append(t.fields, arrow.Field{Name: name, Type: column.DataType(), Nullable: true}), append(t.columns, column)
}

// mark gives the last column its metadata.
func (t *table) mark(key, value string) {
	t.fields[len(t.fields)-1].Metadata = arrow.NewMetadata([]string{key}, []string{value})
}

func (t *table) markRows(frame string) { t.mark(RowsKey, frame) }

func (t *table) batch(rows int) arrow.RecordBatch {
	return array.NewRecordBatch(arrow.NewSchema(t.fields, nil), t.columns, int64(rows))
}

func wordArray[T int64 | float64](t arrow.DataType, words []T) arrow.Array {
	return array.MakeFromData(array.NewData(t, len(words), []*memory.Buffer{nil, memory.NewBufferBytes(arrow.GetBytes(words))}, nil, 0, 0))
}

// addColumn adds some rows of a result's column, or all for nil.
func (s Statement) addColumn(t *table, name string, typ abi.Type, result *runtime.Result, column int, rows []int32) error {
	switch whole := rows == nil && !typ.Nullable; {
	case whole && typ.Kind == abi.Int64:
		t.add(name, wordArray(arrow.PrimitiveTypes.Int64, result.Ints(column)))
		return nil
	case whole && typ.Kind == abi.Double:
		t.add(name, wordArray(arrow.PrimitiveTypes.Float64, result.Floats(column)))
		return nil
	}
	count := len(rows)
	if rows == nil {
		count = result.Len()
	}
	var from typed.Lineage
	if all := s.Lineages(); all != nil {
		from = all[column]
	}
	cells, isJSON, err := s.graph.column(typ, from, count, func(row int) runtime.Cell {
		if rows != nil {
			row = int(rows[row])
		}
		return result.Cell(row, column)
	})
	if err != nil {
		return err
	}
	if t.add(name, cells); isJSON {
		t.mark(JSONKey, "true")
	}
	return nil
}
