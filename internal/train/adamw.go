package train

import (
	"math"

	"github.com/syrinx/syrinx/graph"
)

// A parameter is a learned weight on the device.
type parameter struct {
	name     string
	shape    []int
	decays   bool
	value    *graph.Variable
	gradient *graph.Variable // nil if a rule moves it
	// These are AdamW's moments.
	mean, square *graph.Variable
}

// state returns what a checkpoint holds of it.
func (p parameter) state() []*graph.Variable {
	if p.gradient == nil {
		return []*graph.Variable{p.value}
	}
	return []*graph.Variable{p.value, p.mean, p.square}
}

// The groups of factors that the updates of a step read.
const (
	meanFactors = iota
	squareFactors
	decayingFactors
	plainFactors
	factorGroups
)

// adamW returns the updates of a step, which all work in place.
func adamW(parameters []parameter, factors *graph.Variable) (updates []graph.Assignment) {
	groups := factors.Split(factorGroups)
	for _, p := range parameters {
		descent := groups[plainFactors]
		if p.decays {
			descent = groups[decayingFactors]
		}
		updates = append(updates,
			p.mean.Update(graph.Blend, groups[meanFactors], p.gradient.Tensor),
			p.square.Update(graph.BlendSquares, groups[squareFactors], p.gradient.Tensor),
			p.value.Update(graph.Descend, descent, p.mean.Tensor, p.square.Tensor))
	}
	return updates
}

// factorsAt folds clipping and the corrections for bias into the factors of a step.
func (s Settings) factorsAt(step int, gradientNorm float64) []float32 {
	clip := 1.0
	if s.Clip > 0 {
		const margin = 1e-6 // as torch.nn.utils.clip_grad_norm_ has
		clip = min(1, s.Clip/(gradientNorm+margin))
	}
	rate, count := s.RateAt(step), float64(step+1)
	root := math.Sqrt(1 - math.Pow(s.Beta2, count))
	stride, epsilon := -rate*root/(1-math.Pow(s.Beta1, count)), s.Epsilon*root
	var factors []float32
	for _, group := range [factorGroups][graph.Alignment]float64{
		meanFactors:     {s.Beta1, (1 - s.Beta1) * clip},
		squareFactors:   {s.Beta2, (1 - s.Beta2) * clip * clip},
		decayingFactors: {1 - rate*s.WeightDecay, stride, epsilon},
		plainFactors:    {1, stride, epsilon},
	} {
		for _, factor := range group {
			factors = append(factors, float32(factor))
		}
	}
	return factors
}

// squaredNorm returns that of all the gradients together.
func squaredNorm(parameters []parameter) *graph.Tensor {
	total := graph.Scalar(0)
	for _, p := range parameters {
		total = p.gradient.Dot(p.gradient.Tensor).Add(total)
	}
	return total
}
