package graph

import (
	"fmt"
	"math"
)

// A Variable is a tensor that stays on the device between runs. The host or a
// program writes it, and it takes memory from its first use.
type Variable struct {
	*Tensor
	session  *Session
	buffer   Buffer
	released bool
}

// NewVariable returns a variable of floats.
func (s *Session) NewVariable(items int, axis *Axis, channels int) *Variable {
	v := &Variable{session: s}
	v.Tensor = &Tensor{items: items, axis: axis, channels: channels, variable: v}
	v.require(items > 0 && items <= MaxItems && axis.capacity > 0 && channels > 0, "a variable cannot have the shape %v", v.Tensor)
	s.owned[v] = struct{}{}
	return v
}

// NewIntegers returns a variable with one integer per row.
func (s *Session) NewIntegers(items int, axis *Axis) *Variable {
	v := s.NewVariable(items, axis, 1)
	v.integer = true
	return v
}

// Release frees the variable's memory. Programs that use it stop working.
func (v *Variable) Release() {
	if v.buffer != nil {
		v.buffer.Release()
	}
	v.buffer, v.released = nil, true
	delete(v.session.owned, v)
}

func (v *Variable) operand() (Operand, error) {
	if v.released {
		return Operand{}, errReleased
	}
	if v.fault != nil {
		return Operand{}, v.fault
	}
	if v.buffer == nil {
		buffer, err := v.session.backend.NewBuffer(v.session.size(v.Tensor))
		if err != nil {
			return Operand{}, err
		}
		v.buffer = buffer
	}
	return v.session.layout(v.Tensor, v.buffer), nil
}

func (v *Variable) valuesInUse() int {
	rows := 0
	for item := range v.items {
		rows += v.axis.Length(item)
	}
	return rows * v.channels
}

// Write sets the rows in use, one item after another.
func (v *Variable) Write(values []float32) error {
	o, err := v.operand()
	if err != nil {
		return err
	}
	if len(values) != v.valuesInUse() {
		return fmt.Errorf("%d values were written to a variable that has %d in use", len(values), v.valuesInUse())
	}
	stride := o.ItemStride / v.axis.capacity
	for item := range v.items {
		rows := v.axis.Length(item)
		// Padding is zero, so that kernels may load it along with a row.
		padded := make([]float32, rows*stride)
		for row := range rows {
			copy(padded[row*stride:], values[:v.channels])
			values = values[v.channels:]
		}
		if err := o.Buffer.Write(o.Index(item, 0), padded); err != nil {
			return err
		}
	}
	return nil
}

// WriteValue sets one channel of one row, and leaves the rest as they are.
func (v *Variable) WriteValue(item, row, channel int, value float32) error {
	o, err := v.operand()
	if err != nil {
		return err
	}
	if min(item, row, channel) < 0 || item >= v.items || row >= v.axis.capacity || channel >= v.channels {
		return fmt.Errorf("[%d, %d, %d] is outside %v", item, row, channel, v.Tensor)
	}
	return o.Buffer.Write(o.Index(item, row)+channel, []float32{value})
}

// WriteIntegers is [Variable.Write] for a variable from [Session.NewIntegers].
func (v *Variable) WriteIntegers(values []int32) error {
	bits := make([]float32, len(values))
	for i, value := range values {
		bits[i] = math.Float32frombits(uint32(value))
	}
	return v.Write(bits)
}

// Read returns the rows in use, one item after another.
func (v *Variable) Read() ([]float32, error) {
	o, err := v.operand()
	if err != nil {
		return nil, err
	}
	values := make([]float32, 0, v.valuesInUse())
	stride := o.ItemStride / v.axis.capacity
	for item := range v.items {
		rows := v.axis.Length(item)
		padded := make([]float32, rows*stride)
		if err := o.Buffer.Read(o.Index(item, 0), padded); err != nil {
			return nil, err
		}
		for row := range rows {
			values = append(values, padded[row*stride:][:v.channels]...)
		}
	}
	return values, nil
}

// An Assignment tells a program to store a value in a variable.
type Assignment struct {
	target *Variable
	value  *Tensor
}

// Set returns the assignment of value to v. A program reads every variable
// before it assigns any, so value may depend on v.
func (v *Variable) Set(value *Tensor) Assignment { return Assignment{v, value} }
