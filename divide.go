package syrinx

import (
	"fmt"
	"math"
	"slices"

	"github.com/syrinx/syrinx/internal/assemble"
	"github.com/syrinx/syrinx/internal/script"
	"github.com/syrinx/syrinx/internal/spoken"
	"github.com/syrinx/syrinx/vocoder"
)

const (
	// windowFrames is 22 s: the most that a clip and a chunk take together.
	windowFrames = 22 * vocoder.SampleRate / vocoder.Hop
	// presetSeconds is the longest sentence that a preset says in one go, at an average pace.
	presetSeconds = 18
	// minChunkSeconds gives the shortest word room to be said, at any ordinary speed.
	minChunkSeconds = 0.5
)

// gaps are the seconds of silence between chunks at each break, at normal speed.
var gaps = [...]float64{script.Space: 0, script.Clause: 0.18, script.Sentence: 0.35, script.Paragraph: 0.7}

// A reading is a passage's words.
type reading struct {
	passage
	words   []script.Word
	english bool
	ref     *reference
	pace    float64 // its time as a multiple of the average
}

func (r Request) divide(s *score, passages []passage, references map[*clip]*reference) error {
	readings, err := r.read(s, passages, references)
	if err != nil {
		return err
	}
	duration, err := r.speakingTime(readings)
	if err != nil {
		return err
	}
	if duration > 0 {
		return r.divideInto(s, readings, duration)
	}
	r.addChunks(s, readings, false)
	if longest := max(s.end.Seconds, s.longestSeam()); longest > maxSilence {
		return tooMuchSilence(longest)
	}
	for i := range s.chunks {
		if c := &s.chunks[i]; c.ref != nil {
			if err := c.allot(max(c.Seconds, minChunkSeconds/max(1, r.speedOf(c.voice)))); err != nil {
				return err
			}
		}
	}
	return nil
}

func tooMuchSilence(seconds float64) error {
	return fmt.Errorf("pauses in a row add up to %.0f s, over the limit of %d s; shorten them", seconds, maxSilence)
}

func (s *score) longestSeam() (seconds float64) {
	for _, c := range s.chunks {
		seconds = max(seconds, c.before.Seconds)
	}
	return seconds
}

func (r Request) read(s *score, passages []passage, references map[*clip]*reference) (readings []reading, err error) {
	o := spoken.Options{Verbatim: r.Verbatim}
	if r.Lexicon != "" {
		if o.Lexicon, err = spoken.ParseLexicon(r.Lexicon); err != nil {
			return nil, fmt.Errorf("cannot use the lexicon: %w", err)
		}
	}
	for _, p := range passages {
		part := reading{passage: p, ref: references[p.voice.clip]}
		if part.ref != nil {
			part.pace = part.ref.pace / r.speedOf(p.voice)
		} else {
			part.pace = float64(p.voice.preset.config.LengthScale) / r.speedOf(p.voice)
		}
		part.english = r.isEnglish(p, part.ref)
		o.English = part.english
		part.words = script.Read(p.text, o)
		if part.ref != nil && slices.ContainsFunc(part.words, func(w script.Word) bool { return w.Phonemes != "" && w.Spoken == w.Written }) {
			s.warn("a cloned voice reads letters, and cannot follow the lexicon's IPA; give those words a respelling too")
		}
		readings = append(readings, part)
	}
	return readings, nil
}

func (r Request) isEnglish(p passage, ref *reference) bool {
	switch {
	case r.Language != "":
		return primaryLanguage(r.Language) == "en"
	case ref == nil:
		return p.voice.preset.english()
	}
	if english, sure := spoken.Judge(p.text); sure {
		return english
	}
	return ref.english && spoken.LooksEnglish(p.text)
}

// addChunks sets each chunk's Seconds to its estimate. With tight, nothing but pause tags adds or removes time.
func (r Request) addChunks(s *score, readings []reading, tight bool) {
	var seam assemble.Seam
	for _, part := range readings {
		for _, words := range part.divide(r.QuickStart && len(s.chunks) == 0) {
			s.chunks = append(s.chunks, chunk{
				Chunk:  Chunk{Text: script.Spoken(words), Voice: part.name, Seconds: part.pace * script.Seconds(words)},
				before: seam, voice: part.voice, words: words, english: part.english, ref: part.ref,
			})
			seam = assemble.Seam{Kind: assemble.Gap, Seconds: gaps[words[len(words)-1].Break] / r.speedOf(part.voice)}
			switch {
			case tight:
				seam.Seconds = 0
			case r.Upstream.CrossFade != nil && part.ref != nil:
				seam = assemble.Seam{Kind: assemble.Fade, Seconds: *r.Upstream.CrossFade}
			}
		}
		if part.pause > 0 {
			if seam.Kind != assemble.Pause && seam.Kind != assemble.Abut {
				seam.Seconds = 0
			}
			seam.Kind, seam.Seconds = assemble.Pause, seam.Seconds+part.pause
			if tight {
				seam.Kind = assemble.Abut
			}
		}
	}
	if seam.Kind == assemble.Pause || seam.Kind == assemble.Abut {
		s.end = seam
	}
}

// divide gives a preset a sentence at a time, as it was trained, and a clone as much of a paragraph as fits beside its clip.
func (p reading) divide(quickStart bool) (chunks [][]script.Word) {
	unit, limit := script.Sentence, presetSeconds/max(1, p.pace)
	if p.ref != nil {
		unit, limit = script.Paragraph, hopsToSeconds(windowFrames-p.ref.hops-2)/p.pace
	}
	runs := script.Runs(p.words, unit)
	if quickStart && len(runs) > 0 {
		if lead := script.Lead(runs[0]); lead < len(runs[0]) {
			runs = slices.Replace(runs, 0, 1, runs[0][:lead], runs[0][lead:])
		}
	}
	for _, run := range runs {
		chunks = append(chunks, script.Divide(run, limit)...)
	}
	return chunks
}

// allot gives a cloned chunk that much time.
func (c *chunk) allot(seconds float64) error {
	frames := c.ref.hops + 1 + int(math.Round(seconds*vocoder.SampleRate/vocoder.Hop))
	frames = max(min(frames, windowFrames), c.ref.leastFrames(len(c.ref.tokens(c.Text, false))))
	if frames > windowFrames {
		return fmt.Errorf("%s; check that the transcript has only the clip's words", c.overlong(frames, windowFrames))
	}
	c.setFrames(frames)
	return nil
}
