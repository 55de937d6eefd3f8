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
var sources embed.FS

// floors is what the hand-written programs achieve.
type floors struct {
	searches []baseline
	// The rest are as in seeded.
	emptyLaunch     float64
	resident        latency
	rate, batchRate float64
}

// baseline is one way to run the searches, with a time for each in microseconds.
type baseline struct {
	name  string
	times []float64
}

const (
	cpuThread  = "one CPU thread in C++ (one run)"
	pythonLoop = "Python and PyTorch"
)

func runFloors(ctx context.Context) (*floors, error) {
	dir, err := os.MkdirTemp("", "gfqlc-bench")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	if err := os.CopyFS(dir, sources); err != nil {
		return nil, err
	}
	dir = filepath.Join(dir, "floors")
	command := func(name string, args ...string) (string, error) {
		cmd := exec.CommandContext(ctx, name, args...)
		cmd.Dir = dir
		out, err := cmd.CombinedOutput()
		if err != nil {
			return "", fmt.Errorf("%s: %w\n%s", name, err, out)
		}
		return string(out), nil
	}
	var output string
	for _, program := range []string{"floors", "resident"} {
		if _, err := command("nvcc", "-O3", "-std=c++17", "-arch=native", program+".cu", "-o", program); err != nil {
			return nil, err
		}
		out, err := command(filepath.Join(dir, program))
		if err != nil {
			return nil, err
		}
		output += out
	}
	f, err := parseFloors(output)
	if err != nil {
		return nil, err
	}
	if output, err = command("python3", "floors.py"); err != nil {
		fmt.Fprintln(os.Stderr, "bench: leaving PyTorch out:", err)
		return f, nil
	}
	python, err := parsePython(output)
	f.searches = append([]baseline{python}, f.searches...)
	return f, err
}

// parseFloors reads the output of floors.cu and resident.cu.
func parseFloors(output string) (*floors, error) {
	searches, err := parseSearches(output)
	number := func(pattern string) (n float64) {
		if m := regexp.MustCompile("(?m)^" + pattern).FindStringSubmatch(output); m != nil {
			n, _ = strconv.ParseFloat(m[1], 64)
		}
		if n == 0 {
			err = errors.Join(err, fmt.Errorf("the baselines printed nothing like %q", pattern))
		}
		return n
	}
	f := &floors{
		searches:    searches,
		emptyLaunch: number(`launch \+ synchronize +([\d.]+)`),
		resident:    latency{number(`resident, 1 callers: p50 ([\d.]+)`), number(`resident, 1 callers: .* p99 ([\d.]+)`)},
		rate:        number(`resident, 8 callers: .* (\d+) a second`) / 1e6,
		batchRate:   number(`batch of 100000: .* (\d+)M a second`),
	}
	return f, err
}

var (
	floorsHeading = regexp.MustCompile(`^(grid|uniform), (3 hops)?.*: (\d+) nodes`)
	floorsLine    = regexp.MustCompile(`^  (\S.*?) +([\d.]+) us *(WRONG)?$`)
	pythonLine    = regexp.MustCompile(`([\d.]+) us, \d+ reached`)
)

// parseSearches takes the better time where floors.cu ran a search with two kinds of step.
func parseSearches(output string) ([]baseline, error) {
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
