package cpu

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/internal/backendtest"
	"github.com/syrinx/syrinx/internal/noise"
	"github.com/syrinx/syrinx/internal/train"
	"github.com/syrinx/syrinx/weights"
)

func TestTrainingKernels(t *testing.T) {
	for i, variant := range New(1).Variants() {
		t.Run(variant.Name, func(t *testing.T) {
			backend := New([]int{5, 1, 2}[i%3])
			defer backend.Close()
			backend.Force(variant.Name)
			t.Run("oracle", func(t *testing.T) { backendtest.RunTraining(t, backend) })
			t.Run("PyTorch", func(t *testing.T) { backendtest.MatchPyTorch(t, backend) })
		})
	}
}

type decoderSizes struct{ items, rows, symbols, width, hidden, layers int }

// trainerOf returns that of a decoder in Llama's manner, on random tokens.
func trainerOf(t testing.TB, backend *Backend, z decoderSizes) *train.Trainer {
	const head = 64
	session, random, set := graph.NewSession(backend, graph.F32), noise.New(1), weights.Set{}
	t.Cleanup(session.Close)
	weight := func(shape ...int) *graph.Weight {
		values := random.Normal(shape[0] * shape[1])
		for i := range values {
			values[i] /= 32
		}
		w := graph.NewWeight(graph.Values(values), shape...)
		set[fmt.Sprint(len(set))] = w
		return w
	}
	norm := func(x *graph.Tensor) *graph.Tensor {
		return x.Normalize(graph.RMSNorm, 1e-5).Mul(weight(1, z.width).Vector())
	}
	axis := graph.NewAxis(z.rows)
	tokens, table, angles := session.NewIntegers(z.items, axis), weight(z.symbols, z.width), graph.Constant(axis, random.Normal(z.rows*head))
	h := tokens.Gather(table)
	for range z.layers {
		joint := graph.Stack(weight(z.width, z.width), weight(z.width, z.width), weight(z.width, z.width))
		qkv := norm(h).MatMul(joint).Rotate(angles, graph.Rotation{Span: head, Period: head, End: 2 * z.width}).Split(3)
		h = qkv[0].Attend(qkv[1], qkv[2], graph.Attention{HeadSize: head, Causal: true}).MatMul(weight(z.width, z.width)).Add(h)
		x := norm(h)
		h = x.MatMul(weight(z.hidden, z.width)).SiLU().Mul(x.MatMul(weight(z.hidden, z.width))).MatMul(weight(z.width, z.hidden)).Add(h)
	}
	loss := norm(h).MatMul(table).CrossEntropy(tokens.Tensor)
	trainer, err := train.New(t.Context(), session, train.Task{Weights: set, Loss: loss, Feed: func(_ int, random *rand.Rand) error {
		values := make([]int32, z.items*z.rows)
		for i := range values {
			values[i] = random.Int32N(int32(z.symbols))
		}
		return tokens.WriteIntegers(values)
	}}, train.Defaults(3))
	if err != nil {
		t.Fatal(err)
	}
	return trainer
}

func TestThreadsDoNotChangeTraining(t *testing.T) {
	run := func(threads int) (all [][]float32) {
		backend := New(threads)
		t.Cleanup(backend.Close)
		trainer := trainerOf(t, backend, decoderSizes{items: 2, rows: 270, symbols: 200, width: 128, hidden: 136, layers: 1})
		if err := trainer.Run(t.Context(), nil); err != nil {
			t.Fatal(err)
		}
		set, err := trainer.Weights()
		for i := 0; i < len(set) && err == nil; i++ {
			all = append(all, nil)
			all[i], err = set[fmt.Sprint(i)].Values()
		}
		if err != nil {
			t.Fatal(err)
		}
		return all
	}
	alone := run(1)
	for _, threads := range []int{3, 16} {
		if !reflect.DeepEqual(run(threads), alone) {
			t.Errorf("%d threads learn other weights than one", threads)
		}
	}
}

// BenchmarkTrainingStep has 10 M parameters and 2,048 tokens, and says where the time goes.
func BenchmarkTrainingStep(b *testing.B) {
	backend := New(0)
	b.Cleanup(backend.Close)
	trainer := trainerOf(b, backend, decoderSizes{items: 8, rows: 256, symbols: 4096, width: 384, hidden: 960, layers: 5})
	step := func() {
		if _, err := trainer.Step(b.Context()); err != nil {
			b.Fatal(err)
		}
	}
	step()
	seconds := map[string]float64{}
	if err := backend.Profile(func(t graph.Timing) { seconds[reflect.TypeOf(t.Step.Op).Name()] += t.Duration.Seconds() }); err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		step()
	}
	for op, spent := range seconds {
		b.ReportMetric(1e3*spent/float64(b.N), op+"-ms")
	}
	b.ReportMetric(float64(backend.PeakMemory())/1e6, "MB")
}
