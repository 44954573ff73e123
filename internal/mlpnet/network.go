// Package mlpnet is what sampling and training share of the character MLP: its network and its alphabet.
package mlpnet

import (
	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/internal/nn"
)

// Network predicts a symbol from those before it. V is the number of symbols,
// E the width of their embedding and H that of the hidden layer.
type Network struct {
	Embedding *graph.Weight `weight:"embedding,V,E"`
	// Places are the symbols of the context, oldest first. A sum over them is the
	// product of their joined embeddings, at any E and with no operation to join them.
	Places []Place       `weight:"places"`
	Bias   *graph.Weight `weight:"bias,H"`
	Output nn.Linear     `weight:"output,V,H"`
}

// Place is one symbol's share of the hidden layer.
type Place struct {
	Weight *graph.Weight `weight:"weight,H,E"`
}

// Forward returns a row of logits for each row of contexts. A context is spread
// over one tensor of integers for each place.
func (n *Network) Forward(context []*graph.Tensor) *graph.Tensor {
	hidden := n.Bias.Vector()
	for i, place := range n.Places {
		hidden = context[i].Gather(n.Embedding).MatMul(place.Weight).Add(hidden)
	}
	return n.Output.Forward(hidden.Tanh())
}
