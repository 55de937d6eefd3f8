package chains_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/gfqlc/gfqlc/internal/test/querytest"
	"github.com/gfqlc/gfqlc/internal/test/testdevice"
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

// The wanted rows are those that Python's re.search finds.
func TestChainReadsPatternsAsPython(t *testing.T) {
	const data = `CREATE ({id: 1, s: 'née'}), ({id: 2, s: '٤٢'}), ({id: 3, s: 'a\u00a0b'}), ({id: 4, s: 'ab\n'}), ({id: 5, s: 'ab\n\n'}),
		({id: 6, s: 'ΙΙ'}), ({id: 7, s: '42'}), ({id: 8, s: '\u000b'})`
	device := testdevice.Open(t, testdevice.Options{}).Device
	for _, c := range []struct{ pattern, flags, want string }{
		{`^\w+$`, "0", "1 2 4 6 7"}, {`^\w+$`, "re.A", "4 7"}, {`^\w+$`, "re.M", "1 2 4 5 6 7"}, {`^\w{3,40}$`, "0", "1"},
		{`\d`, "0", "2 7"}, {`^\D+$`, "0", "1 3 4 5 6 8"}, {`^[^\W\d]+$`, "0", "1 4 6"}, {`[\W_]`, "re.I", "3 4 5 8"},
		{`\s`, "0", "3 4 5 8"}, {`\s`, "re.A", "4 5 8"}, {`^[\w-]+$`, "0", "1 2 4 6 7"}, {`b$`, "0", "3 4"}, {`b$\n`, "0", "4"},
		{`n\b`, "0", ""}, {`n\b`, "re.A", "1"}, {`\Bé`, "0", "1"}, {`\\w`, "0", ""},
	} {
		for _, pattern := range []string{"r'" + c.pattern + "'", "$p"} {
			query := querytest.Case{Data: data, Query: "CHAIN n({s: contains(" + pattern + ", flags=" + c.flags + ")}), select(['id'])"}
			if pattern == "$p" {
				query.Params = map[string]any{"p": c.pattern}
			}
			if got := strings.Join(query.Must(t, device).SortedLines(), " "); got != c.want {
				t.Errorf("%s gives %q for %s, want %q", query.Query, got, c.pattern, c.want)
			}
		}
	}
}
