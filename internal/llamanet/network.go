package llamanet

import "github.com/syrinx/syrinx/graph"

// A Network is D wide. Its queries are Q wide, and its keys and values KV.
type Network struct {
	Embedding *graph.Weight `weight:"model.embed_tokens.weight,Tokens,D"`
	Layers    []layer       `weight:"model.layers"`
	Norm      *graph.Weight `weight:"model.norm.weight,D"`
	Head      *graph.Weight `weight:"lm_head.weight?,Tokens,D"`

	Config Config
}

type layer struct {
	AttentionNorm *graph.Weight `weight:"input_layernorm.weight,D"`
	Attention     attention     `weight:"self_attn"`
	Norm          *graph.Weight `weight:"post_attention_layernorm.weight,D"`
	FeedForward   feedForward   `weight:"mlp"`
}

type attention struct {
	Query *graph.Weight `weight:"q_proj.weight,Q,D"`
	Key   *graph.Weight `weight:"k_proj.weight,KV,D"`
	Value *graph.Weight `weight:"v_proj.weight,KV,D"`
	Out   *graph.Weight `weight:"o_proj.weight,D,Q"`

	keyValue *graph.Weight
}

// Forward returns the last layer's output. With a cache for each layer, the
// tokens continue what those hold; with none, they are the whole text.
// With experts, it also returns how often each layer chose each of them.
func (n *Network) Forward(tokens, angles *graph.Tensor, caches []*graph.Variable) (h *graph.Tensor, counts []*graph.Tensor) {
	h = tokens.Gather(n.Embedding)
	for i, l := range n.Layers {
		var cache *graph.Variable
		if caches != nil {
			cache = caches[i]
		}
		h = l.Attention.forward(n.normed(h, l.AttentionNorm), angles, cache, n.Config).Add(h)
		x := n.normed(h, l.Norm)
		if n.Config.Experts == 0 {
			h = expert{l.FeedForward.Gate, l.FeedForward.Up, l.FeedForward.Down}.forward(x, n.Config).Add(h)
			continue
		}
		var chosen *graph.Tensor
		h, chosen = l.FeedForward.mix(x, h, n.Config)
		counts = append(counts, chosen)
	}
	return h, counts
}

// Logits scores the token after each row of what [Network.Forward] returned.
func (n *Network) Logits(h *graph.Tensor) *graph.Tensor {
	logits := n.normed(h, n.Norm).MatMul(n.Head)
	if n.Config.LogitCap > 0 {
		return logits.Softcap(n.Config.LogitCap)
	}
	return logits
}

func (n *Network) normed(x *graph.Tensor, gain *graph.Weight) *graph.Tensor {
	return x.Normalize(graph.RMSNorm, n.Config.Epsilon).Mul(gain.Vector())
}

func (a attention) forward(x, angles *graph.Tensor, cache *graph.Variable, c Config) *graph.Tensor {
	turning := func(heads int) graph.Rotation {
		return graph.Rotation{Span: c.HeadSize, Period: c.HeadSize, End: heads * c.HeadSize}
	}
	queries, keysValues := x.MatMul(a.Query).Rotate(angles, turning(c.Heads)), x.MatMul(a.keyValue).Rotate(angles, turning(c.KeyHeads))
	if cache != nil {
		keysValues = cache.Append(keysValues)
	}
	kv := keysValues.Split(2)
	return queries.Attend(kv[0], kv[1], graph.Attention{HeadSize: c.HeadSize, Causal: true, Window: c.Window, Softcap: c.ScoreCap}).MatMul(a.Out)
}
