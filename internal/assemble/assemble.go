// Package assemble joins chunks of speech as they are made.
package assemble

import (
	"slices"

	"github.com/syrinx/syrinx/internal/audio"
	"github.com/syrinx/syrinx/internal/contour"
)

const rampSeconds = 0.004

// A Kind is a way for two chunks to meet.
type Kind int

// The kinds of seam.
const (
	Abut  Kind = iota // as they are, with the seam's seconds of silence between
	Gap               // with silence added until they are that far apart
	Pause             // without their own silence, and exactly that far apart
	Fade              // overlapping by that much
	Open              // not yet known; it will be a Gap, a Pause or the end
)

// A Seam says how two chunks meet, or how the speech starts or ends.
type Seam struct {
	Kind    Kind
	Seconds float64
}

// A Track takes chunks in order, and keeps only what the next seam needs.
type Track struct {
	// Rate is that of all samples.
	Rate int

	released int
	held     []float32
	quiet    float64      // seconds of silence that ended the last chunk
	last     contour.Span // where it lies
}

// Add takes over a chunk's samples, and returns those of the track that are now final. The chunk's first sample lies,
// or would have lain, at start seconds.
func (t *Track) Add(samples []float32, before, after Seam) (final []float32, start float64) {
	sound := contour.Of(samples, t.Rate).Sound()
	first, end, silence := 0, len(samples), before.Seconds
	switch before.Kind {
	case Gap:
		silence = max(0, before.Seconds-t.quiet-sound.Start)
	case Pause:
		first, silence = min(t.count(sound.Start), end), max(0, before.Seconds-t.quiet)
	case Fade:
		silence = 0
	}
	t.quiet = max(0, float64(len(samples))/float64(t.Rate)-sound.End)
	if after.Kind == Pause {
		end, t.quiet = max(first, min(t.count(sound.End), end)), 0
	}
	samples = samples[first:end]
	t.soften(samples, before, after)

	final = append(t.release(before), make([]float32, t.count(silence))...)
	overlap := 0
	if before.Kind == Fade {
		overlap = t.count(before.Seconds)
	}
	final = audio.CrossFade(final, samples, overlap)
	start = float64(t.released+len(final)-len(samples)-first) / float64(t.Rate)
	t.last = contour.Span{Start: start + float64(first)/float64(t.Rate), End: float64(t.released+len(final)) / float64(t.Rate)}

	kept := len(final)
	switch after.Kind {
	case Fade:
		kept -= min(t.count(after.Seconds), kept)
	case Open:
		kept -= min(t.count(rampSeconds), len(samples))
	}
	final, t.held = final[:kept], slices.Clone(final[kept:])
	t.released += len(final)
	return final, start
}

// Within moves a time into what was kept of the last chunk.
func (t *Track) Within(seconds float64) float64 { return max(t.last.Start, min(seconds, t.last.End)) }

// End returns the rest of the last chunk, and the silence that follows it.
func (t *Track) End(after Seam) []float32 {
	if after.Kind == Pause {
		after.Seconds = max(0, after.Seconds-t.quiet)
	}
	return append(t.release(after), make([]float32, t.count(after.Seconds))...)
}

// release returns what was held back, now that the seam after it is known.
func (t *Track) release(seam Seam) []float32 {
	t.soften(t.held, Seam{}, seam)
	return t.held
}

func (t *Track) count(seconds float64) int { return int(seconds*float64(t.Rate) + 1e-6) }

// soften keeps an end that meets silence from clicking.
func (t *Track) soften(samples []float32, before, after Seam) {
	ramp := min(t.count(rampSeconds), len(samples))
	for i := range ramp {
		gain := float32(i) / float32(ramp)
		if before.Kind == Gap || before.Kind == Pause {
			samples[i] *= gain
		}
		if after.Kind == Gap || after.Kind == Pause {
			samples[len(samples)-1-i] *= gain
		}
	}
}
