package main

import (
	"context"
	"errors"
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/gfqlc/gfqlc/runtime"
)

// metrics exports a device's calls and statistics to Prometheus.
type metrics struct {
	registry *prometheus.Registry
	seconds  *prometheus.HistogramVec
	queued   *prometheus.CounterVec
}

func newMetrics() *metrics {
	registry := prometheus.NewRegistry()
	return &metrics{
		registry: registry,
		seconds: promauto.With(registry).NewHistogramVec(prometheus.HistogramOpts{
			Name: "gfqlc_call_seconds", Help: "The time of calls.", Buckets: prometheus.ExponentialBuckets(10e-6, 4, 11),
		}, []string{"query", "outcome"}),
		queued: promauto.With(registry).NewCounterVec(prometheus.CounterOpts{
			Name: "gfqlc_queued_seconds_total", Help: "The time that calls have waited for their turn.",
		}, []string{"query"}),
	}
}

func (m *metrics) observe(ctx context.Context, call runtime.CallInfo) {
	if ctx.Value(adHocKey{}) != nil {
		call.Query = "ad hoc" // clients choose those names, and each would make a series
	}
	m.seconds.WithLabelValues(call.Query, outcomeOf(call.Err)).Observe(call.Duration.Seconds())
	m.queued.WithLabelValues(call.Query).Add(call.Queued.Seconds())
}

type adHocKey struct{}

// adHoc marks the calls of a context for observe.
func adHoc(ctx context.Context) context.Context { return context.WithValue(ctx, adHocKey{}, true) }

func outcomeOf(err error) string {
	switch {
	case err == nil:
		return "ok"
	case errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		return "stopped"
	case errors.Is(err, runtime.ErrOutOfMemory):
		return "out of memory"
	default:
		return "failed"
	}
}

// watch reads the device's statistics at each scrape.
func (m *metrics) watch(device *runtime.Device) {
	with := promauto.With(m.registry)
	gauge := func(name, help string, read func(runtime.Stats) float64) {
		with.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, func() float64 { return read(device.Stats()) })
	}
	gauge("gfqlc_memory_bytes", "The memory that the device holds.", func(s runtime.Stats) float64 { return float64(s.Memory) })
	gauge("gfqlc_memory_limit_bytes", "The most that it may hold.", func(s runtime.Stats) float64 { return float64(s.MemoryLimit) })
	gauge("gfqlc_running_calls", "The calls that run.", func(s runtime.Stats) float64 { return float64(s.Running) })
	gauge("gfqlc_queued_calls", "The calls that wait for their turn.", func(s runtime.Stats) float64 { return float64(s.Queued) })
	with.NewCounterFunc(prometheus.CounterOpts{Name: "gfqlc_reruns_total", Help: "The times that a query has started again."},
		func() float64 { return float64(device.Stats().Reruns) })
}

func (m *metrics) handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{})
}
