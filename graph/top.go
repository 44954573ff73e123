package graph

// Top ranks the channels of In[0], which has one row for each item. Row r of the
// result describes the channel with the rth highest score; of equal scores, the
// lower channel comes first.
//
// A score is the channel's value divided by its penalty in In[1], or multiplied
// by it if the value is negative. A penalty of zero gives [Banned].
type Top struct{}

func (Top) isOp() {}

// The channels of a [Top].
const (
	TopIndex = iota
	TopScore
	TopLogProbability // from a softmax over the values, without penalties
	topChannels
)

// Banned is the score of a channel that may not be chosen.
const Banned = -0x1p100

// Score applies a penalty to a value.
func (Top) Score(value, penalty float32) float32 {
	switch {
	case penalty == 0:
		return Banned
	case value < 0:
		return value * penalty
	}
	return value / penalty
}

// Top returns a row for each of t's best channels, as many as the axis is long,
// so that a sampler need not read back a whole vocabulary.
func (t *Tensor) Top(penalties *Tensor, ranks *Axis) *Tensor {
	const exactIndices = 1 << 24
	out := t.compute(Top{}, penalties)
	out.axis, out.channels = ranks, topChannels
	out.require(t.axis.capacity == 1 && t.channels >= ranks.capacity && t.channels <= exactIndices, "%v has no %d best channels", t, ranks.capacity)
	out.require(penalties.spansRows(t) && penalties.channels == t.channels, "%v holds no penalties for %v", penalties, t)
	return out
}
