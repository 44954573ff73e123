package syrinx

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"

	"github.com/syrinx/syrinx/internal/audio"
	"github.com/syrinx/syrinx/internal/codec"
	"github.com/syrinx/syrinx/internal/excerpt"
	"github.com/syrinx/syrinx/internal/textfile"
	"github.com/syrinx/syrinx/internal/unfit"
	"github.com/syrinx/syrinx/internal/voicestore"
	"github.com/syrinx/syrinx/vocoder"
)

// Seconds of speech under which a clip is refused, and under which it is warned of.
const minClipSeconds, goodClipSeconds = 1, 3

// A clip is what cloning keeps of a recording.
type clip struct {
	checksum   string // of the recording's bytes
	seconds    float64
	clipped    bool
	transcript string // of all of it, as given; empty if there is none

	choice   excerpt.Choice
	upstream audio.Reference

	// The references for ordinary requests and for Compat. Each is nil until Whisper has heard it, if it must.
	ready, compat atomic.Pointer[reference]
}

// NewVoice makes a voice from a recording of one person: WAV, MP3, FLAC, Ogg
// Vorbis or Opus, or with ffmpeg installed any other format. Clean speech of 3
// to 12 seconds works best, and a stretch is chosen from a longer recording.
// The transcript is of the whole recording. If it is empty, Whisper makes one
// when the voice is first used.
func NewVoice(recording io.Reader, transcript string) (*Voice, error) {
	c, err := readClip(context.Background(), recording)
	if err == nil {
		err = c.setTranscript(transcript)
	}
	if err != nil {
		return nil, err
	}
	return &Voice{clip: c}, nil
}

// LoadVoice is [NewVoice] for a file. An empty transcript is read from the .txt
// file of the same name beside it, if there is one.
func LoadVoice(path, transcript string) (*Voice, error) {
	c, err := loadClip(path)
	if err != nil {
		return nil, fmt.Errorf("cannot use the clip %s: %w", path, textfile.WithoutPath(err))
	}
	stem := strings.TrimSuffix(path, filepath.Ext(path))
	if strings.TrimSpace(transcript) != "" {
		err = c.setTranscript(transcript)
	} else {
		err = c.loadTranscript(stem + ".txt")
	}
	if err != nil {
		return nil, err
	}
	return &Voice{name: filepath.Base(stem), clip: c}, nil
}

func loadClip(path string) (*clip, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return readClip(context.Background(), file)
}

func readClip(ctx context.Context, r io.Reader) (*clip, error) {
	hash := sha256.New()
	recording, err := codec.Decode(ctx, io.TeeReader(r, hash))
	if err != nil {
		return nil, err
	}
	c := &clip{checksum: hex.EncodeToString(hash.Sum(nil)), seconds: recording.Seconds(), clipped: recording.Clipped()}
	if c.upstream, err = audio.PrepareReference(recording); err != nil {
		return nil, err
	}
	c.choice = excerpt.Choose(recording.MonoAt(vocoder.SampleRate), vocoder.SampleRate)
	return c, nil
}

func (c *clip) loadTranscript(path string) error {
	transcript, err := textfile.Load(path, MaxTranscriptBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil {
		err = checkWords("transcript", transcript, MaxTranscriptBytes)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return c.setTranscript(strings.Join(strings.Fields(transcript), " "))
}

// setTranscript also makes each reference that needs nothing more.
func (c *clip) setTranscript(transcript string) error {
	if strings.TrimSpace(transcript) == "" {
		return nil
	}
	if err := checkWords("transcript", transcript, MaxTranscriptBytes); err != nil {
		return err
	}
	c.transcript = transcript
	if err := c.settleCompat(transcript); err != nil {
		return err
	}
	if c.check() != nil || len(c.choice.Stretches) > 0 {
		return nil
	}
	return c.settle(*c.choice.Whole, spell(transcript))
}

// restore takes a saved clip as it is, since it has been cut already.
func (c *clip) restore(saved voicestore.Voice) error {
	if c.seconds > excerpt.MaxSeconds+1 {
		return errors.New("its clip is too long; add it again with --force")
	}
	if err := c.setTranscript(saved.Transcript); err != nil {
		return err
	}
	c.checksum += " as saved"
	ref, err := newReference(saved.WAV, saved.Transcript)
	c.ready.Store(ref)
	return err
}

// check refuses a recording that only upstream would try to clone.
func (c *clip) check() error {
	switch whole := c.choice.Whole; {
	case whole == nil && len(c.choice.Stretches) == 0:
		return &unfit.Error{Message: "the clip has no speech; use a recording of 3 to 12 s of one person speaking"}
	case whole != nil && whole.Speaking < minClipSeconds:
		return &unfit.Error{Message: fmt.Sprintf("the clip has %.1f s of speech, and cloning needs at least %d s; use one of 3 to 12 s", whole.Speaking, minClipSeconds)}
	}
	return nil
}
