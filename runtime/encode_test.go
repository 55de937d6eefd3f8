package runtime_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/gfqlc/gfqlc/internal/test/testdevice/fake"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

var (
	pointType  = abi.Type{Kind: abi.Map, Fields: []abi.Field{{Name: "x", Type: abi.Of(abi.Double)}, {Name: "y", Type: intType.OrNull()}}}
	personType = abi.Type{Kind: abi.Node, Tables: []int{0}}
)

func nested(depth int) runtime.Value {
	v := runtime.IntValue(1)
	for range depth {
		v = runtime.ListValue(v)
	}
	return v
}

func TestParametersComeBack(t *testing.T) {
	mixed := []any{nil, true, -1, 2.5, "", "ünïcode", runtime.Date(-3), instant(1, 1e3), runtime.Interval{Months: 1, Days: -2, Microseconds: 3}}
	for _, c := range []struct {
		typ        abi.Type
		give, want any
	}{
		{abi.Of(abi.Int8), -128, -128},
		{abi.Of(abi.Double), 3, 3.0},
		{abi.Of(abi.Float), 0.1, float32(0.1)},
		{intType.OrNull(), nil, nil},
		{abi.Of(abi.Null), nil, nil},
		{stringType, strings.Repeat("long", 5000), strings.Repeat("long", 5000)},
		{abi.ListOf(abi.Of(abi.Double).OrNull()), []any{1, nil}, []any{1.0, nil}},
		{pointType, map[string]int{"x": 1}, map[string]any{"x": 1.0, "y": nil}},
		{anyType, map[string]any{"b": mixed, "a": map[string]any{}}, map[string]any{"b": mixed, "a": map[string]any{}}},
		{anyType, nested(abi.MaxDepth), nested(abi.MaxDepth)},
	} {
		d, kernel := echo(c.typ)
		got := newRig(t, &fake.Device{}, small, d, kernel).mustCall(t, valueOf(c.give))
		if want := valueOf(c.want); !got[0].Equal(want) {
			t.Errorf("%v came back as %.80v, want %.80v", c.typ, got[0], want)
		}
	}
}

