package gpu

import (
	"fmt"

	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/internal/pack"
)

// A kernel is a shader chosen for a step, and the shape of its grid.
type kernel struct {
	shader     string
	parameters map[string]any
	variant    string // or the shader, if there is no choice
	columns    int    // workgroups across, unless that depends on a matrix
	groupQuads int    // of a matrix's outputs, per workgroup
	groupRows  int    // rows per workgroup
	// source is the axis that the kernel reduces over or appends to, if not the result's.
	source *graph.Axis
	// rowFLOPs is the work for one row of one item, and sourceFLOPs what each
	// row of the source adds to it.
	rowFLOPs, sourceFLOPs float64
	// flops is the rate that the tuner measured, or else infinite.
	flops float64
}

// fixedKernel serves the operations that have no variants.
func (z sizing) fixedKernel(s graph.Step) (kernel, error) {
	switch op := s.Op.(type) {
	case graph.Copy:
		return elementwise(s, "copy"), nil
	case graph.Extrapolate:
		return elementwise(s, "extrapolate"), nil
	case graph.Gather:
		return elementwise(s, "gather"), nil
	case graph.Depthwise:
		return elementwise(s, "depthwise"), nil
	case graph.Unfold:
		k := elementwise(s, "unfold")
		k.parameters["Factor"] = op.Factor
		return k, nil
	case graph.Attention:
		return splitAttention(s, op, 4*z.normThreads), nil
	case graph.Norm:
		kind := map[graph.NormKind]string{graph.LayerNorm: "layer", graph.RMSNorm: "rms", graph.MeanNorm: "mean"}[op.Kind]
		parameters := map[string]any{"Kind": kind, "Epsilon": op.Epsilon, "Threads": z.normThreads}
		return kernel{shader: "norm", parameters: parameters, columns: 1, groupRows: 1}, nil
	case graph.Top:
		parameters := map[string]any{"Channels": s.In[0].Channels, "Threads": 4 * z.normThreads, "Banned": float32(graph.Banned)}
		return kernel{shader: "top", parameters: parameters, columns: 1, groupRows: s.Out.Axis.Capacity()}, nil
	case graph.Magnitude:
		const quads = 8
		return kernel{
			shader: "magnitude", parameters: map[string]any{"GroupQuads": quads},
			columns: pack.CeilDiv(s.Out.Channels, 4*quads), groupRows: 1, source: s.In[0].Axis,
		}, nil
	}
	return kernel{}, fmt.Errorf("the WebGPU back end has no kernel for %T", s.Op)
}

func elementwise(s graph.Step, operation string) kernel {
	quads, rows := 32, 4
	if s.Out.Channels <= 64 {
		quads, rows = 8, 16 // or most threads would have no channels
	}
	return kernel{
		shader: "elementwise", parameters: map[string]any{"Operation": operation, "GroupQuads": quads, "GroupRows": rows},
		columns: pack.CeilDiv(s.Out.Channels, 4*quads), groupRows: rows,
	}
}
