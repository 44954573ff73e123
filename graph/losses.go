package graph

type (
	// Softmax turns each row of In[0] into probabilities.
	Softmax struct{}

	// CrossEntropy makes two channels from the logits In[0] and the integer
	// targets In[1]: minus the logarithm of the target's probability, and 1. Both
	// are 0 for a target that names no channel.
	CrossEntropy struct{}

	// CrossEntropyGradient takes the same inputs, and computes the probabilities
	// less 1 at the target, times the first channel of In[2]. A row whose target
	// names no channel is zero.
	CrossEntropyGradient struct{}
)

func (Softmax) isOp()              {}
func (CrossEntropy) isOp()         {}
func (CrossEntropyGradient) isOp() {}

// Softmax turns each row into probabilities.
func (t *Tensor) Softmax() *Tensor { return t.compute(Softmax{}) }

// Softcap returns limit·tanh(t/limit).
func (t *Tensor) Softcap(limit float32) *Tensor {
	out := t.Mul(Scalar(1 / limit)).Tanh().Mul(Scalar(limit))
	out.require(limit > 0, "a softcap of %g is not positive", limit)
	return out
}

func (t *Tensor) crossEntropy(targets *Tensor) *Tensor {
	out := t.derive(targets)
	out.op, out.channels = CrossEntropy{}, 2
	out.require(!t.integer && targets.integer && targets.items == t.items && targets.axis == t.axis,
		"%v holds no integer targets for the logits %v", targets, t)
	return out
}

// RowLosses returns one channel: the cross-entropy, in nats, of each row of
// logits with its integer target, or zero where that is negative.
func (t *Tensor) RowLosses(targets *Tensor) *Tensor { return t.crossEntropy(targets).Channel(0) }

// CrossEntropy returns a scalar: the mean of [Tensor.RowLosses] over the targets
// that are not negative, or zero if there are none.
func (t *Tensor) CrossEntropy(targets *Tensor) *Tensor {
	totals := t.crossEntropy(targets).SumRows()
	return totals.Channel(0).Mul(totals.Detach().Channel(1).reciprocal(1))
}

// MeanSquaredError returns a scalar: the mean of (t − target)² over the rows
// whose mask, of one channel, is 1 and not 0. It is zero if there are none.
func (t *Tensor) MeanSquaredError(target, mask *Tensor) *Tensor {
	difference := t.Add(target.Mul(Scalar(-1)))
	rows := difference.sumTo(t.items, t.axis, 1, difference)
	return rows.Mul(mask).SumRows().Mul(t.countRows(mask).reciprocal(1)).Mul(Scalar(1 / float32(t.channels)))
}
