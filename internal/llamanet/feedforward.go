package llamanet

import (
	"errors"
	"fmt"

	"github.com/syrinx/syrinx/graph"
)

// A feedForward has either its own three matrices, or a router and experts.
type feedForward struct {
	Gate *graph.Weight `weight:"gate_proj.weight?,Inner,D"`
	Up   *graph.Weight `weight:"up_proj.weight?,Inner,D"`
	Down *graph.Weight `weight:"down_proj.weight?,D,Inner"`

	Router  *graph.Weight `weight:"router.weight?,Experts,D"`
	Bias    *graph.Weight `weight:"router.selection_bias?,Experts"`
	Experts []expert      `weight:"experts"`
}

type expert struct {
	Gate *graph.Weight `weight:"gate_proj.weight,Inner,D"`
	Up   *graph.Weight `weight:"up_proj.weight,Inner,D"`
	Down *graph.Weight `weight:"down_proj.weight,D,Inner"`
}

func (f feedForward) check(c Config) error {
	switch {
	case len(f.Experts) != c.Experts:
		return fmt.Errorf("has %d experts, and config.json says %d", len(f.Experts), c.Experts)
	case c.Experts > 0 && (f.Router == nil || f.Bias == nil):
		return errors.New("is missing router.weight or router.selection_bias")
	case c.Experts == 0 && (f.Gate == nil || f.Up == nil || f.Down == nil):
		return errors.New("is missing gate_proj.weight, up_proj.weight or down_proj.weight")
	case c.Experts > 0 && (f.Gate != nil || f.Up != nil || f.Down != nil):
		return errors.New("has matrices of its own as well as experts")
	}
	return nil
}

func (e expert) forward(x *graph.Tensor, c Config) *graph.Tensor {
	activate := (*graph.Tensor).SiLU
	if c.Activation == SquaredReLU {
		activate = (*graph.Tensor).SquaredReLU
	}
	return activate(x.MatMul(e.Gate)).Mul(x.MatMul(e.Up)).MatMul(e.Down)
}

// mix adds the chosen experts' outputs to h. Every expert runs, and the gates of the others are zero.
func (f feedForward) mix(x, h *graph.Tensor, c Config) (sum, counts *graph.Tensor) {
	// A lone gate, renormalised, would always be 1, and the router would learn nothing.
	gates, counts := x.MatMul(f.Router).Sigmoid().Route(f.Bias.Vector(), c.ActiveExperts, c.ActiveExperts > 1)
	for i, e := range f.Experts {
		h = e.forward(x, c).Gated(gates, i).Add(h)
	}
	return h, counts
}
