package storage

import (
	"cmp"
	"unicode/utf8"

	"github.com/gfqlc/gfqlc/internal/crash"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/internal/graphfile"
	"github.com/gfqlc/gfqlc/runtime/internal/layout"
)

func (o *opener) readStrings() error {
	data, err := o.file.Whole(o.file.Strings, "lengths", 4, graphfile.AnyCount)
	if err != nil {
		return err
	}
	lengths := layout.As[uint32](data)
	if len(lengths) == 0 || lengths[0] != 0 {
		return graphfile.Damaged("its first string is not the empty one")
	}
	const stringsAtOnce = 1 << 14
	var starts, cuts []int
	size, bytes := 0, 0
	o.cells = layout.Zeros[uint32](len(lengths))
	for i, length := range lengths {
		if i%stringsAtOnce == 0 {
			starts, cuts = append(starts, bytes), append(cuts, size)
		}
		o.cells[i], size, bytes = uint32(size/abi.ObjectAlign), size+abi.StringBytes(int(length)), bytes+int(length)
		if int64(size) >= layout.MaxDictionary || int32(length) < 0 {
			return graphfile.Damaged("its strings are too long")
		}
	}
	text, err := o.file.Whole(o.file.Strings, "text", 1, bytes)
	if err != nil {
		return err
	}
	objects, errs := layout.Zeros[byte](size), make([]error, len(starts))
	crash.Each(len(starts), func(run int) {
		for i, at := run*stringsAtOnce, starts[run]; i < min((run+1)*stringsAtOnce, len(lengths)); i++ {
			s := layout.View(text[at:][:lengths[i]])
			if !utf8.ValidString(s) || i > 0 && layout.View(text[at-int(lengths[i-1]):at]) >= s {
				errs[run] = graphfile.Damaged("its strings are out of order, or not UTF-8")
			}
			layout.AppendString(objects[:int(o.cells[i])*abi.ObjectAlign], s)
			at += len(s)
		}
	})
	if err := cmp.Or(errs...); err != nil {
		return err
	}
	o.Dictionary = layout.DictionaryOf(objects, cuts...)
	if err := o.addDefaults(); err != nil {
		return err
	}
	o.strings = layout.StringsOf(o.Dictionary)
	for t, set := range o.KeyStrings {
		if set != nil {
			o.KeyStrings[t] = o.strings
		}
	}
	return nil
}

// addDefaults puts the strings of the columns' defaults into the dictionary, before any cell refers to that.
func (o *opener) addDefaults() error {
	var fields abi.Columns
	for _, table := range o.Schema.Nodes {
		fields = append(fields, table.Columns...)
	}
	for _, table := range o.Schema.Rels {
		fields = append(fields, table.Columns...)
	}
	var sets []*layout.Strings
	for _, field := range fields {
		if field.Default == "" {
			continue
		}
		// A default that is wrong is reported where a column needs it.
		if c, err := o.absent(field, 1); err == nil {
			sets = append(sets, c.Strings)
		}
	}
	dictionary, inserted, ok := o.Dictionary.Insert(sets)
	if !ok {
		return errTooManyStrings
	}
	o.Dictionary = dictionary
	for i, before := 0, 0; i < len(o.cells) && len(inserted.At) > 0; i++ {
		for before < len(inserted.At) && inserted.At[before] <= o.cells[i] {
			before++
		}
		o.cells[i] += uint32(before)
	}
	return nil
}
