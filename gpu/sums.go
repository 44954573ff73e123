package gpu

import (
	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/internal/pack"
)

// sumRows takes two passes if one would leave the device idle. There are no
// atomics, so the order of a sum is always the same.
func (z sizing) sumRows(s graph.Step, op graph.SumRows, w *workspace) []pass {
	if s.Out.Axis == s.In[0].Axis {
		return []pass{sumItems(s, op.Items)}
	}
	whole := sumRowsPass(s, op.Items)
	slices := z.slicesFor(whole.sizes["terms"], whole.columns*s.Out.Items)
	if slices == 1 {
		return []pass{whole}
	}
	partial := w.tensor(partialScratch, s.Out.Items, w.filled(slices), s.Out.Channels)
	first := sumRowsPass(graph.Step{In: s.In, Out: partial}, op.Items)
	s.In = []graph.Operand{partial}
	return []pass{first, sumRowsPass(s, s.Out.Items)}
}

func sumRowsPass(s graph.Step, items int) pass {
	const quads, threadsDown = 8, 16
	repeats, source := items/s.Out.Items, s.In[0].Axis
	return pass{s, kernel{
		shader: "sum_rows", parameters: map[string]any{"GroupQuads": quads, "Slices": threadsDown, "Weighted": len(s.In) > 1},
		sizes:   map[string]int{"repeats": repeats, "terms": repeats * source.Capacity()},
		columns: pack.CeilDiv(s.Out.Channels, 4*quads), groupRows: 1,
		source: source, sourceFLOPs: valueFLOPs * float64(len(s.In)*repeats*s.Out.Channels) / float64(s.Out.Axis.Capacity()),
	}.fixed()}
}

// sumItems adds each of that many items to one of the result, row by row.
func sumItems(s graph.Step, items int) pass {
	k := elementwise(s, "sum_items")
	k.parameters["Weighted"], k.sizes, k.source = len(s.In) > 1, map[string]int{"items": items}, s.In[0].Axis
	k.rowFLOPs = valueFLOPs * float64((len(s.In)*items/s.Out.Items+1)*s.Out.Channels)
	return pass{s, k.fixed()}
}

// sumSlices finishes a step whose sum has been left as the items of a tensor.
func sumSlices(s graph.Step, partial graph.Operand) pass {
	return sumItems(graph.Step{In: []graph.Operand{partial}, Epilogue: s.Epilogue, Out: s.Out}, partial.Items)
}

func (z sizing) scatter(s graph.Step, op graph.Scatter, w *workspace) []pass {
	const threads = 64
	entries, terms := s.Out.Axis.Capacity(), op.Items*s.In[0].Axis.Capacity()
	columns := pack.CeilDiv(s.Out.Channels, 4*threads)
	slices := z.slicesFor(terms, entries*columns)
	// Every entry reads all the integers, and one entry each row.
	termFLOPs := valueFLOPs * (float64(columns) + float64(s.Out.Channels)/float64(entries))
	k := kernel{
		shader: "scatter", parameters: map[string]any{"Threads": threads},
		sizes:   map[string]int{"items": op.Items, "entries": entries, "span": pack.CeilDiv(terms, slices)},
		columns: columns, groupRows: 1, rowFLOPs: valueFLOPs * float64(s.Out.Channels),
		source: s.In[0].Axis, sourceFLOPs: termFLOPs * float64(op.Items) / float64(slices),
	}.fixed()
	if slices == 1 {
		return []pass{{s, k}}
	}
	partial := w.tensor(partialScratch, slices, w.filled(entries), s.Out.Channels)
	return []pass{{graph.Step{Op: op, In: s.In, Out: partial}, k}, sumSlices(s, partial)}
}
