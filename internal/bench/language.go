package bench

import (
	"context"
	"fmt"

	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/internal/llamanet"
)

// trials go from lm bench's own down to what a slow device has time for.
var trials = []llamanet.Trial{
	{Prompt: 512, Decoded: 128, Runs: 3}, {Prompt: 512, Decoded: 128, Runs: 1}, {Prompt: 128, Decoded: 32, Runs: 1},
	{Prompt: 32, Decoded: 8, Runs: 1}, {Prompt: 8, Decoded: 2, Runs: 1},
}

func (s *suite) sizeLanguage(p pace) (t llamanet.Trial, fits bool) {
	const warmUp = 8 // tokens
	flops := 2 * float64(s.language.Parameters())
	// A lone row costs up to what the shortest measured product does.
	decoding := flops * float64(lengths[0]) / p.at(lengths[0])
	for _, t := range trials {
		prefill := flops * float64(t.Prompt+warmUp) / p.at(t.Prompt)
		if float64(t.Runs)*(prefill+float64(t.Decoded+2)*decoding) <= languageShare*s.secondsLeft() {
			return t, true
		}
	}
	return t, false
}

func (s *suite) timeLanguage(ctx context.Context, p pace) error {
	trial, fits := s.sizeLanguage(p)
	if !fits {
		s.note("The language model was left out, as the shortest text would not fit in %d s; raise --seconds.", s.Seconds)
		return nil
	}
	s.Progress(fmt.Sprintf("timing a language model on %d tokens", trial.Prompt+trial.Decoded))
	backend, err := s.open()
	if err != nil {
		return err
	}
	defer backend.Close()
	runner, err := llamanet.Seeded(ctx, backend, s.language, llamanet.Settings{Storage: graph.Storage{Precision: s.precision}, Context: trial.Prompt + trial.Decoded})
	if err != nil {
		return err
	}
	defer runner.Close()
	rates, err := runner.Measure(ctx, trial, s.now)
	if err == nil {
		s.report.Language = &rates
	}
	return err
}
