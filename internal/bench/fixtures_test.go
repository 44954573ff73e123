package bench

import (
	"context"
	"testing"
	"time"

	"github.com/syrinx/syrinx/cpu"
	"github.com/syrinx/syrinx/f5"
	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/internal/device"
	"github.com/syrinx/syrinx/weights"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// tinySuite runs the tiny model on the CPU, which wrap may disguise.
func tinySuite(t *testing.T, o Options, wrap func(*cpu.Backend) device.Backend) *suite {
	o.Progress = func(string) {}
	s, err := newSuite(o)
	must(t, err)
	s.open = func() (device.Backend, error) { return wrap(cpu.New(0)), nil }
	s.language.Vocabulary, s.language.Layers = 256, 1
	file, err := weights.Open("../../testdata/tiny/model.safetensors")
	must(t, err)
	t.Cleanup(func() { must(t, file.Close()) })
	s.load = func(ctx context.Context, backend graph.Backend, precision graph.Precision) (*f5.Model, error) {
		return f5.Load(ctx, backend, file, f5.Config{Precision: precision})
	}
	return s
}

func plain(b *cpu.Backend) device.Backend { return b }

func tinyModel(t *testing.T) (*suite, *watcher, *f5.Model) {
	s := tinySuite(t, Options{}, plain)
	backend, err := s.open()
	must(t, err)
	t.Cleanup(backend.Close)
	watched := watch(backend)
	model, err := s.load(t.Context(), watched, graph.F16)
	must(t, err)
	t.Cleanup(model.Close)
	return s, watched, model
}

// ticking returns a clock that advances by each of the seconds in turn.
func ticking(seconds ...time.Duration) func() time.Time {
	var clock time.Time
	return func() time.Time {
		clock, seconds = clock.Add(seconds[0]*time.Second), seconds[1:]
		return clock
	}
}

// A simulated device has a clock of its own, which each program advances by its
// arithmetic at a fixed rate. Nothing is computed.
type simulated struct {
	*cpu.Backend
	*simulation
	watcher *watcher
}

type simulation struct {
	flops float64
	clock time.Time
}

func (m *simulation) wrap(b *cpu.Backend) device.Backend { return simulated{b, m, watch(b)} }

func (m *simulation) now() time.Time { return m.clock }

func (d simulated) Ceilings(context.Context) (graph.Ceilings, error) {
	return graph.Ceilings{BytesPerSecond: d.flops, FLOPS: map[graph.Precision]float64{graph.F32: 2 * d.flops}}, nil
}

func (d simulated) NewMatrix(_ context.Context, m graph.Matrix) (graph.Resource, error) {
	token, err := d.NewBuffer(1)
	d.watcher.matrices[token] = m
	return token, err
}

func (d simulated) Compile(steps []graph.Step) (graph.Executable, error) {
	return simulatedProgram{d, steps}, nil
}

type simulatedProgram struct {
	device simulated
	steps  []graph.Step
}

func (simulatedProgram) Release() {}

func (p simulatedProgram) Run(context.Context) error {
	seconds := 1e-4
	for i := range p.steps {
		seconds += p.device.watcher.flops(&p.steps[i]) / p.device.flops
	}
	p.device.clock = p.device.clock.Add(time.Duration(seconds * 1e9))
	return nil
}
