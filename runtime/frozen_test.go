package runtime_test

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/gfqlc/gfqlc/internal/testdevice"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/testdata/frozen"
)

// A failure here means that a change breaks packages that users have generated. Mend the runtime, not the package.
func TestFrozenPackage(t *testing.T) {
	ash := frozen.Town{
		Name: "Ash", People: 100, Founded: runtime.Some(runtime.DateOf(1801, time.February, 3)), Tags: runtime.Some([]string{"port", "market"}),
	}
	cedar := frozen.Town{
		Name: "Cedar", People: 300, Founded: runtime.Some(runtime.DateOf(1950, time.December, 31)), Tags: runtime.Some([]string{"mill"}),
	}
	toBirch := []frozen.RoadsRow{{Name: "Ash", Founded: ash.Founded, Tags: ash.Tags, Km: 1.5}}
	toCedar := []frozen.RoadsRow{{Name: "Birch", Km: 4}}

	for name, c := range map[string]struct {
		resident *runtime.Resident
		build    func(*runtime.Device) (*frozen.Graph, error)
		// launches is what two calls of Roads take.
		launches int
	}{
		"launched, from files": {nil, func(d *runtime.Device) (*frozen.Graph, error) {
			return frozen.Load(t.Context(), d, "../testdata/frozen")
		}, 2},
		"resident, from slices": {&staying, func(d *runtime.Device) (*frozen.Graph, error) {
			return frozen.New(t.Context(), d, frozen.Tables{
				Town: []frozen.Town{ash, {Name: "Birch", People: 20}, cedar},
				Road: []frozen.RoadEdge{{Source: "Ash", Target: "Birch", Km: 1.5}, {Source: "Birch", Target: "Cedar", Km: 4}},
			})
		}, 1},
	} {
		t.Run(name, func(t *testing.T) {
			ctx, device := t.Context(), testdevice.Open(t, testdevice.Options{Resident: c.resident})
			g, err := c.build(device.Device)
			if err != nil {
				t.Fatal(err)
			}
			expect := func(want any) func(any, error) {
				return func(got any, err error) {
					t.Helper()
					if diff := cmp.Diff(want, got); err != nil || diff != "" {
						t.Errorf("%v\n%s", err, diff)
					}
				}
			}
			expect(toBirch)(g.Roads(ctx, frozen.RoadsParams{Town: "Birch"}))
			expect(toCedar)(g.Roads(ctx, frozen.RoadsParams{Town: "Cedar"}))
			expect(c.launches)(device.Driver.Take().Launches, nil)
			expect([][]frozen.RoadsRow{toCedar, toBirch})(g.RoadsBatch(ctx, []frozen.RoadsParams{{Town: "Cedar"}, {Town: "Birch"}}))
			expect(frozen.ReachRow{People: 320})(g.Reach(ctx))
			expect(frozen.LargeGraph{Town: []frozen.LargeTown{frozen.LargeTown(cedar)}})(g.Large(ctx))
		})
	}
}
