package server

import (
	"cmp"
	"context"
	"math/rand/v2"
	"net/http"
	"strconv"
	"time"

	"github.com/syrinx/syrinx"
	"github.com/syrinx/syrinx/internal/spoken"
)

const (
	// sampleRate is OpenAI's, which readers of pcm assume.
	sampleRate = 24000

	// A short text could otherwise ask for hours of silence, or for every voice to be loaded.
	maxPauseSeconds, maxTagVoices = 600, 8

	seedHeader, warningHeader = "X-Syrinx-Seed", "X-Syrinx-Warning"
	maxWarningHeaders         = 4
)

func (s *Server) speak(w http.ResponseWriter, r *http.Request) error {
	// The body comes first, so that a slow sender holds no place in the queue.
	body, err := readBody(w, r, maxOrderBytes(s.options.MaxText))
	if err != nil {
		return err
	}
	started := time.Now()
	o, err := parseOrder(body, s.options.MaxText)
	if err != nil {
		return err
	}
	if o.Format.Check() != nil {
		return refuse(http.StatusBadRequest, "format_unavailable",
			"the server needs ffmpeg to write %s; install it there, or set response_format to mp3, wav, flac or pcm", o.Format).about("response_format")
	}
	if err := s.queue.take(); err != nil {
		return err
	}
	defer s.queue.leave()

	request, err := s.requestFor(r.Context(), o)
	if err != nil {
		return err
	}
	plan, err := request.Plan()
	if err != nil {
		return blame("input", err)
	}
	out := &outlet{w: w, events: o.wantsEvents(), header: speechHeader(o, *request.Seed), allowance: patience}
	out.warn(plan.Warnings)
	out.onFirstAudio = func() { s.metrics.firstAudio.UpdateDuration(started) }
	stopReporting := func() {}
	if o.Progress {
		request.Progress, stopReporting = out.reportProgress()
	}
	warnings, err := s.perform(r.Context(), request, &encoder{out: out, format: o.Format, onePiece: len(plan.Chunks) == 1, whole: o.wantsWhole()})
	stopReporting()
	if err == nil {
		s.metrics.speechTime.UpdateDuration(started)
	}
	return out.finish(*request.Seed, warnings, err)
}

func (s *Server) perform(ctx context.Context, r syrinx.Request, e *encoder) (warnings []string, err error) {
	defer e.discard()
	for piece, err := range s.engine.Stream(ctx, r) {
		if err != nil {
			return nil, blameIfUnfit("input", err)
		}
		s.metrics.speechSeconds.Add(piece.Seconds())
		warnings = append(warnings, piece.Warnings...)
		e.out.warn(piece.Warnings)
		if err := e.add(piece); err != nil {
			return nil, err
		}
	}
	return warnings, e.finish()
}

func (s *Server) requestFor(ctx context.Context, o order) (r syrinx.Request, err error) {
	r = syrinx.Request{
		Text: o.Input, Voices: map[string]*syrinx.Voice{}, Speed: *o.Speed, SampleRate: sampleRate, QuickStart: !o.wantsWhole(),
		Seed: cmp.Or(o.Seed, new(uint64(rand.Uint32()))),
	}
	parts, tags, err := s.split(o.Input)
	if err != nil {
		return r, err
	}
	if r.Voice, err = s.voices.open(ctx, string(o.Voice)); err != nil {
		return r, err
	}
	for _, tag := range tags {
		if r.Voices[tag], err = s.voices.open(ctx, tag); err != nil {
			return r, err
		}
	}
	clones, presets := false, false
	for _, part := range parts {
		isPreset := cmp.Or(r.Voices[part.Voice], r.Voice).IsPreset()
		clones, presets = clones || !isPreset, presets || isPreset
	}
	if clones {
		r.Steps = s.options.Steps
	}
	if !presets {
		r.Language = s.options.Language
	}
	return r, nil
}

// split returns the parts of a text, and the voices that its tags name.
func (s *Server) split(text string) (parts []spoken.Part, tags []string, err error) {
	parts, _, err = spoken.Parts(text, func(name string) bool {
		known := s.voices.isTag(name)
		if known {
			tags = append(tags, name)
		}
		return known || name == "main"
	})
	var pauses float64
	for _, part := range parts {
		pauses += part.Pause
	}
	switch {
	case err != nil:
		err = blame("input", err)
	case pauses > maxPauseSeconds:
		err = invalid("input", "the pauses add up to %.0f s, over the limit of %d s; shorten them", pauses, maxPauseSeconds)
	case len(tags) > maxTagVoices:
		err = invalid("input", "the tags name %d voices, over the limit of %d; split the text", len(tags), maxTagVoices)
	}
	return parts, tags, err
}

func speechHeader(o order, seed uint64) http.Header {
	h := http.Header{
		"Content-Type":      {audioTypes[o.Format]},
		"X-Accel-Buffering": {"no"}, // nginx would hold the first chunk back
		seedHeader:          {strconv.FormatUint(seed, 10)},
	}
	if o.wantsEvents() {
		h.Set("Content-Type", "text/event-stream")
	}
	return h
}
