package cpu

import (
	"math"

	"github.com/syrinx/syrinx/graph"
)

// blockValues is few enough to stay in the cache for an epilogue.
const blockValues = 16 << 10

// byRows runs an operation that computes whole rows.
func (b *Backend) byRows(s *graph.Step, compute func(*graph.Step, tile)) {
	blocks := rowBlocks(s.Out, blockValues/s.Out.Channels, 1)
	b.pool.each(len(blocks), func(_ *worker, task int) {
		compute(s, blocks[task])
		b.finish(s, blocks[task])
	})
}

func (b *Backend) copyRows(s *graph.Step, t tile) {
	b.ramp(at(s.Out, t.item, t.row), s.Out.RowStride, at(s.In[0], t.item, t.row), s.In[0].RowStride, t.rows, t.columns, 1, 1)
}

func (b *Backend) unfoldRows(s *graph.Step, t tile, op graph.Unfold) {
	for done := 0; done < t.rows; {
		row := t.row + done
		rows := min(op.Factor-row%op.Factor, t.rows-done)
		from := at(s.In[0], t.item, row/op.Factor)[row%op.Factor*t.columns:]
		b.ramp(at(s.Out, t.item, row), s.Out.RowStride, from, t.columns, rows, t.columns, 1, 1)
		done += rows
	}
}

func gatherRows(s *graph.Step, t tile) {
	m := s.Matrix.(*matrix)
	for row := t.row; row < t.row+t.rows; row++ {
		entry := int(int32(math.Float32bits(at(s.In[0], t.item, row)[0])))
		entry = min(max(entry, 0), m.Outputs-1)
		panel, out := m.panel(entry/m.Width), at(s.Out, t.item, row)[:t.columns]
		for channel := range out {
			out[channel] = m.Value(panel, channel, entry%m.Width)
		}
	}
}

func (b *Backend) depthwiseRows(s *graph.Step, t tile, op graph.Depthwise) {
	x, kernel := s.In[0], s.In[1]
	taps, length := kernel.Axis.Capacity(), x.Axis.Length(t.item)
	clearTile(s.Out, t)
	for tap := range taps {
		shift := (tap - taps/2) * (op.Skip + 1)
		first, end := max(t.row, -shift), min(t.row+t.rows, length-shift)
		if first < end {
			b.addProduct(at(s.Out, t.item, first), s.Out.RowStride,
				at(x, t.item, first+shift), x.RowStride, at(kernel, 0, tap), 0, end-first, t.columns)
		}
	}
}

func (b *Backend) normalizeRows(s *graph.Step, t tile, norm graph.Norm) {
	for row := t.row; row < t.row+t.rows; row++ {
		x := at(s.In[0], t.item, row)[:t.columns]
		centre, scale := b.normScale(x, norm)
		b.standardize(at(s.Out, t.item, row), x, len(x), centre, scale)
	}
}

func (b *Backend) normScale(x []float32, norm graph.Norm) (centre, scale float32) {
	count := float32(len(x))
	sum, squares := b.exactMoments(x, 0)
	switch norm.Kind {
	case graph.MeanNorm:
		return 0, 1 / (sum/count + norm.Epsilon)
	case graph.LayerNorm:
		// A second pass, because E[x²] − mean² cancels when the mean is large.
		centre = sum / count
		_, squares = b.exactMoments(x, centre)
	}
	return centre, float32(1 / math.Sqrt(float64(squares/count+norm.Epsilon)))
}

// exactMoments is moments for a row that may end within a vector.
func (b *Backend) exactMoments(x []float32, centre float32) (sum, squares float32) {
	whole := len(x) - len(x)%b.lanes
	sum, squares = portable.moments(x[whole:], len(x)-whole, centre)
	if whole == 0 {
		return sum, squares
	}
	wholeSum, wholeSquares := b.moments(x, whole, centre)
	return sum + wholeSum, squares + wholeSquares
}

func (b *Backend) magnitudeRow(s *graph.Step, t tile) {
	x, out := s.In[0], at(s.Out, t.item, 0)[:t.columns]
	clear(out)
	rows := at(x, t.item, 0)
	b.addProduct(out, 0, rows, x.RowStride, rows, x.RowStride, x.Axis.Length(t.item), t.columns)
	for i, squares := range out {
		out[i] = float32(math.Sqrt(float64(squares)))
	}
}

func extrapolateRows(s *graph.Step, t tile) {
	strength := at(s.In[2], t.item, 0)[0]
	for row := t.row; row < t.row+t.rows; row++ {
		out, from := at(s.Out, t.item, row), at(s.In[1], t.item, row)
		for i, x := range at(s.In[0], t.item, row)[:t.columns] {
			out[i] = x + strength*(x-from[i])
		}
	}
}
