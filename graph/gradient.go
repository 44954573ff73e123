package graph

import (
	"cmp"
	"fmt"
	"slices"
)

// Detach returns the same value, through which no gradient flows.
func (t *Tensor) Detach() *Tensor {
	out := t.viewed(func(o Operand) Operand { return o })
	out.detached = true
	return out
}

// Gradients records the gradient of a scalar loss with respect to each
// variable. It is nil for one that the loss does not depend on. Nothing is
// recorded for values that lead to none of the variables.
func Gradients(loss *Tensor, variables ...*Variable) ([]*Tensor, error) {
	if loss.fault != nil {
		return nil, loss.fault
	}
	if loss.items != 1 || loss.axis.capacity != 1 || loss.channels != 1 {
		return nil, fmt.Errorf("a loss of %v is no scalar", loss)
	}
	b := backward{wanted: map[*Tensor]bool{}, whole: map[*Tensor]*Tensor{}, pieces: map[*Tensor][]piece{}}
	for _, v := range variables {
		b.wanted[v.Tensor] = true
	}
	b.visit(loss)
	b.whole[loss] = Constant(loss.axis, []float32{1})
	for i, t := range slices.Backward(b.order) {
		dy := b.total(t)
		dy.stored().turn = cmp.Or(dy.stored().turn, len(b.order)-i)
		if err := b.propagate(t, dy); err != nil {
			return nil, err
		}
	}
	gradients := make([]*Tensor, len(variables))
	for i, v := range variables {
		gradients[i] = b.total(v.Tensor)
	}
	return gradients, nil
}

// backward is the state of the reverse pass.
type backward struct {
	wanted map[*Tensor]bool // whether a value depends on one of the variables
	order  []*Tensor        // those that do, each after its inputs

	// A gradient is the sum of what has come in whole, and of the pieces.
	whole  map[*Tensor]*Tensor
	pieces map[*Tensor][]piece
}

func (b *backward) visit(t *Tensor) bool {
	wanted, seen := b.wanted[t]
	if seen || t.detached {
		return wanted
	}
	for _, input := range t.inputs {
		wanted = b.visit(input) || wanted
	}
	if b.wanted[t] = wanted; wanted {
		b.order = append(b.order, t)
	}
	return wanted
}

// send adds to t's gradient, if that is wanted. The newest share comes first, so
// that the sum is its epilogue.
func (b *backward) send(t *Tensor, share func() *Tensor) {
	if !b.wanted[t] {
		return
	}
	sum := share()
	if earlier := b.whole[t]; earlier != nil {
		sum = sum.Add(earlier)
	}
	b.whole[t] = sum
}

func (b *backward) sendPiece(t *Tensor, p piece) {
	if b.wanted[t] {
		b.pieces[t] = append(b.pieces[t], p)
	}
}

func (b *backward) total(t *Tensor) *Tensor {
	if pieces := b.pieces[t]; pieces != nil {
		b.send(t, func() *Tensor { return assemble(t.items, t.axis, t.channels, pieces...) })
		delete(b.pieces, t)
	}
	return b.whole[t]
}

// inTurn has all that needs one gradient done before the next is begun, so that
// the backward pass frees memory as it goes. Other programs keep their order.
func inTurn(steps []*fusedStep) []*fusedStep {
	turns := map[*Tensor]int{}
	for _, step := range steps {
		for _, input := range step.reads() {
			step.turn = max(step.turn, input.stored().turn, turns[input.stored()])
		}
		turns[step.out] = step.turn
	}
	slices.SortStableFunc(steps, func(a, b *fusedStep) int { return a.turn - b.turn })
	return steps
}
