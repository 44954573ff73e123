package codec

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/syrinx/syrinx/internal/audio"
)

// A Writer encodes mono samples as they arrive, in flat memory. It is not safe for concurrent use.
type Writer interface {
	// Write adds samples, clipping those beyond ±1, and does not keep the slice.
	// Once it has failed, so does every later call.
	Write(samples []float32) error
	// Close completes the audio, and leaves the destination open. Call it after a failure too, since it frees the
	// encoder. Calling it again only repeats its result.
	Close() error
}

// NewWriter starts audio on w. If w can seek, or is an io.WriterAt that is still empty, Close puts the length in the
// header. Otherwise the header is that of a stream.
//
// MP3, Opus and AAC take the nearest rate above that they allow. Opus and AAC come from ffmpeg, and another goroutine
// writes them to w until Close returns.
func NewWriter(w io.Writer, format Format, sampleRate int, tags audio.Tags) (Writer, error) {
	if sampleRate < audio.MinRate || sampleRate > audio.MaxRate {
		return nil, fmt.Errorf("cannot write a sample rate of %d Hz; %d to %d Hz are supported", sampleRate, audio.MinRate, audio.MaxRate)
	}
	if strings.ContainsRune(tags.Software+tags.Comment, 0) {
		return nil, errors.New("an audio tag cannot hold a NUL character")
	}
	var (
		encoder Writer
		err     error
	)
	switch format {
	case WAV:
		encoder, err = newWAVWriter(w, sampleRate, tags)
	case PCM:
		encoder = &pcmWriter{w: w}
	case FLAC:
		encoder, err = newFLACWriter(w, sampleRate, tags)
	case MP3:
		encoder, err = newMP3Writer(w, sampleRate, tags)
	case Opus, AAC:
		encoder, err = newFFmpegWriter(w, format, sampleRate, tags)
	default:
		err = fmt.Errorf("cannot write the audio format %q", format)
	}
	if err != nil {
		return nil, err
	}
	return &checkedWriter{encoder: encoder}, nil
}

// A checkedWriter gives an encoder only finite samples, in bounded blocks, and nothing after a failure.
type checkedWriter struct {
	encoder Writer
	err     error
	closed  bool
}

func (w *checkedWriter) Write(samples []float32) error {
	if w.closed {
		return errors.New("cannot write to audio that is closed")
	}
	if w.err == nil {
		w.err = audio.CheckFinite(samples)
	}
	for block := range slices.Chunk(samples, 1<<15) {
		if w.err != nil {
			break
		}
		w.err = w.encoder.Write(block)
	}
	return w.err
}

func (w *checkedWriter) Close() error {
	if !w.closed {
		w.closed = true
		w.err = cmp.Or(w.err, w.encoder.Close())
	}
	return w.err
}
