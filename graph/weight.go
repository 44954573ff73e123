package graph

import (
	"fmt"
	"io"
	"slices"
)

// A Source gives a weight's values on demand, in row-major order, so that no
// whole checkpoint is ever in memory. It must be safe for concurrent use.
type Source interface {
	// ReadAt fills dst, starting with the element at index first.
	ReadAt(dst []float32, first int) error
}

// Values is a Source held in memory.
type Values []float32

// ReadAt implements [Source].
func (v Values) ReadAt(dst []float32, first int) error {
	if first+len(dst) > len(v) {
		return io.ErrUnexpectedEOF
	}
	copy(dst, v[first:])
	return nil
}

type sourceFunc func(dst []float32, first int) error

func (f sourceFunc) ReadAt(dst []float32, first int) error { return f(dst, first) }

// A Weight is a parameter of a model. How a back end stores it is no concern
// of the model's.
type Weight struct {
	shape  []int
	source Source
	// storage, if set, overrides the session's precision.
	storage *Storage
	pieces  []weightPiece // that it was made from, for a [Learner]
}

// NewWeight returns a weight that reads its values when it is first compiled.
func NewWeight(source Source, shape ...int) *Weight {
	return &Weight{shape: slices.Clone(shape), source: source}
}

// Shape returns the dimensions, outermost first.
func (w *Weight) Shape() []int { return slices.Clone(w.shape) }

// size is one past the last dimension and never zero, so that a misshapen
// weight reaches the check that reports it.
func (w *Weight) size(dimension int) int {
	if dimension >= len(w.shape) {
		return 1
	}
	return max(w.shape[dimension], 1)
}

func (w *Weight) count() int {
	count := 1
	for _, size := range w.shape {
		count *= size
	}
	return count
}

// Values reads the whole weight.
func (w *Weight) Values() ([]float32, error) {
	values := make([]float32, w.count())
	return values, w.source.ReadAt(values, 0)
}

// Vector returns the weight as a single row.
func (w *Weight) Vector() *Tensor {
	out := &Tensor{items: 1, axis: NewAxis(1), channels: w.count(), constant: w}
	out.require(out.channels > 0, "a weight of %v is empty", w.shape)
	return out
}

// byTap returns depthwise kernels of shape [channels, 1, taps] with a row per tap.
func (w *Weight) byTap() *Tensor {
	channels, taps := w.size(0), w.size(2)
	transposed := sourceFunc(func(dst []float32, first int) error {
		values, err := w.Values()
		if err != nil {
			return err
		}
		for i := range dst {
			tap, channel := (first+i)/channels, (first+i)%channels
			dst[i] = values[channel*taps+tap]
		}
		return nil
	})
	return &Tensor{items: 1, axis: NewAxis(taps), channels: channels, constant: NewWeight(transposed, taps, channels).madeFrom(weightPiece{Weight: w})}
}

// Columns returns count columns of a matrix, starting at start: the share of a
// product that belongs to those input channels.
func (w *Weight) Columns(start, count int) *Weight {
	columns := NewWeight(sourceFunc(func(dst []float32, first int) error {
		if start < 0 || start+count > w.size(1) {
			return fmt.Errorf("columns %d to %d are outside a weight of %v", start, start+count, w.shape)
		}
		for len(dst) > 0 {
			row, column := first/count, first%count
			n := min(len(dst), count-column)
			if err := w.source.ReadAt(dst[:n], row*w.size(1)+start+column); err != nil {
				return err
			}
			dst, first = dst[n:], first+n
		}
		return nil
	}), w.size(0), count).madeFrom(weightPiece{w, Position{Channel: -start}})
	if w.storage != nil {
		// The groups of a quantised weight need not survive the cut.
		return columns.StoredAs(Storage{Precision: F16})
	}
	return columns
}

// Rows returns count entries of the first dimension, starting at start: the
// share of a product, or of its bias, that makes those output channels.
func (w *Weight) Rows(start, count int) *Weight {
	shape := []int{count}
	if len(w.shape) > 0 {
		shape = append(shape, w.shape[1:]...)
	}
	rows := NewWeight(sourceFunc(func(dst []float32, first int) error {
		if start < 0 || start+count > w.size(0) {
			return fmt.Errorf("rows %d to %d are outside a weight of %v", start, start+count, w.shape)
		}
		return w.source.ReadAt(dst, start*(w.count()/w.size(0))+first)
	}), shape...).madeFrom(weightPiece{w, Position{Row: -start}})
	if storage, own := w.Storage(); own {
		return rows.StoredAs(storage)
	}
	return rows
}
