package gpu

import "github.com/syrinx/syrinx/graph"

// A pass is one kernel's share of a step. Most steps have only one; the others
// hand values on through a workspace.
type pass struct {
	graph.Step
	kernel
}

// valueFLOPs is the arithmetic that takes as long as moving one value to or from memory.
const valueFLOPs = 64

func (b *Backend) passesOf(s graph.Step, w *workspace) ([]pass, error) {
	switch op := s.Op.(type) {
	case graph.Product:
		return b.tableProduct(s, op, w)
	case graph.Outer:
		return b.outerProduct(s, op, w)
	case graph.AttentionGradient:
		return b.attentionGradient(s, op, w)
	case graph.SumRows:
		return b.sizing.sumRows(s, op, w), nil
	case graph.Scatter:
		return b.sizing.scatter(s, op, w), nil
	}
	k, err := b.kernelFor(s)
	return []pass{{s, k}}, err
}

// borrowsVariant reports whether a step goes by the tuner's choice for another operation.
func borrowsVariant(s graph.Step) bool {
	switch s.Op.(type) {
	case graph.Product, graph.Outer, graph.AttentionGradient:
		return true
	}
	return false
}
