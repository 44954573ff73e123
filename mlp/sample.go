package mlp

import (
	"math"
	"slices"
)

// mulberry is the mulberry32 generator.
type mulberry uint32

// newMulberry takes the whole part of a seed modulo 2³², as JavaScript does.
func newMulberry(seed float64) *mulberry {
	if math.IsNaN(seed) || math.IsInf(seed, 0) {
		seed = 0
	}
	return new(mulberry(int64(math.Mod(seed, 1<<32))))
}

// next returns a number from 0 up to 1.
func (m *mulberry) next() float64 {
	*m += 0x6d2b79f5
	x := *m
	x = (x ^ x>>15) * (x | 1)
	x ^= x + (x^x>>7)*(x|61)
	return float64(x^x>>14) / (1 << 32)
}

// logitError is how far a device's logits may be from SEPIA's, for each unit of
// the largest. The two add in different orders.
const logitError = 2e-5

type distribution struct {
	weights []float64
	total   float64
	// doubt is the factor by which rounding could change the odds of any set of symbols.
	doubt float64
}

func newDistribution(logits []float32, temperature float64) distribution {
	lowest, highest := float64(slices.Min(logits)), float64(slices.Max(logits))
	d := distribution{weights: make([]float64, len(logits))}
	for i, logit := range logits {
		d.weights[i] = math.Exp((float64(logit) - highest) / temperature)
		d.total += d.weights[i]
	}
	d.doubt = math.Exp(2 * logitError * max(1, highest, -lowest) / temperature)
	return d
}

func (d distribution) choose(chance float64) int32 {
	// The conversion keeps the product from fusing with a subtraction.
	left := float64(chance * d.total)
	for symbol, weight := range d.weights {
		if left -= weight; left <= 0 {
			return int32(symbol)
		}
	}
	return int32(len(d.weights) - 1)
}

// isClose reports whether rounding could change the choice.
func (d distribution) isClose(chance float64) bool {
	shifted := func(odds float64) float64 { return chance / (chance + (1-chance)/odds) }
	return d.choose(shifted(1/d.doubt)) != d.choose(shifted(d.doubt))
}
