package gpu

import (
	"fmt"

	"github.com/syrinx/syrinx/graph"
)

// attention returns a kernel whose workgroups each take that many queries of one head.
func attention(s graph.Step, shader string, queries int) kernel {
	op := s.Op.(graph.Attention)
	return kernel{
		shader: shader,
		parameters: map[string]any{
			"HeadQuads": op.HeadSize / 4, "HeadsPerKeyHead": s.In[0].Channels / s.In[1].Channels,
			"Causal": op.Causal, "Window": max(op.Window, 0), "Softcap": max(op.Softcap, 0),
		},
		columns: s.Out.Channels / op.HeadSize, groupRows: queries,
		source: s.In[1].Axis, sourceFLOPs: 4 * float64(s.Out.Channels),
	}
}

// relativeTerms returns how many distances have them.
func relativeTerms(s graph.Step) int {
	if len(s.In) > 3 {
		return s.In[3].Axis.Capacity()
	}
	return 0
}

// splitsKeys reports whether a step has too few queries to give each a thread.
func splitsKeys(s graph.Step, op graph.Attention) bool {
	const maxThreads = 256
	return s.Out.Axis.Capacity() <= graph.FewRows && relativeTerms(s) == 0 && op.HeadSize/4 <= maxThreads
}

func splitAttention(s graph.Step, op graph.Attention, threads int) kernel {
	k := attention(s, "attention_split", 1)
	k.parameters["Slices"] = max(threads/(op.HeadSize/4), 1)
	return k
}

func threadAttention(threads, blockKeys int, staged bool) variant {
	const workgroupFloats = 4096
	name := fmt.Sprintf("attention-%s-%dx%d", map[bool]string{false: "direct", true: "staged"}[staged], threads, blockKeys)
	return variant{name: name, work: attentionWork, arithmetic: graph.F32, basic: true, backward: sharing{staged: staged}, kernel: func(s graph.Step) (kernel, bool) {
		k := attention(s, "attention", threads)
		k.parameters["Threads"], k.parameters["Staged"] = threads, staged
		k.parameters["Terms"] = relativeTerms(s)
		k.parameters["BlockKeys"] = min(blockKeys, max(workgroupFloats/(2*s.Op.(graph.Attention).HeadSize), 1))
		return k, true
	}}
}

func shuffleAttention() variant {
	backward := sharing{staged: true, shuffled: true}
	return variant{name: "attention-shuffle", work: attentionWork, arithmetic: graph.F32, backward: backward, kernel: func(s graph.Step) (kernel, bool) {
		head := s.Op.(graph.Attention).HeadSize
		return attention(s, "attention_shuffle", 64), head%16 == 0 && head <= 128 && relativeTerms(s) == 0
	}}
}

func matrixAttention(tile, lanes int) variant {
	const queries, bands = 64, 4
	return variant{name: fmt.Sprintf("attention-matrix%d", tile), work: attentionWork, arithmetic: graph.F16, kernel: func(s graph.Step) (kernel, bool) {
		k := attention(s, "attention_matrix", queries)
		k.parameters["MatrixTile"], k.parameters["Threads"] = tile, max(bands*lanes, queries)
		// A larger head would not fit in 32 KiB of workgroup memory.
		head := s.Op.(graph.Attention).HeadSize
		return k, head%32 == 0 && head <= 128 && relativeTerms(s) == 0
	}}
}
