package source

import (
	"strings"
	"testing"
)

func TestEveryPositionOfALongFile(t *testing.T) {
	file := &File{Text: strings.Repeat(strings.Repeat("a名é", 100)+"\r\n\n", 4)}
	wantLine, wantColumn := 1, 1
	for offset, r := range file.Text + " " {
		if line, column := (Span{File: file, Start: offset}).Position(); line != wantLine || column != wantColumn {
			t.Fatalf("byte %d is at %d:%d, want %d:%d", offset, line, column, wantLine, wantColumn)
		}
		if wantColumn++; r == '\n' {
			wantLine, wantColumn = wantLine+1, 1
		}
	}
}
