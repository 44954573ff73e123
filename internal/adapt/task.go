package adapt

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/syrinx/syrinx/f5"
	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/internal/train"
)

// timesPerClip is how often a held-out clip is tried, if there are few.
const timesPerClip = 4

// task makes the mean of a step's passes the loss over all the hidden frames of its batch.
func (p plan) task(session *graph.Session, trainee *f5.Trainee, seed uint64) train.Task {
	objective := trainee.NewObjective(session, p.room, p.longest)
	share := session.NewVariable(1, graph.NewAxis(1), 1)
	heldOut := slices.Collect(slices.Chunk(p.heldOutExamples(trainee), p.room))
	return train.Task{
		Weights: trainee.Weights(),
		Decays:  func(string) bool { return true }, // as upstream has it
		Adapt:   trainee.Adapt,
		Loss:    objective.Loss.Mul(share.Tensor),
		// The trainer's generator differs from pass to pass, and they must all draw the same batch.
		Feed: func(pass int, _ *rand.Rand) error {
			step, first := pass/p.passes, pass%p.passes*p.room
			batch := examplesOf(p.batchAt(step, seed))
			trainee.Draw(batch, randomFor("step", seed, step))
			part := batch[min(first, len(batch)):min(first+p.room, len(batch))]
			return cmp.Or(objective.Write(part), share.Write([]float32{float32(float64(p.passes) * hidden(part) / hidden(batch))}))
		},
		HeldOutLoss:    objective.Loss,
		HeldOutBatches: len(heldOut),
		FeedHeldOut: func(i int, _ *rand.Rand) (float64, error) {
			return hidden(heldOut[i]), objective.Write(heldOut[i])
		},
	}
}

// heldOutExamples are the same at every evaluation and for every seed. Their times are evenly spread, and nothing is dropped.
func (p plan) heldOutExamples(trainee *f5.Trainee) []f5.Example {
	if len(p.heldOut) == 0 {
		return nil
	}
	examples := slices.Repeat(examplesOf(p.heldOut), min(timesPerClip, maxHeldOut/len(p.heldOut)))
	trainee.Draw(examples, randomFor("held out", 0, 0))
	for i := range examples {
		e := &examples[i]
		e.Time, e.NoVoice, e.NoText = (float32(i)+0.5)/float32(len(examples)), false, false
	}
	return examples
}

func examplesOf(clips []*clip) (examples []f5.Example) {
	for _, c := range clips {
		examples = append(examples, f5.Example{Mel: c.mel, Tokens: c.tokens})
	}
	return examples
}

func hidden(examples []f5.Example) (frames float64) {
	for _, e := range examples {
		frames += float64(e.Hidden)
	}
	return frames
}
