package syrinx

import (
	"context"
	"fmt"
	"runtime"
	"testing"

	"github.com/syrinx/syrinx/cpu"
	"github.com/syrinx/syrinx/f5"
	"github.com/syrinx/syrinx/gpu"
	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/internal/device"
)

// A meteredBackend counts what an engine asks of its device.
type meteredBackend struct {
	device.Backend
	programs, widest int // alive; the most items in any step
	bufferLimit      int
	lost             bool
	onMatrix         func()
}

type meteredProgram struct {
	graph.Executable
	backend *meteredBackend
}

func (p meteredProgram) Release() {
	p.backend.programs--
	p.Executable.Release()
}

func (p meteredProgram) Run(ctx context.Context) error {
	if p.backend.lost {
		return fmt.Errorf("running: %w", gpu.ErrDeviceLost)
	}
	return p.Executable.Run(ctx)
}

func (b *meteredBackend) Compile(steps []graph.Step) (graph.Executable, error) {
	executable, err := b.Backend.Compile(steps)
	if err != nil {
		return nil, err
	}
	b.programs++
	for _, s := range steps {
		b.widest = max(b.widest, s.Out.Items)
	}
	return meteredProgram{executable, b}, nil
}

func (b *meteredBackend) NewBuffer(values int) (graph.Buffer, error) {
	if b.bufferLimit > 0 && values > b.bufferLimit {
		return nil, fmt.Errorf("allocating: %w", gpu.ErrOutOfMemory)
	}
	return b.Backend.NewBuffer(values)
}

func (b *meteredBackend) NewMatrix(ctx context.Context, m graph.Matrix) (graph.Resource, error) {
	if b.onMatrix != nil {
		b.onMatrix()
	}
	return b.Backend.NewMatrix(ctx, m)
}

// openMetered returns an engine that has loaded nothing, and batches as on a GPU. The default device is the CPU.
func openMetered(t *testing.T, o Options) (*Engine, *meteredBackend) {
	t.Helper()
	o.Notify = func(string) {}
	parts, err := o.locate()
	check(t, err)
	backend := &meteredBackend{}
	if o.Device == "gpu" {
		backend.Backend, err = gpu.Open(0)
		check(t, err)
	} else {
		backend.Backend = cpu.New(0)
	}
	engine := newEngine(o, backend, graph.F32, parts)
	engine.batchFrames.Store(f5.MaxFrames)
	t.Cleanup(func() { check(t, engine.Close()) })
	return engine, backend
}

func heapBytes() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}
