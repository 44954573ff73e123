package adapt

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/syrinx/syrinx/internal/audio"
	"github.com/syrinx/syrinx/internal/codec"
	"github.com/syrinx/syrinx/internal/textfile"
	"github.com/syrinx/syrinx/vocoder"
)

const (
	// Upstream trains on clips of these lengths.
	minSeconds, maxSeconds = 0.3, 30
	// maxHours bounds the mels, which stay in memory at 135 MB an hour.
	maxHours = 50
	// leastGain is that of a clip whose level is -60 dBFS.
	leastGain = 0.01

	framesPerSecond = float64(vocoder.SampleRate) / vocoder.Hop
)

// An unfit clip can be read, but is left out for this reason.
type unfit string

func (u unfit) Error() string { return string(u) }

var (
	errTooLong  = unfit(fmt.Sprintf("longer than %d s (cut at the pauses)", maxSeconds))
	errTooShort = unfit(fmt.Sprintf("shorter than %g s", minSeconds))
	errSilent   = unfit("silent")
	errRepeated = unfit("a copy of another")
	errCrowded  = unfit("too short for the transcript")
)

func (c *clip) frames() int { return len(c.mel) / vocoder.Bands }

func (o *Options) decode(ctx context.Context, clips []*clip) ([]*clip, error) {
	seen, frames := map[string]bool{}, 0
	return o.sift(ctx, "reading clips", clips, func(c *clip) error {
		if err := c.decode(ctx); err != nil {
			return fmt.Errorf("cannot read the clip %s: %w", c.path, err)
		}
		if seen[c.checksum] {
			return errRepeated
		}
		if seen[c.checksum], frames = true, frames+c.frames(); float64(frames) > maxHours*3600*framesPerSecond {
			return fmt.Errorf("the data set %s lasts longer than the limit of %d hours; give a part of it", o.Data, maxHours)
		}
		return nil
	})
}

// decode amplifies a quiet clip, as cloning does its reference.
func (c *clip) decode(ctx context.Context) error {
	// Checked before opening, which would block on a named pipe.
	if !isFile(c.path) {
		return errors.New("it is not a file; remove it")
	}
	file, err := os.Open(c.path)
	if err != nil {
		return textfile.WithoutPath(err)
	}
	defer func() { _ = file.Close() }()
	hash := sha256.New()
	recording, err := codec.Decode(ctx, io.TeeReader(file, hash))
	switch {
	case errors.Is(err, audio.ErrTooLong), err == nil && recording.Seconds() > maxSeconds:
		return errTooLong
	case err != nil:
		return err
	case recording.Seconds() < minSeconds:
		return errTooShort
	}
	speech, err := audio.WholeReference(recording)
	if err != nil || speech.OutputGain < leastGain {
		return errSilent
	}
	c.checksum = string(hash.Sum(nil))
	c.mel, err = vocoder.Mel(speech.Samples)
	return err
}

// sift does some work on each clip, and leaves out with a warning those that it finds unfit.
func (o *Options) sift(ctx context.Context, task string, clips []*clip, work func(*clip) error) (kept []*clip, _ error) {
	var reasons []unfit
	paths := map[unfit][]string{}
	for i, c := range clips {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		o.Working(task, float64(i)/float64(len(clips)))
		err := work(c)
		switch reason, isUnfit := errors.AsType[unfit](err); {
		case err == nil:
			kept = append(kept, c)
		case !isUnfit:
			return nil, err
		default:
			if paths[reason] == nil {
				reasons = append(reasons, reason)
			}
			paths[reason] = append(paths[reason], c.path)
		}
	}
	o.Working(task, 1)
	for _, reason := range reasons {
		o.Warn(fmt.Sprintf("left out, as %s: %s", reason, some(paths[reason], 3)))
	}
	if len(kept) == 0 {
		return nil, fmt.Errorf("the data set %s has no clip that can be used; give clips of speech, from %g to %d s long", o.Data, minSeconds, maxSeconds)
	}
	return kept, nil
}

func some(items []string, shown int) (list string) {
	for i, item := range items[:min(shown, len(items))] {
		if i > 0 {
			list += ", "
		}
		list += fmt.Sprintf("%q", item)
	}
	if len(items) > shown {
		list += fmt.Sprintf(" and %d more", len(items)-shown)
	}
	return list
}
