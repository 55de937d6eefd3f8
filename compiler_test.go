package gfqlc_test

import (
	"errors"
	"fmt"
	goruntime "runtime"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gfqlc/gfqlc"
	"github.com/gfqlc/gfqlc/internal/script"
	"github.com/gfqlc/gfqlc/internal/test/querytest"
	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/runtime"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func crowdGraph(t testing.TB) *runtime.Graph {
	program := must(gfqlc.Compile([]gfqlc.Source{{Name: "schema", Text: crowdSchema}}, gfqlc.Options{}))
	b := must(runtime.NewBuilder(program.Schema()))
	if err := must(script.Parse("data", crowd())).Fill(b); err != nil {
		t.Fatal(err)
	}
	return must(b.Build(t.Context(), testdevice.Open(t, testdevice.Options{}).Device))
}

func spellOutcome(result *runtime.Result, err error) []string {
	if err != nil {
		return []string{err.Error()}
	}
	defer result.Close()
	table := querytest.Copy(result)
	if table.Nodes != nil {
		return append(table.Nodes.SortedLines(), table.Edges.SortedLines()...)
	}
	return append(append(result.ColumnTypes(), table.Columns...), table.SortedLines()...)
}

func numbers(from, count int) string {
	items := make([]string, count)
	for i := range items {
		items[i] = fmt.Sprint(from + 2*i)
	}
	return "[" + strings.Join(items, ", ") + "]"
}

const seededJSON = `{"type": "Chain", "chain": [{"type": "Node", "filter_dict": {"id": %s}},
	{"type": "Edge", "direction": "forward", "hops": %s, "edge_match": {"w": {"type": "GT", "val": 3}}}, {"type": "Node"}]}`

// Each text is filled in with several literals. Every outcome must be that of the text compiled by itself, and there
// must be as many kernels as the case says.
func TestStatementsGiveWhatTheirTextsDo(t *testing.T) {
	graph := crowdGraph(t)
	for _, c := range []struct {
		text     string
		literals []string
		kernels  int64
		lenient  bool
	}{
		{"MATCH (a:P {id: %s})-->(b) WHERE b.name <> %s RETURN b.id, sum(b.age * 2) AS s ORDER BY s, b.id LIMIT 2",
			[]string{`2 'Ann'`, `11 "Cy"`, `-7 'it\'s'`}, 1, false},
		{"MATCH (a:P {id: 1})-[*1..%s]->(b) RETURN b.id ORDER BY b.id LIMIT %s", []string{"2 3", "1 3", "2 -1"}, 2, false},
		{"RETURN 1 + %s, %s AS x", []string{"1 1.5", "1 -2e3", "2 1.5"}, 2, false},
		{"WITH %s AS s, %s AS n\nRETURN %s + s AS t, n * 2 AS double", []string{
			"'a' 1 'b'", "'añejo' 9223372036854775807 'ü'", "'' -9223372036854775808 'a-long-one'",
		}, 1, false},
		{"RETURN date(%s) AS day", []string{"'2020-01-02'", "'1999-12-31'", "'2020-13-45'", "'-12020-01-01'"}, 2, false},
		{"RETURN datetime(%s) AS at", []string{"'2020-13-45T10:00Z'", "'2020-01-02T10:00Z'", "'1999-12-31T23:59Z'", "'nonsense'", "'20200102T10'"}, 4, false},
		{"RETURN toDecimal('0.10') + %s AS sum", []string{"0.2", "-12345678901234567890.125", "1e60"}, 2, false},
		{"MATCH (a:P) RETURN a.id > %s AS big, count(*) AS n ORDER BY a.id > %s", []string{"5 5", "6 5", "7 7"}, 2, false},
		{"RETURN %s =~ %s AS fits", []string{"'ab' 'a.'", "'b' 'a.'", "'b' '('"}, 1, false},
		{"MATCH (a:P) WHERE a.id IN %s RETURN a.id", []string{numbers(0, 17), numbers(-9, 30), "[1,2]", "[3,-4]"}, 2, false},
		{"CHAIN n({id: %s}), e_forward(hops=%s), n({name: startswith(%s)})", []string{"1 2 'A'", "17 2 'C'", "1 0 'A'"}, 1, false},
		{"CHAIN n({type: %s})", []string{"'Q'", "'P'"}, 2, true},
		{seededJSON, []string{"1 2", "13 2", "13 -2"}, 1, false},
		{fmt.Sprintf(seededJSON, `{"type": "IsIn", "options": %s}`, "1"), []string{numbers(0, 17), numbers(11, 40)}, 1, false},
	} {
		options := gfqlc.Options{Lenient: c.lenient}
		compiler := must(gfqlc.NewCompiler(graph.Schema(), options))
		for _, literals := range c.literals {
			source := gfqlc.Source{Name: "q", Text: c.text}
			for literal := range strings.FieldsSeq(strings.ReplaceAll(literals, ", ", ",")) {
				source.Text = strings.Replace(source.Text, "%s", literal, 1)
			}
			if source.Text[0] == '{' {
				source.Name = "q.json"
			}
			var want, got []string
			if program, err := gfqlc.Compile([]gfqlc.Source{{Name: "schema", Text: crowdSchema}, source}, options); err != nil {
				want = spellOutcome(nil, err)
			} else {
				want = spellOutcome(program.Queries()[0].Call(t.Context(), graph, nil))
			}
			if statement, err := compiler.Prepare(source, nil); err != nil {
				got = spellOutcome(nil, err)
			} else {
				got = spellOutcome(statement.Call(t.Context(), graph, nil))
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("%s\n%s", source.Text, diff)
			}
		}
		if got := compiler.Stats().Compiled; got != c.kernels {
			t.Errorf("%s\ntook %d kernels, want %d", c.text, got, c.kernels)
		}
	}
}

