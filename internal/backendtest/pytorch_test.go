package backendtest

import (
	"math"
	"strings"
	"testing"

	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/internal/noise"
	"github.com/syrinx/syrinx/internal/oracle"
)

func TestOracleMatchesPyTorch(t *testing.T) { MatchPyTorch(t, oracle.Backend{}) }

// The nudges and their difference are part of the graph, which the oracle computes in float64.
func TestGradientsMatchFiniteDifferences(t *testing.T) {
	const step, tolerance = 0x1p-20, 1e-6
	random := noise.New(1)
	for name, r := range recordings(t) {
		if strings.HasSuffix(name, "quantisation") {
			continue // its gradient is a convention
		}
		t.Run(name, func(t *testing.T) {
			c := newTrial(t, oracle.Backend{}, r)
			_, loss := c.forward(name, nil)
			for i, gradient := range c.backward(loss) {
				direction := random.Normal(len(r.Inputs[i].Values) / 4)
				nudged := func(size float32) *graph.Tensor {
					nudge := func(x *graph.Tensor) *graph.Tensor { return c.like(x, direction).Mul(graph.Scalar(size)).Add(x) }
					if original := c.x[i]; original != nil {
						c.x[i] = nudge(original)
						defer func() { c.x[i] = original }()
					}
					_, loss := c.forward(name, func(w *graph.Weight, values *graph.Tensor) *graph.Tensor {
						if w == c.w[i] {
							return nudge(values)
						}
						return values
					})
					return loss.Mul(graph.Scalar(1 / (2 * size)))
				}
				slopes := c.evaluate(gradient.Dot(c.like(gradient, direction)), nudged(step).Add(nudged(-step)))
				if got, want := slopes[0][0], slopes[1][0]; !(math.Abs(float64(got/want-1)) <= tolerance) {
					t.Errorf("along input %d the gradient gives %g, and a finite difference %g", i, got, want)
				}
			}
		})
	}
}
