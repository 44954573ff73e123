package conformance

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"

	"github.com/syrinx/syrinx/graph"
)

// A builder makes a case's inputs. It gives every back end the same values, and
// keeps its first error.
type builder struct {
	session *graph.Session
	random  *rand.Rand
	lengths map[*graph.Axis][]int
	updates []graph.Assignment // that follow the result's
	err     error

	spareRows int     // that an axis has after its longest item
	deviation float64 // of inputs
}

func newBuilder(session *graph.Session) *builder {
	return &builder{session: session, random: rand.New(rand.NewPCG(1, 2)), lengths: map[*graph.Axis][]int{}, spareRows: 3, deviation: 1}
}

func (b *builder) note(err error) { b.err = cmp.Or(b.err, err) }

func (b *builder) compile(ctx context.Context, value *graph.Tensor) (*graph.Program, *graph.Variable, error) {
	result := b.session.NewVariable(value.Items(), value.Axis(), value.Channels())
	program, err := b.session.Compile(ctx, append([]graph.Assignment{result.Set(value)}, b.updates...)...)
	return program, result, cmp.Or(b.err, err)
}

func (b *builder) axis(lengths ...int) *graph.Axis {
	capacity := 0
	for _, length := range lengths {
		capacity = max(capacity, length+b.spareRows)
	}
	axis := graph.NewAxis(capacity)
	b.note(axis.SetLengths(lengths...))
	b.lengths[axis] = lengths
	return axis
}

func (b *builder) normal(count int, deviation float64) []float32 {
	values := make([]float32, count)
	for i := range values {
		values[i] = float32(b.random.NormFloat64() * deviation)
	}
	return values
}

func (b *builder) variable(items int, axis *graph.Axis, channels int, draw func(count int) []float32) *graph.Variable {
	rows := 0
	for item := range items {
		rows += axis.Length(item)
	}
	v := b.session.NewVariable(items, axis, channels)
	b.note(v.Write(draw(rows * channels)))
	return v
}

func (b *builder) input(items int, axis *graph.Axis, channels int) *graph.Tensor {
	return b.filled(items, axis, channels).Tensor
}

func (b *builder) filled(items int, axis *graph.Axis, channels int) *graph.Variable {
	return b.variable(items, axis, channels, func(count int) []float32 { return b.normal(count, b.deviation) })
}

// wholeInput is exact in int8: each run of 64 values is whole multiples of its
// own power of two, and each half of it reaches 127 of them.
func (b *builder) wholeInput(items int, axis *graph.Axis, channels int) *graph.Tensor {
	return b.variable(items, axis, channels, func(count int) []float32 {
		values := make([]float32, count)
		for i := range values {
			code := b.random.IntN(255) - 127
			if i%graph.GroupMultiple == i/graph.GroupMultiple%graph.GroupMultiple {
				code = 127 - 254*b.random.IntN(2)
			}
			values[i] = float32(code) / float32(int(32)<<(i%channels/64%3))
		}
		return values
	}).Tensor
}

func (b *builder) row(channels int) *graph.Tensor { return b.input(1, graph.NewAxis(1), channels) }

func (b *builder) weight(shape ...int) *graph.Weight {
	fanIn := 1
	for _, size := range shape[1:] {
		fanIn *= size
	}
	return graph.NewWeight(graph.Values(b.normal(shape[0]*fanIn, 1/math.Sqrt(float64(fanIn)))), shape...)
}
