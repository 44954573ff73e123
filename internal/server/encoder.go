package server

import (
	"bytes"
	"io"
	"os"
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
	whole    bool // the client wants a finished file

	writer codec.Writer
	held   io.ReadWriter // set if the audio is held back until its header has the length
	spool  *os.File      // the same, if it may be too long for memory
}

func (e *encoder) start(first *syrinx.Speech) (err error) {
	var target io.Writer = e.out
	switch {
	case e.whole:
		if e.spool, err = os.CreateTemp("", "syrinx-speech-"); err != nil {
			return err
		}
		_ = os.Remove(e.spool.Name()) // so that a kill leaves nothing; Windows refuses, until it is closed
		e.held, target = e.spool, e.spool
	case e.onePiece && first.Seconds() <= maxHeldSeconds && (e.format == codec.WAV || e.format == codec.FLAC):
		e.held = &memoryFile{}
		target = e.held
	}
	e.writer, err = codec.NewWriter(target, e.format, first.SampleRate, audio.Synthetic)
	return err
}

func (e *encoder) add(piece *syrinx.Speech) error {
	if e.writer == nil {
		if err := e.start(piece); err != nil {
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
	if err == nil && e.spool != nil {
		_, err = e.spool.Seek(0, io.SeekStart)
	}
	if err == nil && e.held != nil {
		_, err = io.Copy(e.out, e.held)
	}
	return err
}

// discard frees the encoder. After a failure, it sends none of the ending that would make the audio look whole.
func (e *encoder) discard() {
	e.out.endAudio()
	if e.writer != nil {
		_ = e.writer.Close()
	}
	if e.spool != nil {
		_, _ = e.spool.Close(), os.Remove(e.spool.Name())
	}
}

// A memoryFile is a buffer whose start can be written again.
type memoryFile struct{ bytes.Buffer }

func (m *memoryFile) WriteAt(p []byte, offset int64) (int, error) {
	return copy(m.Bytes()[offset:], p), nil
}
