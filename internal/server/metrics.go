package server

import (
	"fmt"
	"net/http"

	"github.com/VictoriaMetrics/metrics"
)

// measures are what /metrics shows. No label takes its value from a request.
type measures struct {
	set           *metrics.Set
	firstAudio    *metrics.PrometheusHistogram
	speechTime    *metrics.PrometheusHistogram
	speechSeconds *metrics.FloatCounter
}

func newMeasures(queue places) *measures {
	metrics.ExposeMetadata(true)
	set, seconds := metrics.NewSet(), []float64{0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300}
	set.NewGauge("syrinx_queue_requests", func() float64 { return float64(len(queue)) })
	set.NewGauge("syrinx_queue_capacity", func() float64 { return float64(cap(queue)) })
	return &measures{
		set:           set,
		firstAudio:    set.NewPrometheusHistogramExt("syrinx_first_audio_seconds", seconds),
		speechTime:    set.NewPrometheusHistogramExt("syrinx_speech_duration_seconds", seconds),
		speechSeconds: set.NewFloatCounter("syrinx_audio_seconds_total"),
	}
}

func (m *measures) countRequest(route string, status int) {
	m.set.GetOrCreateCounter(fmt.Sprintf(`syrinx_requests_total{route=%q,code="%d"}`, route, status)).Inc()
}

func (m *measures) show(w http.ResponseWriter, _ *http.Request) error {
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	m.set.WritePrometheus(w)
	metrics.WriteProcessMetrics(w)
	return nil
}
