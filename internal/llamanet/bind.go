package llamanet

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/weights"
)

func (c Config) sizes() weights.Sizes {
	return weights.Sizes{"Tokens": c.Vocabulary, "D": c.Width, "Inner": c.Inner, "Q": c.Heads * c.HeadSize, "KV": c.KeyHeads * c.HeadSize, "Experts": c.Experts}
}

var sizeKeys = map[string]string{
	"Tokens": "vocab_size", "D": "hidden_size", "Inner": "intermediate_size", "Experts": "num_local_experts",
	"Q": "num_attention_heads × head_dim", "KV": "num_key_value_heads × head_dim",
}

// Bind returns the network of a checkpoint. A group of zero is the precision's default.
func Bind(c Config, set weights.Set, storage graph.Storage) (*Network, error) {
	set = maps.Clone(set)
	// Older checkpoints store this, though it follows from the configuration.
	maps.DeleteFunc(set, func(name string, _ *graph.Weight) bool { return strings.HasSuffix(name, "rotary_emb.inv_freq") })
	const embedding, head = "model.embed_tokens.weight", "lm_head.weight"
	if c.Tied && set[embedding] == nil && set[head] != nil {
		set[embedding] = set[head] // safetensors keeps either name of a shared tensor
	}
	n := &Network{Config: c}
	found, err := set.Bind(n)
	if err != nil {
		return nil, err
	}
	if len(n.Layers) != c.Layers {
		return nil, fmt.Errorf("its weights have %d layers, and config.json says %d", len(n.Layers), c.Layers)
	}
	for _, symbol := range slices.Sorted(maps.Keys(found)) {
		if stated := c.sizes()[symbol]; found[symbol] != stated {
			return nil, fmt.Errorf("%s is %d in its weights, and %d in config.json", sizeKeys[symbol], found[symbol], stated)
		}
	}
	if !c.Tied && n.Head == nil {
		return nil, errors.New("its embeddings are not tied, and it has no lm_head.weight")
	}
	if c.Tied && n.Head != nil {
		// As in transformers, output weights that differ count for more than config.json.
		if n.Config.Tied, err = equal(n.Head, n.Embedding); err != nil {
			return nil, err
		}
	}
	for i, l := range n.Layers {
		if err := l.FeedForward.check(c); err != nil {
			return nil, fmt.Errorf("model.layers.%d.mlp %w", i, err)
		}
		if storage.Precision == graph.Int4 {
			if err := n.Layers[i].balance(); err != nil {
				return nil, err
			}
		}
	}
	n.arrange(storage)
	return n, nil
}

// equal compares two matrices of one shape, a few rows at a time.
func equal(a, b *graph.Weight) (bool, error) {
	const rowsAtOnce = 64
	rows, columns := a.Shape()[0], a.Shape()[1]
	x, y := make([]float32, rowsAtOnce*columns), make([]float32, rowsAtOnce*columns)
	for row := 0; row < rows && a != b; row += rowsAtOnce {
		count := min(rowsAtOnce, rows-row) * columns
		err := cmp.Or(a.Source().ReadAt(x[:count], row*columns), b.Source().ReadAt(y[:count], row*columns))
		if err != nil || !slices.Equal(x[:count], y[:count]) {
			return false, err
		}
	}
	return true, nil
}

// arrange puts the weights in the order and the storage that they run in.
func (n *Network) arrange(storage graph.Storage) {
	store := func(w *graph.Weight) *graph.Weight {
		if w != nil && storage.Group > 0 && w.Shape()[1]%storage.Group == 0 {
			return w.StoredAs(storage)
		}
		return w
	}
	for i := range n.Layers {
		a, f := &n.Layers[i].Attention, &n.Layers[i].FeedForward
		a.Query, a.Out = store(paired(a.Query, n.Config.HeadSize)), store(a.Out)
		a.Key = paired(a.Key, n.Config.HeadSize)
		a.keyValue = store(graph.Stack(a.Key, a.Value))
		f.Gate, f.Up, f.Down = store(f.Gate), store(f.Up), store(f.Down)
		for j, e := range f.Experts {
			f.Experts[j] = expert{store(e.Gate), store(e.Up), store(e.Down)}
		}
		if f.Router != nil && storage.Precision.Quantized() {
			// It is small, and its rounding would change which experts run.
			f.Router = f.Router.StoredAs(graph.Storage{Precision: graph.F16})
		}
	}
	n.Head = cmp.Or(n.Head, n.Embedding)
	if storage.Precision.Quantized() {
		// Four bits cost these two far more than they cost the layers.
		wide := graph.StorageFor(graph.Int8, n.Embedding.Shape())
		n.Embedding, n.Head = n.Embedding.StoredAs(wide), n.Head.StoredAs(wide)
	}
	if n.Config.Tied {
		n.Head = n.Embedding
	}
}