func TestParameterLayout(t *testing.T) {
	var got fake.Datum
	d, _ := echo(anyType)
	r := newRig(t, &fake.Device{}, small, d, func(c *fake.Call) error {
		got = c.Param(0, 0)
		return nil
	})
	path := runtime.Path{Start: ann, Steps: []runtime.Step{{Relationship: likes, Node: runtime.Node{ID: 1}}}}
	r.mustCall(t, valueOf(map[string]any{"é": path, "b": 1, "B": 2}))
	want := fake.Sequence(abi.Map,
		fake.String("B"), fake.Int(2), fake.String("b"), fake.Int(1), fake.String("é"),
		fake.Sequence(abi.Path, fake.Datum{Tag: abi.Node}, fake.Datum{Tag: abi.Rel}, fake.Datum{Tag: abi.Node, Word: 1}))
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestUnfitParametersAreRefused(t *testing.T) {
	for _, c := range []struct {
		typ   abi.Type
		give  any
		class error
		text  string
	}{
		{intType, nil, runtime.ErrType, "parameter `$x`: expected INT64, found null"},
		{intType.OrNull(), 1.0, runtime.ErrType, "expected INT64, found DOUBLE"},
		{abi.Of(abi.Int16), 1 << 15, runtime.ErrOverflow, "32768 does not fit in INT16"},
		{abi.Of(abi.Float), math.MaxFloat64, runtime.ErrOverflow, "FLOAT"},
		{abi.Of(abi.Timestamp), time.Unix(1<<50, 0).UTC(), runtime.ErrOverflow, "does not fit in TIMESTAMP"},
		{abi.Of(abi.Interval), time.Nanosecond, runtime.ErrUnsupported, "INTERVAL_NS"},
		{abi.Of(abi.Any), runtime.LocalTime(1), runtime.ErrUnsupported, "VARIANT"},
		{abi.Of(abi.LocalTime), runtime.LocalTime(-1), runtime.ErrOverflow, "out of range"},
		{abi.Of(abi.Uint8), -1, runtime.ErrOverflow, "UINT8"},
		{abi.Of(abi.Uint64), -1, runtime.ErrOverflow, "UINT64"},
		{abi.Of(abi.Int64), uint64(1 << 63), runtime.ErrOverflow, "INT64"},
		{abi.DecimalOf(4, 2), 0.125, runtime.ErrOverflow, "DECIMAL(4, 2)"},
		{abi.DecimalOf(4, 2), 100, runtime.ErrOverflow, "DECIMAL(4, 2)"},
		{abi.Type{Kind: abi.String, Details: abi.Details{UUID: true}}, "7", runtime.ErrType, "not a UUID"},
		{anyType, []string{"\xff"}, runtime.ErrArgument, "UTF-8"},
		{anyType, map[string]int{"\xff": 1}, runtime.ErrArgument, "UTF-8"},
		{anyType, nested(abi.MaxDepth + 1), runtime.ErrLimit, "nest"},
		{abi.ListOf(intType), []any{1, nil}, runtime.ErrType, "found null"},
		{pointType, map[string]int{"y": 1}, runtime.ErrType, "key `x`: expected DOUBLE, found null"},
		{pointType, map[string]int{"x": 1, "z": 1}, runtime.ErrType, "the key `z`"},
		{personType, runtime.Node{ID: 2}, runtime.ErrArgument, "ID 2"}, // a tag
		{anyType, runtime.Node{ID: 3}, runtime.ErrArgument, "ID 3"},
		{anyType, runtime.Relationship{ID: -1}, runtime.ErrArgument, "ID -1"},
	} {
		d, kernel := echo(c.typ)
		r := newRig(t, &fake.Device{}, small, d, kernel)
		_, err := r.call(t, valueOf(c.give))
		if wantError(t, err, c.class, c.text); r.device.Driver.Take().Launches != 0 {
			t.Errorf("%v reached the kernel", c.give)
		}
	}
}

func TestResultsHoldElements(t *testing.T) {
	annDatum := fake.Element(abi.Node, 0, 0, 0, fake.Int(10), fake.String("Ann"))
	nameless := fake.Element(abi.Node, 0, 1, 0, fake.Int(20), fake.Datum{})
	rel := fake.Element(abi.Rel, 0, 0, 1, fake.Int(5))
	columns := []abi.Field{{Name: "n", Type: personType.OrNull()}, {Name: "r", Type: abi.Of(abi.Rel)}, {Name: "p", Type: abi.Of(abi.Path)}}
	r := newRig(t, &fake.Device{}, small, abi.Descriptor{Columns: columns}, func(c *fake.Call) error {
		return c.Return(columns,
			[]fake.Datum{annDatum, rel, fake.Sequence(abi.Path, annDatum, rel, nameless, rel, annDatum)},
			[]fake.Datum{{}, rel, fake.Sequence(abi.Path, annDatum)})
	})
	other := runtime.Node{ID: 1, Labels: ann.Labels, Properties: map[string]runtime.Value{"id": runtime.IntValue(20)}}
	want := valueOf([]any{
		ann, likes, runtime.Path{Start: ann, Steps: []runtime.Step{
			{Relationship: likes, Forward: true, Node: other}, {Relationship: likes, Node: ann},
		}},
		nil, likes, runtime.Path{Start: ann},
	})
	if got := runtime.ListValue(r.mustCall(t)...); !got.Equal(want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

func TestStringsOutliveTheirResult(t *testing.T) {
	d, kernel := echo(stringType)
	r := newRig(t, &fake.Device{}, small, d, kernel)
	first := r.mustCall(t, runtime.StringValue("first"))
	if r.mustCall(t, runtime.StringValue("other")); first[0].Text() != "first" {
		t.Errorf("a later call changed the string to %v", first[0])
	}
}
