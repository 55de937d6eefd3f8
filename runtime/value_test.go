package runtime_test

import (
	"encoding/json"
	"math"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/gfqlc/gfqlc/runtime"
)

var (
	ann   = runtime.Node{ID: 0, Labels: []string{"Person", "Being"}, Properties: valueOf(map[string]any{"id": 10, "name": "Ann"}).Map()}
	likes = runtime.Relationship{Type: "LIKES", Properties: valueOf(map[string]any{"stars": 5}).Map()}
)

func instant(second, nanos int) time.Time {
	return time.Date(1984, 10, 11, 12, 0, second, nanos, time.UTC)
}

func TestValuesPrint(t *testing.T) {
	plain := runtime.Relationship{Type: "R"}
	path := runtime.Path{Steps: []runtime.Step{{Relationship: plain, Forward: true}, {Relationship: plain}}}
	const node, rel = `{"$node":{"labels":[],"properties":{}}}`, `{"$rel":{"type":"R","properties":{},"forward":`
	for _, c := range []struct {
		value      any
		text, json string
	}{
		{nil, `null`, `null`},
		{true, `true`, `true`},
		{int64(math.MinInt64), `-9223372036854775808`, `-9223372036854775808`},
		{1.0, `1.0`, `1.0`},
		{math.Copysign(0, -1), `-0.0`, `-0.0`},
		{[]float64{1.5, 1e21, 1.25e-7, 2}, `[1.5, 1e21, 1.25e-7, 2.0]`, `[1.5,1e21,1.25e-7,2.0]`},
		{math.NaN(), `NaN`, `{"$float":"NaN"}`},
		{math.Inf(-1), `-Infinity`, `{"$float":"-Infinity"}`},
		{"é'\"\\\n\x1b", `'é\'"\\\n\u001b'`, `"é'\"\\\n\u001b"`},
		{runtime.DateOf(1969, 12, 31), `1969-12-31`, `"1969-12-31"`},
		{runtime.DateOf(-1, 1, 2), `-0001-01-02`, `"-0001-01-02"`},
		{runtime.DateOf(999999999, 1, 2), `+999999999-01-02`, `"+999999999-01-02"`},
		{instant(0, 0).In(time.FixedZone("", 3600)), `1984-10-11T13:00+01:00`, `"1984-10-11T13:00+01:00"`},
		{instant(1, 0), `1984-10-11T12:00:01Z`, `"1984-10-11T12:00:01Z"`},
		{instant(1, 250e6), `1984-10-11T12:00:01.250Z`, `"1984-10-11T12:00:01.250Z"`},
		{instant(0, 250e3), `1984-10-11T12:00:00.000250Z`, `"1984-10-11T12:00:00.000250Z"`},
		{runtime.Interval{}, `PT0S`, `"PT0S"`},
		{runtime.Interval{Months: 14, Days: 3, Microseconds: 14706_500000}, `P1Y2M3DT4H5M6.5S`, `"P1Y2M3DT4H5M6.5S"`},
		{runtime.Interval{Months: -12, Microseconds: -60_001000}, `P-1YT-1M-0.001S`, `"P-1YT-1M-0.001S"`},
		{10 * time.Second, `PT10S`, `"PT10S"`},
		{[]any{}, `[]`, `[]`},
		{map[string]any{"b": nil, "a `b": []int{1}}, "{`a ``b`: [1], b: null}", "{\"a `b\":[1],\"b\":null}"},
		{[]any{runtime.Some(uint8(1)), runtime.Null[int]{}, new(2), (*runtime.Null[int])(nil)}, `[1, null, 2, null]`, `[1,null,2,null]`},
		{ann, `(:Person:Being {id: 10, name: 'Ann'})`, `{"$node":{"labels":["Person","Being"],"properties":{"id":10,"name":"Ann"}}}`},
		{runtime.Node{Properties: likes.Properties}, `({stars: 5})`, `{"$node":{"labels":[],"properties":{"stars":5}}}`},
		{likes, `[:LIKES {stars: 5}]`, `{"$rel":{"type":"LIKES","properties":{"stars":5}}}`},
		{path, `<()-[:R]->()<-[:R]-()>`, `{"$path":[` + node + `,` + rel + `true}},` + node + `,` + rel + `false}},` + node + `]}`},
	} {
		v := valueOf(c.value)
		if text, encoded := v.String(), string(v.PlainJSON()); text != c.text || encoded != c.json {
			t.Errorf("got %s and %s, want %s and %s", text, encoded, c.text, c.json)
		}
	}
}

