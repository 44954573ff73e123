package gpu

import (
	"slices"

	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/internal/pack"
)

// sharing says what the threads of a workgroup do together.
type sharing struct {
	staged   bool // load the other side's rows into workgroup memory, and split each head
	shuffled bool // add up the parts of a head within subgroups
}

// attentionGradient shares its loads as the best f32 kernel for the attention itself does.
func (b *Backend) attentionGradient(s graph.Step, op graph.AttentionGradient, w *workspace) ([]pass, error) {
	queries, keys := s.In[0], s.In[1]
	forward := graph.Step{Op: op.Of, In: s.In[:3], Out: queries, Exact: true}
	forward.Out.Axis = w.filled(graph.FewRows + 1) // or there would be no variants to choose from
	chosen, err := b.kernelFor(forward)
	if err != nil {
		return nil, err
	}
	kernelOver := func(own graph.Operand, products int, ownsKeys bool) kernel {
		k := attention(forward, "attention_gradient", 0)
		k.groupRows = b.variant(chosen.variant).backward.shape(op.Of.HeadSize/4, k.parameters)
		k.parameters["Keys"], k.sizes = ownsKeys, map[string]int{"query_quads": queries.Channels / 4, "key_quads": keys.Channels / 4}
		k.columns, k.sourceFLOPs = own.Channels/op.Of.HeadSize, 2*float64(products*queries.Channels)
		k.variant, k.flops = chosen.variant, chosen.flops
		return k
	}

	// A kernel writes only one buffer, so the queries' gradients wait beside their statistics.
	scratch := w.tensor(partialScratch, s.Out.Items, s.Out.Axis, queries.Channels+4*(queries.Channels/op.Of.HeadSize))
	overQueries := graph.Step{In: s.In, Out: scratch}

	overKeys := s
	overKeys.In = slices.Clone(s.In)
	overKeys.In[3] = scratch
	overKeys.In[3].Offset = queries.Channels

	copying := graph.Step{In: []graph.Operand{scratch}, Epilogue: s.Epilogue, Out: s.Out}
	copying.Out.Channels = queries.Channels
	return []pass{
		{overQueries, kernelOver(queries, 3, false)},
		{overKeys, kernelOver(keys, 4, true)},
		{copying, elementwise(copying, "copy").fixed()},
	}, nil
}

// shape sets the parameters of attention_gradient.wgsl, and returns the rows that a workgroup takes.
func (h sharing) shape(headQuads int, parameters map[string]any) (rows int) {
	const (
		threads     = 128
		partQuads   = 4   // a thread keeps four times as many, which leaves it registers to spare
		stagedQuads = 256 // twice this many take half of the workgroup memory
	)
	parts, block := 1, 4
	rows = 16
	staged := h.staged && block*headQuads <= stagedQuads
	if staged {
		if parts = pack.CeilDiv(headQuads, partQuads); h.shuffled {
			parts = 4
		}
		rows, block = min(threads/parts, 64), min(stagedQuads/headQuads/4*4, 16)
	}
	parameters["Staged"], parameters["Shuffle"] = staged, staged && h.shuffled
	parameters["Parts"], parameters["PartQuads"] = parts, pack.CeilDiv(headQuads, parts)
	parameters["Rows"], parameters["BlockRows"] = rows, block
	return rows
}
