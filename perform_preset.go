package syrinx

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/syrinx/syrinx/internal/assemble"
	"github.com/syrinx/syrinx/internal/audio"
	"github.com/syrinx/syrinx/internal/contour"
	"github.com/syrinx/syrinx/internal/noise"
	"github.com/syrinx/syrinx/internal/unfit"
	"github.com/syrinx/syrinx/piper"
)

// checkPresetsCanSpeak refuses, before any download, a preset that can say none of its text.
func (p *performance) checkPresetsCanSpeak(ctx context.Context) error {
	if p.spoken > 0 {
		return nil
	}
	speaks := map[*preset]bool{}
	for _, c := range p.score.chunks {
		if voice := c.voice.preset; voice != nil && !speaks[voice] {
			s, err := voice.encode(ctx, c.words)
			if err != nil {
				return err
			}
			speaks[voice] = s.ids != nil
		}
	}
	if i := slices.IndexFunc(p.score.chunks, func(c chunk) bool { return c.voice.preset != nil && !speaks[c.voice.preset] }); i >= 0 {
		c := p.score.chunks[i]
		return &unfit.Error{
			Message: fmt.Sprintf("%s can say nothing of the text that starts %.30q; choose a voice of its language", c.voice.name, c.Text),
			Flag:    "--voice",
		}
	}
	return nil
}

func (p *performance) presetTake(ctx context.Context, c *chunk, generator *noise.Generator, progress func(done float64)) (t take, err error) {
	voice := c.voice.preset
	s, err := voice.encode(ctx, c.words)
	if err != nil {
		return take{}, err
	}
	if len(s.skipped) > 0 {
		t.warnings = append(t.warnings, fmt.Sprintf("%s cannot say these words, which are left out: %s", c.voice.name, listSome(s.skipped)))
	}
	if len(s.unknown) > 0 {
		t.warnings = append(t.warnings, fmt.Sprintf("%s lacks these sounds or letters, which are left out: %s",
			c.voice.name, listSome(strings.Split(string(s.unknown), ""))))
	}
	config, hop := voice.config, 0
	var frames []int
	err = p.engine.withPreset(ctx, voice, p.networks[voice], func(ctx context.Context, model *piper.Model) (err error) {
		hop = model.Hop()
		progress(0)
		if s.ids != nil {
			t.samples, frames, err = model.Generate(ctx, piper.Request{
				IDs: s.ids, Speaker: voice.speaker, Noise: generator.Normal,
				Speed: float32(p.request.speedOf(c.voice)), LengthScale: config.LengthScale, NoiseScale: config.NoiseScale, NoiseWidth: config.NoiseWidth,
			})
		}
		if err == nil {
			progress(1)
		}
		return err
	})
	switch {
	case err != nil || s.ids == nil:
		return t, err
	case audio.CheckFinite(t.samples) != nil:
		return take{}, fmt.Errorf("%s produced NaN or infinite samples; try --precision f32, and if that fails too its file may be damaged", c.voice.name)
	}
	if err := checkAudible(c, t.samples); err != nil {
		return take{}, err
	}
	assemble.Level(t.samples, config.SampleRate)
	t.times = wordTimes(s.spans, frames, float64(hop)/float64(config.SampleRate))
	return t, nil
}

// wordTimes gives a word that has no ids the moment at which the last one ended.
func wordTimes(spans [][2]int, frames []int, frameSeconds float64) []contour.Span {
	starts := make([]float64, len(frames)+1)
	for i, count := range frames {
		starts[i+1] = starts[i] + float64(count)*frameSeconds
	}
	times, reached := make([]contour.Span, len(spans)), 0
	for i, span := range spans {
		first := max(span[0], reached)
		reached = max(span[1], first)
		times[i] = contour.Span{Start: starts[first], End: starts[reached]}
	}
	return times
}
