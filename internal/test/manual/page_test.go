package manual

import (
	"errors"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// TestVerdicts holds that each check can fail. In the pages, an apostrophe stands for a backtick.
func TestVerdicts(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("the manual's commands are for a Unix shell")
	}
	root, err := filepath.Abs("../../..")
	check(err)
	const table = "'''cypher schema\nCREATE NODE TABLE T(id INT64);\n'''\n"
	for page, want := range map[string]string{
		"text\n\n'''\nplain\n'''":                         "page:3: nothing checks",
		"- item\n  ~~~rust\n  x\n  ~~~":                   "nothing checks",
		"'''cypher shema\nRETURN 1\n'''":                  "nothing checks",
		"'''sh\ntrue\n'''\n\n'''text\napart\n'''":         "nothing checks",
		"'''go\nreturn nil\n'''\n'''text\nunchecked\n'''": "nothing checks",
		"'''sh\ntrue":                                               "does not end",
		"<!-- not run: -->\n'''\nx\n'''":                            "nothing checks",
		"<!-- not run: it is a sketch -->\n'''\nx\n'''":             "",
		"<!-- not run: 'false' fails -->\n'''sh\nfalse\n'''":        "",
		"<!-- not run: 'true' is slow -->\n'''sh\ntrue\nfalse\n'''": "exit status 1",
		"<!-- not run: 'gone' is slow -->\n'''sh\ntrue\n'''":        "must be a part",

		"'''sh\nfalse\ntrue\n'''":                                       "exit status 1",
		"'''sh\necho a\n'''\n'''text\nb\n'''":                           "differs",
		"'''sh\necho [1,2]\n'''\n'''json\n[1,\n 2]\n'''":                "",
		"'''sh\necho [1,2]\n'''\n'''json\n[1, 3]\n'''":                  "differs",
		"<!-- output of: echo a >&2; false -->\n'''text\na\n'''":        "",
		"<!-- output of: echo a -->\n'''text\nb\n'''":                   "differs",
		"'''csv a.csv\nx\n'''\n'''sh\ncat a.csv\n'''\n'''text\nx\n'''":  "",
		"'''csv a.csv\nx\n'''":                                          "no later block",
		"'''csv a.csv\nx\n'''\n'''diff\n--- a.csv\n y\n+z\n'''":         "has this 0 times",
		"'''diff\n+z\n'''":                                              "must start with",
		"'''go\nfunc essence(text string) string {\nreturn text\n'''":   "no .go file",
		"'''cuda\nextern \"C\" __device__ void softmax(int rows);\n'''": "no .cu file",

		"'''cypher schema\nCREATE NODE TABLE T(id WORD);\n'''":                           "G0102",
		table + "'''cypher data\nCREATE (:T {id: \"a\"})-[:R]->(:T)\n'''":                "data.cypher",
		table + "'''cypher\nMATCH (t:T {id: $id}) RETURN t.name\n'''":                    "G0204",
		"'''cypher\nUNWIND [0] AS n RETURN 1 / n\n'''":                                   "division by zero",
		"'''cypher\nUNWIND [2, 1] AS n RETURN n ORDER BY -n\n'''\n'''text\nn\n1\n2\n'''": "differs",
		"'''cypher script\nCREATE (\n'''":                                                "G0001",
		"### G0201: unknown variable\n'''cypher\nRETURN x\n'''":                          "",
		"### G0202: unknown label\n'''cypher\nRETURN x\n'''":                             "must give G0202",
		"### G0008: bad literal\n'''cypher value\n1\n'''":                                "must give G0008",
	} {
		t.Chdir(t.TempDir())
		blocks, err := readBlocks("page", strings.ReplaceAll(page, "'", "`"))
		var examples []example
		if err == nil {
			examples, err = classify(blocks)
		}
		r := &reader{t: t, root: root}
		for _, e := range examples {
			err = errors.Join(err, r.follow(e))
		}
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngives %v, want %q", page, err, want)
		}
	}
}
