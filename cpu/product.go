package cpu

import (
	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/internal/pack"
)

// diagonal returns scale times the identity, as a panel. Multiplying by it
// transposes rows, and waits on memory less than a loop of moves would.
func (b *Backend) diagonal(scratch []float32, scale float32) []float32 {
	panel := scratch[:b.panel*b.panel]
	clear(panel)
	for lane := range b.panel {
		panel[lane*b.panel+lane] = scale
	}
	return panel
}

// product packs the table into a matrix, which the tuned kernel then multiplies by.
func (b *Backend) product(s *graph.Step, op graph.Product) {
	table := s.In[1]
	shape := graph.Matrix{Groups: 1, Taps: 1, Inputs: s.In[0].Channels, Outputs: s.Out.Channels, Storage: graph.Storage{Precision: graph.F32}}
	m := &matrix{Layout: pack.Layout{Matrix: shape, Width: b.panel, InputMultiple: 1}}
	m.bytes = pack.Cast[byte](aligned(&b.packed, m.Panels()*m.Inputs*b.panel))
	b.pool.each(m.Panels(), func(w *worker, panel int) {
		dst, first := pack.Cast[float32](m.panel(panel)), panel*b.panel
		if op.Transposed {
			identity := b.diagonal(aligned(&w.weights, b.panel*b.panel), 1)
			b.gemm(dst, b.panel, at(table, 0, first), 1, table.RowStride, identity, m.Inputs, min(b.panel, m.Outputs-first), false)
		} else {
			b.ramp(dst, b.panel, at(table, 0, 0)[first:], table.RowStride, m.Inputs, b.panel, 1, 1)
		}
	})
	b.matMul(&graph.Step{Op: graph.MatMul{}, In: s.In[:1], Matrix: m, Epilogue: s.Epilogue, Out: s.Out}, graph.MatMul{})
}

// The depth of an outer product is all the rows of a batch. It is taken a slab
// at a time, of a size that does not depend on the number of threads.
const (
	slabRows     = 256
	outerRows    = 96  // of a task's result
	outerColumns = 512 // at most
)

func (b *Backend) outer(s *graph.Step, op graph.Outer) {
	right, panels := s.In[1], pack.CeilDiv(s.Out.Channels, b.panel)
	slabs := inputBlocks(right, op.Items, slabRows)
	starts := make([]int, len(slabs)+1)
	for i, slab := range slabs {
		starts[i+1] = starts[i] + panels*slab.rows*b.panel
	}
	packed := aligned(&b.packed, starts[len(slabs)])
	panelOf := func(slab, panel int) []float32 { return packed[starts[slab]+panel*slabs[slab].rows*b.panel:] }
	b.pool.each(len(slabs), func(_ *worker, i int) {
		for panel := range panels {
			from := at(right, slabs[i].item, slabs[i].row)[panel*b.panel:]
			b.ramp(panelOf(i, panel), b.panel, from, right.RowStride, slabs[i].rows, b.panel, 1, 1)
		}
	})

	const leastTasksPerThread = 4
	blocks := rowBlocks(s.Out, outerRows, b.tileRows)
	runs := min(max(pack.CeilDiv(leastTasksPerThread*b.pool.size(), len(blocks)), pack.CeilDiv(s.Out.Channels, outerColumns)), panels)
	b.pool.each(len(blocks)*runs, func(w *worker, task int) {
		t, run := blocks[task%len(blocks)], task/len(blocks)
		first, end := panels*run/runs, panels*(run+1)/runs
		for i, slab := range slabs {
			tiles := b.packColumns(w, s.In[0], slab, t.row, t.rows)
			for panel := first; panel < end; panel++ {
				out, weights := at(s.Out, 0, t.row)[panel*b.panel:], panelOf(i, panel)
				for row := 0; row < t.rows; row += b.tileRows {
					b.gemm(out[row*s.Out.RowStride:], s.Out.RowStride, tiles[row*slab.rows:], 1, b.tileRows, weights, min(b.tileRows, t.rows-row), slab.rows, i > 0)
				}
			}
		}
		t.column, t.columns = first*b.panel, min(end*b.panel, s.Out.Channels)-first*b.panel
		b.finish(s, t)
	})
}

// packColumns lays some of a slab's columns out as [tile][row][tileRows], which gemm reads in order.
func (b *Backend) packColumns(w *worker, x graph.Operand, slab tile, first, count int) []float32 {
	tiles := aligned(&w.inputs, pack.RoundUp(count, b.tileRows)*slab.rows+b.lanes)
	for column := 0; column < count; column += b.tileRows {
		b.ramp(tiles[column*slab.rows:], b.tileRows, at(x, slab.item, slab.row)[first+column:], x.RowStride, slab.rows, min(b.tileRows, count-column), 1, 1)
	}
	return tiles
}
