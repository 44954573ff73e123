package gpu

import (
	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/internal/pack"
)

// outerProduct transposes one input and packs the other. Its result is often too
// small to fill a device, so the rows that it sums over are cut into slices,
// which the product takes for the groups of a convolution.
func (b *Backend) outerProduct(s graph.Step, op graph.Outer, w *workspace) ([]pass, error) {
	const tileRows = 64 // about what a workgroup takes
	rows, outputs := s.In[0].Channels, 4*quadsOf(s.Out.Channels)
	cut := &slicing{axis: s.In[0].Axis, items: op.Items}
	cut.slices = b.sizing.slicesFor(op.Items*cut.axis.Capacity(), pack.CeilDiv(rows, tileRows)*pack.CeilDiv(outputs, panelWidth))
	layout := scratchLayout(cut.slices, outputs, cut.fullDepth())
	left, right := table{Operand: s.In[0], items: op.Items, slicing: cut}, table{Operand: s.In[1], items: op.Items, slicing: cut}

	transposed := w.tensor(transposedScratch, 1, w.filled(4*quadsOf(rows)), cut.slices*cut.fullDepth())
	blocks := transposed
	blocks.Axis = w.filled(transposed.Channels / 4)
	passes := []pass{left.arranging("transpose", &matrix{layout, []shard{{}}}, blocks, quadsOf(rows))}

	product := s
	product.In = []graph.Operand{transposed}
	var last []pass
	if cut.slices > 1 {
		product.Epilogue, product.Out = nil, w.tensor(partialScratch, 1, w.filled(rows), cut.slices*outputs)
		partial := product.Out
		partial.Items, partial.ItemStride = cut.slices, outputs
		last = append(last, sumSlices(s, partial))
	}
	products, err := b.packAndMultiply(product, right, layout, w)
	return append(append(passes, products...), last...), err
}

// A slicing deals the rows of some items out to equal slices. It goes by the
// longest item, so that the work follows the lengths and not the capacity.
type slicing struct {
	axis          *graph.Axis
	items, slices int
}

func (c *slicing) depthAt(rows int) int {
	return pack.RoundUp(pack.CeilDiv(rows*c.items, c.slices), stagedInputs)
}

func (c *slicing) fullDepth() int { return c.depthAt(c.axis.Capacity()) }

// depth returns the rows of a slice at the present lengths.
func (c *slicing) depth() int {
	longest := 0
	for item := range c.items {
		longest = max(longest, c.axis.Length(item))
	}
	return c.depthAt(longest)
}

// followSlicing brings the depth of a dispatch's matrix up to date, and reports whether it changed.
func (d *dispatch) followSlicing() bool {
	if d.slicing == nil {
		return false
	}
	quads, before := uint32(d.slicing.depth()/4), d.arguments[panelDepthWord]
	d.arguments[inputQuadsWord], d.arguments[tapQuadsWord], d.arguments[panelDepthWord] = quads, quads, quads
	return quads != before
}
