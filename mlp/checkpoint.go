package mlp

import (
	"fmt"
	"math"
	"slices"

	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/internal/mlpnet"
	"github.com/syrinx/syrinx/weights"
)

const (
	maxSymbols    = 256 // SEPIA keeps a symbol in a byte
	maxPlaces     = 1024
	maxParameters = 1 << 26
)

// A checkpoint is SEPIA's tensors. Its matrices are [inputs, outputs].
type checkpoint struct {
	symbols, width, places, hidden int
	embedding, w1, b1, w2, b2      []float32
}

func readCheckpoint(set weights.Set) (*checkpoint, error) {
	var stored struct {
		Embedding *graph.Weight `weight:"emb,V,E"`
		W1        *graph.Weight `weight:"W1,I,H"`
		B1        *graph.Weight `weight:"b1,H"`
		W2        *graph.Weight `weight:"W2,H,V"`
		B2        *graph.Weight `weight:"b2,V"`
	}
	c := &checkpoint{}
	targets := map[string]*[]float32{"emb": &c.embedding, "W1": &c.w1, "b1": &c.b1, "W2": &c.w2, "b2": &c.b2}
	// SEPIA passes over any other tensor.
	wanted := weights.Set{}
	for name := range targets {
		if w, ok := set[name]; ok {
			wanted[name] = w
		}
	}
	sizes, err := wanted.Bind(&stored)
	if err != nil {
		return nil, err
	}
	if err := c.setSizes(sizes); err != nil {
		return nil, err
	}
	for name, target := range targets {
		if *target, err = wanted[name].Values(); err != nil {
			return nil, err
		}
		if slices.ContainsFunc(*target, notFinite) {
			return nil, fmt.Errorf("%s holds values that are not finite", name)
		}
	}
	return c, nil
}

func notFinite(v float32) bool { return math.IsNaN(float64(v)) || math.IsInf(float64(v), 0) }

func (c *checkpoint) setSizes(sizes weights.Sizes) error {
	inputs := sizes["I"]
	c.symbols, c.width, c.hidden = sizes["V"], sizes["E"], sizes["H"]
	if min(c.symbols, c.width, c.hidden, inputs) < 1 || inputs%c.width != 0 {
		return fmt.Errorf("the %d rows of W1 are not whole embeddings of %d", inputs, c.width)
	}
	c.places = inputs / c.width
	switch {
	case c.symbols > maxSymbols:
		return fmt.Errorf("it has %d symbols, and the limit is %d", c.symbols, maxSymbols)
	case c.places > maxPlaces:
		return fmt.Errorf("its context is %d symbols, and the limit is %d", c.places, maxPlaces)
	case c.symbols*c.width+(inputs+c.symbols)*c.hidden > maxParameters:
		return fmt.Errorf("it has more than %d parameters", maxParameters)
	}
	return nil
}

func (c *checkpoint) network() *mlpnet.Network {
	n := &mlpnet.Network{
		Embedding: graph.NewWeight(graph.Values(c.embedding), c.symbols, c.width),
		Bias:      graph.NewWeight(graph.Values(c.b1), c.hidden),
	}
	for share := range slices.Chunk(c.w1, c.width*c.hidden) {
		n.Places = append(n.Places, mlpnet.Place{Weight: transposed(share, c.width, c.hidden)})
	}
	n.Output.Weight = transposed(c.w2, c.hidden, c.symbols)
	n.Output.Bias = graph.NewWeight(graph.Values(c.b2), c.symbols)
	return n
}

func transposed(values []float32, rows, columns int) *graph.Weight {
	turned := make(graph.Values, len(values))
	for i, v := range values {
		turned[i%columns*rows+i/columns] = v
	}
	return graph.NewWeight(turned, columns, rows)
}

// exactLogits rounds as SEPIA does, to settle the draws that rounding could decide.
func (c *checkpoint) exactLogits(context []int32) []float32 {
	var joined []float32
	for _, symbol := range context {
		joined = append(joined, c.embedding[int(symbol)*c.width:][:c.width]...)
	}
	hidden := sumInOrder(joined, c.w1, c.b1)
	for i, h := range hidden {
		hidden[i] = float32(math.Tanh(float64(h)))
	}
	return sumInOrder(hidden, c.w2, c.b2)
}

// sumInOrder starts from the bias, and rounds to float32 after each exact product.
func sumInOrder(inputs, matrix, bias []float32) []float32 {
	sums := slices.Clone(bias)
	for i, x := range inputs {
		for j, w := range matrix[i*len(sums):][:len(sums)] {
			sums[j] = float32(float64(sums[j]) + float64(x)*float64(w))
		}
	}
	return sums
}
