package conformance

import (
	"fmt"
	"slices"

	"github.com/syrinx/syrinx/graph"
)

var (
	once      = []graph.Precision{graph.F16}
	floats    = []graph.Precision{graph.F16, graph.F32}
	quantized = []graph.Precision{graph.Int8, graph.Int4}
)

// Cases returns the table. Its cases differ freely in their sizes, but end in the
// same epilogue where they can: a GPU compiles a pipeline for each different one.
func Cases() []Case {
	return slices.Concat(productCases(), quantizedCases(), dilatedCases(), attentionCases(), relativeCases(), decodingCases(), fullCases(), rowCases(), elementwiseCases(), fusionCases())
}

func quantizedCases() (all []Case) {
	for _, c := range []struct {
		lengths         []int
		inputs, outputs int
	}{
		{[]int{1}, 32, 4}, {[]int{1, 1}, 1088, 203}, {[]int{2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13}, 96, 33}, {[]int{201, 67}, 320, 130},
	} {
		all = append(all, Case{Name: fmt.Sprint("quantised ", c), Op: graph.MatMul{}, Precisions: quantized, wholeInputs: true, build: func(b *builder) *graph.Tensor {
			return b.wholeInput(len(c.lengths), b.axis(c.lengths...), c.inputs).MatMul(b.weight(c.outputs, c.inputs)).Add(b.row(c.outputs))
		}})
	}
	return append(all, Case{Name: "quantised, groups of 128, any input", Op: graph.MatMul{}, Precisions: once, build: func(b *builder) *graph.Tensor {
		x := b.input(2, b.axis(30, 9), 512).Slice(128, 256)
		eight, four := graph.Storage{Precision: graph.Int8, Group: 128}, graph.Storage{Precision: graph.Int4, Group: 128}
		return x.MatMul(b.weight(70, 256).StoredAs(eight)).Add(x.MatMul(b.weight(70, 256).StoredAs(four)).Add(b.row(70)))
	}})
}

func productCases() (all []Case) {
	for _, c := range []struct {
		lengths         []int
		inputs, outputs int
	}{
		{[]int{1}, 4, 4}, {[]int{2, 3}, 1027, 130}, {[]int{4, 5, 6, 7, 8, 9, 10, 11, 12, 13}, 7, 33},
		{[]int{67, 130}, 100, 100}, {[]int{259}, 260, 1026}, {[]int{50}, 2048, 64}, {[]int{20}, 1, 1},
	} {
		all = append(all, Case{Name: fmt.Sprint("matmul ", c), Op: graph.MatMul{}, Precisions: floats, build: func(b *builder) *graph.Tensor {
			return b.input(len(c.lengths), b.axis(c.lengths...), c.inputs).MatMul(b.weight(c.outputs, c.inputs)).Add(b.row(c.outputs))
		}})
	}
	all = append(all, Case{Name: "matrix times vector", Op: graph.MatMul{}, Precisions: floats, build: func(b *builder) *graph.Tensor {
		return b.input(2, graph.NewAxis(1), 1030).MatMul(b.weight(203, 1030)).Add(b.row(203))
	}})
	for _, c := range []struct {
		lengths                       []int
		groups, inputs, outputs, taps int
	}{
		{[]int{70, 3}, 1, 100, 70, 7}, {[]int{210, 129}, 2, 64, 64, 31}, {[]int{40, 17}, 16, 12, 12, 31},
		{[]int{9}, 3, 8, 72, 1}, {[]int{33}, 1, 3, 5, 3}, {[]int{75, 2}, 70, 1, 1, 7},
	} {
		all = append(all, Case{Name: fmt.Sprint("conv ", c), Op: graph.MatMul{}, Precisions: floats, build: func(b *builder) *graph.Tensor {
			x := b.input(len(c.lengths), b.axis(c.lengths...), c.groups*c.inputs)
			return x.Conv(b.weight(c.groups*c.outputs, c.inputs, c.taps)).Add(b.row(c.groups * c.outputs))
		}})
	}
	return append(all, Case{Name: "gather", Op: graph.Gather{}, Precisions: slices.Concat(floats, quantized), build: func(b *builder) *graph.Tensor {
		entries := b.session.NewIntegers(2, b.axis(7, 4))
		b.note(entries.WriteIntegers([]int32{0, 1, 63, 64, 299, -1, 300, 131, 2, 200, 77}))
		return entries.Gather(b.weight(300, 96))
	}})
}

