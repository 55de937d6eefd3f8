package lower_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gfqlc/gfqlc"
	"github.com/gfqlc/gfqlc/internal/test/querytest"
	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/runtime"
)

const (
	indexedTables = `
CREATE NODE TABLE A(id INT64 PRIMARY KEY, n INT16, x DOUBLE, s STRING, at TIMESTAMP, ns TIMESTAMP_NS, d DECIMAL(9, 2), ok BOOL, t LOCALTIME,
  zoned TIMESTAMP('Asia/Tokyo'));
CREATE NODE TABLE B(id INT64 PRIMARY KEY, n INT64);
CREATE NODE TABLE C(id INT64 PRIMARY KEY);
CREATE REL TABLE R(FROM A TO A, FROM A TO B, FROM B TO A, w INT32);
CREATE REL TABLE S(FROM B TO B, w INT32);`
	indexes = `
CREATE INDEX ON A(n); CREATE INDEX ON A(x); CREATE INDEX ON A(s); CREATE INDEX ON A(at); CREATE INDEX ON A(ns); CREATE INDEX ON A(d);
CREATE INDEX ON A(ok); CREATE INDEX ON A(t); CREATE INDEX IF NOT EXISTS ON B(n); CREATE INDEX ON R(w); CREATE INDEX ON S(w);
CREATE INDEX ON A(zoned);`
)

func indexedData() string {
	parts := []string{"(:A {id: -1}), (:A {id: -2, x: -0.0}), (:C {id: 0})"}
	for i := range 40 {
		parts = append(parts, fmt.Sprintf("(a%d:A {id: %[1]d, n: %d, x: %d.0, s: 's%[2]d', at: datetime('200%[3]d-01-01T00:00Z'), "+
			"zoned: datetime('200%[3]d-01-01T00:00Z'), ns: datetime('200%[3]d-01-01T00:00Z'), d: %[2]d.5, ok: %[4]t, t: localtime('1%[3]d:00')}), (b%[1]d:B {id: %[1]d, n: %[3]d})", i, i%13-2, i%7, i%5 == 0))
	}
	for i := range 40 {
		parts = append(parts, fmt.Sprintf("(a%d)-[:R {w: %d}]->(a%d), (a%[1]d)-[:R {w: %[4]d}]->(b%[3]d), (b%[3]d)-[:R]->(a%[1]d), (b%[1]d)-[:S {w: %[2]d}]->(b%[3]d)",
			i, i%6, i*i%40, i%9))
	}
	return "CREATE " + strings.Join(parts, ", ")
}

