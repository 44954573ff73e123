package conformance

import (
	"fmt"

	"github.com/syrinx/syrinx/graph"
)

// decodingCases are the steps of a model that makes a token at a time.
func decodingCases() (all []Case) {
	for _, c := range []struct {
		queries, keys   []int
		heads, keyHeads int
		op              graph.Attention
	}{
		{[]int{1, 1}, []int{1, 1500}, 2, 2, graph.Attention{HeadSize: 64}},
		{[]int{4, 2}, []int{4, 700}, 4, 2, graph.Attention{HeadSize: 96, Causal: true, Window: 530, Softcap: 9}},
		{[]int{3}, []int{70}, 3, 1, graph.Attention{HeadSize: 12, Window: 2}},
	} {
		all = append(all, Case{Name: fmt.Sprint("few queries ", c), Op: graph.Attention{}, Precisions: once, build: func(b *builder) *graph.Tensor {
			b.spareRows, b.deviation = 0, 2
			q := b.input(len(c.queries), b.axis(c.queries...), c.heads*c.op.HeadSize)
			kv := b.input(len(c.keys), b.axis(c.keys...), 2*c.keyHeads*c.op.HeadSize).Split(2)
			return q.Attend(kv[0], kv[1], c.op).Add(q)
		}})
	}
	return append(all, []Case{
		{Name: "append", Op: graph.Copy{}, Precisions: once, build: func(b *builder) *graph.Tensor {
			b.spareRows = 0
			return b.filled(3, b.axis(40, 5, 9), 20).Append(b.input(3, b.axis(1, 5, 7), 28).Slice(4, 20))
		}},
		{Name: "appended product", Op: graph.MatMul{}, Precisions: once, build: func(b *builder) *graph.Tensor {
			b.spareRows = 0
			return b.filled(2, b.axis(75, 90), 70).Append(b.input(2, b.axis(70, 2), 20).MatMul(b.weight(70, 20)).Add(b.row(70)))
		}},
		{Name: "normalised product", Op: graph.MatMul{}, Precisions: once, alsoUnfused: true, build: func(b *builder) *graph.Tensor {
			b.spareRows, b.deviation = 0, 3
			return b.input(2, b.axis(3, 1), 170).Normalize(graph.RMSNorm, 0.5).Mul(b.row(170)).MatMul(b.weight(70, 170)).SiLU()
		}},
		{Name: "normalised quantised product", Op: graph.MatMul{}, Precisions: []graph.Precision{graph.Int8}, build: func(b *builder) *graph.Tensor {
			return b.row(192).Normalize(graph.RMSNorm, 1e-5).Mul(b.row(192)).MatMul(b.weight(130, 192))
		}},
		{Name: "top", Op: graph.Top{}, Precisions: once, build: func(b *builder) *graph.Tensor {
			const channels = 2051
			one := graph.NewAxis(1)
			// Rounding makes ties.
			values := b.variable(2, one, channels, func(count int) []float32 {
				values := b.normal(count, 12)
				for i, value := range values {
					values[i] = float32(int(value)) / 4
				}
				return values
			})
			penalties := b.variable(1, one, channels, func(count int) []float32 {
				penalties := make([]float32, count)
				for i := range penalties {
					penalties[i] = []float32{0, 1, 1, 2, 0.5}[b.random.IntN(5)]
				}
				return penalties
			})
			// Indices would otherwise hide the errors of the other channels.
			return values.Top(penalties.Tensor, b.axis(40, 2)).Mul(graph.Constant(one, []float32{0.01, 1, 1}))
		}},
		{Name: "decoding step", Precisions: once, build: func(b *builder) *graph.Tensor {
			const width = 128
			x, held := b.input(2, graph.NewAxis(1), width), b.axis(2, 333)
			keys := b.filled(2, held, width).Append(x.MatMul(b.weight(width, width)))
			values := b.filled(2, held, width).Append(x.MatMul(b.weight(width, width)))
			return x.Attend(keys, values, graph.Attention{HeadSize: 64, Causal: true})
		}},
	}...)
}
