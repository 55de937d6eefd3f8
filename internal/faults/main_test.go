package faults

import (
	"fmt"
	"os"
	"testing"

	"github.com/gfqlc/gfqlc/internal/testdevice"
	"github.com/gfqlc/gfqlc/runtime/cuda"
)

// TestMain keeps a GPU's context from test to test, since making one takes longer than most of them.
func TestMain(m *testing.M) {
	if testdevice.OnGPU() {
		gpu, err := cuda.Open()
		if err != nil {
			fmt.Println("GFQLC_DEVICE is gpu:", err)
			os.Exit(1)
		}
		defer gpu.Close()
	}
	m.Run()
}
