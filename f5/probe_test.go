package f5

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/syrinx/syrinx/cpu"
	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/internal/backendtest"
	"github.com/syrinx/syrinx/internal/noise"
	"github.com/syrinx/syrinx/weights"
)

const sampleFrames, shownValues = 30, 10 * 100

var sampleMel, sampleTokens = noise.New(7).Normal(sampleFrames * 100), []int32{3, 1, 4, 1, 5}

// velocityOf asks the sampler's own program for what a probe computes.
func velocityOf(t *testing.T, m *Model) (velocity []float32) {
	ctx := t.Context()
	for _, time := range probeTimes {
		x := noise.New(probeSeed).Normal(len(sampleMel))
		for i := range x {
			x[i] = (1-time)*x[i] + time*sampleMel[i]
		}
		r := Request{Reference: sampleMel[:shownValues], Tokens: sampleTokens, Noise: x, Sampler: Sampler{Guidance: 2}}
		must(t, m.begin(ctx, probeTimes, r))
		must(t, m.workspace.evaluate(ctx, evaluation{time: time, stride: 1}, m.modulations[time]))
		moved, err := m.frames(m.workspace.probe)
		must(t, err)
		for i := shownValues; i < len(x); i++ {
			velocity = append(velocity, moved[0][i]-x[i])
		}
	}
	return velocity
}

// uploads counts matrices by precision, and those that a back end has to quantise itself.
type uploads struct {
	graph.Backend
	byPrecision map[graph.Precision]int
	quantized   int
}

func (u *uploads) NewMatrix(ctx context.Context, m graph.Matrix) (graph.Resource, error) {
	u.byPrecision[m.Precision]++
	if _, coded := m.Source.(graph.QuantizedSource); m.Precision.Quantized() && !coded {
		u.quantized++
	}
	return u.Backend.NewMatrix(ctx, m)
}

func TestProbeMeasuresWhatItsFileWillCompute(t *testing.T) {
	const i4, i8, f16 = graph.Int4, graph.Int8, graph.F16
	// The first leaves a block's result behind for the second, and the third has to start again.
	t.Run("DiT", func(t *testing.T) {
		// Blocks run: 2 in float32, then 2, 1 and 2, at three times each.
		testProbe(t, tiny+"/model.safetensors", 7*3/2, [][]graph.Precision{
			{f16, f16, f16, f16, f16, i8, f16, f16, f16, f16},
			{f16, f16, f16, f16, f16, f16, i4, f16, i8, f16},
			{i4, i8, i4, f16, i4, f16, i4, i8, i4, i4},
		})
	})
	// The second resumes in the second half, where it needs the skips of the first.
	t.Run("UNetT", func(t *testing.T) {
		wide := func(blocks int, rest ...graph.Precision) []graph.Precision {
			return append(make([]graph.Precision, 4*blocks), rest...)
		}
		testProbe(t, tinyE2, (4+4+3+4)*3/4, [][]graph.Precision{
			wide(1, i8, f16, f16, f16, f16, f16, f16, f16, f16, f16, i4, f16),
			wide(3, i4, f16, i8, i4),
			slices.Repeat([]graph.Precision{i4, i8, f16, i4}, 4),
		})
	})
}

func testProbe(t *testing.T, path string, evaluations int, trials [][]graph.Precision) {
	backend, ctx := cpu.New(0), t.Context()
	t.Cleanup(backend.Close)
	expect := func(what string, got, want []float32) {
		if err := backendtest.RelativeError(got, want); !(err <= 1e-5) {
			t.Errorf("%s: relative error %.2g", what, err)
		}
	}
	probe, err := NewProbe(backend, openFile(t, path), Config{})
	must(t, err)
	exact, err := probe.SetSample(ctx, sampleMel, sampleTokens)
	must(t, err)
	expect("float32", exact, velocityOf(t, load(t, backend, path, Config{Precision: graph.F32})))

	const i4, i8 = graph.Int4, graph.Int8
	for _, precisions := range trials {
		measured, err := probe.Velocity(ctx, precisions)
		must(t, err)
		u := &uploads{Backend: backend, byPrecision: map[graph.Precision]int{}}
		m, err := Load(ctx, u, writeAndOpen(t, probe.Weights(precisions)), Config{Precision: i4})
		must(t, err)
		expect("as stored", measured, velocityOf(t, m))
		m.Close()
		for _, precision := range precisions {
			u.byPrecision[precision]--
		}
		if u.byPrecision[i4] != 0 || u.byPrecision[i8] != 0 || u.quantized != 0 {
			t.Errorf("%v left the surplus %v, and %d matrices to quantise", precisions, u.byPrecision, u.quantized)
		}
	}
	if got := probe.Evaluations(); got != evaluations {
		t.Errorf("it counted %d evaluations", got)
	}
}

func writeAndOpen(t *testing.T, set weights.Set) *weights.File {
	out, err := os.Create(filepath.Join(t.TempDir(), "model.safetensors"))
	must(t, err)
	description := weights.Description{Model: "f5", Precision: graph.Int4, Config: "{}", Vocabulary: "a"}
	must(t, set.Write(t.Context(), out, description, func(int64, int64) {}))
	must(t, out.Close())
	return openFile(t, out.Name())
}
