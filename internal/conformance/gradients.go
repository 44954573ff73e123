package conformance

import (
	"fmt"

	"github.com/syrinx/syrinx/graph"
)

// gradient returns that of x, given a random one of y.
func (b *builder) gradient(y *graph.Tensor, x *graph.Variable) *graph.Tensor {
	b.deviation = 1
	gradients, err := graph.Gradients(y.Dot(b.input(y.Items(), y.Axis(), y.Channels())), x)
	if b.note(err); err != nil {
		return y
	}
	return gradients[0]
}

func (b *builder) weightGradient(y *graph.Tensor, w *graph.Weight) *graph.Tensor {
	learner := b.session.NewLearner(w)
	y = learner.Rewrite(y)
	return b.gradient(y, learner.Variable(w))
}

func gradientCases() (all []Case) {
	for name, activate := range activations {
		for _, deviation := range []float64{2, 100} {
			all = append(all, trainingCase(fmt.Sprint("gradient of ", name, " ", deviation), graph.Copy{}, func(b *builder) *graph.Tensor {
				b.deviation = deviation
				x := b.filled(2, b.axis(19, 8), 53)
				return b.gradient(activate(x.Tensor), x)
			}))
		}
	}
	for kind, name := range normNames {
		for _, channels := range []int{7, 1030} {
			all = append(all, trainingCase(fmt.Sprint("gradient of ", name, " norm ", channels), graph.NormGradient{}, func(b *builder) *graph.Tensor {
				x := b.filled(2, b.axis(37, 5), channels)
				return b.gradient(x.Add(graph.Scalar(4)).Normalize(graph.NormKind(kind), 0.01), x)
			}))
		}
	}
	for _, c := range []struct {
		lengths         []int
		heads, keyHeads int
		op              graph.Attention
	}{
		{[]int{1, 131}, 2, 2, graph.Attention{HeadSize: 64}},
		{[]int{70, 5}, 6, 2, graph.Attention{HeadSize: 12, Causal: true}},
		{[]int{97}, 2, 1, graph.Attention{HeadSize: 48, Causal: true, Window: 20, Softcap: 30}},
		{[]int{66}, 1, 1, graph.Attention{HeadSize: 128, Window: 9, Softcap: 1}},
	} {
		all = append(all, trainingCase(fmt.Sprint("gradient of attention ", c), graph.AttentionGradient{}, func(b *builder) *graph.Tensor {
			b.spareRows = 3 * (c.heads - 1)
			queries, keys := c.heads*c.op.HeadSize, c.keyHeads*c.op.HeadSize
			x := b.filled(len(c.lengths), b.axis(c.lengths...), queries+2*keys)
			return b.gradient(x.Slice(0, queries).Attend(x.Slice(queries, keys), x.Slice(queries+keys, keys), c.op), x)
		}))
	}
	return append(all, Case{Name: "gradient through frozen weights", Precisions: floats, alsoUnfused: true, build: func(b *builder) *graph.Tensor {
		x := b.filled(2, b.axis(40, 3), 70)
		return b.gradient(x.MatMul(b.weight(24, 70)).Conv(b.weight(24, 1, 7)).GELU().DilatedConv(b.weight(16, 12, 5), 2), x)
	}})
}

// updateCases show a variable as it was before each run, and so as the run before left it.
func updateCases() (all []Case) {
	for _, keep := range []float32{0.9, 0} {
		all = append(all, trainingCase(fmt.Sprint("updates that keep ", keep), graph.Update{}, func(b *builder) *graph.Tensor {
			const channels = 133
			axis := graph.NewAxis(150)
			factors := func(values ...float32) *graph.Tensor { return graph.Constant(graph.NewAxis(1), values) }
			x, gradient := b.filled(1, axis, channels), b.input(1, axis, channels)
			mean, square := b.session.NewVariable(1, axis, channels), b.session.NewVariable(1, axis, channels)
			if keep != 0 {
				mean, square = b.filled(1, axis, channels), b.variable(1, axis, channels, func(count int) []float32 {
					values := make([]float32, count)
					for i := range values {
						values[i] = b.random.Float32()
					}
					return values
				})
			}
			b.updates = append(b.updates,
				mean.Update(graph.Blend, factors(keep, 0.3, 0, 0), gradient),
				square.Update(graph.BlendSquares, factors(keep, 0.2, 0, 0), gradient),
				x.Update(graph.Descend, factors(0.8, -0.7, 0.05, 0), mean.Tensor, square.Tensor))
			return x.Tensor
		}))
	}
	return all
}
