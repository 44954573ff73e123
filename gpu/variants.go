package gpu

import (
	"maps"
	"slices"
	"strings"

	"github.com/syrinx/syrinx/gpu/internal/driver"
	"github.com/syrinx/syrinx/graph"
)

// A work is a kind of step that has several kernels.
type work string

const (
	productWork   work = "product"
	vectorWork    work = "vector"
	attentionWork work = "attention"
)

// workOf returns "" for a step that has only one kernel.
func workOf(s graph.Step) work {
	switch op := s.Op.(type) {
	case graph.Attention:
		if !splitsKeys(s, op) {
			return attentionWork
		}
	case graph.MatMul:
		if s.Matrix.(*matrix).Taps == 1 && s.Out.Axis.Capacity() <= graph.FewRows {
			return vectorWork
		}
		return productWork
	}
	return ""
}

// A variant is one kernel for a work.
type variant struct {
	name string
	work work
	// arithmetic is F16 on matrix units, and Int8 only for quantised weights.
	arithmetic graph.Precision
	// basic variants use nothing optional and can do any step of their work.
	// The others run only if the tuner has seen them be right on the device.
	basic bool
	// kernel reports false if the step does not suit the variant.
	kernel func(s graph.Step) (kernel, bool)
	// backward is how the gradient of an attention variant shares its loads.
	backward sharing
}

// kernelFor reports false if the variant cannot do the step. The kernel's parameters are its own to change.
func (v variant) kernelFor(s graph.Step) (kernel, bool) {
	if !classOf(s).admits(v) || s.Exact && v.arithmetic != graph.F32 {
		return kernel{}, false
	}
	k, suits := v.kernel(s)
	parameters := map[string]any{}
	maps.Copy(parameters, k.parameters)
	k.parameters = parameters
	return k, suits
}

// variantsFor lists what an adapter can run, the likeliest to win first.
// Hardware rewards sharing loads through workgroup memory; software punishes it.
func variantsFor(a driver.Adapter) []variant {
	f := a.Features
	plain := []variant{directProduct(32, 1, 1, false), directProduct(16, 2, 1, false), splitVector(16, 1, false)}
	shared := []variant{stagedProduct(64, 16), stagedProduct(128, 16), splitVector(16, 16, false)}
	if Kind(a.Kind) == Discrete {
		shared[0], shared[1] = shared[1], shared[0]
	}
	others := []variant{directProduct(8, 2, 8, false), splitVector(4, 64, false), threadAttention(128, 4, true), threadAttention(16, 8, false)}
	if f.Subgroups {
		shared = append(shared, shuffleAttention(), splitVector(4, 64, true))
	}
	// wgpu-native reports the range of all devices, so there it takes a trial to find a narrow one.
	if f.MinSubgroup >= 8 || f.Subgroups && !a.Native {
		others = append(others, directProduct(8, 2, max(f.MaxSubgroup/8, 8), true))
	}
	if f.WorkgroupBytes >= 24<<10 {
		others = append(others, stagedProduct(128, 32))
	}
	early := []variant{packedProduct(), threadAttention(64, 8, true)}
	if Kind(a.Kind) == Software {
		return slices.Concat(plain, early, others, shared, matrixVariants(a))
	}
	return slices.Concat(matrixVariants(a), early, shared, others, plain)
}

// matrixLanes returns the widest subgroup that a kernel on matrix units may get.
func matrixLanes(a driver.Adapter) int {
	if a.API == "Metal" && strings.HasPrefix(a.Name, "Apple") {
		return 32 // wgpu gives the range of all Metal devices
	}
	return a.Features.MaxSubgroup
}

func matrixTiles(a driver.Adapter) []int {
	return slices.DeleteFunc(slices.Clone(a.Features.MatrixTiles), func(tile int) bool { return tile != 8 && tile != 16 })
}

func matrixVariants(a driver.Adapter) (all []variant) {
	const maxThreads, workgroupBytes = 256, 32 << 10
	lanes := matrixLanes(a)
	if 4*lanes > maxThreads || a.Features.WorkgroupBytes < workgroupBytes {
		return nil
	}
	for _, tile := range slices.Backward(matrixTiles(a)) {
		all = append(all, matrixAttention(tile, lanes), matrixProduct(tile, lanes, 32, 1), matrixProduct(tile, lanes, 16, 1))
		if 8*lanes <= maxThreads {
			all = append(all, matrixProduct(tile, lanes, 32, 2))
		}
	}
	return all
}
