package server

import (
	"bytes"
	"io"
	"slices"
	"time"

	"github.com/syrinx/syrinx"
	"github.com/syrinx/syrinx/internal/audio"
	"github.com/syrinx/syrinx/internal/codec"
)

const maxHeldSeconds = 30

// An encoder turns pieces of speech into a format. It starts with the first piece, so that an error before that has a status.
type encoder struct {
	out      *outlet
	format   codec.Format
	onePiece bool

	writer codec.Writer
	whole  *memoryFile // set if the audio is held back until its header has the length
}

func (e *encoder) add(piece *syrinx.Speech) (err error) {
	if e.writer == nil {
		var target io.Writer = e.out
		if e.onePiece && piece.Seconds() <= maxHeldSeconds && (e.format == codec.WAV || e.format == codec.FLAC) {
			e.whole = &memoryFile{}
			target = e.whole
		}
		if e.writer, err = codec.NewWriter(target, e.format, piece.SampleRate, audio.Synthetic); err != nil {
			return err
		}
	}
	// A second at a time, so that a long pause earns nothing for a client that does not read.
	for block := range slices.Chunk(piece.Samples, piece.SampleRate) {
		e.out.allow(time.Second * time.Duration(len(block)) / time.Duration(piece.SampleRate))
		if err := e.writer.Write(block); err != nil {
			return err
		}
	}
	return nil
}

func (e *encoder) finish() error {
	err := e.writer.Close()
	if err == nil && e.whole != nil {
		_, err = e.whole.WriteTo(e.out)
	}
	return err
}

// discard frees the encoder. After a failure, it sends none of the ending that would make the audio look whole.
func (e *encoder) discard() {
	e.out.endAudio()
	if e.writer != nil {
		_ = e.writer.Close()
	}
}

// A memoryFile is a buffer whose start can be written again.
type memoryFile struct{ bytes.Buffer }

func (m *memoryFile) WriteAt(p []byte, offset int64) (int, error) {
	return copy(m.Bytes()[offset:], p), nil
}
