package syrinx

import (
	"context"
	"iter"
)

// A Result is what [Engine.Speak] would have returned for one of the requests of [Engine.SpeakAll].
type Result struct {
	Speech *Speech
	Err    error
}

// SpeakAll yields the index of each request once, with its result. A request that fails does not stop the others.
func (e *Engine) SpeakAll(ctx context.Context, requests []Request) iter.Seq2[int, Result] {
	return func(yield func(int, Result) bool) {
		for i, r := range requests {
			speech, err := e.Speak(ctx, r)
			if !yield(i, Result{speech, err}) {
				return
			}
		}
	}
}
