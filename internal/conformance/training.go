package conformance

import (
	"fmt"
	"slices"

	"github.com/syrinx/syrinx/graph"
)

var exact = []graph.Precision{graph.F32}

// TrainingCases returns the table for gradients, losses, routing and the
// optimiser. It stands apart from [Cases], which every variant of a kernel runs.
func TrainingCases() []Case {
	return slices.Concat(tensorProductCases(), movingCases(), lossCases(), gradientCases(), updateCases())
}

func trainingCase(name string, op graph.Op, build func(b *builder) *graph.Tensor) Case {
	return Case{Name: name, Op: op, Precisions: exact, build: build}
}

func (b *builder) table(rows, channels int) *graph.Tensor {
	return b.input(1, graph.NewAxis(rows), channels)
}

// integers are drawn from just below zero to just past the limit.
func (b *builder) integers(axis *graph.Axis, limit int) *graph.Tensor {
	var values []int32
	for _, length := range b.lengths[axis] {
		for range length {
			values = append(values, int32(b.random.IntN(limit+2)-1))
		}
	}
	values[1], values[2] = -1, int32(limit)
	v := b.session.NewIntegers(len(b.lengths[axis]), axis)
	b.note(v.WriteIntegers(values))
	return v.Tensor
}

func tensorProductCases() (all []Case) {
	for _, c := range []struct {
		lengths         []int
		inputs, outputs int
	}{{[]int{1}, 1, 1}, {[]int{300, 7}, 37, 133}, {[]int{5, 70, 2}, 530, 9}, {[]int{9}, 13, 600}} {
		rows := func(b *builder) *graph.Tensor { return b.input(len(c.lengths), b.axis(c.lengths...), c.inputs) }
		all = append(all,
			trainingCase(fmt.Sprint("product ", c), graph.Product{}, func(b *builder) *graph.Tensor {
				return rows(b).Times(b.table(c.inputs, c.outputs)).Add(b.row(c.outputs))
			}),
			trainingCase(fmt.Sprint("transposed product ", c), graph.Product{}, func(b *builder) *graph.Tensor {
				return rows(b).TimesTransposed(b.table(c.outputs, c.inputs)).Add(b.row(c.outputs))
			}),
			trainingCase(fmt.Sprint("outer product ", c), graph.Outer{}, func(b *builder) *graph.Tensor {
				x := rows(b).Repeat(2)
				return x.TransposedTimes(b.input(x.Items(), x.Axis(), c.outputs), graph.NewAxis(c.inputs)).Add(b.row(c.outputs))
			}))
	}
	return append(all, trainingCase("full products of slices", nil, func(b *builder) *graph.Tensor {
		b.spareRows = 0
		x := b.input(2, b.axis(3, 41), 56).Slice(36, 20)
		y := x.Times(b.table(20, 48).Slice(4, 44)).TimesTransposed(b.table(70, 48).Slice(4, 44))
		return x.TransposedTimes(y.Slice(4, 64), graph.NewAxis(20))
	}))
}

