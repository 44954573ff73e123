package syrinx

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/syrinx/syrinx/internal/assemble"
	"github.com/syrinx/syrinx/internal/audio"
	"github.com/syrinx/syrinx/internal/contour"
	"github.com/syrinx/syrinx/internal/excerpt"
	"github.com/syrinx/syrinx/internal/script"
	"github.com/syrinx/syrinx/internal/spoken"
	"github.com/syrinx/syrinx/internal/text"
	"github.com/syrinx/syrinx/vocoder"
)

const (
	// Nobody speaks outside these multiples of the average time, so a pace beyond them shows a wrong transcript.
	minPace, maxPace = 0.55, 2.0
	// edgeSilence is what a reference keeps after its last word.
	edgeSilence = 0.05
	// A reference's ends are trimmed at a fixed level, which would take words from speech of less than this RMS.
	minLoudness = 0.05
	// maxBackground is in dB above the speech.
	maxBackground = -18
)

// A reference is the speech that the model continues, with its words.
type reference struct {
	audio.Reference
	mel  []float32
	hops int // whole hops in the clip, one fewer than the frames of mel
	// transcript is as the model reads it.
	transcript      string
	plainTranscript string
	warnings        []string

	// These are not set for Compat.
	wav     []byte
	english bool
	pace    float64 // the time that it takes over words, as a multiple of the average
}

func referenceOf(prepared audio.Reference, transcript string) (*reference, error) {
	mel, err := vocoder.Mel(prepared.Samples)
	return &reference{
		Reference: prepared, mel: mel, hops: len(prepared.Samples) / vocoder.Hop,
		transcript: text.FinishTranscript(transcript), plainTranscript: transcript,
	}, err
}

// newReference takes a clip that has been cut, and exactly its words as they are said.
func newReference(wav []byte, transcript string) (*reference, error) {
	recording, err := audio.Decode(bytes.NewReader(wav))
	if err != nil {
		return nil, err
	}
	prepared, err := audio.PrepareReference(recording)
	if err != nil {
		return nil, err
	}
	ref, err := referenceOf(prepared, strings.TrimRight(transcript, ",;:，、；： "))
	if err != nil {
		return nil, err
	}
	ref.wav, ref.plainTranscript, ref.english = wav, transcript, spoken.LooksEnglish(transcript)

	speaking, levels := prepared.Seconds, contour.Of(prepared.Samples, vocoder.SampleRate)
	if phrases := levels.Phrases(); len(phrases) > 0 {
		speaking = phrases[len(phrases)-1].End - phrases[0].Start
	}
	if speaking < goodClipSeconds {
		ref.warn("the clip has only %.1f s of speech, so words may be lost; use one of 3 to 12 s", speaking)
	}
	if levels.Background() > maxBackground {
		ref.warn("the clip is noisy, and the clone may be too; use a recording with a quiet background")
	}
	usual := usualSeconds(transcript)
	pace := (speaking + edgeSilence) / usual
	if ref.pace = max(minPace, min(pace, maxPace)); ref.pace != pace {
		ref.warn("the transcript cannot fit the clip: its words take about %.1f s to say, and the clip has %.1f s of speech; "+
			"correct it, or leave it out to have the clip transcribed", usual, speaking)
	}
	return ref, nil
}

func usualSeconds(transcript string) float64 {
	return script.Seconds(script.Read(transcript, spoken.Options{English: spoken.LooksEnglish(transcript)}))
}

func (r *reference) warn(format string, args ...any) {
	r.warnings = append(r.warnings, fmt.Sprintf(format, args...))
}

// spell returns a transcript as it was said, with numbers in words.
func spell(transcript string) string {
	return script.Spoken(script.Read(transcript, spoken.Options{English: spoken.LooksEnglish(transcript)}))
}

func (c *clip) settle(cut excerpt.Cut, transcript string, warnings ...string) error {
	var wav bytes.Buffer
	if err := audio.EncodeWAV(&wav, audible(cut), cut.Rate, audio.Tags{}); err != nil {
		return err
	}
	ref, err := newReference(wav.Bytes(), transcript)
	if err != nil {
		return err
	}
	ref.warnings = append(ref.warnings, warnings...)
	if c.clipped {
		ref.warn("the recording is clipped, and the clone may be distorted too; record at a lower level")
	}
	c.ready.CompareAndSwap(nil, ref)
	return nil
}

// audible returns a cut's samples, amplified if they are quiet.
func audible(cut excerpt.Cut) []float32 {
	gain := min(minLoudness/contour.Of(cut.Samples, cut.Rate).Loudness(), 1/assemble.Peak(cut.Samples))
	samples := slices.Clone(cut.Samples)
	for i := range samples {
		samples[i] *= float32(max(1, gain))
	}
	return samples
}

func (c *clip) settleCompat(transcript string) error {
	ref, err := referenceOf(c.upstream, transcript)
	if err != nil {
		return err
	}
	if c.upstream.Shortened && c.transcript != "" {
		ref.warn("the clip was cut from %.1f s to %.1f s, so a transcript of all of it no longer fits and the speech may be rushed or garbled; "+
			"leave out --compat", c.seconds, c.upstream.Seconds)
	}
	c.compat.CompareAndSwap(nil, ref)
	return nil
}

// reference returns a stand-in of an average pace while the clip waits for Whisper.
func (c *clip) reference(compat bool) (*reference, error) {
	const unheard = "the clip has yet to be transcribed, so lengths are those of an average speaker"
	if compat {
		if ref := c.compat.Load(); ref != nil {
			return ref, nil
		}
		const bytesPerSecond = 15
		return &reference{
			Reference: c.upstream, hops: len(c.upstream.Samples) / vocoder.Hop, warnings: []string{unheard},
			transcript: strings.Repeat(" ", 1+int(c.upstream.Seconds*bytesPerSecond)),
		}, nil
	}
	if ref := c.ready.Load(); ref != nil {
		return ref, nil
	}
	if err := c.check(); err != nil {
		return nil, err
	}
	return &reference{hops: len(c.cuts()[0].Samples) / vocoder.Hop, english: true, pace: 1, warnings: []string{unheard}}, nil
}

// cuts returns the parts of the recording to try, best first.
func (c *clip) cuts() []excerpt.Cut {
	if len(c.choice.Stretches) == 0 {
		return []excerpt.Cut{*c.choice.Whole}
	}
	return c.choice.Stretches
}

// atLevel returns the reference with quiet speech brought up to another RMS than the usual one.
func (r *reference) atLevel(target float64) (*reference, error) {
	prepared := r.AtLevel(float32(target))
	mel, err := vocoder.Mel(prepared.Samples)
	other := *r
	other.Reference, other.mel, other.warnings = prepared, mel, slices.Clone(r.warnings)
	return &other, err
}
