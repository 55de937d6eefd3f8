package ingest

import (
	"cmp"
	"context"
	"slices"

	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// A job copies one file, for all the statements that name it.
type job struct {
	loader *loader
	input  *input
	part   part
	// statements are bound to sinks.
	statements []statement
	sinks      sinks
	// started says that the file had columns, among which lacks were not.
	started bool
	lacks   []lack
}

type sinks []*sink

func (s *sinks) add(table string, part *runtime.Part) *sink {
	*s = append(*s, &sink{table: table, part: part, index: len(*s)})
	return (*s)[len(*s)-1]
}

func (j *job) run(ctx context.Context) error {
	wanted := slices.DeleteFunc(slices.Clone(j.statements), func(s statement) bool { return !s.wanted() })
	return j.input.read(ctx, j.part, func(f *file) error {
		if f.empty() {
			return nil
		}
		for _, s := range wanted {
			if err := s.start(f); err != nil {
				return err
			}
		}
		j.started, j.lacks = true, f.lacks
		for i := range f.Columns {
			f.Columns[i].Unused = f.header[i].role != roleLabel
		}
		for _, to := range j.sinks {
			for _, feed := range to.feeds {
				f.Columns[feed.from].Unused = false
			}
		}
		return f.each(ctx, j.loader.crew, func(r *reader) worker {
			return &copier{
				reader: r, job: j, wanted: wanted, batches: make([]batch, len(j.sinks)),
				label: f.header.withRole(roleLabel), byLabel: map[string][]statement{},
			}
		})
	})
}

// A copier is a worker of a job.
type copier struct {
	*reader
	job    *job
	wanted []statement
	// batches has one for each sink.
	batches []batch
	// label is the column of labels or types, if any, and byLabel the wanted statements for each text in it.
	label   int
	byLabel map[string][]statement
}

func (c *copier) visit() (err error) {
	takers := c.wanted
	if c.label >= 0 {
		if takers, err = c.takers(); err != nil {
			return err
		}
	}
	for _, s := range takers {
		to, err := s.route(c.reader)
		if err == nil && to != nil {
			err = c.batches[to.index].add(to, c.reader)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *copier) commit() (err error) {
	for i, to := range c.job.sinks {
		if b := &c.batches[i]; b.rows > 0 || b.failure != nil {
			err = cmp.Or(err, to.commit(b, c.done))
		}
	}
	return err
}

// takers returns the wanted statements of the table that the row's label means.
func (c *copier) takers() ([]statement, error) {
	label := c.row.Cells[c.label].Spelling()
	if takers, known := c.byLabel[string(label)]; known {
		return takers, nil
	}
	table, err := c.tableOfRow()
	if err != nil {
		return nil, err
	}
	takers := slices.DeleteFunc(slices.Clone(c.wanted), func(s statement) bool { return s.copy().Table != table })
	c.byLabel[string(label)] = takers
	return takers, nil
}

func (c *copier) tableOfRow() (string, error) {
	l := c.job.loader
	var nodes []*abi.NodeTable
	var rels []string
	for _, s := range c.job.statements {
		if table := l.nodeTable(s.copy().Table); table >= 0 {
			nodes = append(nodes, &l.schema.Nodes[table])
		} else {
			rels = append(rels, s.copy().Table)
		}
	}
	if len(nodes) > 0 {
		return c.nodeTableFor(c.label, nodes)
	}
	return c.relTableFor(c.label, rels)
}

// checkLacks takes the jobs of whole inputs.
func checkLacks(jobs []*job) error {
	files, lacking := map[*input]int{}, map[property]int{}
	for _, j := range jobs {
		if j.started {
			files[j.input]++
		}
		for _, l := range j.lacks {
			lacking[l.property]++
		}
	}
	for _, j := range jobs {
		for _, l := range j.lacks {
			if lacking[l.property] >= files[j.input] {
				return l.err
			}
		}
	}
	return nil
}
