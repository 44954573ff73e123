package lmtrain

import (
	"encoding/json"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"testing"

	"github.com/syrinx/syrinx/cpu"
	"github.com/syrinx/syrinx/gpu"
	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/internal/backendtest"
	"github.com/syrinx/syrinx/internal/llamanet"
	"github.com/syrinx/syrinx/internal/mlpnet"
	"github.com/syrinx/syrinx/internal/train"
	"github.com/syrinx/syrinx/weights"
)

// These are those of tools/lm_training_reference.py.
const steps, items, length, rows = 50, 3, 20, 40

const tolerance = 1e-3

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func onCPU(t testing.TB) graph.Backend {
	backend := cpu.New(0)
	t.Cleanup(backend.Close)
	return backend
}

func onGPU(t testing.TB) graph.Backend {
	backendtest.RequireGPU(t)
	backend, err := gpu.Open(0)
	must(t, err)
	t.Cleanup(backend.Close)
	return backend
}

func stored(t *testing.T, name string) weights.Set {
	file, err := weights.Open("testdata/" + name + ".safetensors")
	must(t, err)
	t.Cleanup(func() { must(t, file.Close()) })
	return file.Under("")
}

func start(step, i, room int) int { return (37*step + 101*i) % room }

func windowsAt(step int, text []int32) (spans []span) {
	for i := range items {
		first := 1 + start(step, i, len(text)-length)
		spans = append(spans, span{first, first + length})
	}
	return spans
}

// follow trains with fixed batches, and returns where the result is written.
func follow(t *testing.T, backend graph.Backend, l learner, feed func(step int) error, want []float64) destination {
	o := Options{Output: t.TempDir(), Steps: steps, Rate: 5e-3, Warmup: new(5)}
	session := graph.NewSession(backend, graph.F32)
	defer session.Close()
	task, err := l.task(session)
	must(t, err)
	task.Feed = func(step int, _ *rand.Rand) error { return feed(step) }
	trainer, err := train.New(t.Context(), session, task, o.settings(0))
	must(t, err)
	worst := 0.0
	must(t, trainer.Run(t.Context(), func(p train.Progress) { worst = max(worst, math.Abs(p.Loss-want[p.Step-1])) }))
	if t.Logf("the losses are off by %.2g", worst); !(worst <= tolerance) {
		t.Fail()
	}
	learned, err := trainer.Weights()
	must(t, err)
	to, err := o.destination()
	must(t, err)
	learned, err = l.stored(t.Context(), learned)
	must(t, err)
	files, err := l.companions()
	must(t, err)
	must(t, to.result(files).Write(func(w io.Writer) error { return learned.WritePlain(t.Context(), w, nil) }))
	return to
}

func followMLP(t *testing.T, backend graph.Backend, text string, want []float64) {
	m := &mlpLearner{corpus: corpus{training: mlpnet.Encode(text)}, start: stored(t, "mlp"), rows: rows}
	follow(t, backend, m, func(step int) error {
		return m.feed(m.training, rows, func(row int) int { return start(step, row, len(text)) })
	}, want)
}

// followLlama also has the folder that was written give PyTorch's final loss.
func followLlama(t *testing.T, backend graph.Backend, name string, shape LlamaOptions, text string, want []float64) {
	shape.Layers, shape.Heads, shape.KeyHeads = 2, 4, 2
	l, err := newLlama(&Options{Width: 32, Inner: 24, Context: length, Batch: items, Llama: shape}, text, "")
	must(t, err)
	l.start = stored(t, name)
	to := follow(t, backend, l, func(step int) error {
		_, err := l.feed(l.training, windowsAt(step, l.training))
		return err
	}, want)

	runner, err := llamanet.Open(t.Context(), backend, to.output, llamanet.Settings{Storage: graph.Storage{Precision: graph.F32}})
	must(t, err)
	defer runner.Close()
	prefilled, decoded := 0.0, 0.0
	for _, s := range windowsAt(0, l.training) {
		losses, err := runner.Surprise(t.Context(), l.training[s.first-1:s.end])
		must(t, err)
		for i, loss := range losses {
			prefilled += float64(loss) / (items * length)
			all, err := runner.Next(t.Context(), l.training[s.first-1:s.first+i], 0)
			must(t, err)
			for _, c := range all {
				if c.Token == l.training[s.first+i] {
					decoded -= float64(c.LogProbability) / (items * length)
				}
			}
		}
	}
	if !(max(math.Abs(prefilled-want[steps]), math.Abs(decoded-want[steps])) <= tolerance) {
		t.Errorf("the written model's loss is %g in blocks and %g by tokens, want %g", prefilled, decoded, want[steps])
	}
}

func TestLossesFollowPyTorch(t *testing.T) {
	var want struct {
		Text   string
		Losses map[string][]float64
	}
	content, err := os.ReadFile("testdata/losses.json")
	must(t, err)
	must(t, json.Unmarshal(content, &want))
	for device, open := range map[string]func(testing.TB) graph.Backend{"cpu": onCPU, "gpu": onGPU} {
		t.Run(device, func(t *testing.T) {
			backend := open(t)
			t.Run("mlp", func(t *testing.T) { followMLP(t, backend, want.Text, want.Losses["mlp"]) })
			for name, c := range map[string]struct {
				start string
				shape LlamaOptions
			}{
				"llama":   {"llama", LlamaOptions{}},
				"int8":    {"llama", LlamaOptions{Quantization: "int8"}},
				"ternary": {"llama", LlamaOptions{Quantization: "ternary"}},
				"mixture": {"mixture", LlamaOptions{Experts: 3, Window: 6, ScoreCap: 2, LogitCap: 5, SquaredReLU: true}},
			} {
				t.Run(name, func(t *testing.T) {
					if device == "gpu" && name != "llama" && os.Getenv("SYRINX_SLOW_CASES") != "1" {
						t.Skip("set SYRINX_SLOW_CASES=1; each has its own shaders")
					}
					followLlama(t, backend, c.start, c.shape, want.Text, want.Losses[name])
				})
			}
		})
	}
}

func TestBigramBaseline(t *testing.T) {
	// The pairs are 01 twice and 10 once, so the lower order is (2, 2, 1)/5.
	c := corpus{training: []int32{0, 1, 0, 1}, heldOut: []int32{0, 1, 2, 0}, vocabulary: 3}
	want := -(math.Log((1.25+0.75*0.4)/2) + math.Log(0.75*0.2) + math.Log(0.4)) / 3
	if got := c.bigramLoss(c.spans(2, 2)); math.Abs(got-want) > 1e-12 {
		t.Errorf("got %g, want %g", got, want)
	}
}
