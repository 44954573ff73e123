package graph

import "slices"

// MaxPieces is the most inputs that an [Assemble] has.
const MaxPieces = 6

// A Position is where the first value of a piece lies. It may be negative, and
// need not be aligned.
type Position struct{ Row, Channel int }

func (p Position) negated() Position { return Position{-p.Row, -p.Channel} }

// These operations move values about.
type (
	// Assemble starts from zeros and adds each In[i], of which there may be none,
	// at position At[i] of every item. What falls outside is dropped. An input
	// either has the result's axis and Row 0, or fills its own axis.
	Assemble struct{ At [MaxPieces]Position }

	// Spread lays out the inputs of a convolution: channel c·Taps+k of row t is
	// channel c of row t + (k − Taps/2)·Dilation, or zero if that is not in use.
	Spread struct{ Taps, Dilation int }

	// Collect is the adjoint of [Spread]: channel c of row t is the sum over k
	// of channel c·Taps+k of row t − (k − Taps/2)·Dilation, where that is in use.
	// The dilation of either may be zero.
	Collect struct{ Taps, Dilation int }
)

func (Assemble) isOp() {}
func (Spread) isOp()   {}
func (Collect) isOp()  {}

type piece struct {
	*Tensor
	at Position
}

func assemble(items int, axis *Axis, channels int, pieces ...piece) *Tensor {
	if len(pieces) > MaxPieces {
		head := assemble(items, axis, channels, pieces[:MaxPieces]...)
		return assemble(items, axis, channels, slices.Insert(slices.Clone(pieces[MaxPieces:]), 0, piece{Tensor: head})...)
	}
	if len(pieces) == 1 && pieces[0].axis == axis {
		switch p, first := pieces[0], -pieces[0].at.Channel; {
		case p.at == Position{} && p.channels == channels:
			return p.Tensor
		case p.at.Row == 0 && first >= 0 && first+channels <= p.channels && first%Alignment == 0 && channels%Alignment == 0:
			return p.Slice(first, channels)
		}
	}
	var op Assemble
	out := &Tensor{items: items, axis: axis, channels: channels}
	for i, p := range pieces {
		op.At[i], out.inputs = p.at, append(out.inputs, p.Tensor)
		out.require(p.fault == nil, "%w", p.fault)
		out.require(!p.integer, "arithmetic on the integer tensor %v", p.Tensor)
	}
	out.op = op
	return out
}

// broadcast repeats t to the shape of another tensor.
func (t *Tensor) broadcast(like *Tensor) *Tensor {
	return assemble(like.items, like.axis, like.channels).Add(t)
}

// Join lays tensors of the same items and axis side by side.
func Join(parts ...*Tensor) *Tensor {
	pieces, channels := make([]piece, len(parts)), 0
	for i, part := range parts {
		pieces[i], channels = piece{part, Position{Channel: channels}}, channels+part.channels
	}
	out := assemble(parts[0].items, parts[0].axis, channels, pieces...)
	for _, part := range parts {
		out.require(part.items == out.items && part.axis == out.axis, "%v cannot be joined to %v", part, parts[0])
	}
	return out
}

// Channel returns one channel, which need not be aligned. Multiplying by it scales each row.
func (t *Tensor) Channel(index int) *Tensor {
	out := assemble(t.items, t.axis, 1, piece{t, Position{Channel: -index}})
	out.require(index >= 0 && index < t.channels, "%v has no channel %d", t, index)
	return out
}

func (t *Tensor) spread(taps, dilation int) *Tensor {
	if taps == 1 {
		return t
	}
	out := t.compute(Spread{taps, dilation})
	out.channels *= taps
	return out
}

func (t *Tensor) collect(taps, dilation int) *Tensor {
	out := t.compute(Collect{taps, dilation})
	out.channels /= taps
	return out
}

// onAxis moves a single row to another axis of one row.
func (t *Tensor) onAxis(axis *Axis) *Tensor {
	out := t.viewed(func(o Operand) Operand {
		o.Axis = axis
		return o
	})
	out.axis = axis
	return out
}
