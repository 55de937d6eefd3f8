// Package prompt reads what is given to the shell: typed at a terminal, with editing, history and completion, or from a script.
package prompt

import (
	"bufio"
	"errors"
	"io"
	"strings"

	"github.com/gfqlc/gfqlc/dsl"
)

// Entry is a query, or a line that starts with a colon.
type Entry struct {
	Text      string
	IsCommand bool
}

// Reader cuts lines into entries.
type Reader struct {
	// line reads one. It is told whether a query is unfinished.
	line func(continues bool) (string, error)
	// remember, which may be nil, is given each entry.
	remember func(string)
	// pending has been read, and is in no entry yet.
	pending strings.Builder
}

// errAborted is what a line gives if the user has dropped the query.
var errAborted = errors.New("aborted")

// Script reads from a file, where the last query needs no semicolon.
func Script(file io.Reader) *Reader {
	lines := bufio.NewReader(file)
	return &Reader{line: func(bool) (string, error) {
		line, err := lines.ReadString('\n')
		if line != "" {
			return strings.TrimSuffix(line, "\n"), nil
		}
		return "", err
	}}
}

// Discard drops the queries that were typed on the line of the last.
func (r *Reader) Discard() { r.pending.Reset() }

// Next returns io.EOF at the end.
func (r *Reader) Next() (Entry, error) {
	for mayEnd, begun := true, false; ; {
		// Only a line with a semicolon can end a query, which spares a long one from being scanned again for each line.
		if mayEnd || !begun {
			statement, rest, found, blank := dsl.CutStatement(r.pending.String())
			if begun = !blank; found {
				r.pending.Reset()
				r.pending.WriteString(rest)
				if blank {
					continue
				}
				return r.entry(statement, false), nil
			}
		}
		line, err := r.line(begun)
		switch {
		case errors.Is(err, errAborted):
			r.pending.Reset()
			begun = false
		case errors.Is(err, io.EOF) && r.remember == nil && !isBlank(r.pending.String()):
			defer r.pending.Reset()
			return r.entry(r.pending.String(), false), nil
		case err != nil:
			return Entry{}, err
		case !begun && strings.HasPrefix(strings.TrimSpace(line), ":"):
			r.pending.Reset()
			return r.entry(line, true), nil
		default:
			r.pending.WriteString(line + "\n")
			mayEnd = strings.Contains(line, ";")
		}
	}
}

func isBlank(text string) bool {
	_, _, _, blank := dsl.CutStatement(text)
	return blank
}

func (r *Reader) entry(text string, isCommand bool) Entry {
	text = strings.TrimSpace(text)
	if r.remember != nil {
		r.remember(text)
	}
	return Entry{Text: text, IsCommand: isCommand}
}
