package storage

import (
	"errors"
	"fmt"
	"slices"
	"sort"

	"github.com/gfqlc/gfqlc/internal/temporal"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/internal/failure"
	"github.com/gfqlc/gfqlc/runtime/internal/graphfile"
	"github.com/gfqlc/gfqlc/runtime/internal/layout"
)

// The blocks that a Run is asked for are those of the file.
var _ [BlockRows]struct{} = [graphfile.BlockItems]struct{}{}

// SavedSchema returns the schema that a file was saved with.
func SavedSchema(file *graphfile.File) (*Schema, error) {
	saved, err := ParseSchema(string(file.Schema))
	if err != nil {
		return nil, graphfile.Damaged("its schema: %v", err)
	}
	fits := len(file.Nodes) == len(saved.Nodes) && len(file.Rels) == len(saved.Rels) && len(saved.Copies) == 0
	for t := 0; fits && t < len(saved.Nodes); t++ {
		table := &saved.Nodes[t]
		fits = describes(file.Nodes[t], table.Columns) && !slices.ContainsFunc(table.LabelColumns, func(name string) bool {
			return !hasColumn(table.Columns, name, abi.String, abi.Bool, abi.List)
		})
	}
	for t := 0; fits && t < len(saved.Rels); t++ {
		table := &saved.Rels[t]
		fits = len(file.Rels[t]) == len(table.Pairs) && (table.TypeColumn == "" || hasColumn(table.Columns, table.TypeColumn, abi.String))
		for i := 0; fits && i < len(table.Pairs); i++ {
			fits = describes(file.Rels[t][i], table.Columns) && slices.Index(table.Pairs, table.Pairs[i]) == i
		}
	}
	if !fits {
		return nil, graphfile.Damaged("its tables are not those of its schema")
	}
	return saved, nil
}

func hasColumn(columns abi.Columns, name string, kinds ...abi.Kind) bool {
	i := columns.Index(name)
	return i >= 0 && slices.Contains(kinds, columns[i].Type.Kind) && (columns[i].Type.Elem == nil || columns[i].Type.Elem.Kind == abi.String)
}

func describes(rows graphfile.Rows, columns abi.Columns) bool {
	for i, field := range columns {
		if columns.Index(field.Name) != i || !canStore(field.Type, 0) || field.Indexed && field.Type.HoldsObjects() {
			return false
		}
	}
	return rows.Count >= 0 && len(rows.Columns) == len(columns)
}

// An opener turns a file into rows, which are then checked and built as any others are. It trusts nothing in the file.
type opener struct {
	*Rows
	file  *graphfile.File
	saved *Schema
	// strings is the view of the dictionary that all columns share, and cells has the cell of each saved string.
	strings *layout.Strings
	cells   []uint32
	// kinds and zones have the number of each that the manifest names. The first zone is none.
	kinds  []abi.Kind
	zones  []int64
	absent Absent
}

// Absent makes the cells of a column that a schema has gained, for some rows.
type Absent func(field abi.Field, rows int) (*Column, error)

// Open makes the rows those of a file, which must stay open until they are built. Tables and columns are matched by name.
func (rows *Rows) Open(file *graphfile.File, absent Absent) (err error) {
	o := &opener{Rows: rows, file: file, absent: absent, kinds: make([]abi.Kind, len(file.Kinds))}
	if o.saved, err = SavedSchema(file); err != nil {
		return err
	}
	for i, name := range file.Kinds {
		if err := o.kinds[i].UnmarshalText([]byte(name)); err != nil {
			return graphfile.Damaged("its manifest: %v", err)
		}
	}
	o.zones = []int64{0}
	for _, name := range file.Zones {
		zone, err := temporal.ParseZone(name)
		if err != nil || zone.Number == 0 {
			return failure.New(failure.ErrVersion, "the file has the time zone %.60q, which this gfqlc does not know", name)
		}
		o.zones = append(o.zones, int64(zone.Number))
	}
	if err := o.readStrings(); err != nil {
		return err
	}
	rows.Parts = map[Table][]*Part{}
	tables := make([]int, len(o.saved.Nodes))
	for t := range o.saved.Nodes {
		if tables[t], err = o.readNodes(t); err != nil {
			return err
		}
	}
	for t := range o.saved.Rels {
		if err := o.readRels(t, tables); err != nil {
			return err
		}
	}
	return nil
}

func errUnfit(format string, args ...any) error {
	return failure.New(failure.ErrSchema, "the schema does not fit the file: "+format, args...)
}

// readNodes returns the position of a saved table in the schema.
func (o *opener) readNodes(savedTable int) (int, error) {
	saved, rows := &o.saved.Nodes[savedTable], o.file.Nodes[savedTable]
	t := slices.IndexFunc(o.Schema.Nodes, func(t abi.NodeTable) bool { return t.Name == saved.Name })
	if t < 0 {
		return 0, errUnfit("it lacks the node table `%s`", saved.Name)
	}
	table := &o.Schema.Nodes[t]
	if have, want := keyName(saved), keyName(table); have != want {
		return 0, errUnfit("`%s` has %s, and was saved with %s", table.Name, want, have)
	}
	if err := o.checkCount(rows); err != nil {
		return 0, err
	}
	return t, o.addPart(NodeTable(t), &Part{Len: rows.Count}, table.Name, table.Columns, table.Key, saved.Columns, rows)
}

