package gpu

import (
	"fmt"

	"github.com/syrinx/syrinx/graph"
)

// tensorKernel serves the operations that training and routing need, if they take one pass.
func (z sizing) tensorKernel(s graph.Step) (k kernel, err error) {
	switch op := s.Op.(type) {
	case graph.Lookup:
		k = elementwise(s, "lookup")
		k.sizes = map[string]int{"entries": s.In[1].Axis.Capacity()}
	case graph.Assemble:
		k = assemble(s, op)
	case graph.Spread:
		k = elementwise(s, "spread")
	case graph.Collect:
		k = elementwise(s, "collect")
	case graph.Choose:
		k = elementwise(s, "choose")
		k.sizes, k.rowFLOPs = map[string]int{"count": op.Count}, 8*float64(s.Out.Channels)*float64(s.Out.Channels)
	case graph.Update:
		k = elementwise(s, "update")
		k.parameters["Descends"] = op.Kind == graph.Descend
		k.sizes = map[string]int{"squares": map[graph.UpdateKind]int{graph.BlendSquares: 1}[op.Kind]}
	case graph.SumChannels:
		k = z.overRow(s, "sum_channels", map[string]any{"Weighted": len(s.In) > 1})
	case graph.Softmax:
		k = z.overRow(s, "probabilities", map[string]any{"Operation": "softmax"})
	case graph.CrossEntropy:
		k = z.overRow(s, "probabilities", map[string]any{"Operation": "cross_entropy"})
	case graph.CrossEntropyGradient:
		k = z.overRow(s, "probabilities", map[string]any{"Operation": "gradient"})
	case graph.FakeQuantize:
		k = z.perRow("fake_quantize", nil)
		k.sizes = map[string]int{"largest_code": map[bool]int{false: 127, true: 1}[op.Ternary]}
	case graph.NormGradient:
		k = z.norm(op.Kind, op.Epsilon, true)
	default:
		return kernel{}, fmt.Errorf("the WebGPU back end has no kernel for %T", s.Op)
	}
	// These can fill a program, as an optimiser's do, so their traffic has to count towards a submission.
	k.rowFLOPs += valueFLOPs * float64(s.Out.Channels)
	for _, input := range s.In {
		k.rowFLOPs += valueFLOPs * float64(input.Channels)
	}
	return k, nil
}

// overRow is perRow for a kernel whose input may be wider than its result.
func (z sizing) overRow(s graph.Step, shader string, parameters map[string]any) kernel {
	k := z.perRow(shader, parameters)
	k.sizes = map[string]int{"source_channels": s.In[0].Channels}
	return k
}

func assemble(s graph.Step, op graph.Assemble) kernel {
	k := elementwise(s, "assemble")
	k.shader, k.parameters["Pieces"], k.sizes = "assemble", len(s.In), map[string]int{}
	for i, piece := range s.In {
		k.sizes[fmt.Sprint("row", i)] = op.At[i].Row
		k.sizes[fmt.Sprint("channel", i)] = op.At[i].Channel
		k.sizes[fmt.Sprint("width", i)] = piece.Channels
	}
	return k
}
