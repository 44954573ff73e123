package adapt

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/syrinx/syrinx"
	"github.com/syrinx/syrinx/internal/spelling"
	"github.com/syrinx/syrinx/internal/text"
	"github.com/syrinx/syrinx/whisper"
)

// transcribe has Whisper hear the clips that have no transcript, and frees it before training begins.
func (o *Options) transcribe(ctx context.Context, clips []*clip) error {
	unheard := slices.DeleteFunc(slices.Clone(clips), func(c *clip) bool { return c.transcript != "" })
	if len(unheard) == 0 {
		return nil
	}
	o.Notify(fmt.Sprintf("%d of %d clips have no transcript, so Whisper will listen to them", len(unheard), len(clips)))
	engine, err := syrinx.Open(ctx, syrinx.Options{
		Whisper: o.Whisper, Device: o.Device, Threads: o.Threads, Offline: o.Offline, Notify: o.Notify, Progress: o.Progress,
	})
	if err != nil {
		return err
	}
	defer func() { _ = engine.Close() }()
	_, err = o.sift(ctx, "transcribing", unheard, func(c *clip) error {
		const remedy = "write its words in a .txt file of the same name, or remove it"
		switch err := c.transcribe(ctx, engine, !o.Verbatim); {
		case err != nil:
			return fmt.Errorf("the clip %s has no text (%s), and it cannot be transcribed: %w", c.path, remedy, err)
		case !text.Speakable(c.transcript):
			return fmt.Errorf("the clip %s has no text, and Whisper hears no words in it; %s", c.path, remedy)
		}
		return nil
	})
	return err
}

func (c *clip) transcribe(ctx context.Context, engine *syrinx.Engine, spellNumbers bool) error {
	file, err := os.Open(c.path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	heard, err := engine.Transcribe(ctx, file, whisper.Options{SpellNumbers: spellNumbers})
	if err == nil {
		c.transcript = heard.Text
	}
	return err
}

// tokenize reads the transcripts as speaking will read its text.
func (o *Options) tokenize(ctx context.Context, clips []*clip, vocabulary *text.Vocab) ([]*clip, error) {
	var missing, affected []string
	clips, err := o.sift(ctx, "reading transcripts", clips, func(c *clip) error {
		words := strings.Join(strings.Fields(c.transcript), " ")
		if !o.Verbatim {
			words = spelling.AsSaid(words)
		}
		tokens := spelling.Tokens(vocabulary, words)
		unknown := vocabulary.Unknown(tokens)
		switch {
		case !spelling.AnyReadable(vocabulary, tokens):
			return fmt.Errorf("the model's vocabulary has none of the letters of the clip %s, which says %.60q; use a model for its language", c.path, words)
		case len(tokens) > c.frames():
			return errCrowded
		case len(unknown) > 0:
			missing, affected = append(missing, unknown...), append(affected, c.path)
		}
		c.tokens = vocabulary.IDs(tokens)
		return nil
	})
	if err == nil && len(missing) > 0 {
		o.Warn(fmt.Sprintf("the model's vocabulary lacks these characters, which are read as spaces: %s; they are in %s", some(vocabulary.Unknown(missing), 20), some(affected, 3)))
	}
	return clips, err
}
