package manual

import (
	"slices"
	"testing"

	"github.com/gfqlc/gfqlc/examples/social"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/simt"
)

// These tests hold the pages' Go blocks that no package has as an example.

func TestSnippetOfTheReadme(t *testing.T) {
	t.Chdir("../../../examples/social")
	ctx := t.Context()

	device, err := runtime.Open() // a GPU if there is one, else the CPU
	check(err)
	graph, err := social.Load(ctx, device, "data")
	check(err)
	rows, err := graph.Circle(ctx, social.CircleParams{ID: 1, Limit: 5})
	check(err)
	// rows is []CircleRow{Name string; Born runtime.Null[runtime.Date]}

	check(device.Close())
	if first := (social.CircleRow{Name: "Bruno", Born: runtime.Some(runtime.DateOf(1992, 11, 2))}); slices.Index(rows, first) != 0 {
		t.Errorf("the rows are %v", rows)
	}
}

func TestSnippetOfResidentMode(t *testing.T) {
	device, err := runtime.Open(runtime.WithResident(runtime.Resident{Processors: 32}))
	check(err)
	callOn(t, device)
}

func TestSnippetOfTheCPUDevice(t *testing.T) {
	device := simt.Open(simt.Options{Check: true, Seed: 7}) // a driver.Device
	opened, err := runtime.Open(runtime.WithDriver(device))
	check(err)
	callOn(t, opened)
}

func callOn(t *testing.T, device *runtime.Device) {
	defer device.Close()
	graph, err := social.Load(t.Context(), device, "../../../examples/social/data")
	check(err)
	if row, err := graph.Profile(t.Context(), social.ProfileParams{ID: 1}); err != nil || row.Name != "Amara" {
		t.Errorf("got %v, %v", row, err)
	}
}
