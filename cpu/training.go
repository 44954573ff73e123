package cpu

import (
	"fmt"

	"github.com/syrinx/syrinx/graph"
)

// runOnTensors is run for the operations of gradients, losses, routing and the optimiser.
func (b *Backend) runOnTensors(s *graph.Step) error {
	switch op := s.Op.(type) {
	case graph.Product:
		b.product(s, op)
	case graph.Outer:
		b.outer(s, op)
	case graph.AttentionGradient:
		b.attentionGradient(s, op.Of)
	case graph.Lookup:
		b.eachRow(s, func(r rowTask) { copy(r.out, at(s.In[1], 0, entryOf(s.In[1], r.integer(0)))) })
	case graph.Scatter:
		b.scatter(s, op)
	case graph.Assemble:
		b.byRows(s, func(s *graph.Step, t tile) { b.assembleRows(s, t, &op) })
	case graph.Spread:
		b.eachRow(s, func(r rowTask) { spreadRow(r, op) })
	case graph.Collect:
		b.eachRow(s, func(r rowTask) { collectRow(r, op) })
	case graph.SumRows:
		b.sumRows(s, op)
	case graph.SumChannels:
		b.eachRow(s, b.sumChannels)
	case graph.Softmax:
		b.eachRow(s, func(r rowTask) { b.probabilities(r.out, r.in(0), 1) })
	case graph.CrossEntropy:
		b.eachRow(s, b.crossEntropy)
	case graph.CrossEntropyGradient:
		b.eachRow(s, b.crossEntropyGradient)
	case graph.Choose:
		b.eachRow(s, func(r rowTask) { choose(r.out, r.in(0), op.Count) })
	case graph.FakeQuantize:
		b.eachRow(s, func(r rowTask) { b.fakeQuantize(r.out, r.in(0), op) })
	case graph.NormGradient:
		b.eachRow(s, func(r rowTask) { b.normGradient(r, graph.Norm(op)) })
	case graph.Update:
		b.byRows(s, func(s *graph.Step, t tile) { b.updateRows(s, t, op) })
	default:
		return fmt.Errorf("the CPU back end has no kernel for %T", op)
	}
	return nil
}

func (b *Backend) updateRows(s *graph.Step, t tile, op graph.Update) {
	f, x, y := at(s.In[0], 0, 0), at(s.Out, t.item, t.row), at(s.In[1], t.item, t.row)
	if f[0] == 0 {
		clearTile(s.Out, t)
	}
	switch op.Kind {
	case graph.Blend:
		b.blend(x, s.Out.RowStride, y, s.In[1].RowStride, t.rows, t.columns, f[0], f[1])
	case graph.BlendSquares:
		b.blendSquares(x, s.Out.RowStride, y, s.In[1].RowStride, t.rows, t.columns, f[0], f[1])
	case graph.Descend:
		b.descend(x, s.Out.RowStride, y, s.In[1].RowStride, at(s.In[2], t.item, t.row), s.In[2].RowStride, t.rows, t.columns, f[0], f[1], f[2])
	}
}

// chain multiplies a tile by the derivative of an activation.
func (b *Backend) chain(x []float32, xRow int, stage graph.Stage, t tile) {
	var kernel binaryKernel
	switch stage.Of {
	case graph.SiLU:
		kernel = b.siluSlope
	case graph.GELU:
		kernel = b.geluSlope
	case graph.GELUTanh:
		kernel = b.geluTanhSlope
	case graph.Mish:
		kernel = b.mishSlope
	case graph.Sigmoid:
		kernel = b.sigmoidSlope
	case graph.Tanh:
		kernel = b.tanhSlope
	case graph.SquaredReLU:
		kernel = b.squaredReLUSlope
	default:
		below := float64(stage.Slope)
		kernel = slope(func(y float64) float64 {
			if y > 0 {
				return 1
			}
			return below
		})
	}
	kernel(x, xRow, at(stage.Operand, t.item, t.row)[t.column:], stage.Operand.RowStride, t.rows, t.columns)
}

func reciprocals(floor float32) unaryKernel {
	return activation(func(x float64) float64 { return 1 / max(x, float64(floor)) })
}
