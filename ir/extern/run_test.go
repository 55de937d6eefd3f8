package extern_test

import (
	"errors"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gfqlc/gfqlc/internal/test/kerneltest"
	"github.com/gfqlc/gfqlc/internal/test/querytest"
	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/simt"
)

func readFile(t testing.TB, name string) string {
	t.Helper()
	text, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// calling returns a case that has the functions of the test data.
func calling(t *testing.T, query string) querytest.Case {
	return querytest.Case{Schema: strings.ReplaceAll(readFile(t, "functions.gfql"), "FROM '", "FROM 'testdata/"), Query: query}
}

func checkingDevice(t *testing.T) *runtime.Device {
	return testdevice.Open(t, testdevice.Options{CPU: simt.Options{Check: true, Processors: 3}}).Device
}

var calls = []struct{ name, query, want string }{
	{"every kind of argument", "RETURN mixed(true, -128, -300, -2147483648, 1099511627776, 0.5, 2)", "7685843975109"},
	{"narrow results", "RETURN next8(127), next16(-2), negated(5), odd(3), odd(256), answer()", "-128 | -1 | -5 | true | false | 42"},
	{"floats are rounded", "RETURN third(1), third(1e300) > 1e308", "0.3333333432674408 | true"},
	{"null skips the call", "UNWIND [1, null] AS x RETURN next8(x), mixed(null, 1000, 0, 0, 0, 0, 0)", "2 | null; null | null"},
	{"strings", "UNWIND ['banana', ''] AS s RETURN occurrences(s + 'a', 97), occurrences('é', -61)", "1 | 1; 4 | 1"},
	{"lists in place", "RETURN weigh64([1, -2, 3]), weigh_doubles([0.5, 1.0]), weigh64([])", "6.0 | 2.5 | 0.0"},
	{"converted lists", "RETURN weigh8([-128, 127]), weigh16([-300, 2]), weigh_doubles([1, 2]), weigh_doubles([1, 0.5])", "126.0 | -296.0 | 5.0 | 2.0"},
	{"two lists at once", "RETURN weigh_both([0.5, 4.0], [1, 1, 1]), fourth([1, 2, 3, 4]), weigh8(null)", "2.5 | 10.0 | null"},
	{"a list that outgrows the last", "RETURN [n IN [1, 40, 0, 3, 200] | weigh16(range(1, n))]", "[1.0, 22140.0, 0.0, 14.0, 2686700.0]"},
	{"ANY", "UNWIND [3, 1.5, 'x'] AS x WITH x WHERE x <> 'x' RETURN third(x)", "0.5; 1.0"},
	{"names from two files and the kernel", "RETURN lookup(0), lookup_next(1), plus_state(1)", "0.5 | 2.5 | 101.0"},
	{"in a filter and a sort key", "UNWIND range(1, 9) AS x WITH x WHERE odd(x) RETURN x ORDER BY negated(x) LIMIT 1", "9"},

	{"a column", "UNWIND [1, 3, 4] AS x RETURN x, share(x)", "1 | 0.125; 3 | 0.375; 4 | 0.5"},
	{"a column leaves out nulls", "UNWIND [1, null, 3] AS x RETURN x, share(x)", "1 | 0.25; 3 | 0.75; null | null"},
	{"a column of only null", "RETURN share(null)", "null"},
	{"a column without rows", "UNWIND range(1, 5) AS x WITH x WHERE x > 5 RETURN count(share(x))", "0"},
	{"narrow columns", "UNWIND range(-2, 1) AS x RETURN x, pick(x % 2 = 0, x, x * 7.5)", "-1 | -7; -2 | -2; 0 | 0; 1 | 7"},
	{"a column of a column", "UNWIND [1, 3] AS x RETURN x, share(1 - share(x))", "1 | 0.75; 3 | 0.25"},
	{"a later filter leaves a column whole", "UNWIND [1, 3, 4] AS x WITH x, share(x) AS s WHERE x = 1 RETURN s", "0.125"},
	{"a later limit leaves a column whole", "UNWIND [1, 3, 4] AS x RETURN share(x) ORDER BY x LIMIT 1", "0.125"},
	{"a column of aggregates", "UNWIND range(1, 4) AS x WITH x > 1 AS k, count(*) AS n RETURN k, share(n)", "false | 0.25; true | 0.75"},
	{"a column keeps the rows' order", "UNWIND [1, 4, null, 3] AS x WITH x ORDER BY x DESC RETURN collect(share(x))", "[0.5, 0.375, 0.125]"},
	{"a column in a subquery", "UNWIND [1, 3] AS x RETURN x, COLLECT { UNWIND [x] AS y RETURN share(y) }", "1 | [0.25]; 3 | [0.75]"},
	{
		"a column for many blocks",
		"UNWIND range(1, 1000) AS x WITH x, share(CASE WHEN x % 2 = 0 THEN x END) AS s RETURN count(s), count(CASE WHEN s = x / 250500.0 THEN 1 END)",
		"500 | 500",
	},
}

func TestCalls(t *testing.T) {
	device := checkingDevice(t)
	for _, c := range calls {
		t.Run(c.name, func(t *testing.T) {
			if diff := cmp.Diff(strings.Split(c.want, "; "), calling(t, c.query).Must(t, device).SortedLines()); diff != "" {
				t.Error(c.query, diff)
			}
		})
	}
}

func TestFaults(t *testing.T) {
	device := checkingDevice(t)
	for _, c := range []struct {
		query   string
		class   error
		message string
	}{
		{"RETURN next8(128)", runtime.ErrOverflow, "`next8` is given an integer that does not fit INT8"},
		{"RETURN negated(-2147483649)", runtime.ErrOverflow, "does not fit INT32"},
		{"RETURN weigh16([1, 32768])", runtime.ErrOverflow, "does not fit INT16"},
		{"RETURN pick(true, 32768, 0)", runtime.ErrOverflow, "does not fit INT16"},
		{"RETURN weigh64([1, null])", runtime.ErrArgument, "`weigh64` is given a list that holds null"},
		{"RETURN fourth([1.0, null])", runtime.ErrArgument, "holds null"},
		{"RETURN fourth([1.0, 'x'])", runtime.ErrType, "where it takes FLOAT"},
	} {
		_, err := calling(t, c.query).Run(t.Context(), device)
		if !errors.Is(err, c.class) || !strings.Contains(err.Error(), c.message) || !strings.Contains(err.Error(), "query.gfql:1:8") {
			t.Errorf("%s: got %v, want %q", c.query, err, c.message)
		}
	}
}

func TestCUDAsMathLibrary(t *testing.T) {
	const x = 0.625
	want := []float64{math.Exp(x), math.Log1p(x), math.Sin(x * 1e10), 1 / math.Sqrt(x), math.Exp(x), math.Tanh(x), math.Log(x)}
	query := fmt.Sprintf("UNWIND range(0, 6) AS i RETURN library(i, %g) ORDER BY i", x)
	lines := calling(t, query).Must(t, checkingDevice(t)).Lines()
	for i, value := range want {
		tolerance := 1e-15
		if i >= 4 {
			tolerance = 1e-6
		}
		if got, err := strconv.ParseFloat(lines[i], 64); err != nil || !(math.Abs(got-value) <= tolerance) {
			t.Errorf("function %d gives %s, want %v", i, lines[i], value)
		}
	}
}

func TestConvertedListsReuseTheirMemory(t *testing.T) {
	// A copy for each call would take 50 MiB.
	device := testdevice.Open(t, testdevice.Options{Blocks: 2, Threads: 64, Arena: 1 << 20, Heap: 1 << 20, Output: 1 << 10, MemoryLimit: 8 << 20})
	c := calling(t, "WITH range(1, 64) AS v UNWIND range(1, 100000) AS i RETURN sum(weigh_both(v, CASE WHEN i > 0 THEN v END) + 1)")
	if got := c.Must(t, device.Device).Lines(); !cmp.Equal(got, []string{"100000.0"}) {
		t.Errorf("got %v", got)
	}
}

func TestCPUDeviceNamesTheInstructionThatItLacks(t *testing.T) {
	device := testdevice.On(t, simt.Open(simt.Options{}), testdevice.Options{})
	_, err := calling(t, "RETURN distance(1, 4)").Run(t.Context(), device.Device)
	if err == nil || !strings.Contains(err.Error(), "unknown instruction `sad.s32`") {
		t.Errorf("got %v", err)
	}
}

func TestLinkedKernelsAssemble(t *testing.T) {
	compiled, err := calling(t, `UNWIND range(1, 9) AS x
		RETURN lookup(x), lookup_next(x), plus_state(x), mixed(odd(x), x, x, x, x, 0.5, 1), third(2), answer(), library(x, x),
			occurrences('a', x), weigh8([x]), weigh16([x]), weigh64([1]), fourth([x]), share(x), pick(true, x, x)`).Compile()
	if err != nil {
		t.Fatal(err)
	}
	ptx := compiled.PTX()
	if !strings.Contains(ptx, "\n.version 9.0\n.target sm_75\n") {
		t.Errorf("the module does not have the file's version:\n%.1000s", ptx)
	}
	kerneltest.Assemble(t, ptx)
}
