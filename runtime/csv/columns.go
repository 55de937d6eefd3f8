package csv

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/runtime/abi"
)

// absent is the place of a property that a file does not have.
const absent = -1

// propertyColumns finds each of a table's properties in the file. Without a header they follow in order from
// the column first. Only where a table has several files may one lack a property, and only a nullable one: in
// any other case a misspelt heading would load as nulls.
func (r *reader) propertyColumns(table string, fields abi.Columns, key, first int, sole bool) ([]int, error) {
	columns := make([]int, len(fields))
	for i, field := range fields {
		found := slices.DeleteFunc(r.header.named(field.Name), func(column int) bool {
			name := r.header[column].name
			return name != field.Name && fields.Index(name) >= 0 // it is another property's
		})
		if marked := r.header.withRole(roleKey); i == key && marked >= 0 && len(found) == 0 {
			found = []int{marked}
		}
		switch {
		case r.header == nil:
			columns[i] = first + i
		case len(found) == 1:
			columns[i] = found[0]
		case len(found) > 1:
			return nil, r.errorf(found[1], "columns %d and %d are both named `%s`", found[0]+1, found[1]+1, field.Name)
		case field.Type.Nullable && i != key && !sole:
			columns[i] = absent
		default:
			return nil, r.errorf(-1, "no column holds `%s` of `%s`; %s", field.Name, table, r.describeHeader())
		}
	}
	return columns, nil
}

func (r *reader) describeHeader() string {
	names := make([]string, len(r.header))
	for i, h := range r.header {
		names[i] = quote([]byte(h.text))
	}
	return "the first line, taken as the header, has " + strings.Join(names, ", ")
}

// endpointColumns finds the source and target columns: by the options, by their names, or else the first two
// that hold nothing else.
func (r *reader) endpointColumns(c *abi.Copy, from, to string, fields abi.Columns) (ends [2]int, err error) {
	if r.header == nil && cmp.Or(c.Source, c.Target) != "" {
		return ends, r.errorf(-1, "the options source and target name columns, but the file has no header")
	}
	if r.header == nil {
		return [2]int{0, 1}, nil
	}
	ends[0], ends[1] = r.header.namedEndpoints(from, to)
	for side, name := range []string{c.Source, c.Target} {
		switch found := r.header.named(name); {
		case name == "":
		case len(found) == 1:
			ends[side] = found[0]
		default:
			return ends, r.errorf(-1, "exactly one column must be named `%s`; %s", name, r.describeHeader())
		}
	}
	spare := r.header.spare(fields)
	for side := range ends {
		spare = slices.DeleteFunc(spare, func(column int) bool { return slices.Contains(ends[:], column) })
		if ends[side] < 0 && len(spare) > 0 {
			ends[side] = spare[0]
		}
	}
	if slices.Contains(ends[:], -1) || ends[0] == ends[1] && (c.Source == "" || c.Target == "") {
		return ends, r.errorf(-1, "relationships need a source and a target column; %s", r.describeHeader())
	}
	return ends, cmp.Or(r.checkHeading(ends[0]), r.checkHeading(ends[1]))
}

// checkHeading keeps a row from being lost as the header, where a column is taken by its position.
func (r *reader) checkHeading(column int) error {
	if _, number := parseInt([]byte(r.header[column].text)); number {
		return r.errorf(column, "the first line must name the columns, but has the number %s; "+
			"add a header, or use a COPY statement with header=false", r.header[column].text)
	}
	return nil
}

// spare lists the columns that could be endpoints by their position.
func (h header) spare(fields abi.Columns) []int {
	var plain, unclaimed []int
	for i, c := range h {
		if c.text == "" || c.role != roleProperty && c.role != roleSource && c.role != roleTarget {
			continue
		}
		plain = append(plain, i)
		if !slices.ContainsFunc(fields, func(f abi.Field) bool { return fold(f.Name) == fold(c.name) }) {
			unclaimed = append(unclaimed, i)
		}
	}
	if len(unclaimed) >= 2 {
		return unclaimed
	}
	return plain
}
