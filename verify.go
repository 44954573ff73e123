package syrinx

import (
	"context"
	"fmt"
	"strings"

	"github.com/syrinx/syrinx/internal/align"
	"github.com/syrinx/syrinx/internal/audio"
	"github.com/syrinx/syrinx/internal/noise"
	"github.com/syrinx/syrinx/internal/script"
	"github.com/syrinx/syrinx/internal/spoken"
	"github.com/syrinx/syrinx/whisper"
)

const maxTakes = 3

// bestTake speaks a chunk, and with Verify does so again while words are lost. Further takes have noise of their
// own, so that the chunks that follow are what they would have been.
func (p *performance) bestTake(ctx context.Context, c *chunk, progress func(done float64)) (take, error) {
	index := p.spoken
	best, err := p.take(ctx, c, p.generator, progress)
	if err != nil || !p.request.Verify || len(best.samples) == 0 {
		return best, err
	}
	lost, heard, err := p.lostWords(ctx, c, best)
	for attempt := 1; err == nil && len(lost) > 0 && attempt < maxTakes; attempt++ {
		const scatter = 0x9E3779B9 // keeps these seeds away from those that a user would try next
		p.engine.notify(fmt.Sprintf("chunk %d lost %s; speaking it again", index+1, listSome(lost)))
		again, err := p.take(ctx, c, noise.New(p.seed+scatter*uint64(index*maxTakes+attempt)), progress)
		if err != nil {
			return take{}, err
		}
		lostAgain, heardAgain, err := p.lostWords(ctx, c, again)
		if err != nil {
			return take{}, err
		}
		if len(lostAgain) < len(lost) {
			best, lost, heard = again, lostAgain, heardAgain
		}
	}
	if len(lost) > 0 {
		best.warnings = append(best.warnings, fmt.Sprintf("chunk %d still lacks %s after %d takes: %.200q is heard as %.200q",
			index+1, listSome(lost), maxTakes, c.Text, heard))
	}
	return best, err
}

func (p *performance) lostWords(ctx context.Context, c *chunk, t take) (lost []string, heard string, err error) {
	o := whisper.Options{SpellNumbers: true}
	if c.english {
		o.Language = "en"
	}
	transcript, err := p.engine.hear(ctx, audio.Resample(t.samples, c.voice.sampleRate(), whisper.SampleRate), o)
	if err != nil {
		return nil, "", fmt.Errorf("cannot verify the speech: %w", err)
	}
	units := func(text string) []string {
		// Whisper may still write a number or an abbreviation.
		return script.Units(strings.ReplaceAll(script.Spoken(script.Read(text, spoken.Options{English: c.english})), "-", " "))
	}
	written := units(c.Text)
	for _, word := range align.Lost(align.SoundsOf(units(transcript.Text), c.english), align.SoundsOf(written, c.english)) {
		lost = append(lost, written[word])
	}
	return lost, transcript.Text, nil
}
