package oracle

import (
	"math"

	"github.com/syrinx/syrinx/graph"
)

func derivative(stage graph.Stage, x float64) float64 {
	sigmoid := 1 / (1 + math.Exp(-x))
	switch stage.Of {
	case graph.SiLU:
		return sigmoid * (1 + x*(1-sigmoid))
	case graph.GELU:
		return (1+math.Erf(x/math.Sqrt2))/2 + x*math.Exp(-x*x/2)/math.Sqrt(2*math.Pi)
	case graph.GELUTanh:
		k := math.Sqrt(2 / math.Pi)
		tanh := math.Tanh(k * (x + 0.044715*x*x*x))
		return (1+tanh)/2 + x*(1-tanh*tanh)*k*(1+3*0.044715*x*x)/2
	case graph.Mish:
		tanh := math.Tanh(math.Log(1 + math.Exp(x)))
		return tanh + x*(1-tanh*tanh)*sigmoid
	case graph.Sigmoid:
		return sigmoid * (1 - sigmoid)
	case graph.Tanh:
		return 1 - math.Tanh(x)*math.Tanh(x)
	case graph.SquaredReLU:
		return 2 * max(x, 0)
	case graph.LeakyReLU:
		if x > 0 {
			return 1
		}
		return float64(stage.Slope)
	}
	panic("the oracle has no derivative of that stage")
}

func normGradient(op graph.NormGradient, x, dy, out []float64) {
	n, epsilon, y := float64(len(x)), float64(op.Epsilon), make([]float64, len(x))
	normalize(graph.Norm(op), x, y)
	mean, square, along, drift := sum(x)/n, dot(x, x)/n, dot(dy, y)/n, sum(dy)/n
	for c := range out {
		switch op.Kind {
		case graph.LayerNorm:
			out[c] = (dy[c] - drift - y[c]*along) / math.Sqrt(square-mean*mean+epsilon)
		case graph.RMSNorm:
			out[c] = (dy[c] - y[c]*along) / math.Sqrt(square+epsilon)
		case graph.MeanNorm:
			out[c] = (dy[c] - along) / (mean + epsilon)
		}
	}
}

// attentionGradient adds to all the rows of an item, since every query adds to many keys.
func attentionGradient(s graph.Step, op graph.Attention, item int, out [][]float64) {
	q, k, v, size := s.In[0], s.In[1], s.In[2], op.HeadSize
	scale, limit := 1/math.Sqrt(float64(size)), float64(op.Softcap)
	for head := range q.Channels / size {
		own, shared := head*size, head*(k.Channels/size)/(q.Channels/size)*size
		for t := range out {
			query, dy := row(q, item, t)[own:][:size], row(s.In[4], item, t)[own:][:size]
			var keys []int
			var scores, slopes []float64
			for key := range out {
				if op.Causal && key > t || op.Window > 0 && max(key-t, t-key) >= op.Window {
					continue
				}
				score, slope := scale*dot(query, row(k, item, key)[shared:]), scale
				if limit > 0 {
					tanh := math.Tanh(score / limit)
					score, slope = limit*tanh, scale*(1-tanh*tanh)
				}
				keys, scores, slopes = append(keys, key), append(scores, score), append(slopes, slope)
			}
			expected := dot(dy, row(s.In[3], item, t)[own:])
			for i, p := range softmax(scores) {
				key := keys[i]
				dScore := p * (dot(dy, row(v, item, key)[shared:]) - expected) * slopes[i]
				addScaled(out[t][own:], dScore, row(k, item, key)[shared:][:size])
				addScaled(out[key][q.Channels+shared:], dScore, query)
				addScaled(out[key][q.Channels+k.Channels+shared:], p, dy)
			}
		}
	}
}
