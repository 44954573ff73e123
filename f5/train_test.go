package f5

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/internal/npy"
	"github.com/syrinx/syrinx/internal/train"
)

// flowRecord is written by tools/flow_training_reference.py.
type flowRecord struct {
	Warmup int
	Rate   float64
	LoRA   struct {
		Rank  int
		Alpha float64
		Seed  uint64
	}
	Batches []struct {
		Frames int
		Clips  []struct {
			First  int
			Tokens []int32
		}
		replay
	}
	Cases []struct {
		Name, Checkpoint string
		LoRA             bool
		Losses           []float64
	}
	Initial map[string]map[string]struct {
		Shape     []int
		Mean, RMS float64
	}
}

// A replay gives the random numbers that upstream drew.
type replay struct {
	Uniforms []float64
	Seeds    []uint32
}

func (r *replay) Float64() (u float64) { u, r.Uniforms = r.Uniforms[0], r.Uniforms[1:]; return u }
func (r *replay) Uint32() (s uint32)   { s, r.Seeds = r.Seeds[0], r.Seeds[1:]; return s }

func readFlowRecord(t *testing.T) (r flowRecord) {
	data, err := os.ReadFile("../testdata/training/flow.json")
	must(t, err)
	if must(t, json.Unmarshal(data, &r)); len(r.Cases) == 0 || len(r.Initial) == 0 {
		t.Fatal("no cases were recorded")
	}
	return r
}

func (r flowRecord) trainer(t *testing.T, backend graph.Backend, trainee *Trainee) *train.Trainer {
	speech, _, err := npy.Load(backbones + "/reference.npy")
	must(t, err)
	session := graph.NewSession(backend, graph.F32)
	t.Cleanup(session.Close)
	// The third place stays empty, and must change nothing.
	objective := trainee.NewObjective(session, 3, 32)
	settings := train.Defaults(len(r.Batches))
	settings.Rate, settings.Warmup, settings.Decay, settings.FinalRate = r.Rate, r.Warmup, train.Linear, 0
	trainer, err := train.New(t.Context(), session, train.Task{
		Weights: trainee.Weights(), Decays: func(string) bool { return true }, Adapt: trainee.Adapt, Loss: objective.Loss,
		Feed: func(step int, _ *rand.Rand) error {
			recorded := r.Batches[step]
			var batch []Example
			for _, c := range recorded.Clips {
				batch = append(batch, Example{Mel: speech[100*c.First:][:100*recorded.Frames], Tokens: c.Tokens})
			}
			trainee.Draw(batch, &recorded.replay)
			return objective.Write(batch)
		},
	}, settings)
	must(t, err)
	return trainer
}

func TestTrainingFollowsUpstream(t *testing.T) {
	r := readFlowRecord(t)
	for _, name := range []string{"cpu", "gpu"} {
		t.Run(name, func(t *testing.T) {
			if name == "gpu" && os.Getenv("SYRINX_SLOW_CASES") != "1" {
				t.Skip("a software adapter takes minutes; set SYRINX_SLOW_CASES=1")
			}
			backend := openDevice(t, name)
			for _, c := range r.Cases {
				t.Run(c.Name, func(t *testing.T) {
					var config Config
					if c.Name[:2] != "v1" {
						config.setVariant("v0")
					}
					trainee, err := NewTrainee(openFile(t, "../testdata/"+c.Checkpoint), config)
					if must(t, err); c.LoRA {
						must(t, trainee.AddLoRA(r.LoRA.Rank, r.LoRA.Alpha, r.LoRA.Seed))
					}
					trainer, worst := r.trainer(t, backend, trainee), 0.0
					for step, want := range c.Losses {
						p, err := trainer.Step(t.Context())
						must(t, err)
						if worst = max(worst, math.Abs(p.Loss-want)); !(worst <= 1e-3) {
							t.Fatalf("step %d has the loss %.6f, and upstream's is %.6f", step, p.Loss, want)
						}
					}
					t.Logf("%d losses from %.3f to %.3f, within %.1e", len(c.Losses), c.Losses[0], c.Losses[len(c.Losses)-1], worst)
				})
			}
		})
	}
}

func TestUntrainedModelsStartAsUpstreams(t *testing.T) {
	r := readFlowRecord(t)
	for _, a := range []Architecture{{TextWidth: 96, TextDepth: 1}, {UNet: true, TextWidth: 100}} {
		a.Width, a.Depth, a.Heads, a.HeadSize, a.FeedForward, a.Bands, a.Tokens = 128, 2, 3, 32, 256, 100, 95
		trainee, err := Untrained(a, Config{}, 1)
		must(t, err)
		got, recorded := trainee.Checkpoint(trainee.Weights()), r.Initial[a.Backbone()]
		if trainee.Architecture() != a || len(got) != len(recorded) {
			t.Fatalf("got %+v with %d tensors, want %+v with %d", trainee.Architecture(), len(got), a, len(recorded))
		}
		for name, want := range recorded {
			w := got[averagedPrefix+name]
			if w == nil || !slices.Equal(w.Shape(), want.Shape) {
				t.Fatalf("%s is missing or not %v", name, want.Shape)
			}
			values, err := w.Values()
			must(t, err)
			var mean, square float64
			for _, x := range values {
				mean, square = mean+float64(x)/float64(len(values)), square+float64(x*x)/float64(len(values))
			}
			// Both are samples, so they differ by a few standard errors.
			slack := 1e-5 + math.Sqrt(max(want.RMS*want.RMS-want.Mean*want.Mean, 0)/float64(len(values)))
			if math.Abs(mean-want.Mean) > 6*slack || math.Abs(math.Sqrt(square)-want.RMS) > 4*slack {
				t.Errorf("%s %s has the mean %.4f and RMS %.4f, want %+v", a.Backbone(), name, mean, math.Sqrt(square), want)
			}
		}
	}
}

func TestALoRAStepOfTheBaseModelFitsIn6GB(t *testing.T) {
	if os.Getenv("SYRINX_TRAINING_MEMORY") != "1" {
		t.Skip("set SYRINX_TRAINING_MEMORY=1")
	}
	set := Architecture{Width: 1024, Depth: 22, Heads: 16, HeadSize: 64, FeedForward: 2048, TextWidth: 512, TextDepth: 4, Bands: 100, Tokens: 2545}.seeded()
	var m Model
	must(t, m.bind(set, false))
	trainee, backend := traineeOf(m, set), openDevice(t, "cpu").(graph.Measurable)
	must(t, trainee.AddLoRA(16, 16, 0))
	const frames = 938 // 10 s
	session := graph.NewSession(backend, graph.F32)
	defer session.Close()
	objective := trainee.NewObjective(session, 1, frames)
	trainer, err := train.New(t.Context(), session, train.Task{
		Weights: trainee.Weights(), Adapt: trainee.Adapt, Loss: objective.Loss,
		Feed: func(_ int, random *rand.Rand) error {
			batch := []Example{{Mel: request(frames, 0).Noise, Tokens: slices.Repeat([]int32{7}, 150)}}
			trainee.Draw(batch, random)
			return objective.Write(batch)
		},
	}, train.Defaults(1))
	must(t, err)
	p, err := trainer.Step(t.Context())
	must(t, err)
	t.Logf("loss %.3f, gradient norm %.3f; the back end held at most %.2f GB", p.Loss, p.GradientNorm, float64(backend.PeakMemory())/1e9)
	if backend.PeakMemory() > 6e9 || p.GradientNorm == 0 {
		t.Fail()
	}
}
