package syrinx

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/syrinx/syrinx/internal/assemble"
	"github.com/syrinx/syrinx/internal/audio"
	"github.com/syrinx/syrinx/internal/contour"
	"github.com/syrinx/syrinx/internal/noise"
	"github.com/syrinx/syrinx/whisper"
)

// A performance speaks a request, whatever its voices: one score, or for [Engine.Recite] one after another.
type performance struct {
	engine  *Engine
	request Request
	seed    uint64
	// clone carries out a job. For [Engine.SpeakAll] it waits for a batch.
	clone    func(context.Context, *cloneJob)
	failures failures
	// keepWhisper reports whether Whisper will be needed again.
	keepWhisper func() bool

	cloner   *cloner
	networks map[*preset]string // paths

	score     *score
	generator *noise.Generator // chunks continue one stream of noise, in order
	track     assemble.Track
	spoken    int // chunks
	reported  float64
}

// failures keeps a model or a clip that has failed from being tried again.
type failures map[any]error

func (f failures) try(key any, load func() error) error {
	if f[key] == nil {
		f[key] = load()
	}
	return f[key]
}

// A take is one attempt at a chunk, at its voice's rate.
type take struct {
	samples, mel []float32
	times        []contour.Span // of each word
	warnings     []string
}

func (e *Engine) newPerformance(r Request) *performance {
	seed := r.seed()
	return &performance{
		engine: e, request: r, seed: seed, generator: noise.New(seed), networks: map[*preset]string{}, failures: failures{},
		clone:       func(ctx context.Context, job *cloneJob) { e.clone(ctx, job) },
		keepWhisper: func() bool { return r.Verify },
	}
}

// perform speaks the score, up to the end of its last chunk.
func (p *performance) perform(ctx context.Context, emit func(*Speech) error) error {
	if err := p.loadModels(ctx); err != nil {
		return err
	}
	s, track := p.score, &p.track
	track.Rate, p.reported = s.rate, 0
	shares, warnings := p.shares(), s.warnings
	for i := range s.chunks {
		c := &s.chunks[i]
		t, err := p.bestTake(ctx, c, func(done float64) { p.report(shares[i] + done*(shares[i+1]-shares[i])) })
		if err != nil {
			return err
		}
		p.spoken++
		if rate := c.voice.sampleRate(); rate != s.rate {
			t.samples = audio.Resample(t.samples, rate, s.rate)
		}
		piece := &Speech{SampleRate: s.rate, Seed: p.seed, Chunks: []Chunk{c.Chunk}, Mel: t.mel, Warnings: slices.Concat(warnings, t.warnings)}
		var start float64
		piece.Samples, start = track.Add(t.samples, c.before, s.after(i))
		for j, span := range t.times {
			if text := c.words[j].Written; text != "" {
				piece.Words = append(piece.Words, Word{text, track.Within(start + span.Start), track.Within(start + span.End)})
			}
		}
		if warnings = nil; i == len(s.chunks)-1 && !p.request.partial {
			piece.Samples = append(piece.Samples, track.End(s.end)...)
		}
		if err := emit(piece); err != nil {
			return err
		}
	}
	return nil
}

func (r Request) seed() uint64 { return *cmp.Or(r.Seed, new(uint64(rand.Uint32()))) }

// loadModels loads all before any speaks, so that a long run cannot fail late for want of a file.
func (p *performance) loadModels(ctx context.Context) error {
	if err := p.checkPresetsCanSpeak(ctx); err != nil {
		return err
	}
	e, covered := p.engine, false
	for _, c := range p.score.chunks {
		var err error
		switch voice := c.voice.preset; {
		case voice == nil && !covered:
			err = p.failures.try("cloner", func() (err error) {
				p.cloner, err = e.loadCloner(ctx)
				return err
			})
			if covered = true; err == nil {
				err = p.checkCoverage()
			}
		case voice != nil && p.networks[voice] == "":
			err = p.failures.try(voice, func() (err error) {
				p.networks[voice], err = e.loadPreset(ctx, voice)
				return err
			})
		}
		if err != nil {
			return err
		}
	}
	if !p.request.Verify {
		return nil
	}
	return p.failures.try("whisper", func() error {
		return e.withWhisper(ctx, func(context.Context, *whisper.Model) error { return nil })
	})
}

// shares returns the share of the work that comes before each chunk, and then 1, so that progress grows evenly with time.
func (p *performance) shares() []float64 {
	const presetFLOPs = 2e10 // for a second of speech, between a medium voice's and a high one's
	shares := make([]float64, len(p.score.chunks)+1)
	sampler := p.request.sampler()
	for i, c := range p.score.chunks {
		cost := presetFLOPs * c.Seconds
		if c.ref != nil {
			cost = p.cloner.model.FLOPs(c.frames) * float64(sampler.Evaluations())
		}
		shares[i+1] = shares[i] + cost
	}
	for i, total := 0, shares[len(shares)-1]; i < len(shares); i++ {
		shares[i] /= total
	}
	return shares
}

// report never goes back, though a chunk may be spoken again.
func (p *performance) report(done float64) {
	if p.request.Progress != nil && done >= p.reported {
		p.reported = done
		p.request.Progress(min(done, 1))
	}
}

func (p *performance) take(ctx context.Context, c *chunk, generator *noise.Generator, progress func(done float64)) (take, error) {
	if c.ref != nil {
		return p.clonedTake(ctx, c, generator, progress)
	}
	return p.presetTake(ctx, c, generator, progress)
}

// checkAudible keeps a fault in a model from ending as a silent file.
func checkAudible(c *chunk, samples []float32) error {
	const faintest = 1e-4
	if peak := assemble.Peak(samples); len(c.words) > 0 && peak < faintest {
		return fmt.Errorf("the model produced silence for %.30q; try --precision f32, and if that fails too the model may be damaged", c.Text)
	}
	return nil
}
