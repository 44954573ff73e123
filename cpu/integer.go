package cpu

import (
	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/internal/pack"
)

// groupOverhead is the bytes that a group of quantised inputs has beside its codes.
const groupOverhead = 8

// quantizedInputs is a step's input as the left operand of an integer product.
type quantizedInputs struct {
	bytes      []byte
	row, items int // strides
}

func (q quantizedInputs) at(t tile) []byte { return q.bytes[t.item*q.items+t.row*q.row:] }

// quantizeInputs rounds each group of the input to int8, once for all panels.
func (b *Backend) quantizeInputs(s *graph.Step, m *matrix) quantizedInputs {
	groups := m.Inputs / m.Group
	q := quantizedInputs{row: groups * (m.Group + groupOverhead)}
	q.items = q.row * s.Out.Axis.Capacity()
	q.bytes = pack.Cast[byte](aligned(&b.quantized, q.items*s.Out.Items/4))
	blocks := rowBlocks(s.Out, blockValues/m.Inputs, 1)
	b.pool.each(len(blocks), func(_ *worker, task int) {
		t := blocks[task]
		for row := range t.rows {
			b.quantize(q.at(t)[row*q.row:], at(s.In[0], t.item, t.row+row), groups, m.Group, int32(m.CodeBias()))
		}
	})
	return q
}

func (b *Backend) multiplyIntegers(s *graph.Step, q quantizedInputs, t tile, first, end int) {
	m, gemm := s.Matrix.(*matrix), b.gemmInt8
	if m.Precision == graph.Int4 {
		gemm = b.gemmInt4
	}
	// A quantised matrix has one group of outputs, so its panels are evenly spaced.
	out, inputs, size, groups := at(s.Out, t.item, t.row), q.at(t), m.PanelBytes(), m.Inputs/m.Group
	for panel := first; panel < end; panel++ {
		gemm(out[panel*m.Width:], s.Out.RowStride, inputs, q.row, m.bytes[panel*size:][:size], t.rows, groups, m.Group)
	}
}
