package main

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

//go:embed floors
var floors embed.FS

// baseline is one way to run the searches, with a time for each in microseconds.
type baseline struct {
	name  string
	times []float64
}

// The baselines that the targets single out.
const (
	hostLoop   = "host loop in C++"
	cpuThread  = "one CPU thread in C++ (one run)"
	pythonLoop = "Python and PyTorch"
)

func runBaselines(ctx context.Context) ([]baseline, error) {
	dir, err := os.MkdirTemp("", "gfqlc-bench")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	if err := os.CopyFS(dir, floors); err != nil {
		return nil, err
	}
	command := func(name string, args ...string) (string, error) {
		cmd := exec.CommandContext(ctx, name, args...)
		cmd.Dir = filepath.Join(dir, "floors")
		out, err := cmd.CombinedOutput()
		if err != nil {
			return "", fmt.Errorf("%s: %w\n%s", name, err, out)
		}
		return string(out), nil
	}
	if _, err := command("nvcc", "-O3", "-std=c++17", "-arch=native", "floors.cu", "-o", "floors"); err != nil {
		return nil, err
	}
	out, err := command(filepath.Join(dir, "floors", "floors"))
	if err != nil {
		return nil, err
	}
	baselines, err := parseFloors(out)
	if err != nil {
		return nil, err
	}
	if out, err = command("python3", "floors.py"); err != nil {
		fmt.Fprintln(os.Stderr, "bench: leaving PyTorch out:", err)
		return baselines, nil
	}
	python, err := parsePython(out)
	return append([]baseline{python}, baselines...), err
}

var (
	floorsHeading = regexp.MustCompile(`^(grid|uniform), (3 hops)?.*: (\d+) nodes`)
	floorsLine    = regexp.MustCompile(`^  (\S.*?) +([\d.]+) us *(WRONG)?$`)
	pythonLine    = regexp.MustCompile(`([\d.]+) us, \d+ reached`)
)

// parseFloors reads the output of floors.cu. Where it ran a search with two kinds of step, the better counts.
func parseFloors(output string) ([]baseline, error) {
	var baselines []baseline
	column := -1
	for line := range strings.Lines(output) {
		line = strings.TrimRight(line, "\r\n")
		if m := floorsHeading.FindStringSubmatch(line); m != nil {
			column = slices.Index([]string{"grid40000", "grid1000000", "uniform3 hops4194304", "uniform4194304"}, m[1]+m[2]+m[3])
		}
		m := floorsLine.FindStringSubmatch(line)
		if m == nil || column < 0 {
			continue
		}
		took, err := strconv.ParseFloat(m[2], 64)
		if err != nil || m[3] != "" {
			return nil, fmt.Errorf("floors.cu printed %q", line)
		}
		i := slices.IndexFunc(baselines, func(b baseline) bool { return b.name == m[1] })
		if i < 0 {
			i, baselines = len(baselines), append(baselines, baseline{m[1], make([]float64, len(searchNames))})
		}
		if best := &baselines[i].times[column]; *best == 0 || took < *best {
			*best = took
		}
	}
	if len(baselines) == 0 || slices.ContainsFunc(baselines, func(b baseline) bool { return slices.Contains(b.times, 0) }) {
		return nil, errors.New("floors.cu did not time every search")
	}
	return baselines, nil
}

func parsePython(output string) (baseline, error) {
	python := baseline{name: pythonLoop}
	for _, m := range pythonLine.FindAllStringSubmatch(output, -1) {
		took, err := strconv.ParseFloat(m[1], 64)
		if err != nil {
			return python, err
		}
		python.times = append(python.times, took)
	}
	if len(python.times) != len(searchNames) {
		return python, errors.New("floors.py did not time every search")
	}
	return python, nil
}
