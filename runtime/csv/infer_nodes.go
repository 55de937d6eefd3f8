package csv

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

type nodeDraft struct {
	draft
	// labels is sorted.
	labels []string
	// key is the key's name, or empty.
	key  string
	keys *keySet
}

func (d *nodeDraft) keyType() abi.Type {
	return abi.Of(d.guesses[slices.Index(d.names, d.key)].keyKind())
}

// settleKeys converts the keys whose kind turned out not to be the column's.
func (d *nodeDraft) settleKeys() {
	if d.key == "" {
		return
	}
	if d.keyType().Kind == abi.String {
		for n := range d.keys.ints {
			d.keys.add(runtime.StringValue(strconv.FormatInt(n, 10)))
		}
		clear(d.keys.ints)
		return
	}
	for text := range d.keys.others {
		if n, ok := parseInt(trim([]byte(text))); ok {
			d.keys.add(runtime.IntValue(n))
		}
	}
	clear(d.keys.others)
}

// nodeTable returns the index of the table for some labels, of which the empty ones do not count.
func (in *inference) nodeTable(labels ...string) int {
	labels = slices.DeleteFunc(labels, func(label string) bool { return label == "" })
	slices.Sort(labels)
	labels = slices.Compact(labels)
	if i := slices.IndexFunc(in.nodes, func(d *nodeDraft) bool { return slices.Equal(d.labels, labels) }); i >= 0 {
		return i
	}
	in.nodes = append(in.nodes, &nodeDraft{labels: labels, keys: newKeySet()})
	return len(in.nodes) - 1
}

// keyColumn returns the column marked or named as the key or else, if relationships need one, the first.
func (in *inference) keyColumn(h header) int {
	if key := h.withRole(roleKey); key >= 0 {
		return key
	}
	if key := h.first("id"); key >= 0 || len(in.files.Edges) == 0 {
		return key
	}
	return slices.IndexFunc(h, func(c heading) bool { return c.role == roleProperty && c.name != "" })
}

func (in *inference) nodeFile(ctx context.Context, r *reader, file NodeFile) error {
	key, label := in.keyColumn(r.header), r.header.withRole(roleLabel)
	if err := r.checkHeading(max(key, 0)); err != nil {
		return err
	}
	s, err := newSurvey(r, nil)
	if err != nil {
		return err
	}
	var keyName, space string
	if key >= 0 {
		keyName, space = r.header[key].name, r.header[key].space
	}
	var tables []int
	if label < 0 && file.Label == "" {
		tables = []int{in.nodeTable(space)}
	} else if label < 0 {
		tables = []int{in.nodeTable(file.Label)}
	}
	byLabel := map[string]int{}
	err = r.each(ctx, len(r.header), func() error {
		var table int
		if label < 0 {
			table = tables[0]
		} else if known, ok := byLabel[string(r.row[label].text)]; ok {
			table = known
		} else {
			table = in.nodeTable(append(r.labelsIn(label), file.Label)...)
			byLabel[string(r.row[label].text)] = table
			if !slices.Contains(tables, table) {
				tables = append(tables, table)
			}
		}
		// With one table in the whole graph, no relationship has to search for its endpoints.
		if key >= 0 && len(in.files.Edges) > 0 && (label >= 0 || len(in.files.Nodes) > 1) {
			in.nodes[table].keys.add(r.likelyKey(key))
		}
		return s.seeRow()
	})
	if err != nil {
		return err
	}
	for _, table := range tables {
		d := in.nodes[table]
		if len(d.copies) > 0 && d.key != keyName {
			return r.fileError(errOtherKey(d, keyName))
		}
		d.key = keyName
		s.addTo(&d.draft, abi.Copy{File: file.Path})
		if space != "" {
			in.spaces[space] = append(in.spaces[space], table)
		}
	}
	return nil
}

// likelyKey reads a key whose type is not yet known.
func (r *reader) likelyKey(column int) runtime.Value {
	if text := r.row[column].text; r.kindsOf(trim(text))&canInt != 0 {
		n, _ := parseInt(trim(text))
		return runtime.IntValue(n)
	}
	return runtime.StringValue(string(r.row[column].text))
}

func errOtherKey(d *nodeDraft, key string) error {
	return fmt.Errorf("the key is `%s`, but in %s, whose nodes have the same labels, it is `%s`; "+
		"give the files different labels with --nodes Label=FILE", key, d.copies[0].File, d.key)
}
