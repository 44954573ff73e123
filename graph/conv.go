package graph

import "slices"

// Conv convolves over time, keeping the length, with a weight of shape
// [outputs, inputs per group, taps]. The number of groups follows from it.
func (t *Tensor) Conv(w *Weight) *Tensor { return t.DilatedConv(w, 1) }

// DilatedConv is [Tensor.Conv] with taps that many rows apart.
func (t *Tensor) DilatedConv(w *Weight, dilation int) *Tensor {
	outputs, inputs, taps := w.size(0), w.size(1), w.size(2)
	groups, skip := max(t.channels/inputs, 1), dilation-1
	if taps == 1 {
		skip = 0
	}
	var out *Tensor
	switch {
	case inputs == 1 && outputs == t.channels:
		out = t.compute(Depthwise{skip}, w.byTap())
	case outputs == 1 && taps > 1:
		// Products fill a panel of outputs, so one output would waste it once for each tap.
		channels := NewWeight(w.source, inputs, 1, taps).madeFrom(weightPiece{Weight: w})
		out = t.compute(Depthwise{skip}, channels.byTap()).MatMul(NewWeight(slices.Repeat(Values{1}, inputs), 1, inputs).StoredAs(Storage{Precision: F32}))
	default:
		out = t.compute(MatMul{Skip: skip})
		out.matrix = matrixKey{weight: w, groups: groups}
		out.require(groups == 1 || inputs%Alignment == 0 && outputs%(groups*Alignment) == 0,
			"the groups of a convolution of %v by %v are not multiples of %d wide", t, w.shape, Alignment)
	}
	out.channels = outputs
	out.require(len(w.shape) == 3 && groups*inputs == t.channels && taps%2 == 1 && dilation > 0,
		"%v cannot be convolved with a weight of %v and a dilation of %d", t, w.shape, dilation)
	return out
}

// Unfold cuts each row into that many consecutive rows, on an axis whose
// lengths follow t's. After a convolution, it makes a transposed one.
func (t *Tensor) Unfold(factor int) *Tensor {
	out := t.compute(Unfold{factor})
	out.require(factor > 0 && t.channels%(factor*Alignment) == 0, "the rows of %v do not unfold into %d", t, factor)
	if out.fault == nil {
		out.channels = t.channels / factor
		out.axis = &Axis{capacity: factor * t.axis.capacity, parent: t.axis, factor: factor}
	}
	return out
}
