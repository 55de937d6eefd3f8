package typecheck_test

import (
	"slices"
	"testing"

	"github.com/gfqlc/gfqlc/internal/querytest"
	"github.com/gfqlc/gfqlc/internal/testdevice"
)

func TestChainIgnoresCaseByFullMappings(t *testing.T) {
	device := testdevice.Open(t, testdevice.Options{}).Device
	for predicate, want := range map[string][]string{
		"contains('STRASSE', case=False, regex=False)": {"1"},
		"contains('οσ', case=False, regex=False)":      {"2", "3"},
		"startswith('ΟΔΟΣ', case=False)":               {"2", "3"},
		"endswith('Σ', case=False)":                    {"3"},
		"fullmatch('οδοσ', case=False)":                {"3"},
	} {
		c := querytest.Case{
			Data:  "CREATE ({id: 1, s: 'straße'}), ({id: 2, s: 'ΟΔΟΣΑ'}), ({id: 3, s: 'οδος'})",
			Query: "CHAIN n({s: " + predicate + "}), select(['id'])",
		}
		if got := c.Must(t, device).SortedLines(); !slices.Equal(got, want) {
			t.Errorf("%s gives %q, want %q", predicate, got, want)
		}
	}
}
