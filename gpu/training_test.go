package gpu_test

import (
	"os"
	"strings"
	"testing"

	"github.com/syrinx/syrinx/gpu"
	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/internal/backendtest"
	"github.com/syrinx/syrinx/internal/conformance"
)

// strictly gives a back end a real GPU's sizes, cuts its steps up, and checks every index.
func strictly(backend *gpu.Backend) graph.Measurable {
	backend.Rewrite(checkingBounds)
	backend.SizeAs(gpu.Discrete)
	backend.Fragment()
	return backend.GuardingScratch()
}

func everyGradient() bool { return os.Getenv("SYRINX_EVERY_GRADIENT") == "1" }

func requireEveryGradient(t *testing.T) {
	if !everyGradient() {
		t.Skip("set SYRINX_EVERY_GRADIENT=1 to check training in depth")
	}
}

func TestTrainingCasesInBounds(t *testing.T) {
	var names []string
	for _, c := range conformance.TrainingCases() {
		// These take most of the compiling, and much of that is for kernels that other tests cover.
		_, attends := c.Op.(graph.AttentionGradient)
		dear := attends && !strings.Contains(c.Name, "{12 ") || strings.Contains(c.Name, "frozen")
		if !dear || everyGradient() {
			names = append(names, c.Name)
		}
	}
	backend := open(t, 0)
	backend.Force("gemm-direct-8x8") // the quickest to compile
	backendtest.RunTraining(t, strictly(backend), names...)
}

func TestGradientsMatchPyTorch(t *testing.T) {
	names := []string{"windowed attention", "cross-entropy"}
	if everyGradient() {
		names = nil
	}
	backendtest.MatchPyTorch(t, open(t, 0), names...)
}

func TestTrainingOnEveryAdapter(t *testing.T) {
	requireEveryGradient(t)
	backendtest.RequireGPU(t)
	adapters, _ := gpu.Adapters()
	for index, adapter := range adapters {
		t.Run(adapter.API+" "+adapter.Name, func(t *testing.T) { backendtest.RunTraining(t, open(t, index).GuardingScratch()) })
	}
}

// rounding lets steps use matrix units, which the training cases' precision would forbid.
type rounding struct{ graph.Measurable }

func (r rounding) Compile(steps []graph.Step) (graph.Executable, error) {
	for i := range steps {
		steps[i].Exact = false
	}
	return r.Measurable.Compile(steps)
}

func (r rounding) Arithmetic(s graph.Step) graph.Precision {
	s.Exact = false
	return r.Measurable.Arithmetic(s)
}

func TestTrainingOnEveryVariant(t *testing.T) {
	requireEveryGradient(t)
	backend := open(t, 0)
	checked := rounding{strictly(backend)}
	for _, v := range backend.Variants() {
		var cases []string
		switch {
		case v.Name == "gemm-packed" || strings.HasPrefix(v.Name, "attention-matrix"):
			continue // training does not use them
		case strings.HasPrefix(v.Name, "attention"):
			cases = []string{"gradient of attention"}
		case strings.HasPrefix(v.Name, "gemv"):
			cases = []string{"product {[1]", "outer product {[1]"}
		default:
			cases = []string{"full products of slices", "outer product {[300"}
		}
		t.Run(v.Name, func(t *testing.T) {
			backend.Force(v.Name)
			backendtest.RunTraining(t, checked, cases...)
		})
	}
}
