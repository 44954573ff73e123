package oracle

import (
	"fmt"
	"math"
	"slices"

	"github.com/syrinx/syrinx/graph"
)

// computeOnTensors is compute for the operations that multiply, move and sum tensors.
func computeOnTensors(s graph.Step, item, t int, out []float64) {
	switch op := s.Op.(type) {
	case graph.Product:
		x := row(s.In[0], item, t)
		for r := range s.In[1].Axis.Capacity() {
			if op.Transposed {
				out[r] = dot(x, row(s.In[1], 0, r))
			} else {
				addScaled(out, x[r], row(s.In[1], 0, r))
			}
		}
	case graph.Outer:
		eachRow(s.In[0], op.Items, func(i, r int) { addScaled(out, row(s.In[0], i, r)[t], row(s.In[1], i, r)) })
	case graph.Lookup:
		copy(out, row(s.In[1], 0, entryOf(s.In[1], integerAt(s.In[0], item, t))))
	case graph.Scatter:
		eachRow(s.In[0], op.Items, func(i, r int) {
			if entryOf(s.Out, integerAt(s.In[0], i, r)) == t {
				addScaled(out, 1, row(s.In[1], i, r))
			}
		})
	case graph.Assemble:
		for i, piece := range s.In {
			for c := range out {
				if r, from := t-op.At[i].Row, c-op.At[i].Channel; r >= 0 && r < piece.Axis.Capacity() && from >= 0 && from < piece.Channels {
					out[c] += row(piece, item, r)[from]
				}
			}
		}
	case graph.Spread:
		eachTap(s.In[0], item, t, op.Taps, op.Dilation-1, func(tap int, in []float64) {
			for c, value := range in {
				out[c*op.Taps+tap] = value
			}
		})
	case graph.Collect:
		eachTap(s.In[0], item, t, op.Taps, -op.Dilation-1, func(tap int, in []float64) {
			for c := range out {
				out[c] += in[c*op.Taps+tap]
			}
		})
	case graph.SumRows:
		eachRow(s.In[0], op.Items, func(i, r int) {
			if i%s.Out.Items == item && (r == t || s.Out.Axis != s.In[0].Axis) {
				addScaled(out, 1, summands(s, i, r))
			}
		})
	case graph.SumChannels:
		out[0] = sum(summands(s, item, t))
	default:
		computeOnRow(s, item, t, out)
	}
}

// computeOnRow is compute for the operations that need only their own row.
func computeOnRow(s graph.Step, item, t int, out []float64) {
	x := row(s.In[0], item, t)
	switch op := s.Op.(type) {
	case graph.Softmax:
		copy(out, softmax(x))
	case graph.CrossEntropy:
		if target := integerAt(s.In[1], item, t); target >= 0 && target < len(x) {
			out[0], out[1] = logSumExp(x)-x[target], 1
		}
	case graph.CrossEntropyGradient:
		if target := integerAt(s.In[1], item, t); target >= 0 && target < len(x) {
			p := softmax(x)
			p[target]--
			addScaled(out, row(s.In[2], item, t)[0], p)
		}
	case graph.Choose:
		for c, value := range x {
			ahead := 0
			for other, its := range x {
				if its > value || its == value && other < c {
					ahead++
				}
			}
			if ahead < op.Count {
				out[c] = 1
			}
		}
	case graph.FakeQuantize:
		fakeQuantize(op, x, out)
	case graph.NormGradient:
		normGradient(op, x, row(s.In[1], item, t), out)
	case graph.Update:
		for c, added := range row(s.In[1], item, t) {
			switch op.Kind {
			case graph.BlendSquares:
				added *= added
			case graph.Descend:
				added /= math.Sqrt(row(s.In[2], item, t)[c]) + x[2]
			}
			if out[c] = x[1] * added; x[0] != 0 {
				out[c] += x[0] * row(s.Out, item, t)[c]
			}
		}
	default:
		panic(fmt.Sprintf("the oracle does not define %T", op))
	}
}

func integerAt(o graph.Operand, item, t int) int {
	return int(int32(math.Float32bits(o.Buffer.(*buffer).written[o.Index(item, t)])))
}

func entryOf(table graph.Operand, index int) int { return min(max(index, 0), table.Axis.Capacity()-1) }

func eachRow(o graph.Operand, items int, visit func(item, t int)) {
	for item := range items {
		for t := range o.Axis.Length(item) {
			visit(item, t)
		}
	}
}

func summands(s graph.Step, item, t int) []float64 {
	values := slices.Clone(row(s.In[0], item, t))
	for _, factor := range s.In[1:] {
		for c, value := range row(factor, item, t) {
			values[c] *= value
		}
	}
	return values
}

func sum(x []float64) (total float64) {
	for _, value := range x {
		total += value
	}
	return total
}

func dot(x, y []float64) (total float64) {
	for i, value := range x {
		total += value * y[i]
	}
	return total
}

func addScaled(dst []float64, scale float64, x []float64) {
	for i, value := range x {
		dst[i] += scale * value
	}
}

func logSumExp(x []float64) float64 {
	peak, total := slices.Max(x), 0.0
	for _, value := range x {
		total += math.Exp(value - peak)
	}
	return peak + math.Log(total)
}

func softmax(x []float64) []float64 {
	p, shift := make([]float64, len(x)), logSumExp(x)
	for i, value := range x {
		p[i] = math.Exp(value - shift)
	}
	return p
}

func fakeQuantize(op graph.FakeQuantize, x, out []float64) {
	var largest, mean float64
	for _, value := range x {
		largest, mean = max(largest, math.Abs(value)), mean+math.Abs(value)/float64(len(x))
	}
	scale, most := max(largest/127, 1e-12), 127.0
	if op.Ternary {
		scale, most = max(mean, 1e-12), 1
	}
	for c, value := range x {
		out[c] = scale * min(max(math.RoundToEven(value/scale), -most), most)
	}
}
