package runtime_test

import (
	"encoding/json"
	"math"
	"reflect"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/gfqlc/gfqlc/runtime"
)

// anyValue draws values of every kind, with strings and keys that look like the other kinds' JSON.
func anyValue(depth int) *rapid.Generator[runtime.Value] {
	return rapid.Custom(func(t *rapid.T) runtime.Value {
		text := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"$float", "$map", "$node", "$date", "NaN", "2024-01-01", "P1D"}))
		number := func() int64 { return rapid.Int64().Draw(t, "number") }
		entries := func() map[string]runtime.Value { return rapid.MapOfN(text, anyValue(depth-1), 0, 2).Draw(t, "entries") }
		node := func() runtime.Node {
			return runtime.Node{ID: number(), Labels: rapid.SliceOfN(text, 0, 2).Draw(t, "labels"), Properties: entries()}
		}
		rel := func() runtime.Relationship {
			return runtime.Relationship{ID: number(), Type: text.Draw(t, "type"), Properties: entries()}
		}
		kinds := []func() any{
			func() any { return nil },
			func() any { return number()%2 == 0 },
			func() any { return number() },
			func() any { return rapid.Float64().Draw(t, "float") },
			func() any { return []float64{math.NaN(), math.Inf(1), math.Inf(-1), 3} },
			func() any { return text.Draw(t, "text") },
			func() any { return runtime.Date(number() % 3e11) },
			func() any { return time.UnixMicro(number()) },
			func() any { return runtime.Interval{Months: number(), Days: number(), Microseconds: number()} },
		}
		if depth > 0 {
			kinds = append(kinds,
				func() any { return rapid.SliceOfN(anyValue(depth-1), 0, 3).Draw(t, "list") },
				func() any { return entries() },
				func() any { return node() },
				func() any { return rel() },
				func() any {
					return runtime.Path{Start: node(), Steps: []runtime.Step{{Relationship: rel(), Forward: number()%2 == 0, Node: node()}}}
				})
		}
		return valueOf(kinds[rapid.IntRange(0, len(kinds)-1).Draw(t, "kind")]())
	})
}

func TestValuesSurviveJSON(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		want := rapid.SliceOfN(anyValue(2), 8, 8).Draw(r, "values")
		var got []runtime.Value
		if err := json.Unmarshal([]byte(toJSON(t, want)), &got); err != nil || !runtime.ListValue(got...).Equal(runtime.ListValue(want...)) {
			r.Fatalf("%v came back as %v, %v", want, got, err)
		}
	})
}

func TestRowsSurviveJSON(t *testing.T) {
	type row struct {
		Node    runtime.Node
		Rel     runtime.Null[runtime.Relationship]
		Path    runtime.Path
		Any     runtime.Value
		Entries map[string]runtime.Value
		None    runtime.Null[runtime.Path]
	}
	noon := runtime.TimestampValue(instant(0, 0))
	timed := runtime.Node{ID: 4, Labels: []string{}, Properties: map[string]runtime.Value{"at": noon}}
	want := row{
		Node: ann, Rel: runtime.Some(likes), Any: noon, Entries: timed.Properties,
		Path: runtime.Path{Start: ann, Steps: []runtime.Step{{Relationship: likes, Forward: true, Node: timed}}},
	}
	var got row
	if err := json.Unmarshal([]byte(toJSON(t, want)), &got); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("%v came back as %v, %v", want, got, err)
	}
	if got, want := toJSON(t, timed), `{"$node":{"id":4,"labels":[],"properties":{"at":{"$timestamp":"1984-10-11T12:00:00Z"}}}}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if got := toJSON(t, []any{runtime.Some([]int(nil)), runtime.Some(map[string]int(nil))}); got != "[[],{}]" {
		t.Errorf("an empty list and an empty map are %s", got)
	}
}

func TestMalformedJSONIsRefused(t *testing.T) {
	const node = `{"$node":{"labels":[],"properties":{}}}`
	for text, class := range map[string]error{
		`9223372036854775808`:                          runtime.ErrOverflow,
		`[1e999]`:                                      runtime.ErrOverflow,
		`{"$float":"big"}`:                             runtime.ErrArgument,
		`{"$date":7}`:                                  runtime.ErrType,
		`{"$timestamp":"1984-10-11T25"}`:               runtime.ErrArgument,
		`{"$node":{"labels":[1],"properties":{}}}`:     runtime.ErrType,
		`{"$path":[]}`:                                 runtime.ErrType,
		`{"$path":[` + node + `,7,` + node + `]}`:      runtime.ErrType,
		`{"$rel":{"id":"","type":"","properties":{}}}`: runtime.ErrType,
	} {
		wantError(t, json.Unmarshal([]byte(text), new(runtime.Value)), class, "")
	}
	wantError(t, json.Unmarshal([]byte(node), new(runtime.Path)), runtime.ErrType, "expected PATH, found NODE")
}
