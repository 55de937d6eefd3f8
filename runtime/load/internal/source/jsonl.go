package source

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/gfqlc/gfqlc/internal/copyoption"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/load/internal/parse"
)

// jsonLines is the runs of a file with an object on each line. Its columns are their keys, in order of appearance.
type jsonLines struct {
	*chunker
	columns map[string]int
}

// openJSONL reads the whole file for its keys, since any line may bring a new one, and then opens it again.
func openJSONL(text *chunker, options *abi.Copy) (*Table, error) {
	if !text.regular {
		return nil, errors.New("not a regular file, so it cannot be read twice, as JSON Lines are")
	}
	j := &jsonLines{chunker: text, columns: map[string]int{}}
	table := &Table{Runs: j, Format: copyoption.JSONL}
	if err := j.findColumns(table); err != nil {
		return nil, err
	}
	if _, err := text.file.Seek(0, io.SeekStart); err != nil {
		return nil, err
	}
	text.start()
	var err error
	j.chunker, err = newChunker(text.stream, options)
	return table, err
}

func (j *jsonLines) findColumns(table *Table) error {
	var buffer []byte
	for {
		text, err := j.next(buffer, wholeLines)
		if err != nil {
			return nil // the end of the file
		}
		run := &jsonRun{chunk: text}
		for buffer = text.text; err == nil; {
			var object jsonText
			if object, err = run.object(); err != nil {
				break
			}
			for object.more() {
				name := object.key()
				if j.columns[name] == 0 {
					if len(j.columns) == maxColumns {
						return &Error{run.line - 1, 1, errColumns}
					}
					table.Columns = append(table.Columns, Column{Name: string(Bytes(name))})
					j.columns[table.Columns[len(j.columns)].Name] = len(table.Columns)
				}
				value := object
				if object.skip(); run.line <= sampleRows {
					c := &table.Columns[j.columns[name]-1]
					c.Sample = append(c.Sample, string(bytes.Trim(value[:len(value)-len(object)], `"`)))
				}
			}
		}
		if !errors.Is(err, io.EOF) {
			return err
		}
	}
}

func wholeLines(text []byte) int { return afterLastLine(text, 0, len(text)) }

func (j *jsonLines) Next(spent Run) (Run, error) {
	run, ok := spent.(*jsonRun)
	if !ok {
		run = &jsonRun{columns: j.columns, values: make([]runtime.Value, len(j.columns))}
	}
	var err error
	run.chunk, err = j.next(run.text, wholeLines)
	run.at = 0
	return run, err
}

type jsonRun struct {
	chunk
	at int
	// columns counts from 1.
	columns map[string]int
	values  []runtime.Value
}

// object checks the next line that holds anything, and returns it from after its brace. The column of a mistake
// in it counts bytes.
func (r *jsonRun) object() (jsonText, error) {
	for r.at < len(r.text) {
		line, length := firstLine(r.text[r.at:])
		if length == len(line) && r.failure != nil {
			return nil, &Error{r.line, len(line) + 1, r.failure}
		}
		r.at += length
		r.line++
		switch object := parse.Trim(line); {
		case len(object) == 0:
		case !utf8.Valid(line):
			return nil, &Error{r.line - 1, 1, errEncoding(line, "windows-1252")}
		case !json.Valid(line):
			return nil, syntaxError(line, r.line-1)
		case object[0] != '{':
			return nil, &Error{r.line - 1, 1, fmt.Errorf("%s is not a JSON object", Quote(object))}
		default:
			return object[1:], nil
		}
	}
	if r.failure != nil {
		return nil, &Error{r.line, 1, r.failure}
	}
	return nil, io.EOF
}

func syntaxError(line []byte, number int) error {
	if errors.Is(json.NewDecoder(bytes.NewReader(line)).Decode(new(json.RawMessage)), io.ErrUnexpectedEOF) {
		return &Error{number, len(line) + 1, errors.New("the line ends inside its JSON object; the file is cut short, or is not JSON Lines")}
	}
	err := json.Unmarshal(line, new(json.RawMessage))
	column := 1
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		column = int(syntax.Offset)
	}
	return &Error{number, column, fmt.Errorf("the line is not JSON: %w", err)}
}

func (r *jsonRun) Next(row *Row) error {
	object, err := r.object()
	if err != nil {
		return err
	}
	row.Line = r.line - 1
	row.Cells = append(row.Cells[:0], make([]Cell, len(r.values))...)
	for object.more() {
		name := object.key()
		column := r.columns[name] - 1
		if column < 0 {
			return &Error{row.Line, 1, errors.New("the file changed while it was read")}
		}
		cell, value, before := &row.Cells[column], &r.values[column], object
		if cell.Value != nil {
			return &Error{row.Line, column + 1, fmt.Errorf("the object has the key %s twice", Quote(Bytes(name)))}
		}
		if *value, err = object.value(0, &cell.Inexact); err != nil {
			return &Error{row.Line, column + 1, err}
		}
		if !value.IsNull() {
			cell.Value = value
		}
		if kind := value.Kind(); kind == runtime.KindInt || kind == runtime.KindFloat || cell.Inexact {
			cell.Text = before[:len(before)-len(object)]
		}
	}
	return nil
}
