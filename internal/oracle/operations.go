package oracle

import (
	"math"

	"github.com/syrinx/syrinx/graph"
)

// compute fills out, which starts as zeros, with row t of an item.
func compute(s graph.Step, item, t int, out []float64) {
	var x graph.Operand
	if len(s.In) > 0 {
		x = s.In[0]
	}
	switch op := s.Op.(type) {
	case graph.Copy:
		copy(out, row(x, item, t))
	case graph.MatMul:
		m := s.Matrix.(*matrix)
		eachTap(x, item, t, m.Taps, op.Skip, func(tap int, in []float64) {
			if op.Normalize {
				in = scaledNorm(in, row(s.In[1], item, t), op.Epsilon)
			}
			for o := range out {
				for i, value := range in[o/m.Outputs*m.Inputs:][:m.Inputs] {
					if op.Rectify && value < 0 {
						value *= float64(op.Slope)
					}
					out[o] += value * float64(m.values[(o*m.Inputs+i)*m.Taps+tap])
				}
			}
		})
	case graph.Gather:
		m := s.Matrix.(*matrix)
		entry := integerAt(x, item, t)
		for c := range out {
			out[c] = float64(m.values[min(max(entry, 0), m.Outputs-1)*m.Inputs+c])
		}
	case graph.Depthwise:
		eachTap(x, item, t, s.In[1].Axis.Capacity(), op.Skip, func(tap int, in []float64) {
			for c, weight := range row(s.In[1], 0, tap) {
				out[c] += in[c] * weight
			}
		})
	case graph.Unfold:
		copy(out, row(x, item, t/op.Factor)[t%op.Factor*len(out):])
	case graph.Norm:
		normalize(op, row(x, item, t), out)
	case graph.Magnitude:
		for frame := range x.Axis.Length(item) {
			for c, value := range row(x, item, frame) {
				out[c] = math.Hypot(out[c], value)
			}
		}
	case graph.Extrapolate:
		for c, value := range row(x, item, t) {
			out[c] = value + row(s.In[2], item, 0)[0]*(value-row(s.In[1], item, t)[c])
		}
	case graph.Top:
		rank(row(x, item, 0), row(s.In[1], item, 0), t, out)
	case graph.Attention:
		attend(s, op, item, t, out)
	default:
		computeOnTensors(s, item, t, out)
	}
}

func eachTap(x graph.Operand, item, t, taps, skip int, visit func(tap int, in []float64)) {
	for tap := range taps {
		if source := t + (tap-taps/2)*(skip+1); source >= 0 && source < x.Axis.Length(item) {
			visit(tap, row(x, item, source))
		}
	}
}

func normalize(op graph.Norm, x, out []float64) {
	var mean, square, variance float64
	n, epsilon := float64(len(x)), float64(op.Epsilon)
	for _, value := range x {
		mean, square = mean+value/n, square+value*value/n
	}
	for _, value := range x {
		variance += (value - mean) * (value - mean) / n
	}
	for c, value := range x {
		switch op.Kind {
		case graph.LayerNorm:
			out[c] = (value - mean) / math.Sqrt(variance+epsilon)
		case graph.RMSNorm:
			out[c] = value / math.Sqrt(square+epsilon)
		case graph.MeanNorm:
			out[c] = value / (mean + epsilon)
		}
	}
}

func attend(s graph.Step, op graph.Attention, item, t int, out []float64) {
	q, k, v, size := s.In[0], s.In[1], s.In[2], op.HeadSize
	keys := k.Axis.Length(item)
	position := t + keys - q.Axis.Length(item)
	for head := range q.Channels / size {
		shared := head * (k.Channels / size) / (q.Channels / size) * size
		query, result, total := row(q, item, t)[head*size:][:size], out[head*size:][:size], 0.0
		for key := range keys {
			if op.Causal && key > position || op.Window > 0 && max(key-position, position-key) >= op.Window {
				continue
			}
			score, terms := 0.0, relativeTerms(s, key-position, size)
			for c, value := range row(k, item, key)[shared:][:size] {
				score += query[c] * (value + terms[c]) / math.Sqrt(float64(size))
			}
			if limit := float64(op.Softcap); limit > 0 {
				score = limit * math.Tanh(score/limit)
			}
			weight := math.Exp(score) // float64 has room for scores up to 700
			total += weight
			for c, value := range row(v, item, key)[shared:][:size] {
				result[c] += weight * (value + terms[size+c])
			}
		}
		for c := range result {
			result[c] /= total
		}
	}
}

func relativeTerms(s graph.Step, distance, head int) []float64 {
	if len(s.In) > 3 {
		if reach := s.In[3].Axis.Capacity() / 2; max(distance, -distance) <= reach {
			return row(s.In[3], 0, reach+distance)
		}
	}
	return make([]float64, 2*head)
}

func apply(stage graph.Stage, item, t int, out []float64) {
	var y []float64
	if stage.HasOperand() {
		y = row(stage.Operand, item, t)
	}
	in := append([]float64(nil), out...)
	for c, x := range in {
		switch stage.Kind {
		case graph.Add:
			out[c] = x + y[c%len(y)]
		case graph.Multiply:
			out[c] = x * y[c%len(y)]
		case graph.Rotate:
			if r, pair := stage.Rotation, c&^1; c < r.End && c%r.Period < r.Span {
				turned := complex(in[pair], in[pair+1]) * complex(y[pair%len(y)], y[pair%len(y)+1])
				out[pair], out[pair+1] = real(turned), imag(turned)
			}
		case graph.SiLU:
			out[c] = x / (1 + math.Exp(-x))
		case graph.GELU:
			out[c] = x * (1 + math.Erf(x/math.Sqrt2)) / 2
		case graph.GELUTanh:
			out[c] = x * (1 + math.Tanh(math.Sqrt(2/math.Pi)*(x+0.044715*x*x*x))) / 2
		case graph.Mish:
			out[c] = x * math.Tanh(math.Log(1+math.Exp(x)))
		case graph.Sigmoid:
			out[c] = 1 / (1 + math.Exp(-x))
		case graph.Tanh:
			out[c] = math.Tanh(x)
		case graph.LeakyReLU:
			if x < 0 {
				out[c] = x * float64(stage.Slope)
			}
		case graph.SquaredReLU:
			out[c] = max(x, 0) * max(x, 0)
		case graph.Reciprocal:
			out[c] = 1 / max(x, float64(stage.Slope))
		case graph.Derivative:
			out[c] = x * derivative(stage, y[c])
		}
	}
}
