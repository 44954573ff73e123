// Package cpu runs graphs on the processor, with AVX-512, AVX2 or NEON where it
// has them and in portable Go elsewhere.
package cpu

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"time"

	"github.com/klauspost/cpuid/v2"

	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/internal/pack"
)

//go:generate go run -C _generate . -out ../kernels_amd64.s -stubs ../stubs_amd64.go -pkg cpu
//go:generate go run -C _generate ./neon -out ../kernels_arm64.s -stubs ../stubs_arm64.go -pkg cpu

// Backend implements [graph.Measurable]. It is not safe for concurrent use.
type Backend struct {
	*kernels
	pool      *pool
	slabs     slabs
	quantized []float32 // scratch for the inputs of integer products
	partial   []float32 // for attention from few queries
	normed    []float32 // for the inputs of a product that normalises them
	packed    []float32 // and for a tensor that a product takes for its matrix

	record               func(graph.Timing)
	liveBytes, peakBytes int
}

// New returns a back end that uses that many threads, or every core for zero.
func New(threads int) *Backend {
	if threads <= 0 {
		threads = runtime.GOMAXPROCS(0)
	}
	return &Backend{kernels: supportedKernels()[0], pool: newPool(threads)}
}

// Name describes the processor, the instructions in use and the threads.
func (b *Backend) Name() string {
	processor := strings.TrimSpace(cpuid.CPU.BrandName)
	if processor == "" {
		processor = runtime.GOARCH
	}
	threads := "1 thread"
	if b.pool.size() > 1 {
		threads = fmt.Sprintf("%d threads", b.pool.size())
	}
	return fmt.Sprintf("%s (%s, %s)", processor, b.name, threads)
}

// Close stops the threads.
func (b *Backend) Close() { b.pool.close() }

// RowStride implements [graph.Backend]. The spare panel lets kernels work in
// whole vectors and panels at the end of a row, and keeps rows that are a power
// of two long from competing for the same cache sets.
func (b *Backend) RowStride(channels int) int {
	const cacheLine = 16
	return pack.RoundUp(channels, cacheLine) + b.panel
}

// Compile implements [graph.Backend].
func (b *Backend) Compile(steps []graph.Step) (graph.Executable, error) {
	return &executable{b, steps}, nil
}

type executable struct {
	backend *Backend
	steps   []graph.Step
}

func (e *executable) Release() {}

func (e *executable) Run(ctx context.Context) error {
	began := time.Now()
	for i := range e.steps {
		start := time.Since(began)
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := e.backend.run(&e.steps[i]); err != nil {
			return err
		}
		if b := e.backend; b.record != nil {
			b.record(graph.Timing{Step: &e.steps[i], Kernel: b.name, Start: start, Duration: time.Since(began) - start})
		}
	}
	return nil
}

func (b *Backend) run(s *graph.Step) error {
	switch op := s.Op.(type) {
	case graph.MatMul:
		b.matMul(s, op)
	case graph.Attention:
		b.attention(s, op)
	case graph.Top:
		b.top(s)
	case graph.Copy:
		b.byRows(s, b.copyRows)
	case graph.Unfold:
		b.byRows(s, func(s *graph.Step, t tile) { b.unfoldRows(s, t, op) })
	case graph.Gather:
		b.byRows(s, gatherRows)
	case graph.Depthwise:
		b.byRows(s, func(s *graph.Step, t tile) { b.depthwiseRows(s, t, op) })
	case graph.Norm:
		b.byRows(s, func(s *graph.Step, t tile) { b.normalizeRows(s, t, op) })
	case graph.Magnitude:
		b.byRows(s, b.magnitudeRow)
	case graph.Extrapolate:
		b.byRows(s, extrapolateRows)
	default:
		return b.runOnTensors(s)
	}
	return nil
}
