package llamanet

import (
	"cmp"
	"math"

	"github.com/syrinx/syrinx/graph"
)

// balance evens out the columns of the matrices that follow each norm, and has the norm's gain make up for it. The
// products stay the same, but one large column no longer sets the step at which its whole group is rounded.
func (l *layer) balance() error {
	a, f := &l.Attention, &l.FeedForward
	err := balanceColumns(&l.AttentionNorm, &a.Query, &a.Key, &a.Value)
	if f.Router != nil {
		return err
	}
	return cmp.Or(err, balanceColumns(&l.Norm, &f.Gate, &f.Up))
}

func balanceColumns(gain **graph.Weight, matrices ...**graph.Weight) error {
	width, rows := (*gain).Shape()[0], 0
	squares := make([]float32, width)
	for _, w := range matrices {
		if err := addSquares(squares, *w); err != nil {
			return err
		}
		rows += (*w).Shape()[0]
	}
	// A large column also matters more, so it comes only half of the way, in ratio, to the others.
	const mostChange = 4
	factors, inverses := make([]float32, width), make([]float32, width)
	for i, sum := range squares {
		size := math.Sqrt(float64(sum) / float64(rows))
		inverses[i] = float32(min(max(math.Sqrt(size), 1.0/mostChange), mostChange))
		factors[i] = 1 / inverses[i]
	}
	for _, w := range matrices {
		*w = graph.NewWeight(scaledColumns{(*w).Source(), factors}, (*w).Shape()...)
	}
	*gain = graph.NewWeight(scaledColumns{(*gain).Source(), inverses}, width)
	return nil
}

// addSquares counts each value against the mean of its row, since rows have scales of their own.
func addSquares(sums []float32, w *graph.Weight) error {
	row := make([]float32, len(sums))
	for i := range w.Shape()[0] {
		if err := w.Source().ReadAt(row, i*len(row)); err != nil {
			return err
		}
		var total float32
		for _, value := range row {
			total += value * value
		}
		scale := float32(len(row)) / max(total, 1e-30)
		for j, value := range row {
			sums[j] += value * value * scale
		}
	}
	return nil
}

type scaledColumns struct {
	source  graph.Source
	factors []float32
}

func (s scaledColumns) ReadAt(dst []float32, first int) error {
	err := s.source.ReadAt(dst, first)
	for column := first % len(s.factors); len(dst) > 0; column = 0 {
		factors := s.factors[column:min(len(s.factors), column+len(dst))]
		for i, factor := range factors {
			dst[i] *= factor
		}
		dst = dst[len(factors):]
	}
	return err
}
