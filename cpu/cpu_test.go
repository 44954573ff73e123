package cpu

import (
	"fmt"
	"math"
	"testing"

	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/internal/backendtest"
)

func TestKernelsMatchOracle(t *testing.T) {
	for i, variant := range New(1).Variants() {
		threads := []int{5, 1, 2}[i%3]
		t.Run(fmt.Sprint(variant.Name, " on ", threads), func(t *testing.T) {
			backend := New(threads)
			defer backend.Close()
			backendtest.Run(t, backend, variant)
		})
	}
}

func TestQuantizingInputsKeepsNaN(t *testing.T) {
	for _, set := range supportedKernels() {
		x, weights, c := make([]float32, 32), make([]byte, (32+4)*set.panel), make([]float32, set.panel)
		row := make([]byte, 32+groupOverhead)
		for _, value := range []float32{0, float32(math.NaN())} {
			x[7] = value
			set.quantize(row, x, 1, 32, 0)
			set.gemmInt8(c, 0, row, 0, weights, 1, 1, 32)
			if math.IsNaN(float64(c[0])) != math.IsNaN(float64(value)) {
				t.Errorf("%s: an input of %g gave %g", set.name, value, c[0])
			}
		}
	}
}

func TestMeasurements(t *testing.T) {
	backend := New(0)
	defer backend.Close()
	var timings []graph.Timing
	if err := backend.Profile(func(timing graph.Timing) { timings = append(timings, timing) }); err != nil {
		t.Fatal(err)
	}
	for range 2 {
		session := graph.NewSession(backend, graph.F16)
		x := session.NewVariable(1, graph.NewAxis(1000), 1024)
		program, err := session.Compile(t.Context(), x.Set(x.GELU()))
		if err == nil {
			err = program.Run(t.Context())
		}
		if session.Close(); err != nil {
			t.Fatal(err)
		}
	}
	if len(timings) != 4 || len(timings[0].Step.Epilogue) != 1 {
		t.Errorf("two runs of two steps gave %+v", timings)
	}
	if got, want := backend.PeakMemory(), 2*4*1000*backend.RowStride(1024); got != want {
		t.Errorf("the peak is %d bytes, want %d: one session's two buffers", got, want)
	}
}

func BenchmarkKernels(b *testing.B) {
	backend := New(0)
	defer backend.Close()
	backendtest.Benchmark(b, backend, 512)
	backendtest.Benchmark(b, backend, 2048)
}
