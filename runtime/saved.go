package runtime

import (
	"context"
	"errors"
	"fmt"
	"os"
	goruntime "runtime"

	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/internal/graphfile"
	"github.com/gfqlc/gfqlc/runtime/internal/storage"
)

// Save writes the graph to one file, which [OpenGraph] opens on any device. When it returns, the file is on the disk. If it
// fails or the process is killed, a file that was at the path is still whole. Queries and changes may run meanwhile.
//
// A graph that [ForQueries] has left a table out of gives [ErrNotLoaded].
func (g *Graph) Save(ctx context.Context, path string) error {
	defer goruntime.KeepAlive(g)
	if err := g.calls.Read(ctx, func(stored *storage.Graph, device storage.Device) error { return stored.Save(device, path) }); err != nil {
		return fmt.Errorf("saving %s: %w", path, err)
	}
	return nil
}

// OpenGraph puts a saved graph on a device. The schema is as for [NewBuilder], or empty for the one in the file. It may have
// gained tables, pairs and nullable columns since the save; any other difference gives [ErrSchema]. A file that is cut short or
// altered gives [ErrDamaged], and one of a later format [ErrVersion]. The one option that counts is [ForQueries].
func OpenGraph(ctx context.Context, device *Device, path, schema string, options ...BuildOption) (g *Graph, err error) {
	err = readSaved(path, func(file *graphfile.File) error {
		if schema == "" {
			saved, err := storage.SavedSchema(file)
			if err != nil {
				return err
			}
			schema = saved.Text()
		}
		b, err := NewBuilder(schema, options...)
		if err != nil {
			return err
		}
		if err := b.rows.Open(file, absentColumn); err != nil {
			return err
		}
		opened, err := device.calls.NewGraph(ctx, b.rows.Build)
		if err == nil {
			g = newGraph(opened)
		}
		return err
	})
	return g, err
}

// SavedSchema returns the schema of a saved graph, in the form that [NewBuilder] and the compiler's Options.InferSchema take.
func SavedSchema(path string) (schema string, err error) {
	err = readSaved(path, func(file *graphfile.File) error {
		saved, err := storage.SavedSchema(file)
		if err == nil {
			schema = saved.Text()
		}
		return err
	})
	return schema, err
}

func readSaved(path string, read func(*graphfile.File) error) (err error) {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	defer func() {
		if err != nil {
			err = fmt.Errorf("opening %s: %w", path, err)
		}
	}()
	info, err := f.Stat()
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return errors.New("it is not a regular file")
	}
	file, err := graphfile.Read(f, info.Size())
	if err != nil {
		return err
	}
	return read(file)
}

// absentColumn returns the cells of a column that some rows lack.
func absentColumn(field abi.Field, rows int) (*storage.Column, error) {
	p := new(Part)
	p.columns = []*Column{newColumn(p, field)}
	p.Grow(rows)
	p.EndRows(rows)
	return &p.columns[0].stored, p.finish(nil)
}
