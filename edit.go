package syrinx

import (
	"context"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/syrinx/syrinx/f5"
	"github.com/syrinx/syrinx/internal/audio"
	"github.com/syrinx/syrinx/internal/codec"
	"github.com/syrinx/syrinx/internal/noise"
	"github.com/syrinx/syrinx/internal/setting"
	"github.com/syrinx/syrinx/vocoder"
)

// trainedSeconds is the longest speech that the published models have seen.
const trainedSeconds = 30

// A Span is a part of a recording to speak anew, in seconds.
type Span struct {
	Start, End float64
	// Seconds is the length of what takes its place. The default is its own.
	Seconds float64
}

// Edit speaks spans of a recording anew, in the recording's own voice, and keeps
// the rest. The request's Text is all that the result should say. With no spans,
// Whisper finds the words that differ. Of the request's other fields, Edit takes
// Verbatim, Seed, SampleRate, Progress, Compat and the four of the sampler.
func (e *Engine) Edit(ctx context.Context, recording io.Reader, spans []Span, r Request) (*Speech, error) {
	if err := r.validateEdit(); err != nil {
		return nil, err
	}
	clip, err := codec.Decode(ctx, recording)
	if err != nil {
		return nil, fmt.Errorf("cannot read the recording: %w", err)
	}
	if limit := hopsToSeconds(f5.MaxFrames - 2); clip.Seconds() > limit {
		return nil, fmt.Errorf("the recording lasts %.0f s, and the model's limit is %.0f s; cut out the %d s or less around the change", clip.Seconds(), limit, trainedSeconds)
	}
	words := r.Text
	if !r.Compat && !r.Verbatim {
		words = spell(words)
	}
	if len(spans) == 0 {
		if spans, err = e.findChanges(ctx, clip, words); err != nil {
			return nil, err
		}
	}
	prepared, err := audio.WholeReference(clip)
	if err != nil {
		return nil, err
	}
	whole, err := referenceOf(prepared, words)
	if err != nil {
		return nil, fmt.Errorf("cannot use the recording: %w", err)
	}
	job, err := openSpans(whole.mel, clip.Seconds(), spans)
	if err != nil {
		return nil, err
	}
	return e.fillSpans(ctx, job, whole, words, r)
}

func (r Request) validateEdit() error {
	if r.Voice != nil || r.Voices != nil || r.Lexicon != "" || r.Language != "" || r.Speed != 0 || r.Duration != 0 || r.Verify || r.QuickStart || r.Upstream != (UpstreamSettings{}) {
		return setting.Invalid("an edit takes its voice and its pace from the recording, and no settings but those of the sampler")
	}
	if err := r.validate(); err != nil {
		return err
	}
	const longest = 8 << 10
	return checkWords("text", r.Text, longest)
}

// openSpans returns the recording's mel with blank frames in place of each span.
func openSpans(mel []float32, seconds float64, spans []Span) (job f5.Request, err error) {
	frame := func(seconds float64) int { return int(math.RoundToEven(seconds * vocoder.SampleRate / vocoder.Hop)) }
	add := func(frames []float32, regenerate bool) {
		job.Reference = append(job.Reference, frames...)
		job.Regenerate = append(job.Regenerate, slices.Repeat([]bool{regenerate}, len(frames)/vocoder.Bands)...)
	}
	const slack = 0.05 // for a time that was rounded up
	reached, kept := 0.0, 0
	for _, s := range spans {
		switch {
		case !(s.Start >= reached && s.End >= s.Start):
			return job, setting.Invalid("the span from %g s to %g s runs backwards or overlaps the one before; give spans in order", s.Start, s.End)
		case s.End > seconds+slack:
			return job, setting.Invalid("the span from %g s to %g s lies past the recording's end at %.2f s", s.Start, s.End, seconds)
		case s.Seconds == 0:
			s.Seconds = s.End - s.Start
		}
		if room := hopsToSeconds(f5.MaxFrames-2-len(job.Regenerate)-(len(mel)-kept)/vocoder.Bands) + s.End - s.Start; !(s.Seconds >= 0.01 && s.Seconds <= room) {
			return job, setting.Invalid("the span at %g s cannot become %g s long; give it from 0.01 s to what keeps the whole under %.0f s", s.Start, s.Seconds, hopsToSeconds(f5.MaxFrames))
		}
		add(mel[kept:min(frame(s.Start)*vocoder.Bands, len(mel))], false)
		add(make([]float32, frame(s.Seconds)*vocoder.Bands), true)
		reached, kept = s.End, min(frame(s.End)*vocoder.Bands, len(mel))
	}
	add(mel[kept:], false)
	return job, nil
}

func (e *Engine) fillSpans(ctx context.Context, job f5.Request, whole *reference, words string, r Request) (*Speech, error) {
	cloner, err := e.loadCloner(ctx)
	if err != nil {
		return nil, err
	}
	tokens := tokenize(cloner.vocabulary, words, r.Compat)
	if !anyReadable(cloner.vocabulary, tokens) {
		return nil, unreadable(cloner.vocabulary.Unknown(tokens))
	}
	frames := max(len(tokens), len(job.Regenerate)) + 1
	speech := &Speech{SampleRate: vocoder.SampleRate, Seed: r.seed(), Warnings: coverageWarning("text", cloner.vocabulary.Unknown(tokens))}
	if hopsToSeconds(frames) > trainedSeconds {
		speech.Warnings = append(speech.Warnings, fmt.Sprintf("the model was trained on at most %d s, so new words in a longer recording may be garbled", trainedSeconds))
	}
	job.Tokens, job.Sampler = cloner.vocabulary.IDs(tokens), r.sampler()
	job.Noise = noise.New(speech.Seed).Normal(frames * vocoder.Bands)
	if r.Progress != nil {
		job.Progress = func(done int) { r.Progress(float64(done) / float64(job.Sampler.Evaluations())) }
	}
	// The new words are nearly those of the recording.
	edited := &cloneJob{Request: job, ref: whole, refTokens: job.Tokens}
	if e.clone(ctx, edited); edited.err != nil {
		return nil, edited.err
	}
	speech.Mel, speech.Samples = edited.mel, edited.samples
	if r.SampleRate != 0 && r.SampleRate != speech.SampleRate {
		speech.Samples, speech.SampleRate = audio.Resample(speech.Samples, speech.SampleRate, r.SampleRate), r.SampleRate
	}
	return speech, nil
}