func TestCompilerKeepsTheKernelsUsedLast(t *testing.T) {
	graph := crowdGraph(t)
	compiler := must(gfqlc.NewCompiler(graph.Schema(), gfqlc.Options{Kernels: 2}))
	first := must(compiler.Prepare(gfqlc.Source{Text: "RETURN 5 + $n AS b"}, nil))
	for _, name := range "acada" {
		var all sync.WaitGroup
		for i := range 4 {
			all.Go(func() { must(compiler.Prepare(gfqlc.Source{Text: fmt.Sprintf("RETURN %d AS %c", i, name)}, nil)) })
		}
		all.Wait()
	}
	if got, want := compiler.Stats(), (gfqlc.CompilerStats{Kernels: 2, Compiled: 4, Reused: 17}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	got := spellOutcome(first.Call(t.Context(), graph, map[string]runtime.Value{"n": runtime.IntValue(2)}))
	if params := first.Params(); got[2] != "7" || len(params) != 1 || params[0].Name != "n" {
		t.Errorf("a statement whose kernel was dropped gives %q, and has the parameters %v", got, params)
	}
	if plan := must(first.Query()).Explain(gfqlc.StagePlan); !strings.Contains(plan, "(5, $n)") {
		t.Errorf("the plan lacks the literal:\n%s", plan)
	}
	for _, text := range []string{"", "RETURN 1; RETURN 2", "CREATE NODE TABLE T(id INT64); RETURN 1", "RETURN $missing + 1"} {
		if _, err := compiler.Query(t.Context(), graph, text, nil); !errors.Is(err, runtime.ErrArgument) {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func TestAKeptKernelTakesLittleMoreThanItsText(t *testing.T) {
	live := func() int {
		var stats goruntime.MemStats
		goruntime.GC()
		goruntime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	compiler := must(gfqlc.NewCompiler(crowdGraph(t).Schema(), gfqlc.Options{}))
	before, text := live(), 0
	for steps := range 10 {
		source := gfqlc.Source{Text: "CHAIN n({id: 1})" + strings.Repeat(", e(), n()", steps+1)}
		text += len(must(must(compiler.Prepare(source, nil)).Query()).PTX())
	}
	if kept := live() - before; compiler.Stats().Kernels != 10 || kept > 3*text {
		t.Errorf("%d kernels with %d bytes of PTX keep %d bytes", compiler.Stats().Kernels, text, kept)
	}
}

func TestArgumentsOfOtherTypesGetOtherKernels(t *testing.T) {
	graph := crowdGraph(t)
	compiler := must(gfqlc.NewCompiler(graph.Schema(), gfqlc.Options{}))
	for _, value := range []runtime.Value{runtime.IntValue(1), runtime.StringValue("a"), runtime.IntValue(2)} {
		// The parameter has the name that the literal would get.
		got := spellOutcome(compiler.Query(t.Context(), graph, "RETURN $literal_0 AS x, 3 AS y", map[string]runtime.Value{"literal_0": value}))
		if want := value.String() + " | 3"; got[len(got)-1] != want {
			t.Errorf("got %q, want %s", got, want)
		}
	}
}

func BenchmarkPrepareWithANewLiteral(b *testing.B) {
	compiler := must(gfqlc.NewCompiler(crowdGraph(b).Schema(), gfqlc.Options{}))
	for name, text := range map[string]string{
		"cypher": "MATCH (a:P {id: %d})-[:K]->()-[:K]->(c) RETURN count(*) AS n", "chain.json": fmt.Sprintf(seededJSON, "%d", "2"),
	} {
		b.Run(name, func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				must(compiler.Prepare(gfqlc.Source{Name: name, Text: fmt.Sprintf(text, i)}, nil))
			}
		})
	}
}

func TestLiteralsBesideUUIDsAndTimestampsAreLifted(t *testing.T) {
	const schema = "CREATE NODE TABLE T(id UUID PRIMARY KEY, at TIMESTAMP NOT NULL, note STRING)"
	compiler := must(must(gfqlc.Compile([]gfqlc.Source{{Name: "schema", Text: schema}}, gfqlc.Options{})).Compiler())
	for i, text := range []string{
		"MATCH (t:T {id: '123E4567-e89b-12d3-a456-42661417400#'}) WHERE t.at > datetime('202#-01-01T00:00:00Z') RETURN t.note",
		"MATCH (t:T {note: '123e4567-e89b-12d3-a456-42661417400#'}) RETURN t.note",
		"CHAIN n({id: '123e4567-e89b-12d3-a456-42661417400#', at: gt(datetime('202#-01-01T00:00:00'))})",
	} {
		for _, digit := range []string{"1", "2"} {
			must(compiler.Prepare(gfqlc.Source{Text: strings.ReplaceAll(text, "#", digit)}, nil))
		}
		if got := compiler.Stats().Compiled; got != int64(i+1) {
			t.Fatalf("%s took a second kernel", text)
		}
	}
}
