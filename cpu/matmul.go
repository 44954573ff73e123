package cpu

import (
	"runtime"

	"github.com/klauspost/cpuid/v2"

	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/internal/half"
	"github.com/syrinx/syrinx/internal/pack"
)

const (
	// tasksPerThread evens out the threads' finishing times.
	tasksPerThread = 8
	// taskColumns bounds a task's output, which the epilogue wants in the cache.
	taskColumns   = 256
	maxTaskRows   = 192
	fewRowColumns = 1024
)

// inputBlockBytes is the share of the L2 cache given to a task's input rows,
// which every panel of weights reads again.
var inputBlockBytes = min(max(levelTwoBytes(), 256<<10), 2<<20) / 2

func levelTwoBytes() int {
	if runtime.GOARCH == "arm64" && cpuid.CPU.Cache.L2 <= 0 {
		return 1 << 20 // only macOS tells, and this is usual on servers
	}
	return cpuid.CPU.Cache.L2
}

// matMul gives each task a block of rows and a run of panels. Inputs are read
// where they lie, and sums stay in registers for the whole depth.
func (b *Backend) matMul(s *graph.Step, op graph.MatMul) {
	if op.Normalize {
		s = b.withNormedInputs(s, op)
	}
	m := s.Matrix.(*matrix)
	rowBytes, unit := 4*m.Inputs, (op.Skip+1)*b.tileRows
	multiply := func(w *worker, t tile, first, end int) { b.multiplyFloats(w, s, op, t, first, end) }
	if m.Precision.Quantized() {
		q := b.quantizeInputs(s, m)
		rowBytes, multiply = q.row, func(_ *worker, t tile, first, end int) { b.multiplyIntegers(s, q, t, first, end) }
	}
	if m.strides > 0 {
		rowBytes, unit = rowBytes*points/stride, unit*stride
		multiply = func(w *worker, t tile, first, end int) { b.multiplyAtPoints(w, s, op, t, first, end) }
	}
	blocks, span := b.splitProduct(s.Out, m.Layout, rowBytes, unit)
	runs := pack.CeilDiv(m.Panels(), span)
	b.pool.each(len(blocks)*runs, func(w *worker, task int) {
		t, first := blocks[task/runs], task%runs*span
		end := min(first+span, m.Panels())
		multiply(w, t, first, end)
		t.column, t.columns = m.column(first), m.column(end)-m.column(first)
		b.finish(s, t)
	})
}

// withNormedInputs returns the step with its few rows of input normalised.
func (b *Backend) withNormedInputs(s *graph.Step, op graph.MatMul) *graph.Step {
	stride, rows := b.RowStride(s.In[0].Channels), s.Out.Axis.Capacity()
	scratch := &buffer{memory{bytes: pack.Cast[byte](aligned(&b.normed, s.Out.Items*rows*stride))}}
	normed := graph.Operand{Buffer: scratch, RowStride: stride, ItemStride: rows * stride, Items: s.Out.Items, Channels: s.In[0].Channels, Axis: s.Out.Axis}
	norm := graph.Step{In: s.In, Epilogue: []graph.Stage{{Kind: graph.Multiply, Operand: s.In[1]}}, Out: normed}
	for item := range normed.Items {
		t := tile{item: item, rows: normed.Axis.Length(item), columns: normed.Channels}
		b.normalizeRows(&norm, t, graph.Norm{Kind: graph.RMSNorm, Epsilon: op.Epsilon})
		b.finish(&norm, t)
	}
	product := *s
	product.In = []graph.Operand{normed}
	return &product
}

// splitProduct returns the blocks of rows, in multiples of unit, and how many panels a task takes.
func (b *Backend) splitProduct(out graph.Operand, m pack.Layout, rowBytes, unit int) (blocks []tile, span int) {
	const leastTiles = 4 // over which a panel's trip from memory is spread
	limit := min(max(inputBlockBytes/rowBytes, leastTiles*b.tileRows), maxTaskRows)
	blocks = rowBlocks(out, max(limit, 2*unit), unit)
	if m.Groups > 1 && m.Outputs%b.panel != 0 {
		// Each group's last panel spills into the next group, so they run in order.
		return blocks, m.Panels()
	}
	if len(blocks) == 1 && blocks[0].rows <= graph.FewRows {
		// Memory is the limit, and is read fastest in long runs. Two for each thread still let a fast core help a slow one.
		return blocks, min(pack.CeilDiv(m.Panels(), 2*b.pool.size()), fewRowColumns/b.panel)
	}
	return blocks, min(max(len(blocks)*m.Panels()/(tasksPerThread*b.pool.size()), 1), taskColumns/b.panel)
}

func (b *Backend) multiplyFloats(w *worker, s *graph.Step, op graph.MatMul, t tile, first, end int) {
	m := s.Matrix.(*matrix)
	var phases []phase
	for panel := first; panel < end; panel++ {
		if panel == first || panel%m.GroupPanels() == 0 {
			phases = b.groupInputs(w, s.In[0], op, m, t, panel/m.GroupPanels())
		}
		weights, narrow := m.panel(panel), m.Precision == graph.F16
		if narrow && (b.gemmHalf == nil || b.widenAbove > 0 && t.rows > b.widenAbove) {
			wide := aligned(&w.weights, m.Depth()*m.Width)
			half.Widen(wide, pack.Cast[uint16](weights))
			weights, narrow = pack.Cast[byte](wide), false
		}
		for i, p := range phases {
			c, cRow := at(s.Out, t.item, t.row+i)[m.column(panel):], len(phases)*s.Out.RowStride
			if narrow {
				b.gemmHalf(c, cRow, p.values, p.stride, 1, pack.Cast[uint16](weights), p.rows, m.Depth(), false)
			} else {
				b.gemm(c, cRow, p.values, p.stride, 1, pack.Cast[float32](weights), p.rows, m.Depth(), false)
			}
		}
	}
}
