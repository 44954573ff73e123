package syrinx

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/syrinx/syrinx/internal/abandon"
)

// fullLengthRate is the highest sample rate at which all of MaxSpeechSeconds is allowed.
const fullLengthRate = 48000

var errStopped = errors.New("the caller has left the loop")

// Speak synthesises a request. A fault in the request is found before any
// synthesis, and cancellation takes effect within one step.
func (e *Engine) Speak(ctx context.Context, r Request) (*Speech, error) {
	return e.newPerformance(r).speak(ctx)
}

func (p *performance) speak(ctx context.Context) (*Speech, error) {
	if err := p.prepareScore(ctx); err != nil {
		return nil, err
	}
	if seconds, limit := p.score.seconds(), MaxSpeechSeconds*min(1, fullLengthRate/float64(p.score.rate)); seconds > limit {
		return nil, fmt.Errorf("the speech would last %.0f s, over the limit of %.0f s; use Stream, or split the text", seconds, limit)
	}
	whole := &Speech{}
	err := p.perform(ctx, func(piece *Speech) error {
		whole.add(piece)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return whole, nil
}

// Stream is [Engine.Speak] in flat memory: it yields a piece for each chunk as
// that is finished, and ends after any error. Joined, the pieces are what Speak
// returns. The device is free while the loop's body runs.
func (e *Engine) Stream(ctx context.Context, r Request) iter.Seq2[*Speech, error] {
	return pieces(func(emit func(*Speech) error) error {
		p := e.newPerformance(r)
		if err := p.prepareScore(ctx); err != nil {
			return err
		}
		return p.perform(ctx, emit)
	})
}

// pieces yields what produce emits, and then its error.
func pieces(produce func(emit func(*Speech) error) error) iter.Seq2[*Speech, error] {
	return func(yield func(*Speech, error) bool) {
		err := produce(func(piece *Speech) error {
			if !yield(piece, nil) {
				return errStopped
			}
			return nil
		})
		if err != nil && !errors.Is(err, errStopped) {
			yield(nil, err)
		}
	}
}

// prepareScore plans twice if a clip needs Whisper: first to find faults before that is fetched, and then with the clip's own pace.
func (p *performance) prepareScore(ctx context.Context) (err error) {
	e, r := p.engine, p.request
	if p.score, err = abandon.When(ctx, r.score); err != nil {
		return err
	}
	if !slices.ContainsFunc(p.score.chunks, func(c chunk) bool { return c.ref != nil && c.ref.mel == nil }) {
		return nil
	}
	for _, c := range p.score.chunks {
		if c.ref != nil && c.ref.mel == nil {
			if err := p.failures.try([2]any{c.voice.clip, r.Compat}, func() error { return e.prepare(ctx, c.voice.clip, r.Compat) }); err != nil {
				return err
			}
		}
	}
	if !p.keepWhisper() {
		if err := e.dropWhisper(ctx); err != nil {
			return err
		}
	}
	p.score, err = abandon.When(ctx, r.score)
	return err
}
