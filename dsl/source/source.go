// Package source locates text in the files that the compiler reads. It is the compiler's own and no API.
package source

import (
	"fmt"
	"strings"
	"sync"
	"unicode/utf8"
)

// File is a source file.
type File struct {
	Name string
	Text string

	// marks has the position of every markEvery-th byte, so that finding one does not take the file's length.
	marks     []position
	marksOnce sync.Once
}

const markEvery = 256

type position struct{ line, column int }

// after returns the position beyond a text that starts at p. The text may begin or end inside a character.
func (p position) after(text string) position {
	for i := range len(text) {
		if text[i] == '\n' {
			p = position{p.line + 1, 1}
		} else if utf8.RuneStart(text[i]) {
			p.column++
		}
	}
	return p
}

func (f *File) position(offset int) position {
	f.marksOnce.Do(func() {
		f.marks = []position{{1, 1}}
		for end := markEvery; end <= len(f.Text); end += markEvery {
			f.marks = append(f.marks, f.marks[len(f.marks)-1].after(f.Text[end-markEvery:end]))
		}
	})
	p := f.marks[offset/markEvery].after(f.Text[offset-offset%markEvery : offset])
	if p.line == 1 && strings.HasPrefix(f.Text[:offset], "\uFEFF") { // no editor shows a byte-order mark
		p.column--
	}
	return p
}

// Span is a range of bytes in a file. The zero Span stands for no place.
type Span struct {
	File       *File
	Start, End int
}

// Text returns the source text of the span.
func (s Span) Text() string {
	if s.File == nil {
		return ""
	}
	return s.File.Text[s.Start:s.End]
}

// Position returns where the span starts. Both count from 1, and columns count characters.
func (s Span) Position() (line, column int) {
	if s.File == nil {
		return 0, 0
	}
	p := s.File.position(s.Start)
	return p.line, p.column
}

func (s Span) String() string {
	if s.File == nil {
		return "-"
	}
	line, column := s.Position()
	return fmt.Sprintf("%s:%d:%d", s.File.Name, line, column)
}