func movingCases() []Case {
	return []Case{
		trainingCase("join", graph.Assemble{}, func(b *builder) *graph.Tensor {
			axis := b.axis(150, 4)
			var parts []*graph.Tensor
			for _, channels := range []int{3, 37, 1, 64, 18, 5, 2, 33} {
				parts = append(parts, b.input(2, axis, channels))
			}
			return graph.Join(parts...).Gated(b.input(2, axis, 7), 5)
		}),
		trainingCase("lookup", graph.Lookup{}, func(b *builder) *graph.Tensor {
			table := b.weight(50, 37)
			return b.session.NewLearner(table).Rewrite(b.integers(b.axis(60, 9), 50).Gather(table))
		}),
		trainingCase("scatter", graph.Scatter{}, func(b *builder) *graph.Tensor {
			table := b.weight(300, 70)
			return b.weightGradient(b.integers(b.axis(200, 9), 300).Repeat(2).Gather(table), table)
		}),
		trainingCase("pieces of a weight", graph.Assemble{}, func(b *builder) *graph.Tensor {
			w := b.weight(170, 130)
			x := b.input(2, b.axis(9, 4), 111).MatMul(graph.Stack(b.weight(170, 130), w, w).Rows(99, 333).Columns(7, 111))
			return b.weightGradient(x.Tanh(), w)
		}),
		trainingCase("spread and collect", nil, func(b *builder) *graph.Tensor {
			x, kernel, w := b.filled(2, b.axis(30, 3), 24), b.weight(24, 1, 3), b.weight(16, 12, 5)
			return b.gradient(b.session.NewLearner(kernel, w).Rewrite(x.Conv(kernel).DilatedConv(w, 2).Tanh()), x)
		}),
		trainingCase("sum of rows", graph.SumRows{}, func(b *builder) *graph.Tensor {
			return b.input(3, b.axis(200, 1, 65), 134).Repeat(2).SumRows()
		}),
		trainingCase("sums for each item", graph.SumRows{}, func(b *builder) *graph.Tensor {
			gate := b.filled(2, graph.NewAxis(1), 70)
			return b.gradient(b.input(4, b.axis(90, 5, 2, 66), 70).Mul(gate.Tensor), gate)
		}),
		trainingCase("sum of items", graph.SumRows{}, func(b *builder) *graph.Tensor {
			axis := b.axis(40, 6, 31, 2)
			shared := b.filled(2, axis, 21)
			return b.gradient(b.input(4, axis, 21).Mul(shared.Tensor), shared)
		}),
		trainingCase("sums of channels", graph.SumChannels{}, func(b *builder) *graph.Tensor {
			axis := b.axis(40, 6)
			scale := b.filled(2, axis, 1)
			return b.gradient(b.input(2, axis, 531).Mul(scale.Tensor), scale).Add(b.input(2, axis, 7).SumChannels())
		}),
	}
}

func lossCases() (all []Case) {
	for _, channels := range []int{5, 1030} {
		logits := func(b *builder) (*graph.Variable, *graph.Tensor) {
			b.deviation = 4
			axis := b.axis(23, 4)
			return b.filled(2, axis, channels), b.integers(axis, channels)
		}
		all = append(all,
			trainingCase(fmt.Sprint("softmax ", channels), graph.Softmax{}, func(b *builder) *graph.Tensor {
				b.deviation = 40
				return b.input(2, b.axis(23, 4), channels).Softmax()
			}),
			trainingCase(fmt.Sprint("cross-entropy ", channels), graph.CrossEntropy{}, func(b *builder) *graph.Tensor {
				x, targets := logits(b)
				return x.RowLosses(targets)
			}),
			trainingCase(fmt.Sprint("gradient of cross-entropy ", channels), graph.CrossEntropyGradient{}, func(b *builder) *graph.Tensor {
				x, targets := logits(b)
				return b.gradient(x.CrossEntropy(targets), x)
			}))
	}
	for _, op := range []graph.FakeQuantize{{}, {Ternary: true}} {
		all = append(all, trainingCase(fmt.Sprintf("fake quantisation %+v", op), op, func(b *builder) *graph.Tensor {
			return b.variable(2, b.axis(9, 4), 133, func(count int) []float32 {
				// A row of zeros has no scale, and the next has ties.
				values := b.normal(count, 1)
				clear(values[:133])
				copy(values[133:], []float32{127, 0.5, 1.5, -2.5})
				return values
			}).FakeQuantize(op)
		}))
	}
	return append(all,
		trainingCase("routing", graph.Choose{}, func(b *builder) *graph.Tensor {
			gates, counts := b.input(2, b.axis(50, 4), 37).Sigmoid().Route(b.row(37), 3, true)
			return gates.Mul(counts)
		}),
		trainingCase("routing among ties", graph.Choose{}, func(b *builder) *graph.Tensor {
			gates, _ := b.input(2, b.axis(50, 4), 7).FakeQuantize(graph.FakeQuantize{Ternary: true}).Route(nil, 2, false)
			return gates
		}),
		trainingCase("squared relu", graph.Copy{}, func(b *builder) *graph.Tensor { return b.input(2, b.axis(19, 8), 53).SquaredReLU() }),
		trainingCase("gradient of squared relu", graph.Copy{}, func(b *builder) *graph.Tensor {
			x := b.filled(2, b.axis(19, 8), 53)
			return b.gradient(x.SquaredReLU(), x)
		}),
	)
}
