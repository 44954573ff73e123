package llamanet

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"strings"

	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/weights"
)

const queryName, keyName, biasName = "self_attn.q_proj.weight", "self_attn.k_proj.weight", "mlp.router.selection_bias"

func inLayer(layer int, name string) string { return fmt.Sprintf("model.layers.%d.%s", layer, name) }

// BiasName returns the name of a layer's selection bias, which has no gradient.
func BiasName(layer int) string { return inLayer(layer, biasName) }

// IsProjection reports whether a weight is one of the layers' large matrices.
func IsProjection(name string) bool { return strings.HasSuffix(name, "_proj.weight") }

// Draw returns the weights of a new network with tied embeddings.
func Draw(c Config, random *rand.Rand) weights.Set {
	const deviation = 0.02
	set := weights.Set{}
	add := func(name string, mean, deviation float64, shape ...int) {
		values := make(graph.Values, shape[0]*append(shape, 1)[1])
		for i := range values {
			values[i] = float32(mean + deviation*random.NormFloat64())
		}
		set[name] = graph.NewWeight(values, shape...)
	}
	// What is added to the residual stream starts smaller, so that its size does not grow with depth.
	residual := deviation / math.Sqrt(2*float64(c.Layers))
	addExpert := func(prefix string) {
		add(prefix+"gate_proj.weight", 0, deviation, c.Inner, c.Width)
		add(prefix+"up_proj.weight", 0, deviation, c.Inner, c.Width)
		add(prefix+"down_proj.weight", 0, residual, c.Width, c.Inner)
	}
	add("model.embed_tokens.weight", 0, deviation, c.Vocabulary, c.Width)
	add("model.norm.weight", 1, 0, c.Width)
	for l := range c.Layers {
		add(inLayer(l, "input_layernorm.weight"), 1, 0, c.Width)
		add(inLayer(l, "post_attention_layernorm.weight"), 1, 0, c.Width)
		add(inLayer(l, queryName), 0, deviation, c.Heads*c.HeadSize, c.Width)
		add(inLayer(l, keyName), 0, deviation, c.KeyHeads*c.HeadSize, c.Width)
		add(inLayer(l, "self_attn.v_proj.weight"), 0, deviation, c.KeyHeads*c.HeadSize, c.Width)
		add(inLayer(l, "self_attn.o_proj.weight"), 0, residual, c.Width, c.Heads*c.HeadSize)
		if c.Experts == 0 {
			addExpert(inLayer(l, "mlp."))
			continue
		}
		add(inLayer(l, "mlp.router.weight"), 0, deviation, c.Experts, c.Width)
		add(BiasName(l), 0, 0, c.Experts)
		for e := range c.Experts {
			addExpert(inLayer(l, fmt.Sprintf("mlp.experts.%d.", e)))
		}
	}
	return set
}

// Trainee returns a checkpoint's network, and the very weights that it computes with.
// [Config.Checkpoint] turns what they become into a checkpoint again.
func Trainee(c Config, checkpoint weights.Set) (*Network, weights.Set, error) {
	n, err := Bind(c, checkpoint, graph.Storage{Precision: graph.F32})
	if err != nil {
		return nil, nil, err
	}
	used := maps.Clone(checkpoint)
	for i, l := range n.Layers {
		used[inLayer(i, queryName)], used[inLayer(i, keyName)] = l.Attention.Query, l.Attention.Key
	}
	return n, used, nil
}

// Checkpoint puts a trainee's weights back in the order that transformers has.
func (c Config) Checkpoint(learned weights.Set) weights.Set {
	set := maps.Clone(learned)
	for layer := range c.Layers {
		for _, name := range []string{inLayer(layer, queryName), inLayer(layer, keyName)} {
			set[name] = unpaired(set[name], c.HeadSize)
		}
	}
	return set
}
