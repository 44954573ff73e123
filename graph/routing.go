package graph

// leastDivisor keeps a row of zeros finite.
const leastDivisor = 1e-12

// Choose sets the Count largest channels of each row of In[0] to 1, and the
// others to 0. Of equal values, the earlier is the larger.
type Choose struct{ Count int }

func (Choose) isOp() {}

// Route picks that many experts for each row of scores, by the largest of
// t + bias. The bias, which may be nil, only steers the choice. A gate is the
// score of a chosen expert, over the sum of those if it is to renormalise, and
// otherwise zero. Counts is a single row: how often each expert was chosen.
func (t *Tensor) Route(bias *Tensor, count int, renormalize bool) (gates, counts *Tensor) {
	steered := t
	if bias != nil {
		steered = t.Add(bias)
	}
	chosen := steered.compute(Choose{count}).Detach()
	chosen.require(count > 0 && count <= t.channels, "%d experts cannot be chosen from %d", count, t.channels)
	gates = t.Mul(chosen)
	if renormalize {
		gates = gates.Mul(gates.SumChannels().reciprocal(leastDivisor))
	}
	return gates, chosen.SumRows()
}

// Gated scales each row by one expert's gate.
func (t *Tensor) Gated(gates *Tensor, expert int) *Tensor { return t.Mul(gates.Channel(expert)) }

// FakeQuantize rounds each row of In[0] to multiples of a scale, with ties to
// even. The scale is max|x|/127, or if it is Ternary the mean of |x|, with the
// multiples held to −1, 0 and 1. It is at least 1e-12.
type FakeQuantize struct{ Ternary bool }

func (FakeQuantize) isOp() {}

// FakeQuantize rounds each row as [FakeQuantize] says. Gradients pass straight through.
func (t *Tensor) FakeQuantize(q FakeQuantize) *Tensor { return t.compute(q) }
