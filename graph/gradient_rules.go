package graph

import (
	"errors"
	"fmt"
	"slices"
)

type (
	// NormGradient is the gradient of a [Norm]'s input In[0], given that of its result, In[1].
	NormGradient struct {
		Kind    NormKind
		Epsilon float32
	}

	// AttentionGradient takes the queries, keys and values of an [Attention],
	// all on one axis, then its result and the gradient of that. Each row that it
	// makes is the gradients of the query, the key and the value, side by side.
	AttentionGradient struct{ Of Attention }
)

func (NormGradient) isOp()      {}
func (AttentionGradient) isOp() {}

// propagate sends dy, the gradient of y, on to y's inputs.
func (b *backward) propagate(y, dy *Tensor) error {
	switch x := y.inputs[0]; {
	case y.stage != nil:
		return b.throughStage(y, dy)
	case y.op != nil:
		return b.throughOp(y, dy)
	case x.appendsTo != nil || y.items < x.items:
		return errors.New("gradients cannot pass through Append or Halves")
	case y.items > x.items:
		b.send(x, func() *Tensor { return dy.sumTo(x.items, x.axis, x.channels) })
	case y.axis != x.axis:
		b.send(x, func() *Tensor { return dy.onAxis(x.axis) })
	default:
		b.sendPiece(x, piece{dy, Position{Channel: y.view(Operand{}).Offset}})
	}
	return nil
}

func (b *backward) throughStage(y, dy *Tensor) error {
	x, other := y.inputs[0], y.inputs[len(y.inputs)-1]
	switch stage := *y.stage; stage.Kind {
	case Add:
		b.send(x, func() *Tensor { return dy })
		b.send(other, func() *Tensor { return dy.sumTo(other.items, other.axis, other.channels) })
	case Multiply:
		b.send(x, func() *Tensor { return dy.Mul(other) })
		b.send(other, func() *Tensor { return dy.sumTo(other.items, other.axis, other.channels, x) })
	case Rotate:
		if b.wanted[other] {
			return errors.New("rotary angles cannot be learned")
		}
		// Between two mirrors it turns back. A table of inverse angles would have only the first item's rows.
		mirror := Constant(NewAxis(1), slices.Repeat([]float32{1, -1}, (x.channels+1)/2)[:x.channels])
		b.send(x, func() *Tensor { return dy.Mul(mirror).Rotate(other, stage.Rotation).Mul(mirror) })
	case Reciprocal:
		b.send(x, func() *Tensor { return dy.Mul(y).Mul(y).Mul(Scalar(-1)) })
	case Derivative:
		return errors.New("gradients cannot be taken of gradients")
	default:
		b.send(x, func() *Tensor { return dy.apply(Stage{Kind: Derivative, Of: stage.Kind, Slope: stage.Slope}, x) })
	}
	return nil
}

func (b *backward) throughOp(y, dy *Tensor) error {
	x, other := y.inputs[0], y.inputs[len(y.inputs)-1]
	switch op := y.op.(type) {
	case FakeQuantize:
		b.send(x, func() *Tensor { return dy })
	case MatMul:
		b.send(x, func() *Tensor {
			dx := dy.compute(op)
			dx.matrix, dx.channels = y.matrix, x.channels
			dx.matrix.transposed = !y.matrix.transposed
			return dx
		})
	case Depthwise:
		b.send(x, func() *Tensor { return dy.compute(op, other.reversed()) })
	case Product:
		b.throughProduct(x, other, dy, op)
	case Outer:
		b.send(x, func() *Tensor { return other.TimesTransposed(dy) })
		b.send(other, func() *Tensor { return x.Times(dy) })
	case Lookup:
		b.send(other, func() *Tensor { return x.scatter(dy, other.axis) })
	case Assemble:
		for i, input := range y.inputs {
			b.sendPiece(input, piece{dy, op.At[i].negated()})
		}
	case Spread:
		b.send(x, func() *Tensor { return dy.collect(op.Taps, op.Dilation) })
	case Collect:
		b.send(x, func() *Tensor { return dy.spread(op.Taps, op.Dilation) })
	case SumRows, SumChannels:
		b.throughSum(y, dy)
	case Norm:
		b.send(x, func() *Tensor { return x.compute(NormGradient(op), dy) })
	case Magnitude:
		b.send(x, func() *Tensor { return x.Mul(y.reciprocal(leastDivisor).Mul(dy)) })
	case Softmax:
		b.send(x, func() *Tensor { return dy.Add(dy.sumTo(y.items, y.axis, 1, y).Mul(Scalar(-1))).Mul(y) })
	case CrossEntropy:
		b.send(x, func() *Tensor {
			dx := x.derive(other, dy)
			dx.op = CrossEntropyGradient{}
			return dx
		})
	case Attention:
		return b.throughAttention(y, dy, op)
	default:
		return fmt.Errorf("gradients cannot pass through %T", op)
	}
	return nil
}

func (b *backward) throughProduct(x, table, dy *Tensor, op Product) {
	if op.Transposed {
		b.send(x, func() *Tensor { return dy.Times(table) })
		b.send(table, func() *Tensor { return dy.TransposedTimes(x, table.axis) })
		return
	}
	b.send(x, func() *Tensor { return dy.TimesTransposed(table) })
	b.send(table, func() *Tensor { return x.TransposedTimes(dy, table.axis) })
}

func (b *backward) throughSum(y, dy *Tensor) {
	for i, x := range y.inputs {
		b.send(x, func() *Tensor {
			if len(y.inputs) == 1 {
				return dy.broadcast(x)
			}
			return y.inputs[1-i].Mul(dy)
		})
	}
}

func (b *backward) throughAttention(y, dy *Tensor, op Attention) error {
	q, k, v := y.inputs[0], y.inputs[1], y.inputs[2]
	if len(y.inputs) > 3 || q.axis != k.axis {
		return errors.New("gradients cannot pass through attention with relative terms, or with keys on another axis")
	}
	all := q.compute(AttentionGradient{op}, k, v, y, dy)
	all.channels += 2 * k.channels
	b.send(q, func() *Tensor { return all.Slice(0, q.channels) })
	b.send(k, func() *Tensor { return all.Slice(q.channels, k.channels) })
	b.send(v, func() *Tensor { return all.Slice(q.channels+k.channels, k.channels) })
	return nil
}
