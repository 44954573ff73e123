package backendtest

import "github.com/syrinx/syrinx/graph"

// models mirror those of tools/gradient_reference.py.
var models = map[string]func(c *trial) *graph.Tensor{
	"product":            func(c *trial) *graph.Tensor { return c.x[0].Times(c.x[1]).Add(c.x[2]) },
	"transposed product": func(c *trial) *graph.Tensor { return c.x[0].TimesTransposed(c.x[1]).Add(c.x[2]) },
	"outer product":      func(c *trial) *graph.Tensor { return c.x[0].TransposedTimes(c.x[1], c.x[2].Axis()).Add(c.x[2]) },
	"linear":             linear,
	"frozen linear":      linear,
	"derived weights": func(c *trial) *graph.Tensor {
		return c.x[0].MatMul(graph.Stack(c.w[1], c.w[2], c.w[3]).Rows(2, 11).Columns(1, 6)).Add(graph.Stack(c.w[4], c.w[4]).Rows(1, 11).Vector())
	},
	"low-rank adapter": func(c *trial) *graph.Tensor {
		c.learner.Adapt = func(x *graph.Tensor, w *graph.Weight) *graph.Tensor {
			if w != c.w[2] {
				return nil
			}
			return x.MatMul(c.w[3]).MatMul(c.w[4]).Mul(graph.Scalar(0.5))
		}
		return c.x[0].MatMul(graph.Stack(c.w[1], c.w[2]).Columns(1, 6).Rows(1, 8))
	},
	"tied embedding":     func(c *trial) *graph.Tensor { return c.x[0].Gather(c.w[1]).MatMul(c.w[1]) },
	"convolution":        convolution,
	"frozen convolution": convolution,
	"depthwise":          convolution,
	"frozen depthwise":   convolution,
	"one-output conv":    convolution,

	"broadcasts": func(c *trial) *graph.Tensor {
		return c.x[0].Mul(c.x[1]).Add(c.x[2]).Mul(c.x[2]).Mul(c.x[3]).Add(c.x[3]).Mul(c.x[4]).Add(c.w[5].Vector()).Mul(graph.Scalar(0.3))
	},
	"views": func(c *trial) *graph.Tensor {
		parts := c.x[0].Split(2)
		return graph.Join(parts[0].Mul(parts[1]), c.x[0].Slice(0, 4), c.x[0].Channel(5), c.x[1].Repeat(2))
	},
	"sums":         func(c *trial) *graph.Tensor { return c.x[0].Mul(c.x[0].SumChannels()).MeanRows().Add(c.x[0].SumRows()) },
	"silu":         func(c *trial) *graph.Tensor { return c.x[0].SiLU() },
	"gelu":         func(c *trial) *graph.Tensor { return c.x[0].GELU() },
	"gelu tanh":    func(c *trial) *graph.Tensor { return c.x[0].GELUTanh() },
	"mish":         func(c *trial) *graph.Tensor { return c.x[0].Mish() },
	"sigmoid":      func(c *trial) *graph.Tensor { return c.x[0].Sigmoid() },
	"tanh":         func(c *trial) *graph.Tensor { return c.x[0].Tanh() },
	"leaky relu":   func(c *trial) *graph.Tensor { return c.x[0].LeakyReLU(0.1) },
	"squared relu": func(c *trial) *graph.Tensor { return c.x[0].SquaredReLU() },
	"softcap":      func(c *trial) *graph.Tensor { return c.x[0].Softcap(1.5) },
	"softmax":      func(c *trial) *graph.Tensor { return c.x[0].Softmax() },
	"rms norm":     func(c *trial) *graph.Tensor { return c.x[0].Normalize(graph.RMSNorm, 0.01).Mul(c.w[1].Vector()) },
	"layer norm": func(c *trial) *graph.Tensor {
		return c.x[0].Normalize(graph.LayerNorm, 0.01).Mul(c.w[1].Vector()).Add(c.w[2].Vector())
	},
	"response norm": func(c *trial) *graph.Tensor { return c.x[0].Mul(c.x[0].Magnitude().Normalize(graph.MeanNorm, 0.01)) },
	"rotate":        func(c *trial) *graph.Tensor { return c.x[0].Rotate(c.x[1], graph.Rotation{Span: 8, Period: 8, End: 8}) },

	"attention":          attention(graph.Attention{HeadSize: 4}),
	"causal attention":   attention(graph.Attention{HeadSize: 4, Causal: true}),
	"windowed attention": attention(graph.Attention{HeadSize: 4, Causal: true, Window: 3, Softcap: 1.5}),

	"routing":              routing(false),
	"renormalised routing": routing(true),
	"expert counts": func(c *trial) *graph.Tensor {
		_, counts := c.x[0].Route(c.w[1].Vector(), 2, true)
		return counts
	},
	"gated rows":           func(c *trial) *graph.Tensor { return c.x[0].Gated(c.x[1], 2).Add(c.x[2]) },
	"int8 quantisation":    func(c *trial) *graph.Tensor { return c.x[0].FakeQuantize(graph.FakeQuantize{}) },
	"ternary quantisation": func(c *trial) *graph.Tensor { return c.x[0].FakeQuantize(graph.FakeQuantize{Ternary: true}) },
	"cross-entropy":        func(c *trial) *graph.Tensor { return c.x[0].CrossEntropy(c.x[1]) },
	"row losses":           func(c *trial) *graph.Tensor { return c.x[0].RowLosses(c.x[1]) },
	"squared error":        func(c *trial) *graph.Tensor { return c.x[0].MeanSquaredError(c.x[1], c.x[2]) },
}

func linear(c *trial) *graph.Tensor { return c.x[0].MatMul(c.w[1]).Add(c.w[2].Vector()) }

func convolution(c *trial) *graph.Tensor { return c.x[0].DilatedConv(c.w[1], 2) }

func attention(a graph.Attention) func(*trial) *graph.Tensor {
	return func(c *trial) *graph.Tensor { return c.x[0].Attend(c.x[1], c.x[2], a) }
}

func routing(renormalize bool) func(*trial) *graph.Tensor {
	return func(c *trial) *graph.Tensor {
		gates, _ := c.x[0].Sigmoid().Route(c.w[1].Vector(), 2, renormalize)
		return gates
	}
}
