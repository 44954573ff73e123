package graph

import "fmt"

// Alignment is the number of channels that kernels load at once. Channel
// slices, attention heads and convolution groups are multiples of it.
const Alignment = 4

// A Tensor is an immutable value of items × time × channels that a program
// reads or computes.
type Tensor struct {
	items    int
	axis     *Axis
	channels int
	integer  bool
	fault    error

	// Exactly one of these says where the value comes from.
	variable *Variable
	constant *Weight
	view     func(Operand) Operand // re-addresses inputs[0]
	op       Op
	stage    *Stage // applies to inputs[0], with inputs[1] as its operand

	inputs []*Tensor
	matrix matrixKey
	// appendsTo has the value stored as the last rows in use of a variable.
	appendsTo *Variable

	detached bool // no gradient flows to its inputs
	turn     int  // of a gradient, in the backward pass
}

// Items returns the size of the batch.
func (t *Tensor) Items() int { return t.items }

// Axis returns the time dimension.
func (t *Tensor) Axis() *Axis { return t.axis }

// Channels returns the size of the last dimension.
func (t *Tensor) Channels() int { return t.channels }

// String returns the shape.
func (t *Tensor) String() string {
	return fmt.Sprintf("[%d, %d, %d]", t.items, t.axis.capacity, t.channels)
}

// derive starts a float tensor of t's shape, which inherits the first fault
// among its inputs.
func (t *Tensor) derive(others ...*Tensor) *Tensor {
	out := &Tensor{items: t.items, axis: t.axis, channels: t.channels}
	out.inputs = append([]*Tensor{t}, others...)
	for _, input := range out.inputs {
		if out.fault == nil {
			out.fault = input.fault
		}
	}
	return out
}

// compute is derive for operations on floats.
func (t *Tensor) compute(op Op, others ...*Tensor) *Tensor {
	out := t.derive(others...)
	out.op = op
	for _, input := range out.inputs {
		out.require(!input.integer, "arithmetic on the integer tensor %v", input)
	}
	return out
}

func (t *Tensor) require(holds bool, format string, args ...any) {
	if !holds && t.fault == nil {
		t.fault = fmt.Errorf(format, args...)
	}
}

func (t *Tensor) viewed(view func(Operand) Operand) *Tensor {
	out := t.derive()
	out.integer, out.view = t.integer, view
	return out
}

// stored returns the tensor that owns t's memory.
func (t *Tensor) stored() *Tensor {
	for t.view != nil {
		t = t.inputs[0]
	}
	return t
}

// Slice returns count channels, starting at first, without copying.
func (t *Tensor) Slice(first, count int) *Tensor {
	out := t.viewed(func(o Operand) Operand {
		o.Offset += first
		o.Channels = count
		return o
	})
	out.channels = count
	out.require(first >= 0 && count > 0 && first+count <= t.channels,
		"channels %d to %d are outside %v", first, first+count, t)
	out.require(first%Alignment == 0 && count%Alignment == 0,
		"channels %d to %d are not multiples of %d", first, first+count, Alignment)
	return out
}

// Split cuts the channels into equal parts without copying.
func (t *Tensor) Split(parts int) []*Tensor {
	width := t.channels / parts
	out := make([]*Tensor, parts)
	for i := range out {
		out[i] = t.Slice(i*width, width)
		out[i].require(width*parts == t.channels, "%v does not split into %d parts", t, parts)
	}
	return out
}

// Repeat returns the batch laid end to end that many times, without copying.
func (t *Tensor) Repeat(times int) *Tensor {
	out := t.viewed(func(o Operand) Operand { return o })
	out.items *= times
	out.require(times > 0 && out.items <= MaxItems, "%v cannot be repeated %d times", t, times)
	return out
}

// Halves cuts the batch in two without copying. Both halves keep the axis, so
// their items must have the same lengths.
func (t *Tensor) Halves() (first, second *Tensor) {
	items := t.items / 2
	half := func(start int) *Tensor {
		out := t.viewed(func(o Operand) Operand {
			o.Offset += start * o.ItemStride
			o.Items = items
			return o
		})
		out.items = items
		out.require(t.items%2 == 0 && t.items == t.stored().items, "the batch of %v cannot be halved", t)
		return out
	}
	return half(0), half(items)
}

// Constant returns a single item with the given rows, which fill the axis.
func Constant(axis *Axis, values []float32) *Tensor {
	out := &Tensor{items: 1, axis: axis, channels: len(values) / max(axis.capacity, 1)}
	out.constant = NewWeight(Values(values), len(values))
	out.require(out.channels > 0 && out.channels*axis.capacity == len(values),
		"%d values do not fill %d rows", len(values), axis.capacity)
	return out
}

// Scalar returns a constant that broadcasts to any shape.
func Scalar(value float32) *Tensor { return Constant(NewAxis(1), []float32{value}) }
