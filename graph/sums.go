package graph

// Both sums add up In[0], or its product with In[1] if there is one, which has the same shape.
type (
	// SumRows adds each of that many items to item i mod Out.Items of the
	// result. Unless the result has the same axis, it adds all their rows in use
	// into one.
	SumRows struct{ Items int }

	// SumChannels reduces each row to one channel.
	SumChannels struct{}
)

func (SumRows) isOp()     {}
func (SumChannels) isOp() {}

// SumRows returns a single row: the sum of all items' rows in use.
func (t *Tensor) SumRows() *Tensor { return t.sumTo(1, NewAxis(1), t.channels) }

// MeanRows is [Tensor.SumRows] over the number of those rows.
func (t *Tensor) MeanRows() *Tensor {
	return t.SumRows().Mul(t.countRows(Scalar(1)).reciprocal(1))
}

// countRows adds up a weight for each of t's rows in use.
func (t *Tensor) countRows(weights *Tensor) *Tensor {
	return assemble(t.items, t.axis, 1).Add(weights.Detach()).SumRows()
}

// SumChannels returns the sum of each row, as one channel.
func (t *Tensor) SumChannels() *Tensor { return t.sumTo(t.items, t.axis, 1) }

// Dot returns a scalar: the sum of t·other over all that is in use.
func (t *Tensor) Dot(other *Tensor) *Tensor {
	out := t.sumTo(1, NewAxis(1), 1, other)
	out.require(t.sameShape(other), "%v and %v differ in shape", t, other)
	return out
}

// sumTo reduces t, or its product with a factor, to a shape that broadcasts to its own.
func (t *Tensor) sumTo(items int, axis *Axis, channels int, factor ...*Tensor) *Tensor {
	if items != t.items || axis != t.axis {
		t, factor = t.compute(SumRows{t.items}, factor...), nil
		t.items, t.axis = items, axis
	}
	if channels != t.channels {
		t, factor = t.compute(SumChannels{}, factor...), nil
		t.channels = channels
	}
	if len(factor) > 0 {
		return t.Mul(factor[0])
	}
	return t
}
