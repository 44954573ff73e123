package train

import (
	"bytes"
	"encoding/json"
	"errors"
	"image/png"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/syrinx/syrinx/cpu"
	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/internal/conformance"
	"github.com/syrinx/syrinx/internal/setting"
	"github.com/syrinx/syrinx/weights"
)

const batchRows, symbols, width = 8, 7, 6

func must(t testing.TB, err error) {
	if t.Helper(); err != nil {
		t.Fatal(err)
	}
}

// A toy is the run that tools/gradient_reference.py records: it learns a permutation of symbols.
type toy struct {
	Start, End    map[string][]float32
	Tokens        []int32
	Losses, Norms []float32

	Task     `json:"-"`
	settings Settings
	session  *graph.Session
	logits   *graph.Tensor
	scale    *graph.Variable // of the logits
	write    func(tokens []int32) error
}

func newToy(t testing.TB) *toy {
	y := &toy{}
	recorded, err := os.ReadFile("testdata/adamw.json")
	must(t, errors.Join(err, json.Unmarshal(recorded, y)))
	backend := cpu.New(2)
	y.session = graph.NewSession(backend, graph.F32)
	t.Cleanup(backend.Close)
	t.Cleanup(y.session.Close)

	weight := func(name string, shape ...int) *graph.Weight {
		return graph.NewWeight(graph.Values(y.Start[name]), shape...)
	}
	w := weights.Set{"table": weight("table", symbols, width), "matrix": weight("matrix", symbols, width), "bias": weight("bias", symbols)}
	axis := graph.NewAxis(batchRows)
	tokens, targets := y.session.NewIntegers(1, axis), y.session.NewIntegers(1, axis)
	y.scale = y.session.NewVariable(1, graph.NewAxis(1), 1)
	must(t, y.scale.Write([]float32{1}))
	y.write = func(values []int32) error {
		next := make([]int32, len(values))
		for i, value := range values {
			next[i] = (3*value + 1) % symbols
		}
		return errors.Join(tokens.WriteIntegers(values), targets.WriteIntegers(next))
	}
	y.logits = tokens.Gather(w["table"]).Tanh().MatMul(w["matrix"]).Add(w["bias"].Vector()).Mul(y.scale.Tensor)
	y.Task = Task{
		Weights: w, Loss: y.logits.CrossEntropy(targets.Tensor), Identity: map[string]string{"data": "toy"},
		Feed: func(batch int, _ *rand.Rand) error { return y.write(y.Tokens[batch*batchRows:][:batchRows]) },
	}
	s := Defaults(len(y.Losses))
	s.Accumulate, s.Rate, s.Warmup, s.Beta2, s.Epsilon, s.WeightDecay = 2, 0.05, 5, 0.95, 1e-3, 0.1
	y.settings = s
	return y
}

// randomized draws its batches, holds some out, and has a rule that counts the likeliest symbols.
func (y *toy) randomized() *toy {
	y.Feed = func(_ int, random *rand.Rand) error {
		tokens := make([]int32, batchRows)
		for i := range tokens {
			tokens[i] = random.Int32N(symbols)
		}
		return y.write(tokens)
	}
	y.HeldOutBatches, y.settings.EvaluateEvery = 2, 15
	y.FeedHeldOut = func(batch int, random *rand.Rand) (float64, error) { return float64(1 + batch), y.Feed(batch, random) }
	tally := graph.NewWeight(make(graph.Values, symbols), symbols)
	_, counts := y.logits.Route(tally.Vector().Mul(graph.Scalar(-0.1)), 1, false)
	y.Rules = []Rule{{"tally", tally, counts, func(values, observed []float32) {
		for i, count := range observed {
			values[i] += count
		}
	}}}
	return y
}

func (y *toy) trainer(t testing.TB) *Trainer {
	trainer, err := New(t.Context(), y.session, y.Task, y.settings)
	must(t, err)
	return trainer
}

func valuesOf(t *testing.T, trainer *Trainer) map[string][]float32 {
	set, err := trainer.Weights()
	must(t, err)
	values := map[string][]float32{}
	for name, w := range set {
		values[name], err = w.Values()
		must(t, err)
	}
	return values
}

func (y *toy) expectPyTorch(t *testing.T, trainer *Trainer) {
	got := valuesOf(t, trainer)
	for name, want := range y.End {
		expectClose(t, name, got[name], want)
	}
	expectClose(t, "the loss", trainer.Curve().Training, y.Losses)
}

