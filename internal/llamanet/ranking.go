package llamanet

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/syrinx/syrinx/graph"
)

// deviceRanks is the most candidates that the device picks. For more, the host ranks all the logits.
const deviceRanks = 128

var errNotFinite = errors.New("the model's logits are not numbers; try --precision f32, and if that fails too the checkpoint is damaged")

// A Candidate is a token that might come next.
type Candidate struct {
	Token int32
	// Score is the logit after penalties. LogProbability is before them.
	Score, LogProbability float32
}

// ranking is what follows the logits of a decoded token.
type ranking struct {
	logits, top *graph.Variable
	// penalties is the host's copy of what is on the device.
	penalties []float32
	onDevice  *graph.Variable
}

func (k *ranking) compile(ctx context.Context, s *graph.Session, logits *graph.Tensor) (*graph.Program, error) {
	tokens := logits.Channels()
	k.logits, k.onDevice = s.NewVariable(1, logits.Axis(), tokens), s.NewVariable(1, logits.Axis(), tokens)
	top := logits.Top(k.onDevice.Tensor, graph.NewAxis(min(deviceRanks, tokens)))
	k.top, k.penalties = s.NewVariable(1, top.Axis(), top.Channels()), slices.Repeat([]float32{1}, tokens)
	if err := k.onDevice.Write(k.penalties); err != nil {
		return nil, err
	}
	return s.Compile(ctx, k.logits.Set(logits), k.top.Set(top))
}

// Penalize sets the penalty of some tokens, as [graph.Top] defines it, unless they are banned.
func (r *Runner) Penalize(penalty float32, tokens ...int32) error {
	if err := r.checkTokens(tokens...); err != nil {
		return err
	}
	const mostWrites = 8
	var changed []int32
	for _, token := range tokens {
		if was := r.penalties[token]; was != 0 && was != penalty {
			r.penalties[token], changed = penalty, append(changed, token)
		}
	}
	if len(changed) > mostWrites {
		return r.onDevice.Write(r.penalties)
	}
	for _, token := range changed {
		if err := r.onDevice.WriteValue(0, 0, int(token), penalty); err != nil {
			return err
		}
	}
	return nil
}

// Pardon lifts every penalty and ban.
func (r *Runner) Pardon() error {
	if r.session == nil {
		return errClosed
	}
	for i := range r.penalties {
		r.penalties[i] = 1
	}
	return r.onDevice.Write(r.penalties)
}

// Next returns the best candidates for the token after a text, in order, leaving
// out banned ones. A count of zero means all.
func (r *Runner) Next(ctx context.Context, text []int32, count int) (best []Candidate, err error) {
	if count <= 0 || count > r.Config.Vocabulary {
		count = r.Config.Vocabulary
	}
	if count > deviceRanks {
		best, err = r.rankOnHost(ctx, text, count)
	} else {
		best, err = r.rankOnDevice(ctx, text, count)
	}
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(best, func(c Candidate) bool { return c.LogProbability-c.LogProbability != 0 }) {
		return nil, errNotFinite
	}
	return slices.DeleteFunc(best, func(c Candidate) bool { return c.Score == graph.Banned }), nil
}

// Logits returns those of the token after a text.
func (r *Runner) Logits(ctx context.Context, text []int32) ([]float32, error) {
	if err := cmp.Or(r.top.Axis().SetLengths(1), r.read(ctx, text)); err != nil {
		return nil, err
	}
	return r.logits.Read()
}

func (r *Runner) rankOnDevice(ctx context.Context, text []int32, count int) (best []Candidate, err error) {
	if err := cmp.Or(r.top.Axis().SetLengths(count), r.read(ctx, text)); err != nil {
		return nil, err
	}
	rows, err := r.top.Read()
	for row := range slices.Chunk(rows, r.top.Channels()) {
		best = append(best, Candidate{int32(row[graph.TopIndex]), row[graph.TopScore], row[graph.TopLogProbability]})
	}
	return best, err
}

func (r *Runner) rankOnHost(ctx context.Context, text []int32, count int) ([]Candidate, error) {
	logits, err := r.Logits(ctx, text)
	if err != nil {
		return nil, err
	}
	all, normaliser := make([]Candidate, len(logits)), logSumExp(logits)
	for token, logit := range logits {
		all[token] = Candidate{int32(token), graph.Top{}.Score(logit, r.penalties[token]), float32(float64(logit) - normaliser)}
	}
	slices.SortFunc(all, func(a, b Candidate) int { return cmp.Or(cmp.Compare(b.Score, a.Score), int(a.Token-b.Token)) })
	return all[:count], nil
}

func logSumExp(logits []float32) float64 {
	peak, total := slices.Max(logits), 0.0
	for _, logit := range logits {
		total += math.Exp(float64(logit - peak))
	}
	return float64(peak) + math.Log(total)
}
