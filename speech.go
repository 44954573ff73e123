package syrinx

import (
	"io"

	"github.com/syrinx/syrinx/internal/audio"
)

// Speech is the result of a [Request], or from [Engine.Stream] one piece of it.
type Speech struct {
	// Samples are mono. Full scale is ±1, which they may exceed.
	Samples    []float32
	SampleRate int
	// Seed gives the same speech again, when put in the same request.
	Seed uint64
	// Chunks are those that were spoken.
	Chunks []Chunk
	// Words are as they were written.
	Words []Word
	// Mel is the log-mel frames that the vocoder was given, chunk after chunk, with
	// 100 bands in each. A preset has none.
	Mel []float32
	// Warnings say, a line each, why the speech may not be what was wanted.
	Warnings []string
}

// A Word is text with its punctuation, and the seconds between which it is said,
// from the start of all the speech. A preset's times are exact, and a clone's are estimates.
type Word struct {
	Text       string
	Start, End float64
}

func (s *Speech) add(piece *Speech) {
	s.SampleRate, s.Seed = piece.SampleRate, piece.Seed
	s.Samples = append(s.Samples, piece.Samples...)
	s.Chunks = append(s.Chunks, piece.Chunks...)
	s.Words = append(s.Words, piece.Words...)
	s.Mel = append(s.Mel, piece.Mel...)
	s.Warnings = append(s.Warnings, piece.Warnings...)
}

// Seconds returns the length of the speech.
func (s *Speech) Seconds() float64 { return float64(len(s.Samples)) / float64(s.SampleRate) }

// WriteWAV writes a 16-bit WAV file that is tagged as synthetic speech. It never seeks, so w may be a pipe.
func (s *Speech) WriteWAV(w io.Writer) error {
	return audio.EncodeWAV(w, s.Samples, s.SampleRate, audio.Synthetic)
}