func expectClose(t *testing.T, name string, got, want []float32) {
	if difference := conformance.RelativeError(got, want); difference > 1e-5 {
		t.Errorf("%s differs from PyTorch's by %.2g", name, difference)
	}
}

func TestARunFollowsPyTorch(t *testing.T) {
	y := newToy(t)
	if slices.Max(y.Norms) < float32(y.settings.Clip) || slices.Min(y.Norms) > float32(y.settings.Clip) {
		t.Fatal("the recording should clip some steps and not others")
	}
	trainer := y.trainer(t)
	var norms []float32
	must(t, trainer.Run(t.Context(), func(p Progress) { norms = append(norms, float32(p.GradientNorm)) }))
	y.expectPyTorch(t, trainer)
	expectClose(t, "the gradient's norm", norms, y.Norms)
}

func TestEvaluationsRulesAndTheCurve(t *testing.T) {
	y := newToy(t).randomized()
	trainer := y.trainer(t)
	var evaluated []int
	must(t, trainer.Run(t.Context(), func(p Progress) {
		if p.Evaluated {
			evaluated = append(evaluated, p.Step)
		}
	}))
	heldOut := trainer.Curve().HeldOut
	if !slices.Equal(evaluated, []int{15, 30, 45, 50}) || len(heldOut) != 5 || heldOut[0].Step != 0 || heldOut[4].Loss > heldOut[0].Loss/4 {
		t.Errorf("steps %v were evaluated, giving %v", evaluated, heldOut)
	}
	if again, err := trainer.Evaluate(t.Context()); err != nil || again != heldOut[4].Loss {
		t.Errorf("evaluating again gave %v, %v", again, err)
	}
	var tally float32
	for _, count := range valuesOf(t, trainer)["tally"] {
		tally += count
	}
	if want := y.settings.Steps * y.settings.Accumulate * batchRows; int(tally) != want {
		t.Errorf("the rule counted %v rows, not %d", tally, want)
	}
	var picture bytes.Buffer
	must(t, trainer.Curve().WritePNG(&picture))
	_, err := png.Decode(&picture)
	must(t, err)
}

func TestStreamsDiffer(t *testing.T) {
	seen := map[uint64]bool{}
	for i := range 3 * 2 * 50 {
		seen[randomFor(uint64(i%3), i/3%2, i/6).Uint64()>>32] = true
	}
	if len(seen) != 300 {
		t.Errorf("300 seeds, streams and batches gave %d different numbers", len(seen))
	}
}

func TestLinearAndConstantRates(t *testing.T) {
	for decay, want := range map[Decay][]float64{Linear: {4, 8, 8, 6.5, 5, 3.5}, Constant: {4, 8, 8, 8, 8, 8}} {
		s := Settings{Steps: 6, Rate: 8, Warmup: 2, Decay: decay, FinalRate: 0.25}
		for step, rate := range want {
			if got := s.RateAt(step); got != rate {
				t.Errorf("%s: step %d has a rate of %v, not %v", decay, step, got, rate)
			}
		}
	}
}

func TestFaultsAreNamed(t *testing.T) {
	stray := graph.NewWeight(make(graph.Values, 1), 1)
	for want, spoil := range map[string]func(*toy){
		"the learning rate is NaN":                func(y *toy) { y.settings.Rate = math.NaN() },
		"the number of steps is 0":                func(y *toy) { y.settings.Steps = 0 },
		"no weights":                              func(y *toy) { y.Weights = nil },
		"no scalar":                               func(y *toy) { y.Loss = y.logits },
		`does not use the weight "stray"`:         func(y *toy) { y.Weights["stray"] = stray },
		`no gradient reaches the weight "stray"`:  func(y *toy) { y.Weights["stray"], y.Loss = stray, y.Loss.Add(stray.Vector().Detach()) },
		"is a folder or device, not a checkpoint": func(y *toy) { y.settings.Checkpoint = t.TempDir() },
		"there is no folder":                      func(y *toy) { y.settings.Checkpoint = t.TempDir() + "/missing/run" },
	} {
		y := newToy(t)
		spoil(y)
		_, err := New(t.Context(), y.session, y.Task, y.settings)
		if err == nil || !strings.Contains(err.Error(), want) || errors.Is(err, setting.ErrInvalid) != strings.HasPrefix(want, "the ") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
