package llamanet

import (
	"math"
	"slices"
	"testing"

	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/internal/noise"
)

func TestBalancingShrinksALargeColumnAndKeepsTheProducts(t *testing.T) {
	const rows, width, large, empty = 40, 32, 5, 9
	random := noise.New(1)
	matrix := func() *graph.Weight {
		values := random.Normal(rows * width)
		for row := range slices.Chunk(values, width) {
			row[large], row[empty] = 10*row[large], 0
		}
		clear(values[:width])
		return graph.NewWeight(graph.Values(values), rows, width)
	}
	gain := func() *graph.Weight { return graph.NewWeight(graph.Values(random.Normal(width)), width) }
	at := func(w *graph.Weight, index int) float64 {
		var pair [2]float32 // which may span two rows
		first := max(index-1, 0)
		if err := w.Source().ReadAt(pair[:], first); err != nil {
			t.Fatal(err)
		}
		return float64(pair[index-first])
	}
	pairs := func(l layer) [][2]*graph.Weight {
		a, f := l.Attention, l.FeedForward
		return [][2]*graph.Weight{{l.AttentionNorm, a.Query}, {l.AttentionNorm, a.Key}, {l.AttentionNorm, a.Value}, {l.Norm, f.Gate}, {l.Norm, f.Up}}
	}
	l := layer{gain(), attention{Query: matrix(), Key: matrix(), Value: matrix()}, gain(), feedForward{Gate: matrix(), Up: matrix()}}
	before := pairs(l)
	if err := l.balance(); err != nil {
		t.Fatal(err)
	}
	for m, after := range pairs(l) {
		for i := range rows * width {
			got, want := at(after[0], i%width)*at(after[1], i), at(before[m][0], i%width)*at(before[m][1], i)
			if !(math.Abs(got-want) <= 1e-6*math.Abs(want)) {
				t.Fatalf("matrix %d, value %d: the product is %g, and was %g", m, i, got, want)
			}
		}
		lead := func(w *graph.Weight) float64 { return at(w, width+large) / at(w, width) }
		if ratio := lead(after[1]) / lead(before[m][1]); !(ratio < 0.5) {
			t.Errorf("matrix %d: the large column keeps %.2f of its lead", m, ratio)
		}
	}
}
