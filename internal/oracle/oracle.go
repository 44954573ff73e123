// Package oracle is a back end that follows each operation's definition in
// float64, as plainly as possible. Tests check the real kernels against it.
package oracle

import (
	"context"

	"github.com/x448/float16"

	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/internal/quant"
)

// Backend implements [graph.Backend].
type Backend struct{}

// RowStride implements [graph.Backend].
func (Backend) RowStride(channels int) int {
	return (channels + graph.Alignment - 1) / graph.Alignment * graph.Alignment
}

// buffer keeps what the host wrote beside the wide values, for the sake of integers.
type buffer struct {
	values  []float64
	written []float32
}

// NewBuffer implements [graph.Backend].
func (Backend) NewBuffer(values int) (graph.Buffer, error) {
	return &buffer{make([]float64, values), make([]float32, values)}, nil
}

func (*buffer) Release() {}

func (b *buffer) Write(offset int, values []float32) error {
	copy(b.written[offset:], values)
	for i, value := range values {
		b.values[offset+i] = float64(value)
	}
	return nil
}

func (b *buffer) Read(offset int, dst []float32) error {
	for i := range dst {
		dst[i] = float32(b.values[offset+i])
	}
	return nil
}

type matrix struct {
	graph.Matrix
	values []float32
}

func (*matrix) Release() {}

// NewMatrix implements [graph.Backend]. It rounds as the storage type would.
func (Backend) NewMatrix(_ context.Context, m graph.Matrix) (graph.Resource, error) {
	values := make([]float32, m.Groups*m.Outputs*m.Inputs*m.Taps)
	if err := m.Source.ReadAt(values, 0); err != nil {
		return nil, err
	}
	if _, ready := m.Source.(graph.QuantizedSource); m.Precision.Quantized() && !ready {
		codes, scales := make([]int8, len(values)), make([]float32, len(values)/m.Group)
		quant.Quantize(codes, scales, values, m.Storage)
		for i, code := range codes {
			values[i] = float32(code) * scales[i/m.Group]
		}
	}
	if m.Precision == graph.F16 {
		for i, value := range values {
			values[i] = float16.Fromfloat32(value).Float32()
		}
	}
	return &matrix{m, values}, nil
}

type executable []graph.Step

// Compile implements [graph.Backend].
func (Backend) Compile(steps []graph.Step) (graph.Executable, error) { return executable(steps), nil }

func (executable) Release() {}

func (steps executable) Run(context.Context) error {
	for _, s := range steps {
		for item := range s.Out.Items {
			for t, out := range computeItem(s, item) {
				for _, stage := range s.Epilogue {
					apply(stage, item, t, out)
				}
				copy(row(s.Out, item, t), out)
			}
		}
	}
	return nil
}

func computeItem(s graph.Step, item int) [][]float64 {
	rows := make([][]float64, s.Out.Axis.Length(item))
	for t := range rows {
		rows[t] = make([]float64, s.Out.Channels)
	}
	if op, ok := s.Op.(graph.AttentionGradient); ok {
		attentionGradient(s, op.Of, item, rows)
		return rows
	}
	for t, out := range rows {
		compute(s, item, t, out)
	}
	return rows
}

func row(o graph.Operand, item, t int) []float64 {
	return o.Buffer.(*buffer).values[o.Index(item, t):][:o.Channels]
}