func attentionCases() (all []Case) {
	for _, c := range []struct {
		queries, keys   []int
		heads, keyHeads int
		op              graph.Attention
		spread          float32
	}{
		{[]int{1, 5}, []int{1, 5}, 1, 1, graph.Attention{HeadSize: 64}, 1},
		{[]int{301, 70}, []int{301, 70}, 2, 2, graph.Attention{HeadSize: 64}, 1},
		{[]int{33}, []int{500}, 1, 1, graph.Attention{HeadSize: 64}, 8},
		{[]int{150, 5}, []int{150, 5}, 6, 2, graph.Attention{HeadSize: 12, Causal: true}, 1},
		{[]int{2, 40}, []int{200, 170}, 2, 1, graph.Attention{HeadSize: 32, Causal: true, Window: 20}, 1},
		{[]int{190}, []int{190}, 1, 1, graph.Attention{HeadSize: 128, Window: 9, Softcap: 2}, 3},
	} {
		all = append(all, Case{Name: fmt.Sprint("attention ", c), Op: graph.Attention{}, Precisions: floats, build: func(b *builder) *graph.Tensor {
			q := b.input(len(c.queries), b.axis(c.queries...), c.heads*c.op.HeadSize).Mul(graph.Scalar(c.spread))
			kv := b.input(len(c.keys), b.axis(c.keys...), 2*c.keyHeads*c.op.HeadSize).Split(2)
			return q.Attend(kv[0], kv[1], c.op).Mul(b.row(q.Channels()))
		}})
	}
	return all
}

// fullCases end exactly where their buffers do, so that a read of even one row more is out of bounds.
func fullCases() []Case {
	full := func(name string, op graph.Op, p graph.Precision, build func(b *builder, axis *graph.Axis) *graph.Tensor) Case {
		return Case{Name: "full " + name, Op: op, Precisions: []graph.Precision{p}, wholeInputs: true, build: func(b *builder) *graph.Tensor {
			b.spareRows = 0
			return build(b, b.axis(3, 139))
		}}
	}
	return []Case{
		full("conv", graph.MatMul{}, graph.F16, func(b *builder, axis *graph.Axis) *graph.Tensor {
			return b.input(2, axis, 100).Conv(b.weight(70, 100, 7)).Add(b.row(70))
		}),
		full("product", graph.MatMul{}, graph.Int4, func(b *builder, axis *graph.Axis) *graph.Tensor {
			return b.wholeInput(2, axis, 320).MatMul(b.weight(130, 320)).Add(b.row(130))
		}),
		full("attention", graph.Attention{}, graph.F16, func(b *builder, axis *graph.Axis) *graph.Tensor {
			return b.input(2, axis, 64).Attend(b.input(2, axis, 64), b.input(2, axis, 64), graph.Attention{HeadSize: 64}).Mul(b.row(64))
		}),
	}
}

var normNames = []string{graph.LayerNorm: "layer", graph.RMSNorm: "rms", graph.MeanNorm: "mean"}

func rowCases() (all []Case) {
	for _, channels := range []int{3, 70, 1024, 2500} {
		for kind, name := range normNames {
			all = append(all, Case{Name: fmt.Sprint(name, " norm ", channels), Op: graph.Norm{}, Precisions: once, build: func(b *builder) *graph.Tensor {
				// An offset shows a careless variance; a large epsilon shows a misplaced one.
				return b.input(2, b.axis(37, 5), channels).Add(graph.Scalar(8)).Normalize(graph.NormKind(kind), 0.01)
			}})
		}
	}
	return append(all,
		Case{Name: "magnitude", Op: graph.Magnitude{}, Precisions: once, build: func(b *builder) *graph.Tensor {
			return b.input(3, b.axis(700, 1, 65), 134).Magnitude()
		}},
		Case{Name: "guided Euler update", Op: graph.Extrapolate{}, Precisions: once, alsoUnfused: true, build: func(b *builder) *graph.Tensor {
			axis := b.axis(45)
			conditional, unconditional := b.input(2, axis, 100).Halves()
			return conditional.Extrapolate(unconditional, b.row(1)).Mul(b.row(1)).Add(b.input(1, axis, 100))
		}},
	)
}

