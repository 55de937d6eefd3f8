package main

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"time"
)

// A system is gfqlc on a device, or a peer.
type system string

const (
	onGPU       system = "gfqlc"
	onCPU       system = "gfqlc on the CPU"
	ladybug     system = "Ladybug"
	graphistry  system = "pygraphistry"
	duckDB      system = "DuckDB"
	cuSPARSE    system = "cuSPARSE"
	networKit   system = "NetworKit"
	igraph      system = "igraph"
	handWritten system = "hand-written"
)

// contender is a system as it ran.
type contender struct {
	System system `json:"system"`
	// Engine names the version, and the hardware or the back end.
	Engine string `json:"engine"`
}

type unit string

const (
	microseconds    unit = "µs"
	millionsASecond unit = "M/s"
	bytesAnEdge     unit = "bytes"
	// fraction is a share, such as a modularity, of which more is better.
	fraction  unit = ""
	mebibytes unit = "MiB"
)

// value is the outcome of a measurement. Of several calls, Value is the median. P99 and Calls are 0 where unknown.
type value struct {
	Value float64 `json:"value"`
	P99   float64 `json:"p99,omitempty"`
	Unit  unit    `json:"unit"`
	Calls int     `json:"calls,omitempty"`
	// Over says that no call ended within its time limit, which is then the Value.
	Over bool `json:"over,omitempty"`
}

func (v value) String() string {
	text := number(v.Value) + " " + string(v.Unit)
	if v.Over {
		text = "over " + text
	}
	if v.P99 > 0 {
		text += ", p99 " + number(v.P99)
	}
	if v.Calls > 0 {
		text += fmt.Sprintf(", %d calls", v.Calls)
	}
	return text
}

// number prints at least three significant digits, and no exponent.
func number(x float64) string {
	if x <= 0 {
		return strconv.FormatFloat(x, 'f', 0, 64)
	}
	return strconv.FormatFloat(x, 'f', max(0, 2-int(math.Floor(math.Log10(x)))), 64)
}

// figure is what one system achieved on one subject.
type figure struct {
	Subject string `json:"subject"`
	contender
	value
	Scale float64 `json:"scale"`
	// Run is when the command started.
	Run time.Time `json:"run"`
}

// figures has at most one figure for a subject and a system.
type figures []figure

func (all figures) index(subject string, who system) int {
	return slices.IndexFunc(all, func(f figure) bool { return f.Subject == subject && f.System == who })
}

func (all figures) save(path string) error {
	data, err := json.MarshalIndent(all, "", "\t")
	if err != nil {
		return err
	}
	return os.WriteFile(path, append(data, '\n'), 0o666)
}

func readFigures(paths []string) (all figures, err error) {
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		var more figures
		if err := json.Unmarshal(data, &more); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		for _, f := range more {
			if i := all.index(f.Subject, f.System); i >= 0 {
				all[i] = f
			} else {
				all = append(all, f)
			}
		}
	}
	return all, nil
}
