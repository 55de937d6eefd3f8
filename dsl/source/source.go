// Package source locates text in the files that the compiler reads. It is the compiler's own and no API.
package source

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// File is a source file.
type File struct {
	Name string
	Text string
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
	before := s.File.Text[:s.Start]
	lineStart := strings.LastIndexByte(before, '\n') + 1
	return strings.Count(before, "\n") + 1, utf8.RuneCountInString(before[lineStart:]) + 1
}

func (s Span) String() string {
	if s.File == nil {
		return "-"
	}
	line, column := s.Position()
	return fmt.Sprintf("%s:%d:%d", s.File.Name, line, column)
}
