package llamanet

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/syrinx/syrinx/graph"
)

// scoredValues keeps a run of logits within any device's binding.
const scoredValues = 16 << 20

// scoring turns hidden states into logits, a run of rows at a time. It is compiled when first needed.
type scoring struct {
	states, scores *graph.Variable
	score          *graph.Program
}

// Surprise returns the negative log-probability of each token of a text but the first.
// The text may be one token longer than the context.
func (r *Runner) Surprise(ctx context.Context, text []int32) (losses []float32, err error) {
	inputs := text[:max(len(text)-1, 0)]
	if err := cmp.Or(r.check(inputs), r.checkTokens(text...)); err != nil {
		return nil, err
	}
	err = r.EachLogits(ctx, inputs, func(logits []float32) {
		losses = append(losses, float32(logSumExp(logits)-float64(logits[text[len(losses)+1]])))
	})
	if slices.ContainsFunc(losses, func(loss float32) bool { return math.IsNaN(float64(loss)) }) {
		return nil, errNotFinite
	}
	return losses, err
}

// EachLogits reads a text in blocks, and gives visit the logits after each of its tokens.
func (r *Runner) EachLogits(ctx context.Context, text []int32, visit func(logits []float32)) (err error) {
	if err := r.check(text); err != nil {
		return err
	}
	width, tokens := r.Config.Width, r.Config.Vocabulary
	if r.score == nil {
		rows := graph.NewAxis(min(scoredValues/tokens, r.hidden.Axis().Capacity()))
		r.states, r.scores = r.session.NewVariable(1, rows, width), r.session.NewVariable(1, rows, tokens)
		if r.score, err = r.session.Compile(ctx, r.scores.Set(r.net.Logits(r.states.Tensor))); err != nil {
			return err
		}
	}
	r.Forget()
	for block := range slices.Chunk(text, r.hidden.Axis().Capacity()) {
		if err := r.extend(ctx, r.block, block); err != nil {
			return err
		}
		hidden, err := r.hidden.Read()
		if err != nil {
			return err
		}
		for run := range slices.Chunk(hidden, width*r.states.Axis().Capacity()) {
			if err := cmp.Or(r.states.Axis().SetLengths(len(run)/width), r.states.Write(run), r.score.Run(ctx)); err != nil {
				return err
			}
			scores, err := r.scores.Read()
			if err != nil {
				return err
			}
			for logits := range slices.Chunk(scores, tokens) {
				visit(logits)
			}
		}
	}
	return nil
}
