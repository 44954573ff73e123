package graph

import "sync"

// transposed returns the weight that takes the gradient of a product's result
// to that of its input: each group's matrix transposed, with its taps reversed.
func (w *Weight) transposed(groups int) *Weight {
	outputs, inputs, taps := w.size(0)/groups, w.size(1), w.size(2)
	// Packing asks for a panel at a time, and each needs some of every row. So
	// the values are held from the first read until all have been asked for.
	var (
		lock   sync.Mutex
		held   []float32
		unread int
	)
	borrow := func(count int) (values []float32, err error) {
		lock.Lock()
		defer lock.Unlock()
		if unread <= 0 {
			if held, err = w.Values(); err != nil {
				return nil, err
			}
			unread = len(held)
		}
		values = held
		if unread -= count; unread <= 0 {
			held = nil
		}
		return values, nil
	}
	source := sourceFunc(func(dst []float32, first int) error {
		values, err := borrow(len(dst))
		if err != nil {
			return err
		}
		row, output, tap := first/(outputs*taps), first/taps%outputs, first%taps
		for i := 0; i < len(dst); row, output = row+1, 0 {
			column := values[(row/inputs*outputs*inputs+row%inputs)*taps:]
			for ; output < outputs && i < len(dst); i++ {
				dst[i] = column[output*inputs*taps+taps-1-tap]
				if tap++; tap == taps {
					output, tap = output+1, 0
				}
			}
		}
		return nil
	})
	// Gradients are too unlike one another in size to be rounded to int8.
	storage := Storage{Precision: F16}
	if its, own := w.Storage(); own && its.Precision == F32 {
		storage = its
	}
	return NewWeight(source, groups*inputs, outputs, taps).StoredAs(storage)
}

// reversed returns a table with its rows in the opposite order.
func (t *Tensor) reversed() *Tensor {
	rows := t.axis.capacity
	exchange := make([]float32, rows*rows)
	for row := range rows {
		exchange[row*rows+rows-1-row] = 1
	}
	return Constant(t.axis, exchange).Times(t)
}