func TestValuesEqualOnlyTheirLike(t *testing.T) {
	values := []any{
		nil, false, true, 0, 1, 1.0, math.NaN(), "", "a", runtime.Date(1), instant(0, 0), instant(0, 1),
		runtime.Interval{}, runtime.Interval{Days: 1}, []int{}, []int{1}, []any{nil}, map[string]int{}, map[string]int{"a": 1},
		ann, runtime.Node{}, likes, runtime.Relationship{}, runtime.Path{}, runtime.Path{Steps: []runtime.Step{{}}},
	}
	for i, a := range values {
		for j, b := range values {
			if valueOf(a).Equal(valueOf(b)) != (i == j) {
				t.Errorf("Equal is wrong about %v and %v", a, b)
			}
		}
	}
}

func TestValueOfRefuses(t *testing.T) {
	cycle := []any{nil}
	cycle[0] = cycle
	for class, v := range map[error]any{
		runtime.ErrType: map[int]int{}, runtime.ErrLimit: cycle,
	} {
		_, err := runtime.ValueOf(v)
		wantError(t, err, class, "")
	}
}

func TestTemporalValuesSurviveJSON(t *testing.T) {
	type row struct {
		Date     runtime.Null[runtime.Date]
		Interval runtime.Interval
	}
	rapid.Check(t, func(r *rapid.T) {
		number := rapid.Int64()
		want := row{Interval: runtime.Interval{
			Months: number.Draw(r, "months"), Days: number.Draw(r, "days"), Microseconds: number.Draw(r, "micros"),
		}}
		if rapid.Bool().Draw(r, "dated") {
			want.Date = runtime.Some(runtime.Date(rapid.Int64Range(-3e11, 3e11).Draw(r, "date")))
		}
		got := row{Date: runtime.Some[runtime.Date](1)}
		if err := json.Unmarshal([]byte(toJSON(t, want)), &got); err != nil || got != want {
			r.Fatalf("%v came back as %v, %v", want, got, err)
		}
	})
}

func TestMalformedTemporalText(t *testing.T) {
	for _, text := range []string{"", "2023-02-29", "2023-13-01", "2023-1-1", "2023-01-01T00:00Z"} {
		wantError(t, new(runtime.Date).UnmarshalText([]byte(text)), runtime.ErrArgument, "not a date")
	}
	for _, text := range []string{"", "P", "PT", "P1DT", "P1S", "P1D1Y"} {
		wantError(t, new(runtime.Interval).UnmarshalText([]byte(text)), runtime.ErrArgument, "not an interval")
	}
	for _, text := range []string{"PT0.0000000001S", "P9223372036854775807Y"} {
		wantError(t, new(runtime.Interval).UnmarshalText([]byte(text)), runtime.ErrUnsupported, "exactly")
	}
	var padded runtime.Interval
	if err := padded.UnmarshalText([]byte("P010M1W09D")); err != nil || padded != (runtime.Interval{Months: 10, Days: 16}) {
		t.Errorf("got %v, %v", padded, err)
	}
}

func TestOrFallsBackOnlyForNull(t *testing.T) {
	if zero, null := runtime.Some(0).Or(7), (runtime.Null[int]{V: 3}).Or(7); zero != 0 || null != 7 {
		t.Errorf("a zero gives %d and a null %d, want 0 and 7", zero, null)
	}
}
