package function_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/gfqlc/gfqlc/internal/test/querytest"
	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/runtime/simt"
)

func TestCharacterClasses(t *testing.T) {
	device := testdevice.Open(t, testdevice.Options{CPU: simt.Options{Check: true}}).Device
	// The classes of each string, as Python has them.
	samples := map[string]string{
		"":            "",
		"née":         "alpha alnum lower",
		"ÉA 1":        "upper",
		"A":           "alpha alnum upper title",
		"Née O-Neil":  "title",
		"NéE":         "alpha alnum",
		"A1b":         "alnum",
		"ǅa":          "alpha alnum title",
		"ª":           "alpha alnum lower",
		"1٢":          "alnum decimal digit numeric",
		"1²":          "alnum digit numeric",
		"½":           "alnum numeric",
		"Ⅷ":           "alnum numeric upper title",
		"三":           "alpha alnum numeric",
		"中𠀀":          "alpha alnum",
		" \x1c\u2003": "space",
		"\U0010FFFD":  "",
	}
	data := "CREATE ()"
	for text := range samples {
		data += ", ({text: '" + text + "'})"
	}
	for class := range strings.FieldsSeq("alpha alnum decimal digit numeric space lower upper title") {
		var got, want []string
		for _, row := range (querytest.Case{Data: data, Query: "CHAIN n({text: is" + class + "()}), select(['text'])"}).Must(t, device).Rows {
			got = append(got, row[0].Text())
		}
		for text, classes := range samples {
			if strings.Contains(classes, class) {
				want = append(want, text)
			}
		}
		slices.Sort(got)
		if slices.Sort(want); !slices.Equal(got, want) {
			t.Errorf("is%s holds for %q, want %q", class, got, want)
		}
	}
}
