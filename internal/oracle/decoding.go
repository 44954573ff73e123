package oracle

import (
	"cmp"
	"math"
	"slices"

	"github.com/syrinx/syrinx/graph"
)

func scaledNorm(x, gain []float64, epsilon float32) []float64 {
	out := make([]float64, len(x))
	normalize(graph.Norm{Kind: graph.RMSNorm, Epsilon: epsilon}, x, out)
	for c := range out {
		out[c] *= gain[c]
	}
	return out
}

func rank(values, penalties []float64, place int, out []float64) {
	scores, order, total := make([]float64, len(values)), make([]int, len(values)), 0.0
	for c, value := range values {
		order[c], scores[c], total = c, graph.Banned, total+math.Exp(value)
		if penalties[c] != 0 {
			scores[c] = value * math.Pow(penalties[c], -math.Copysign(1, value))
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	c := order[place]
	out[graph.TopIndex], out[graph.TopScore], out[graph.TopLogProbability] = float64(c), scores[c], values[c]-math.Log(total)
}
