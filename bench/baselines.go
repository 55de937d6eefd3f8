package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"
)

// floors is what the hand-written programs achieve. Times are in microseconds, and rates in millions a second.
type floors struct {
	searches                 []baseline
	emptyLaunch              float64
	residentP50, residentP99 float64
	rate, batchRate          float64
}

// baseline is one way to run the searches, with a time for each.
type baseline struct {
	name  system
	times []float64
}

const (
	cpuThread  system = "one CPU thread in C++ (one run)"
	pythonLoop system = "Python and PyTorch"
)

func prepareFloors(ctx context.Context, b *bench) (func() error, error) {
	if !b.Peers || b.Scale != 1 || !slices.Contains(b.Devices, onGPU) {
		return nil, missingError("these baselines run only on a GPU at full scale")
	}
	if _, err := exec.LookPath("nvcc"); err != nil {
		return nil, missingError("there is no nvcc")
	}
	d, err := b.open(onGPU, nil)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "gfqlc-bench") // within the folder that supervise removes
	if err != nil {
		return nil, err
	}
	if err := os.CopyFS(dir, sources); err != nil {
		return nil, err
	}
	command := func(name string, args ...string) (string, error) {
		cmd := exec.CommandContext(ctx, name, args...)
		cmd.Dir = filepath.Join(dir, "floors")
		dieWithParent(cmd)
		out, err := cmd.CombinedOutput()
		if err != nil {
			return "", fmt.Errorf("%s: %w\n%s", name, err, out)
		}
		return string(out), nil
	}
	var compiling errgroup.Group
	for _, program := range []string{"floors", "resident"} {
		compiling.Go(func() error {
			_, err := command("nvcc", "-O3", "-std=c++17", "-arch=native", program+".cu", "-o", program)
			return err
		})
	}
	torch, torchErr := command("python3", "-c", "import torch; print(torch.__version__)")
	nvcc, err := command("nvcc", "--version")
	if err := errors.Join(err, compiling.Wait()); err != nil {
		return nil, err
	}
	return func() error {
		searches, searchesErr := command("./floors")
		resident, residentErr := command("./resident")
		f, err := parseFloors(searches + resident)
		if err := errors.Join(searchesErr, residentErr, err); err != nil {
			return err
		}
		if err := f.record(b, "nvcc "+nvccRelease.FindString(nvcc)+" on "+d.Info().Name); err != nil {
			return err
		}
		if torchErr != nil {
			b.logf("not run: %s: PyTorch cannot be imported", pythonLoop)
			return nil
		}
		output, err := command("python3", "floors.py")
		if err != nil {
			return err
		}
		python, err := parsePython(output)
		if err != nil {
			return err
		}
		return python.record(b, "PyTorch "+strings.TrimSpace(torch)+" on "+d.Info().Name)
	}, nil
}

func (line baseline) record(b *bench, engine string) (err error) {
	for i, took := range line.times {
		err = errors.Join(err, b.record(searchSubjects[i], contender{line.name, engine}, value{Value: took, Unit: microseconds}))
	}
	return err
}

// record files each figure under the subject that it is the measure for.
func (f *floors) record(b *bench, engine string) (err error) {
	best := baseline{handWritten, slices.Repeat([]float64{math.Inf(1)}, len(searchSubjects))}
	for _, line := range f.searches {
		err = errors.Join(err, line.record(b, engine))
		for i, took := range line.times {
			if line.name != cpuThread {
				best.times[i] = min(best.times[i], took)
			}
		}
	}
	who, resident := contender{handWritten, engine}, value{Value: f.residentP50, P99: f.residentP99, Unit: microseconds}
	return errors.Join(err, best.record(b, engine),
		b.record(residentCount, who, resident),
		b.record(residentRows, who, resident),
		b.record(launchedCount, who, value{Value: f.emptyLaunch, Unit: microseconds}),
		b.record(concurrentCounts, who, value{Value: f.rate, Unit: millionsASecond}),
		b.record(batchedCounts, who, value{Value: f.batchRate, Unit: millionsASecond}))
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
		residentP50: number(`resident, 1 callers: p50 ([\d.]+)`),
		residentP99: number(`resident, 1 callers: .* p99 ([\d.]+)`),
		rate:        number(`resident, 8 callers: .* (\d+) a second`) / 1e6,
		batchRate:   number(`batch of 100000: .* (\d+)M a second`),
	}
	return f, err
}

var (
	nvccRelease   = regexp.MustCompile(`release [\d.]+`)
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
		i := slices.IndexFunc(baselines, func(b baseline) bool { return b.name == system(m[1]) })
		if i < 0 {
			i, baselines = len(baselines), append(baselines, baseline{system(m[1]), make([]float64, len(searchSubjects))})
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
	if len(python.times) != len(searchSubjects) {
		return python, errors.New("floors.py did not time every search")
	}
	return python, nil
}
