package source

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/gfqlc/gfqlc/internal/copyoption"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/load/internal/parse"
)

var (
	matrixBanner = regexp.MustCompile(`(?i)^\s*%%?MatrixMarket\s`)
	sparseMatrix = regexp.MustCompile(`(?i)^\s*\S+\s+matrix\s+coordinate\s+(real|integer|pattern)\s+(general|symmetric|skew-symmetric)\s`)
)

// A matrix is the runs of a Matrix Market file: an edge list below a line with its size. One that is symmetric
// lists only half of its entries.
type matrix struct {
	*chunker
	dialect
	symmetry string
	size     [2]int64
	// stated is how many entries the file says that it has, and listed how many were handed out.
	stated, listed int64
}

func openMatrix(text *chunker, edges bool) (*Table, error) {
	banner := sparseMatrix.FindSubmatch(text.peek())
	if banner == nil || !edges {
		return nil, fmt.Errorf("%w format: Matrix Market is read only as relationships, from a coordinate matrix that is real, integer or pattern",
			runtime.ErrUnsupported)
	}
	field := strings.ToLower(string(banner[1]))
	m := &matrix{chunker: text, dialect: dialect{delim: blanks, comments: allComments, width: 3}, symmetry: strings.ToLower(string(banner[2]))}
	line, length := firstLine(m.peek())
	for ; length > 0 && !isEntry(line); line, length = firstLine(m.peek()) {
		m.skipLines(m.line)
	}
	if _, err := fmt.Sscan(string(line), &m.size[0], &m.size[1], &m.stated); err != nil || min(m.size[0], m.size[1], m.stated) < 0 {
		return nil, &Error{m.line, 1, fmt.Errorf("%s is not the matrix's rows, columns and entries", Quote(line))}
	}
	table := &Table{Runs: m, Format: copyoption.CSV, Line: m.line, Headless: true, Delim: blanks, Matrix: m.size}
	table.Columns = []Column{{Name: Unnamed(0)}, {Name: Unnamed(1)}, {Name: Unnamed(2)}}
	switch m.skipLines(m.line); field {
	case "pattern":
		table.Columns, m.width = table.Columns[:2], 2
	case "real":
		table.Columns[2].Type = new(abi.Of(abi.Double))
	}
	return table, nil
}

func isEntry(line []byte) bool { return len(parse.Trim(line)) > 0 && !allComments.has(line) }

func (m *matrix) Next(Run) (Run, error) {
	text, err := m.next(nil, wholeLines)
	for line := range bytes.FieldsFuncSeq(text.text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		if isEntry(line) {
			m.listed++
		}
	}
	if errors.Is(err, io.EOF) && m.listed != m.stated {
		err = &Error{m.line, 1, fmt.Errorf("the matrix should have %d entries, but has %d; is the file cut short?", m.stated, m.listed)}
	}
	return &matrixRun{scan: newScanner(m.dialect, text), matrix: m}, err
}

type matrixRun struct {
	scan   *scanner
	matrix *matrix
	// mirror is the entry across the diagonal from the last, until it is handed out.
	mirror []Cell
}

func (r *matrixRun) Next(row *Row) error {
	if len(r.mirror) > 0 {
		row.Cells, r.mirror = append(row.Cells[:0], r.mirror...), r.mirror[:0]
		return nil
	}
	if err := r.scan.Next(row); err != nil {
		return err
	}
	var at [2]int64
	for i, most := range r.matrix.size {
		var ok bool
		if at[i], ok = parse.Int(row.Cells[i].Text); !ok || at[i] < 1 || at[i] > most {
			return &Error{row.Line, i + 1, fmt.Errorf("%s is not an index from 1 to %d", Quote(row.Cells[i].Text), most)}
		}
	}
	if r.matrix.symmetry == "general" || at[0] == at[1] {
		return nil
	}
	r.mirror = append(append(r.mirror, row.Cells[1], row.Cells[0]), row.Cells[2:]...)
	if r.matrix.symmetry == "skew-symmetric" && len(r.mirror) > 2 {
		value, negative := bytes.CutPrefix(r.mirror[2].Text, []byte("-"))
		if r.mirror[2].Text = value; !negative {
			r.mirror[2].Text = append([]byte("-"), bytes.TrimPrefix(value, []byte("+"))...)
		}
	}
	return nil
}
