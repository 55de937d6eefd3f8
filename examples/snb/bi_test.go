package snb_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gfqlc/gfqlc"
	"github.com/gfqlc/gfqlc/internal/test/querytest"
	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/load"
)

type args = map[string]any

func TestBusinessIntelligence(t *testing.T) {
	const from, to = first + 50*day, first + 450*day
	n := newNetwork()
	student := slices.IndexFunc(n.people, func(p *person) bool { return len(p.studies) == 2 && len(p.friends) > 4 })
	cases := []struct {
		args args
		want []row
	}{
		{args{"datetime": to}, n.bi1(to)},
		{args{"date": busyA - 50*day, "tagClass": "Class 1"}, n.bi2(busyA-50*day, 1)},
		{args{"tagClass": "Class 2", "country": "Country 1"}, n.bi3(2, 1)},
		{args{"date": first + 5*day}, n.bi4(first + 5*day)},
		{args{"tag": "Tag 0"}, n.bi5(0)},
		{args{"tag": "Tag 1"}, n.bi6(1)},
		{args{"tag": "Tag 2"}, n.bi7(2)},
		{args{"tag": "Tag 3", "startDate": from, "endDate": to}, n.bi8(3, from, to)},
		{args{"startDate": from, "endDate": to}, n.bi9(from, to)},
		{args{"personId": 33, "country": "Country 0", "tagClass": "Class 0", "minPathDistance": 2, "maxPathDistance": 3}, n.bi10(33, 0, 0, 2, 3)},
		{args{"country": "Country 0", "startDate": from, "endDate": to}, n.bi11(0, from, to)},
		{args{"startDate": from, "lengthThreshold": 90, "languages": []string{"en", "zh"}}, n.bi12(from, 90, "en", "zh")},
		{args{"country": "Country 1", "endDate": first + 180*day}, n.bi13(1, first+180*day)},
		{args{"country1": "Country 0", "country2": "Country 1"}, n.bi14(0, 1)},
		{args{"person1Id": 30, "person2Id": 35, "startDate": from, "endDate": to}, n.bi15(30, 35, from, to)},
		{args{"tagA": "Tag 4", "dateA": busyA, "tagB": "Tag 5", "dateB": busyB, "maxKnowsLimit": 6}, n.bi16(4, busyA, 5, busyB, 6)},
		{args{"tag": "Tag 1", "delta": 8}, n.bi17(1, 8)},
		{args{"tag": "Tag 2"}, n.bi18(2)},
		{args{"city1Id": firstCity + 1, "city2Id": firstCity + 4}, n.bi19(1, 4)},
		{args{"company": "Company 1", "person2Id": student}, n.bi20(1, student)},
	}

	sources, err := gfqlc.ReadSources(".")
	check(t, err)
	program, err := gfqlc.Compile(sources, gfqlc.Options{})
	check(t, err)
	builder, err := runtime.NewBuilder(program.Schema())
	check(t, err)
	check(t, load.Files(t.Context(), builder, n.write(t)))
	graph, err := builder.Build(t.Context(), testdevice.Open(t, testdevice.Options{}).Device)
	check(t, err)
	defer graph.Close()

	for i, c := range cases {
		name := fmt.Sprint("BI", i+1)
		t.Run(name, func(t *testing.T) {
			values, err := runtime.ValueOf(c.args)
			check(t, err)
			at := slices.IndexFunc(program.Queries(), func(q *gfqlc.Query) bool { return q.Name() == name })
			result, err := program.Queries()[at].Call(t.Context(), graph, values.Map())
			check(t, err)
			defer result.Close()
			want, err := runtime.ValueOf(c.want)
			check(t, err)
			var got []runtime.Value
			for _, cells := range querytest.Copy(result).Rows {
				got = append(got, runtime.ListValue(cells...))
			}
			if got, want := spell(got), spell(want.List()); got != want || want == "" || want == "0" {
				t.Errorf("got\n%s\nwant, and not nothing,\n%s", got, want)
			}
		})
	}
}

// spell rounds floats, whose last digits depend on the order of a sum.
func spell(rows []runtime.Value) string {
	var text strings.Builder
	for _, cells := range rows {
		for _, cell := range cells.List() {
			if cell.Kind() == runtime.KindFloat {
				fmt.Fprintf(&text, "%.9f ", cell.Float())
			} else {
				fmt.Fprint(&text, cell, " ")
			}
		}
		text.WriteString("\n")
	}
	return strings.TrimSpace(text.String())
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
