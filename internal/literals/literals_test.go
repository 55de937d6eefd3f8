package literals

import (
	"errors"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/shopspring/decimal"

	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/dsl/diag/diagtest"
	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/runtime"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]any{
		"null": nil, " TRUE ": true, "-9223372036854775808": int64(math.MinInt64), "0x1F": int64(31), "-0o17": int64(-15),
		"1_000": int64(1000), ".5e-1": 0.05, "1E3": 1000.0,
		`"a\t\"\u00e9\uD83D\uDE00\U0001F600"`:                                 "a\t\"é😀😀",
		"[1, [], {`a``b`: 'c'}]":                                              []any{int64(1), []any{}, map[string]any{"a`b": "c"}},
		"date('1984-10-11')":                                                  runtime.DateOf(1984, 10, 11),
		"date({year: 1984, month: 10})":                                       runtime.DateOf(1984, 10, 1),
		"datetime('1984-10-11T12:30:01.25Z')":                                 time.Date(1984, 10, 11, 12, 30, 1, 25e7, time.UTC),
		"datetime({year: 1984, hour: 12})":                                    time.Date(1984, 1, 1, 12, 0, 0, 0, time.UTC),
		"duration({days: 0.5, nanoseconds: 1})":                               12*time.Hour + 1,
		"datetime({year: 1984, week: 10, nanosecond: 1, timezone: '+01:00'})": time.Date(1984, 3, 5, 0, 0, 0, 1, time.FixedZone("", 3600)),
		"localtime({hour: 9})":                                                runtime.LocalTime(9 * time.Hour), "time('09:00-01')": runtime.Time{Local: runtime.LocalTime(9 * time.Hour), Offset: -3600},
		"decimal(90071992547409.93)":        decimal.New(9007199254740993, -2),
		"duration('P1Y2DT3S')":              runtime.Interval{Months: 12, Days: 2, Microseconds: 3e6},
		"duration({weeks: 1, minutes: -1})": runtime.Interval{Days: 7, Microseconds: -60e6},
	} {
		got, err := Parse(text)
		if _, constructed := got.(runtime.Value); constructed {
			want, _ = runtime.ValueOf(want)
		}
		if err != nil || !cmp.Equal(got, want) {
			t.Errorf("%s gave %#v, %v; want %#v", text, got, err, want)
		}
	}
}

func TestParseRefuses(t *testing.T) {
	for text, unsupported := range map[string]bool{
		"": false, "AUS": false, "007": false, "1984-10-11": false, "1; 2": false, "7 // seven": false, "O'Hare": false,
		"[1, x]": false, "date('1984-02-30')": false, "date({year: 1984, month: 13})": false,
		"date({year: 1984, day: 11})": false, "datetime({year: 1984, day: 11, hour: 1})": false,
		"localtime('12:30+01:00')": false, "uuid('7')": false, "datetime({epochMillis: 1})": true, "duration({hours: 1e15})": true,
	} {
		var diags diag.List
		if value, err := Parse(text); !errors.As(err, &diags) || diags.Unsupported() != unsupported {
			t.Errorf("%q gave %#v, %v", text, value, err)
		}
	}
}

func TestParseScript(t *testing.T) {
	script, diags := ParseScript(&source.File{Text: `
		CREATE (a:B:A:B {n: 1, gone: null}), (b) CREATE (a)<-[:R {w: [1.5]}]-(b)-[:S]->(b);
		CREATE (a)`})
	want := &Script{
		Nodes: []ScriptNode{{Labels: []string{"A", "B"}, Properties: map[string]any{"n": int64(1)}}, {}, {}},
		Rels:  []ScriptRel{{Type: "R", From: 1, To: 0, Properties: map[string]any{"w": []any{1.5}}}, {Type: "S", From: 1, To: 1}},
	}
	if diff := cmp.Diff(want, script); diff != "" {
		t.Errorf("%s\n%v", diff, diags)
	}
}

func TestParseScriptRefuses(t *testing.T) {
	file := &source.File{Name: "script", Text: `
		CREATE (a), (/* G0107 created already */ a:A);
		CREATE ()/* G0107 one direction */ -[:R]-(), ()/* G0107 one type */ -->();
		CREATE (:/* G0107 cannot choose */ A|B);
		CREATE ({n: /* G0901 literal values */ 1 + 1});
		/* G0901 literal values */ UNWIND [1] AS n CREATE ({n: n});
		/* G0901 literal values */ CREATE FUNCTION f() RETURNS INT64 FROM 'f.ptx';
		/* G0901 literal values */ CREATE NODE TABLE T(id INT64);`}
	_, diags := ParseScript(file)
	diagtest.Check(t, file, diags)
}

func FuzzParse(f *testing.F) {
	f.Add("CREATE (a:A {d: date({year: 1}), i: duration('P1D'), s: '\\u00e9'})-[:R]->(a)")
	f.Add("[1, {a: datetime('1984-10-11T12:30Z')}]")
	f.Fuzz(func(t *testing.T, text string) {
		file := &source.File{Name: "fuzz", Text: text}
		_, diags := ParseScript(file)
		for _, d := range diags {
			if d.Span.File != file || d.Span.Start > d.Span.End || d.Span.End > len(text) || !strings.Contains(d.Error(), string(d.Code)) {
				t.Errorf("malformed diagnostic %#v", d)
			}
		}
		if value, err := Parse(text); err != nil && value != nil {
			t.Errorf("got both %v and %v", value, err)
		}
	})
}
