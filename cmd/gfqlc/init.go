package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc"
	"github.com/gfqlc/gfqlc/cmd/gfqlc/internal/printer"
	"github.com/gfqlc/gfqlc/codegen/gobind"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

type initCommand struct {
	fileFlags
	packageFlags
}

func (c *initCommand) Run(ctx context.Context) error {
	loose, err := c.looseFiles()
	if err != nil {
		return err
	}
	if !loose.any() {
		return usagef("give the data to start from, as in `gfqlc init --nodes Person=people.csv --edges KNOWS=knows.csv`")
	}
	name, err := c.packageName()
	if err != nil {
		return err
	}
	if err := checkVacant(c.Output); err != nil {
		return err
	}
	schema, declarations, err := c.infer(ctx, loose)
	if err != nil {
		return err
	}
	query := firstQuery(schema)
	// The order is that in which generate reads them.
	program, err := gfqlc.Compile([]gfqlc.Source{{Name: queriesFile, Text: query.text}, {Name: schemaFile, Text: declarations}}, gfqlc.Options{})
	if err != nil {
		return err
	}
	files, err := program.GoPackage(name)
	if err != nil {
		return err
	}
	counts, err := c.try(ctx, program)
	if err != nil {
		return err
	}
	files[schemaFile], files[queriesFile] = []byte(declarations), []byte(query.text)
	files[generateFile], files[testFile] = generateLine(name), query.test(name, counts)
	if err := createAll(c.Output, files); err != nil {
		return err
	}
	return printNextSteps(c.Output, name, query.name)
}

// checkVacant refuses a folder in which init would replace a file, or whose sources generate would mix with its own.
func checkVacant(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	sources, _ := gfqlc.ReadSources(dir) // it fails if there is none
	var taken []string
	for _, entry := range entries {
		name := entry.Name()
		isSource := slices.ContainsFunc(sources, func(s gfqlc.Source) bool { return filepath.Base(s.Name) == name })
		if isSource || gobind.Generated(name) || slices.Contains([]string{schemaFile, queriesFile, generateFile, testFile}, name) {
			taken = append(taken, name)
		}
	}
	if len(taken) > 0 {
		return fmt.Errorf("the folder `%s` already has %s; nothing was written, so choose another with -o", dir, strings.Join(taken, ", "))
	}
	return nil
}

// infer returns the schema and its statements, whose paths start from the package's folder.
func (c *initCommand) infer(ctx context.Context, loose looseFiles) (schema *abi.Schema, declarations string, err error) {
	text, err := (&data{files: loose}).inferSchema(ctx)()
	if err != nil {
		return nil, "", err
	}
	if err := json.Unmarshal([]byte(text), &schema); err != nil {
		return nil, "", err
	}
	for i := range schema.Copies {
		if file := &schema.Copies[i].File; !filepath.IsAbs(*file) {
			if *file, err = relative(c.Output, *file); err != nil {
				return nil, "", err
			}
		}
	}
	moved, err := json.Marshal(schema)
	if err != nil {
		return nil, "", err
	}
	var out strings.Builder
	err = printer.Schema(&out, string(moved))
	return schema, out.String(), err
}

// try does what the package's test will, and returns the counts for it to expect. So data that cannot be loaded is
// reported before a file is written.
func (c *initCommand) try(ctx context.Context, program *gfqlc.Program) (counts []int64, err error) {
	device, err := runtime.Open()
	if err != nil {
		return nil, err
	}
	defer device.Close()
	in := &input{program: program, data: &data{dir: c.Output}}
	graph, err := in.load(ctx, device)
	if err != nil {
		return nil, err
	}
	result, err := program.Queries()[0].Call(ctx, graph, map[string]runtime.Value{"limit": runtime.IntValue(firstLimit)})
	if err != nil {
		return nil, err
	}
	defer result.Close()
	for row := range result.Len() {
		counts = append(counts, result.Cell(row, countColumn).Value().Int())
	}
	return counts, nil
}

// createAll writes new files: all of them, or none.
func createAll(dir string, files map[string][]byte) (err error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		file, openErr := os.OpenFile(filepath.Join(dir, name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if openErr != nil {
			return openErr
		}
		defer func() {
			if err != nil {
				err = errors.Join(err, os.Remove(file.Name()))
			}
		}()
		_, writeErr := file.Write(files[name])
		if err := errors.Join(writeErr, file.Close()); err != nil {
			return err
		}
	}
	return nil
}