var activations = map[string]func(*graph.Tensor) *graph.Tensor{
	"silu": (*graph.Tensor).SiLU, "gelu": (*graph.Tensor).GELU,
	"gelu tanh": (*graph.Tensor).GELUTanh, "mish": (*graph.Tensor).Mish,
	"sigmoid": (*graph.Tensor).Sigmoid, "tanh": (*graph.Tensor).Tanh,
	"leaky relu": func(x *graph.Tensor) *graph.Tensor { return x.LeakyReLU(0.1) },
}

func elementwiseCases() (all []Case) {
	for name, activate := range activations {
		for _, spread := range []float32{2, 300} {
			all = append(all, Case{Name: fmt.Sprint(name, " ", spread), Op: graph.Copy{}, Precisions: once, build: func(b *builder) *graph.Tensor {
				return activate(b.input(2, b.axis(19, 8), 53).Mul(graph.Scalar(spread)))
			}})
		}
	}
	for _, c := range []struct {
		head int
		graph.Rotation
	}{{64, graph.Rotation{Span: 128, Period: 128, End: 256}}, {64, graph.Rotation{Span: 64, Period: 128, End: 256}}, {12, graph.Rotation{Span: 24, Period: 36, End: 72}}} {
		all = append(all, Case{Name: fmt.Sprint("rotate ", c), Op: graph.MatMul{}, Precisions: once, build: func(b *builder) *graph.Tensor {
			axis := b.axis(70)
			return b.input(2, axis, 20).MatMul(b.weight(3*c.Period, 20)).Rotate(b.input(1, axis, c.head), c.Rotation)
		}})
	}
	return append(all, Case{Name: "broadcasts", Op: graph.Copy{}, Precisions: once, alsoUnfused: true, build: func(b *builder) *graph.Tensor {
		axis := b.axis(21, 6)
		x := b.input(2, axis, 90).Repeat(2)
		return x.Add(b.row(90)).Mul(b.input(4, axis, 1)).Add(b.input(2, axis, 1)).Mul(b.input(2, graph.NewAxis(1), 90)).
			Add(b.input(4, axis, 90)).Mul(b.row(1))
	}})
}

func fusionCases() []Case {
	return []Case{
		{Name: "transformer block", Precisions: slices.Concat(floats, quantized), alsoUnfused: true, build: func(b *builder) *graph.Tensor {
			const width = 128
			axis := b.axis(77, 30)
			h, m := b.input(2, axis, width), b.row(3*width).Split(3)
			x := h.Normalize(graph.LayerNorm, 1e-6).Mul(m[0]).Add(m[1])
			qkv := x.MatMul(graph.Stack(b.weight(width, width), b.weight(width, width), b.weight(width, width))).Split(3)
			h = qkv[0].Attend(qkv[1], qkv[2], graph.Attention{HeadSize: 64}).MatMul(b.weight(width, width)).Mul(m[2]).Add(h)
			hidden := h.MatMul(b.weight(2*width, width+12).Columns(8, width)).Add(b.weight(2 * width).Vector()).GELUTanh()
			return hidden.MatMul(b.weight(width, 2*width)).Mul(m[2]).Add(h)
		}},
		// Padding that one step leaves behind must not reach the next.
		{Name: "ragged widths", Precisions: floats, alsoUnfused: true, build: func(b *builder) *graph.Tensor {
			x := b.input(2, b.axis(18, 9), 7).Add(graph.Scalar(1)).MatMul(b.weight(13, 7)).Mish()
			x = x.Conv(b.weight(13, 1, 3)).Normalize(graph.LayerNorm, 1e-6)
			return x.Mul(x.Magnitude()).Conv(b.weight(5, 13, 3)).MatMul(b.weight(6, 5))
		}},
	}
}
