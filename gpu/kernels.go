package gpu

import (
	"maps"
	"math"

	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/internal/pack"
)

// A kernel is a shader chosen for a step, and the shape of its grid.
type kernel struct {
	shader     string
	parameters map[string]any
	// sizes are uniforms of the shader's own, by name. A negative one wraps.
	sizes      map[string]int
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
	// packs is the matrix whose one shard the kernel prepares for a product.
	packs *matrix
	// slicing, if set, gives the depth of the matrix at each run.
	slicing *slicing
}

// fixed marks a kernel as having no variants.
func (k kernel) fixed() kernel {
	k.variant, k.flops = k.shader, math.Inf(1)
	return k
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
		return z.norm(op.Kind, op.Epsilon, false), nil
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
	return z.tensorKernel(s)
}

// perRow returns a kernel whose workgroups each take one row.
func (z sizing) perRow(shader string, parameters map[string]any) kernel {
	k := kernel{shader: shader, parameters: map[string]any{"Threads": z.normThreads}, columns: 1, groupRows: 1}
	maps.Copy(k.parameters, parameters)
	return k
}

func (z sizing) norm(kind graph.NormKind, epsilon float32, gradient bool) kernel {
	name := map[graph.NormKind]string{graph.LayerNorm: "layer", graph.RMSNorm: "rms", graph.MeanNorm: "mean"}[kind]
	return z.perRow("norm", map[string]any{"Kind": name, "Epsilon": epsilon, "Gradient": gradient})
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
