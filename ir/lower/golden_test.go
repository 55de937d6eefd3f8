package lower_test

import (
	"path"
	"strings"
	"testing"

	"github.com/gfqlc/gfqlc"
	"github.com/gfqlc/gfqlc/internal/test/golden"
	"github.com/gfqlc/gfqlc/internal/test/kerneltest"
)

func compileFolder(t *testing.T, folder string) []*gfqlc.Query {
	t.Helper()
	sources, err := gfqlc.ReadSources(folder)
	if err != nil {
		t.Fatal(err)
	}
	program, err := gfqlc.Compile(sources, gfqlc.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if len(program.Queries()) == 0 {
		t.Fatalf("%s has no queries", folder)
	}
	return program.Queries()
}

// Every query has its tasks in a golden file. A few have their PTX too, most of which all kernels share.
func TestGoldenKernels(t *testing.T) {
	var tasks []string
	for _, q := range compileFolder(t, "testdata") {
		tasks = append(tasks, q.Name()+"\n"+q.Explain(gfqlc.StageTasks))
		if name := q.Name(); name == "Lookup" || name == "Expand" || name == "BFS" {
			golden.Check(t, "testdata/"+strings.ToLower(name)+".ptx", q.PTX())
		}
	}
	golden.Check(t, "testdata/tasks.txt", strings.Join(tasks, "\n"))
}

func TestKernelsAssemble(t *testing.T) {
	folders := []string{"testdata", "../../examples/social", "../../examples/snb", "../../examples/lsqb"}
	if testing.Short() {
		folders = folders[:1]
	}
	for _, folder := range folders {
		for _, q := range compileFolder(t, folder) {
			// Each of these takes seconds, so two stand for them all.
			if strings.HasPrefix(q.Name(), "BI") && q.Name() != "BI14" && q.Name() != "BI20" {
				continue
			}
			t.Run(path.Base(folder)+"/"+q.Name(), func(t *testing.T) {
				t.Parallel()
				kerneltest.Assemble(t, q.PTX())
			})
		}
	}
}
