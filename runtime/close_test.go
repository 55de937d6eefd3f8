package runtime_test

import (
	"context"
	goruntime "runtime"
	"sync"
	"testing"
	"time"

	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/internal/test/testdevice/fake"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

func TestClosingADeviceStopsItsCalls(t *testing.T) {
	onBothKinds(t, func(t *testing.T, driver *fake.Device) {
		const callers = 10 // some wait for a turn
		started := make(chan struct{}, callers)
		d, kernel := endless(started)
		r := newRig(t, driver, small, d, kernel)
		var calls sync.WaitGroup
		for range callers {
			calls.Go(func() {
				_, err := r.call(t, runtime.BoolValue(true))
				wantError(t, err, runtime.ErrClosed, "device")
			})
		}
		for range 8 {
			<-started
		}
		if err := r.device.Close(); err != nil || !driver.Closed() {
			t.Errorf("Close gave %v, and closed the driver: %v", err, driver.Closed())
		}
		calls.Wait()

		_, err := socialRows(t).Build(t.Context(), r.device.Device)
		wantError(t, err, runtime.ErrClosed, "device")
		if err := r.graph.Close(); err != nil {
			t.Error(err)
		}
	})
}

func TestAResultOutlivesItsGraphAndDevice(t *testing.T) {
	columns := []abi.Field{{Name: "stored", Type: stringType}, {Name: "made", Type: stringType}}
	d := abi.Descriptor{Columns: columns, Bindings: []abi.Binding{{Kind: abi.Dictionary}}}
	r := newRig(t, &fake.Device{}, small, d, func(c *fake.Call) error {
		return c.Return(columns, []fake.Datum{{Tag: abi.String, Word: c.Request(abi.RequestWords) + abi.ObjectHeader}, fake.String("new")})
	})
	result, err := r.graph.Call(t.Context(), r.query)
	if err != nil {
		t.Fatal(err)
	}
	if r.graph.Close() != nil || r.device.Close() != nil || r.driver.Closed() {
		t.Fatal("closing failed, or released the driver under a result")
	}
	stored, made := result.Cell(0, 0).Text(), result.Cell(0, 1).Text()
	result.Close()
	if stored != "Ann" || made != "new" {
		t.Errorf("read %q and %q", stored, made)
	}
	if !r.driver.Closed() || r.driver.Bytes() != 0 || r.driver.Handles() != 0 {
		t.Error("the last result did not release the device")
	}
}

func TestClosingAGraphLetsItsCallsFinish(t *testing.T) {
	started, resume := make(chan struct{}), make(chan struct{})
	d := abi.Descriptor{Bindings: []abi.Binding{{Kind: abi.Targets}}}
	r := newRig(t, &fake.Device{}, small, d, func(c *fake.Call) error {
		close(started)
		<-resume
		c.At(c.Request(abi.RequestWords), 4) // panics if the graph is gone
		return nil
	})
	var call sync.WaitGroup
	call.Go(func() {
		if _, err := r.call(t); err != nil {
			t.Error(err)
		}
	})
	<-started
	held := r.driver.Bytes()
	if r.graph.Close() != nil || r.driver.Bytes() != held {
		t.Error("Close failed, or freed memory under a call")
	}
	_, err := r.call(t)
	wantError(t, err, runtime.ErrClosed, "graph")
	close(resume)
	if call.Wait(); r.driver.Bytes() >= held {
		t.Error("the last call did not free the graph")
	}
}

func TestGraphsLeakNothing(t *testing.T) {
	d, kernel := echo(intType)
	r := newRig(t, &fake.Device{}, small, d, kernel)
	r.mustCall(t, runtime.IntValue(1))
	held := r.driver.Bytes()
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for range 20 {
		r.graph = build(t, socialRows(t), r.device)
		r.mustCall(t, runtime.IntValue(1))
		for range 2 {
			if err := r.graph.Close(); err != nil {
				t.Fatal(err)
			}
		}
		_, err := socialRows(t).Build(cancelled, r.device.Device)
		wantError(t, err, context.Canceled, "")
	}
	if now := r.driver.Bytes(); now != held {
		t.Errorf("%d bytes leaked", now-held)
	}
}

func TestLostGraphIsFreed(t *testing.T) {
	driver := new(fake.Device)
	if _, err := socialRows(t).Build(t.Context(), testdevice.On(t, driver, small).Device); err != nil {
		t.Fatal(err)
	}
	for deadline := time.Now().Add(10 * time.Second); driver.Bytes() > 0; time.Sleep(time.Millisecond) {
		if goruntime.GC(); time.Now().After(deadline) {
			t.Fatalf("the graph still holds %d bytes", driver.Bytes())
		}
	}
}
