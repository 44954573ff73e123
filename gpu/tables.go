package gpu

import (
	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/internal/pack"
)

// packedBytes bounds the scratch matrix. A larger table passes through it in shards.
const packedBytes = 64 << 20

// A table is a tensor that a product takes for its matrix.
type table struct {
	graph.Operand
	items int // whose rows in use are interleaved
	// rowPerOutput is false if it has a row for each input.
	rowPerOutput bool
	slicing      *slicing
}

func (b *Backend) tableProduct(s graph.Step, op graph.Product, w *workspace) ([]pass, error) {
	t := table{Operand: s.In[1], items: 1, rowPerOutput: op.Transposed}
	t.Axis = w.filled(t.Axis.Capacity())
	s.In = s.In[:1]
	return b.packAndMultiply(s, t, scratchLayout(1, s.Out.Channels, s.In[0].Channels), w)
}

func scratchLayout(groups, outputs, inputs int) pack.Layout {
	return layoutOf(graph.Matrix{Groups: groups, Outputs: outputs, Inputs: inputs, Taps: 1, Storage: graph.Storage{Precision: graph.F32}})
}

// packAndMultiply makes the step an ordinary product, with the kernel that the tuner chose for those.
func (b *Backend) packAndMultiply(s graph.Step, t table, l pack.Layout, w *workspace) (passes []pass, err error) {
	most := shardPanels(l, min(b.sizing.shardBytes, packedBytes))
	for first := 0; first < l.Panels(); first += most {
		panels := min(most, l.Panels()-first)
		m := &matrix{l, []shard{{w.reserve(packedScratch, panels*l.PanelBytes()/4), first, panels}}}
		s.Op, s.Matrix = graph.MatMul{}, m
		k, err := b.kernelFor(s)
		if err != nil {
			return nil, err
		}
		k.slicing = t.slicing
		passes = append(passes, t.packing(m, w), pass{s, k})
	}
	return passes, nil
}

// packing fills a matrix's one shard.
func (t table) packing(m *matrix, w *workspace) pass {
	panels := m.shards[0].panels
	out := graph.Operand{Buffer: buffer{m.shards[0].buffer}, Items: 1}
	if t.rowPerOutput {
		out.Axis = w.filled(panels * panelQuads)
		return t.arranging("row_per_output", m, out, m.Depth()/4)
	}
	out.Axis = w.filled(panels * m.Depth())
	return t.arranging("row_per_input", m, out, panelQuads)
}

// arranging returns a pass of pack.wgsl with a thread for each of that many quads, in each row of the result's axis.
func (t table) arranging(operation string, m *matrix, out graph.Operand, quads int) pass {
	// A thread that transposes takes four rows, and its workgroup a square.
	across, threadValues := 8, 16
	if operation == "row_per_input" {
		across, threadValues = panelQuads, 4
	}
	const down = 8
	return pass{graph.Step{In: []graph.Operand{t.Operand}, Out: out}, kernel{
		shader: "pack", parameters: map[string]any{"Operation": operation, "GroupQuads": across, "GroupRows": down},
		sizes:   map[string]int{"items": t.items, "source_channels": t.Channels, "groups": m.Groups},
		columns: pack.CeilDiv(quads, across), groupRows: down, rowFLOPs: 2 * valueFLOPs * float64(quads*threadValues),
		source: t.Axis, packs: m, slicing: t.slicing,
	}.fixed()}
}