// Each branch must use an index, and give the rows that it gives without one.
func TestIndexesChangeNoAnswer(t *testing.T) {
	const anyValue = "UNWIND [3, 3.0, 3.5, 0, 's3', null, true, [3], datetime('2003-01-01T00:00Z'), datetime('2004-01-01T01:00+01:00'), decimal('4'), localtime('13:00')] AS v "
	device, data := testdevice.Open(t, testdevice.Options{}), indexedData()
	for _, branches := range [][]string{
		{
			"MATCH (a {n: $three}) RETURN a.id", "MATCH (a:A {s: 's' + '4'}) RETURN a.id", "MATCH (a:A {d: 3.50}) RETURN a.id", "MATCH (a:A {ok: true}) RETURN a.id",
			"MATCH (a:A) WHERE a.s IN ['s1', 's1', 'none', null, 's5'] RETURN a.id", "MATCH (a:A {n: 12 / $three}) RETURN a.id",
			"MATCH (b:B {id: 4}) MATCH (a:A) WHERE a.n = b.n RETURN a.id", "MATCH (b:B {id: 5}) WHERE EXISTS { MATCH (a:A {x: b.n}) } RETURN b.id",
		},
		{
			anyValue + "MATCH (a:A {n: v}) RETURN a.id", anyValue + "MATCH (a:A {x: v}) RETURN a.id", anyValue + "MATCH (a:A {s: v}) RETURN a.id",
			anyValue + "MATCH (a:A {at: v}) RETURN a.id", anyValue + "MATCH (a:A {ns: v}) RETURN a.id", anyValue + "MATCH (a:A {d: v}) RETURN a.id",
			anyValue + "MATCH (a:A {t: v}) RETURN a.id", anyValue + "MATCH (a:A {zoned: v}) RETURN a.id",
		},
		{
			"MATCH (a)-[:R {w: $three}]->(b) RETURN [a.id, b.id]", "MATCH (a:B)<-[:R {w: 1}]-(b) RETURN [a.id, b.id]",
			"MATCH (a)-[r {w: 1}]-(b) RETURN [a.id, b.id]", "MATCH (a:A)-[r:R]-(b:A) WHERE r.w IN [0, 1, 1] RETURN [a.id, b.id]",
			"MATCH p = (a)-[:S {w: 0}]-(b)-[:S]-(c) RETURN [a.id, c.id, length(p)]",
		},
	} {
		var numbered []string
		for i, branch := range branches {
			numbered = append(numbered, fmt.Sprintf("%s AS found, %d AS branch", branch, i))
		}
		plain := querytest.Case{Schema: indexedTables, Data: data, Query: strings.Join(numbered, " UNION ALL "), Params: map[string]any{"three": 3}}
		if !strings.Contains(plain.Query, "$three") {
			plain.Params = nil
		}
		indexed := plain
		indexed.Schema += indexes
		compiled, err := indexed.Compile()
		if err != nil {
			t.Fatal(err)
		}
		if plan := compiled.Explain("plan"); strings.Count(plan, "by index") != len(branches) {
			t.Errorf("not every branch uses an index:\n%s", plan)
		}
		got, err := compiled.Run(t.Context(), device.Device)
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(plain.Must(t, device.Device).SortedLines(), got.SortedLines()); diff != "" {
			t.Errorf("%s:\n%s", plain.Query, diff)
		}
		if found := got.Select("branch").SortedLines(); len(slices.Compact(found)) != len(branches) {
			t.Errorf("only the branches %v have rows", found)
		}
	}
	failing := querytest.Case{Schema: indexedTables + indexes, Data: data, Query: "MATCH (a:A {n: 1 / $zero}) RETURN a", Params: map[string]any{"zero": 0}}
	if _, err := failing.Run(t.Context(), device.Device); !errors.Is(err, runtime.ErrDivisionByZero) {
		t.Errorf("a value that fails gave %v", err)
	}
}

func TestTemporalKeysAreNotScanned(t *testing.T) {
	c := querytest.Case{
		Schema: `CREATE NODE TABLE Z(at TIMESTAMP('Asia/Tokyo') PRIMARY KEY); CREATE NODE TABLE N(at TIMESTAMP_NS PRIMARY KEY);
			CREATE NODE TABLE T(at LOCALTIME PRIMARY KEY);`,
		Data: `CREATE (:Z {at: datetime('2024-01-01T00:00Z')}), (:Z {at: datetime('2024-01-02T00:00Z')}), (:T {at: localtime('09:00')}),
			(:N {at: datetime('2024-01-01T00:00:00.000000001Z')}), (:N {at: datetime('2024-01-01T00:00Z')})`,
		Query: `MATCH (z:Z) WHERE z.at IN [datetime('2024-01-01T01:00+01:00'), datetime('2024-01-02T00:00:00.000000001Z')] RETURN toString(z.at) AS at
			UNION ALL MATCH (n:N {at: datetime('2024-01-01T09:00:00.000000001+09:00')}) RETURN toString(n.at) AS at
			UNION ALL MATCH (t:T {at: localtime('09:00')}) RETURN toString(t.at) AS at`,
	}
	compiled, err := c.Compile()
	if err != nil {
		t.Fatal(err)
	}
	if plan := compiled.Explain(gfqlc.StagePlan); strings.Contains(plan, "scan") {
		t.Errorf("the plan scans:\n%s", plan)
	}
	want := []string{"'09:00'", "'2024-01-01T00:00:00.000000001Z'", "'2024-01-01T09:00+09:00[Asia/Tokyo]'"}
	if diff := cmp.Diff(want, c.Must(t, testdevice.Open(t, testdevice.Options{}).Device).SortedLines()); diff != "" {
		t.Error(diff)
	}
}
