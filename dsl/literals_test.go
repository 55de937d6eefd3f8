package dsl

import (
	"fmt"
	"strings"
	"testing"
)

func TestLiterals(t *testing.T) {
	for text, want := range map[string]string{
		`a-1 = -2.5 AND -3 < (4) -5 // 6`:        `1=1 -2.5=-2.5 -3=-3 4=4 5=5`,
		`010, 0x1, 1_0, .5, 1e999, [*1..2], 1e2`: `1e2=100`,
		`{'k': r'a', b: "\d", c: 'it\'s'}`:       `'it\'s'=it's`,
		`[1, -2, 3] [1, 2] [1, 2.0, 3]`:          `[1, -2, 3]=[1 -2 3] 1=1 2=2 1=1 2.0=2 3=3`,
		`[1 -2, 3, 4] [x, 1, 2, 3]`:              `1=1 2=2 3=3 4=4 1=1 2=2 3=3`,
		`1, 'no end`:                             ``,
		`json {"k": "\u00e9", "l": ['a', 7]}`:    `"\u00e9"=é 7=7`,
	} {
		var got []string
		for _, literal := range Literals(text, strings.HasPrefix(text, "json"), 2) {
			got = append(got, fmt.Sprintf("%s=%v", text[literal.Start:literal.End], literal.Value))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}
