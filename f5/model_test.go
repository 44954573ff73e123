package f5

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/syrinx/syrinx/cpu"
	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/internal/noise"
	"github.com/syrinx/syrinx/internal/oracle"
)

func request(frames int, guidance float64) Request {
	random := noise.New(1)
	return Request{
		Reference: random.Normal(5 * 100),
		Tokens:    []int32{3, 1, 4, 1, 5},
		Noise:     random.Normal(frames * 100),
		Sampler:   Sampler{Steps: 2, Guidance: guidance, Sway: -1},
	}
}

func TestEarlierChunksLeaveNoTrace(t *testing.T) {
	backend := cpu.New(0)
	t.Cleanup(backend.Close)
	m := loadTiny(t, backend)
	first, err := m.Generate(t.Context(), request(40, 2))
	must(t, err)

	ctx, cancel := context.WithCancel(t.Context())
	interrupted := request(300, 2)
	interrupted.Progress = func(done int) {
		if done == 1 {
			cancel()
		}
	}
	_, err = m.Generate(t.Context(), request(50, 0))
	must(t, err)
	if _, err := m.Generate(ctx, interrupted); !errors.Is(err, context.Canceled) {
		t.Fatalf("a cancelled chunk returned %v", err)
	}

	again, err := m.Generate(t.Context(), request(40, 2))
	must(t, err)
	if !slices.Equal(first, again) {
		t.Error("the same request gave another mel after longer and unguided ones")
	}
}

func TestChunksOfABatchDoNotAffectEachOther(t *testing.T) {
	backend := cpu.New(0)
	t.Cleanup(backend.Close)
	for name, m := range map[string]*Model{"DiT": loadTiny(t, backend), "UNetT": load(t, backend, backbones+"/E2TTS_Small/model.safetensors", configOf("v0"))} {
		for _, guidance := range []float64{2, 0} {
			batch := []Request{request(33, guidance), request(70, guidance), request(9, guidance), request(41, guidance)}
			batch[1].Tokens, batch[2].Reference = []int32{9, 2, 6}, batch[2].Reference[200:]
			batch[3].Regenerate = []bool{false, true, true, false, false}
			mels, err := m.GenerateBatch(t.Context(), batch)
			must(t, err)
			for i, r := range batch {
				solo, err := m.Generate(t.Context(), r)
				must(t, err)
				if !slices.Equal(mels[i], solo) {
					t.Errorf("%s with guidance %g: chunk %d differs from its solo run", name, guidance, i)
				}
			}
		}
		for want, batch := range map[string][]Request{"same sampler": {request(9, 2), request(9, 3)}, "not 33": make([]Request, MaxBatch+1), "not 0": nil} {
			if _, err := m.GenerateBatch(t.Context(), batch); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want an error with %q", err, want)
			}
		}
	}
}

func TestBadRequestsAreRefused(t *testing.T) {
	m := loadTiny(t, oracle.Backend{})
	for want, spoil := range map[string]func(*Request){
		"whole frames":        func(r *Request) { r.Noise = r.Noise[1:] },
		"1 to 8192":           func(r *Request) { r.Noise = make([]float32, (MaxFrames+1)*100) },
		"cannot hold":         func(r *Request) { r.Tokens = make([]int32, 21) },
		"3 frames are marked": func(r *Request) { r.Regenerate = make([]bool, 3) },
		"token 95":            func(r *Request) { r.Tokens[0] = 95 },
		"token -1":            func(r *Request) { r.Tokens[0] = -1 },
		"steps must":          func(r *Request) { r.Sampler.Steps = 0 },
		"guidance":            func(r *Request) { r.Sampler.Guidance = math.NaN() },
		"sway must":           func(r *Request) { r.Sampler.Sway = -1.5 },
		"4 frames cannot":     func(r *Request) { r.Noise, r.Tokens = r.Noise[:400], nil },
	} {
		r := request(20, 2)
		spoil(&r)
		if _, err := m.Generate(t.Context(), r); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestForeignCheckpointsAreRefused(t *testing.T) {
	_, err := Load(t.Context(), oracle.Backend{}, openTiny(t, "vocos/pytorch_model.bin"), Config{})
	if err == nil || !strings.Contains(err.Error(), "pytorch_model.bin is not an F5-TTS model") {
		t.Errorf("a vocoder gave %v", err)
	}
	_, err = Load(t.Context(), oracle.Backend{}, openTiny(t, "model.safetensors"), Config{NoEMA: true})
	if err == nil || !strings.Contains(err.Error(), "only EMA") {
		t.Errorf("asking for weights that were pruned away gave %v", err)
	}
}

// census counts what a model asks of a back end, and computes nothing.
type census struct {
	graph.Backend
	matrixBytes int
	steps       []int
}

type nothing struct{ graph.Buffer }

func (nothing) Release()                   {}
func (nothing) Write(int, []float32) error { return nil }
func (nothing) Run(context.Context) error  { return nil }

func (c *census) NewBuffer(int) (graph.Buffer, error) { return nothing{}, nil }

func (c *census) NewMatrix(_ context.Context, m graph.Matrix) (graph.Resource, error) {
	c.matrixBytes += m.Groups * m.Outputs * m.Inputs * m.Taps * m.Precision.Bits() / 8
	return nothing{}, nil
}

func (c *census) Compile(steps []graph.Step) (graph.Executable, error) {
	c.steps = append(c.steps, len(steps))
	return nothing{}, nil
}

func TestBaseModelIsFusedAndLeavesModulationOffTheDevice(t *testing.T) {
	c := &census{Backend: oracle.Backend{}}
	m, err := Seeded(t.Context(), c, graph.F16)
	must(t, err)
	defer m.Close()
	// Three steps embed the input and four finish; a block is two norms, four products and attention.
	if got, want := slices.Max(c.steps), 3+22*7+4; got != want {
		t.Errorf("an evaluation takes %d steps, want %d", got, want)
	}
	// The published model has 337 M parameters, of which 141 M make the modulation.
	if millions := c.matrixBytes / 2 / 1e6; millions != 194 {
		t.Errorf("%d M weights stay on the device, want 194 M", millions)
	}
}