func keyName(t *abi.NodeTable) string {
	if t.Key == abi.NoKey {
		return "no key"
	}
	return fmt.Sprintf("the key `%s`", t.Columns[t.Key].Name)
}

// checkCount refuses a node table that claims more rows than it has items, before anything is allocated for them.
func (o *opener) checkCount(rows graphfile.Rows) error {
	if len(rows.Columns) == 0 {
		_, err := o.file.Whole(rows.Arrays, "filler", 1, rows.Count)
		return err
	}
	for _, arrays := range rows.Columns {
		for _, a := range arrays {
			if a.Count >= rows.Count {
				return nil
			}
		}
	}
	return graphfile.Damaged("a table has fewer rows than its manifest counts")
}

// readRels takes the position of each saved node table in the schema.
func (o *opener) readRels(savedTable int, nodes []int) error {
	saved := &o.saved.Rels[savedTable]
	t := slices.IndexFunc(o.Schema.Rels, func(t abi.RelTable) bool { return t.Name == saved.Name })
	if t < 0 {
		return errUnfit("it lacks the relationship table `%s`", saved.Name)
	}
	table := &o.Schema.Rels[t]
	for i, pair := range saved.Pairs {
		at, rows := Table{t, slices.Index(table.Pairs, abi.Pair{From: nodes[pair.From], To: nodes[pair.To]})}, o.file.Rels[savedTable][i]
		if at.Pair < 0 {
			return errUnfit("it lacks %s", Table{savedTable, i}.describe(o.saved))
		}
		targets, err := rows.Arrays.Get("targets", 4, rows.Count)
		if err != nil {
			return err
		}
		p := &Part{Len: rows.Count, ByRow: true, Target: o.endpoint(table.Name, o.cellRun(targets, formUint32))}
		if o.Selection.Has(at) {
			if p.Source, err = o.sources(table.Name, rows, o.file.Nodes[pair.From].Count); err != nil {
				return err
			}
		}
		if err := o.addPart(at, p, table.Name, table.Columns, abi.NoKey, saved.Columns, rows); err != nil {
			return err
		}
	}
	return nil
}

func (o *opener) endpoint(table string, run Run) *Column {
	return &Column{Type: abi.Of(abi.Int64), Key: true, Runs: []Run{run}, Blame: blameFile(table)}
}

// blameFile returns the Blame of a saved column. A multiplicity is the one promise that a schema can add.
func blameFile(table string) func(int, error) error {
	return func(_ int, err error) error {
		if errors.Is(err, failure.ErrMultiplicity) {
			return errUnfit("in `%s`, %v", table, err)
		}
		return graphfile.Damaged("in `%s`: %v", table, err)
	}
}

// sources spells out the source of each relationship, from the degrees of so many nodes.
func (o *opener) sources(table string, rows graphfile.Rows, nodes int) (*Column, error) {
	data, err := o.file.Whole(rows.Arrays, "degrees", 4, nodes)
	if err != nil {
		return nil, err
	}
	ends, total := layout.As[uint32](data), 0
	for node := 0; node < nodes && total <= rows.Count; node++ {
		total += int(ends[node])
		ends[node] = uint32(total)
	}
	if total != rows.Count || int64(total) > abi.MaxRels {
		return nil, graphfile.Damaged("the degrees of `%s` do not add up", table)
	}
	return o.endpoint(table, Run{Len: total, Read: func(words []uint64, first int) error {
		node := sort.Search(nodes, func(node int) bool { return int(ends[node]) > first })
		for i := range words {
			for int(ends[node]) <= first+i {
				node++
			}
			words[i] = uint64(node)
		}
		return nil
	}}), nil
}

// addPart checks that the fields fit the saved ones, and gives a part its columns if its table is wanted.
func (o *opener) addPart(at Table, p *Part, table string, fields abi.Columns, key int, saved abi.Columns, rows graphfile.Rows) error {
	for _, field := range saved {
		if i := fields.Index(field.Name); i < 0 {
			return errUnfit("it lacks the column `%s` of `%s`", field.Name, table)
		} else if have, want := field.Type.NotNull().String(), fields[i].Type.NotNull().String(); have != want {
			return errUnfit("`%s` of `%s` is of type %s, and was saved as %s", field.Name, table, want, have)
		}
	}
	if !o.Selection.Has(at) {
		return nil
	}
	for i, field := range fields {
		var c *Column
		var err error
		if from := saved.Index(field.Name); from >= 0 {
			c = &Column{Type: field.Type, Key: i == key, Strings: o.strings, Blame: blameFile(table)}
			err = o.readColumn(c, rows.Columns[from], rows.Count)
			if _, ok := rows.Columns[from]["next"]; ok && err == nil {
				err = o.readNextSerial(c, rows.Columns[from])
			}
			if err == nil && len(c.Cells.Nulls()) > 0 && (c.Key || !field.Type.Nullable) {
				err = errUnfit("`%s` of `%s` cannot be null, and was saved with nulls", field.Name, table)
			}
		} else if c, err = o.absent(field, rows.Count); err != nil {
			err = errUnfit("`%s` of `%s` was not saved, and cannot be null", field.Name, table)
		} else {
			o.Dictionary.Insert([]*layout.Strings{c.Strings}) // it has them, and this gives them their cells
		}
		if err != nil {
			return err
		}
		p.Columns = append(p.Columns, c)
	}
	o.Parts[at] = []*Part{p}
	return nil
}
