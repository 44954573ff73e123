// Package train fits a model's weights to a loss with AdamW, on any back end,
// and keeps checkpoints from which a run resumes exactly.
package train

import (
	"math/rand/v2"

	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/weights"
)

// A Task is a model and its data, recorded with the model's ordinary methods.
type Task struct {
	// Weights are those to learn. The loss must depend on each.
	Weights weights.Set
	// Decays says which of them weight decay applies to. If it is nil, that is
	// those with two dimensions or more.
	Decays func(name string) bool
	// Rules move other weights, which have no gradient.
	Rules []Rule
	// Transform and Adapt are those of [graph.Learner].
	Transform func(w *graph.Weight, values *graph.Tensor) *graph.Tensor
	Adapt     func(x *graph.Tensor, w *graph.Weight) *graph.Tensor

	// Loss is a scalar.
	Loss *graph.Tensor
	// Feed sets the lengths and writes the variables that the loss reads. It must
	// depend on nothing but its arguments, or a resumed run will differ. Batches
	// count from zero, with [Settings.Accumulate] of them in each step.
	Feed func(batch int, random *rand.Rand) error

	// HeldOutLoss is a scalar too, or nil if it is the Loss.
	HeldOutLoss *graph.Tensor
	// HeldOutBatches may be zero.
	HeldOutBatches int
	// FeedHeldOut is like Feed, and is given the same numbers at every evaluation.
	// It returns the batch's weight in the mean, such as how many targets it has.
	FeedHeldOut func(batch int, random *rand.Rand) (weight float64, err error)

	// Identity is what else must be the same for a run to resume, such as the
	// batch size and a hash of the data. Each key is named in the message if not.
	Identity map[string]string
}

// A Rule moves a weight after each step by what was observed in it, as expert
// counts move a selection bias. Checkpoints and [Trainer.Weights] include it.
type Rule struct {
	Name     string
	Weight   *graph.Weight
	Observed *graph.Tensor // summed over the step's batches
	Apply    func(values, observed []float32)
}

// The streams of random numbers that a seed gives.
const (
	trainingStream = iota
	heldOutStream
)

func randomFor(seed uint64, stream, batch int) *rand.Rand {
	// Neighbouring seeds of a PCG give related streams, so they are spread out first.
	const golden = 0x9e3779b97f4a7c15
	first := rand.NewPCG(seed*golden, uint64(2*batch+stream)*golden)
	return rand.New(rand.NewPCG(first.Uint64(), first.Uint64()))
}
