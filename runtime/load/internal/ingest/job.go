package ingest

import (
	"cmp"
	"slices"

	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/load/internal/source"
)

// A job copies one file, for all the statements that name it.
type job struct {
	loader *loader
	input  *input
	part   part
	// statements are those that are wanted, and tables has the table of every one, wanted or not.
	statements []*statement
	tables     []string
	sinks      []*sink
}

func (j *job) addSink(table string, part *runtime.Part) *sink {
	j.sinks = append(j.sinks, &sink{table: table, part: part, index: len(j.sinks)})
	return j.sinks[len(j.sinks)-1]
}

func (j *job) run() error {
	defer j.release()
	return j.input.read(j.part, func(f *file) error {
		if f.empty() {
			return nil
		}
		for _, s := range j.statements {
			if err := s.start(f); err != nil {
				return err
			}
		}
		var feeds []feed
		for _, to := range j.sinks {
			feeds = append(feeds, to.feeds...)
		}
		if f.decodeOnly(feeds); !slices.ContainsFunc(feeds, func(f feed) bool { return f.key }) {
			f.watchSums()
		}
		if arrays := j.columnar(f, feeds); arrays != nil {
			return j.copyArrays(f, arrays)
		}
		return f.each(f.ctx, j.loader.crew, j.newCopier)
	})
}

// release frees the text of the file, whose header the statements keep until every job has run.
func (j *job) release() {
	if f := j.statements[0].file; f != nil {
		f.Table = &source.Table{Format: f.Format, Line: f.Line, Headless: f.Headless}
		for i := range f.header {
			f.header[i].Sample = nil
		}
	}
}

// decodeOnly lets the format pass over all but the labels and the columns of some feeds.
func (f *file) decodeOnly(feeds []feed) {
	for i := range f.Columns {
		f.Columns[i].Unused = f.header[i].role != roleLabel
	}
	for _, feed := range feeds {
		f.Columns[feed.from].Unused = false
	}
}

func (j *job) newCopier(r *reader) worker {
	batches := make([]batch, len(j.sinks))
	byLabel := map[string][]*statement{}
	visit := func() (err error) {
		takers, known := j.statements, true
		if len(r.labels) > 0 {
			takers, known = byLabel[string(r.labelText())]
		}
		if !known {
			if takers, err = j.takers(r); err != nil {
				return err
			}
			byLabel[string(r.labelText())] = takers
		}
		for _, s := range takers {
			to, err := s.route(r)
			if err == nil && to != nil {
				err = batches[to.index].add(to, r)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
	return worker{visit: visit, commit: func() (err error) {
		for i, to := range j.sinks {
			if b := &batches[i]; b.rows > 0 || b.failure != nil {
				err = cmp.Or(err, to.commit(b, r.done))
			}
		}
		return err
	}}
}

// takers returns the statements of the table that the row's labels mean.
func (j *job) takers(r *reader) ([]*statement, error) {
	labels, err := r.rowLabels()
	if err != nil {
		return nil, err
	}
	table, err := r.tableFor(j.loader.schema, j.tables, labels, r.row.Line)
	return slices.DeleteFunc(slices.Clone(j.statements), func(s *statement) bool { return s.Table != table }), err
}
