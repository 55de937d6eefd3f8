package runtime_test

import (
	"encoding/binary"
	"math"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gfqlc/gfqlc/internal/test/querytest"
	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/internal/test/testdevice/fake"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/driver"
)

func compiledOn(t *testing.T, device *testdevice.Device, query string) (*runtime.Graph, *runtime.Query) {
	t.Helper()
	compiled, err := querytest.Case{Query: query}.Compile()
	if err != nil {
		t.Fatal(err)
	}
	graph, err := compiled.Load(t.Context(), device.Device)
	if err != nil {
		t.Fatal(err)
	}
	return graph, compiled.Runtime()
}

func callOnDevice(t *testing.T, graph *runtime.Graph, query *runtime.Query, args ...runtime.Value) *runtime.DeviceResult {
	t.Helper()
	result, err := graph.CallOnDevice(t.Context(), query, args...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(result.Close)
	return result
}

func download(t *testing.T, result *runtime.DeviceResult, column int) []runtime.Value {
	t.Helper()
	values, err := runtime.NewDeviceColumn(result, column, runtime.Cell.Value).Download()
	if err != nil {
		t.Fatal(err)
	}
	return values
}

func TestDeviceResultsEqualHostResults(t *testing.T) {
	options := small // the output must grow
	options.CPU.Check = true
	device := testdevice.Open(t, options)
	graph, query := compiledOn(t, device, `UNWIND range(1, $n) AS i
		RETURN i, CASE WHEN i % 3 > 0 THEN i / 4.0 END, i % 2 = 0, date('2024-01-01') + duration({days: i}),
			datetime({epochMillis: i}), CASE WHEN i > 1 THEN duration({months: i, seconds: 1}) END ORDER BY i`)
	for _, n := range []int{0, 1, 301} {
		onDevice := callOnDevice(t, graph, query, runtime.IntValue(n))
		onHost, err := graph.Call(t.Context(), query, runtime.IntValue(n))
		if err != nil {
			t.Fatal(err)
		}
		for column := range onHost.Columns() {
			want := make([]runtime.Value, n)
			for row := range want {
				want[row] = onHost.Cell(row, column).Value()
			}
			if diff := cmp.Diff(want, download(t, onDevice, column)); diff != "" {
				t.Errorf("column %d of %d rows: %s", column, n, diff)
			}
		}
		onHost.Close()
	}
}

func TestDeviceColumnLayout(t *testing.T) {
	device := testdevice.Open(t, small)
	graph, query := compiledOn(t, device, "UNWIND [1, 2, 3] AS i RETURN CASE WHEN i <> 2 THEN i / 2.0 END, -i, duration({days: i}) ORDER BY i")
	read := func(addr driver.Addr, size int) []byte {
		data := make([]byte, size)
		if err := device.Driver.Download(data, addr); err != nil {
			t.Fatal(err)
		}
		return data
	}
	words := func(addr driver.Addr) (three [3]uint64) {
		if _, err := binary.Decode(read(addr, 24), binary.LittleEndian, &three); err != nil {
			t.Fatal(err)
		}
		return three
	}
	result := callOnDevice(t, graph, query)
	halves, negated := runtime.NewDeviceColumn(result, 0, runtime.Cell.Value), runtime.NewDeviceColumn(result, 1, runtime.Cell.Int)
	if got := words(halves.Data); halves.Len != 3 || got != [3]uint64{math.Float64bits(0.5), 0, math.Float64bits(1.5)} {
		t.Errorf("%d floats are %x", halves.Len, got)
	}
	if got := read(halves.Tags, 3); !slices.Equal(got, []byte{byte(runtime.KindFloat), 0, byte(runtime.KindFloat)}) {
		t.Errorf("the tags are %v", got)
	}
	if got := words(negated.Data); int64(got[2]) != -3 || negated.Tags != 0 {
		t.Errorf("the integers are %x, with tags at %#x", got, negated.Tags)
	}
	spans := runtime.NewDeviceColumn(result, 2, runtime.Cell.Interval)
	if got := words(driver.Addr(words(spans.Data)[1]) + 8); got != [3]uint64{0, 2, 0} {
		t.Errorf("two days are %v", got)
	}
}

func TestDeviceResultLifetime(t *testing.T) {
	d, kernel := echo(intType)
	r := newRig(t, &fake.Device{}, small, d, kernel)
	first, second := callOnDevice(t, r.graph, r.query, runtime.IntValue(1)), callOnDevice(t, r.graph, r.query, runtime.IntValue(2))
	column := runtime.NewDeviceColumn(second, 0, runtime.Cell.Int)
	second.Close()
	_, err := column.Download()
	wantError(t, err, runtime.ErrClosed, "the result is closed")

	r.device.Driver.Take()
	third := callOnDevice(t, r.graph, r.query, runtime.IntValue(3))
	if calls := r.device.Driver.Take(); calls != (testdevice.Calls{Launches: 1}) {
		t.Errorf("a call after a closed one took %+v", calls)
	}
	third.Close()
	if got := r.mustCall(t, runtime.IntValue(4)); got[0].Int() != 4 {
		t.Errorf("a call to the host after those gave %v", got)
	}

	if err := r.device.Close(); err != nil {
		t.Fatal(err)
	}
	if got := download(t, first, 0); len(got) != 1 || got[0].Int() != 1 {
		t.Errorf("an open result became %v", got)
	}
	if first.Close(); !r.driver.Closed() || r.driver.Bytes() != 0 {
		t.Errorf("the last result left %d bytes", r.driver.Bytes())
	}
}

// lingering is a driver whose launches count as running until they are waited for.
type lingering struct {
	driver.Device
	running *atomic.Bool
}

type lingeringStream struct {
	driver.Stream
	running *atomic.Bool
}

func (l lingering) NewStream() (driver.Stream, error) {
	stream, err := l.Device.NewStream()
	return lingeringStream{stream, l.running}, err
}

func (s lingeringStream) Launch(kernel driver.Kernel, blocks, threads int, args ...uint64) error {
	s.running.Store(true)
	return s.Stream.Launch(kernel, blocks, threads, args...)
}

func (s lingeringStream) Idle() (bool, error) { return !s.running.Load(), nil }

func (s lingeringStream) Wait() error {
	s.running.Store(false)
	return s.Stream.Wait()
}

func TestDeviceResultAwaitsTheLaunchsEnd(t *testing.T) {
	d, kernel := echo(intType)
	gpu := lingering{&fake.Device{GPU: true, Kernels: map[string]fake.Kernel{"q": kernel}}, new(atomic.Bool)}
	callOnDevice(t, build(t, socialRows(t), testdevice.On(t, gpu, small)), newQuery(t, d, ""), runtime.IntValue(1))
	if gpu.running.Load() {
		t.Error("the call returned on the reply alone")
	}
}

func TestOnlyPlainColumnsStayOnTheDevice(t *testing.T) {
	for _, typ := range []abi.Type{stringType, anyType, abi.ListOf(intType)} {
		d, kernel := echo(typ)
		r := newRig(t, &fake.Device{}, small, d, kernel)
		_, err := r.graph.CallOnDevice(t.Context(), r.query, runtime.Value{})
		wantError(t, err, runtime.ErrUnsupported, "`x` is of type "+typ.NotNull().String())
	}
}
