package syrinx

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/syrinx/syrinx/internal/align"
	"github.com/syrinx/syrinx/internal/audio"
	"github.com/syrinx/syrinx/internal/contour"
	"github.com/syrinx/syrinx/internal/excerpt"
	"github.com/syrinx/syrinx/internal/script"
	"github.com/syrinx/syrinx/internal/spoken"
	"github.com/syrinx/syrinx/internal/text"
	"github.com/syrinx/syrinx/internal/unfit"
	"github.com/syrinx/syrinx/vocoder"
	"github.com/syrinx/syrinx/whisper"
)

var errNoWords = &unfit.Error{Message: "no words were heard in the clip; use a recording of clear speech, or give its words", Flag: "--ref-text"}

// PrepareVoice has Whisper listen to a clip that has no transcript, is too long
// or stops in a word, and does nothing for other voices. Speaking does this by
// itself, and the voice keeps the result. The warnings are those that its [Speech] will have.
func (e *Engine) PrepareVoice(ctx context.Context, v *Voice) (warnings []string, err error) {
	if v == nil || v.clip == nil {
		return nil, nil
	}
	if err := e.prepare(ctx, v.clip, false); err != nil {
		return nil, err
	}
	return append(warnings, v.clip.ready.Load().warnings...), nil
}

func (c *clip) prepared(compat bool) bool {
	if compat {
		return c.compat.Load() != nil
	}
	return c.ready.Load() != nil
}

// prepare takes one clip at a time, so that calls that share a clip have it heard once.
func (e *Engine) prepare(ctx context.Context, c *clip, compat bool) error {
	if c.prepared(compat) {
		return nil
	}
	return e.holding(ctx, e.preparing, func(ctx context.Context) error { return e.listenTo(ctx, c, compat) })
}

func (e *Engine) listenTo(ctx context.Context, c *clip, compat bool) error {
	switch {
	case c.prepared(compat):
		return nil
	case compat:
		return e.prepareCompat(ctx, c)
	}
	if err := c.check(); err != nil {
		return err
	}
	err := e.transcribeStretch(ctx, c)
	if err == nil || ctx.Err() != nil || errors.Is(err, ErrClosed) {
		return err
	}
	switch {
	case c.transcript == "" && !errors.Is(err, errNoWords):
		return fmt.Errorf("the clip needs transcribing, unless you give its words with --ref-text: %w", err)
	case c.transcript == "":
		return err
	case c.choice.Whole == nil && errors.Is(err, errNoWords):
		return &unfit.Error{Message: "no words were heard in the clip, so its transcript cannot be cut with it; use at most 12 s of clear speech"}
	case c.choice.Whole == nil:
		return fmt.Errorf("the clip is over 12 s, and Whisper is needed to cut its transcript with it: %w", err)
	}
	// The cause may hold a path, and a warning goes wherever the speech does.
	e.notify(fmt.Sprintf("cannot cut the clip back: %v", err))
	return c.settle(*c.choice.Whole, spell(c.transcript), "the clip seems to stop in a word, which may open the speech, and Whisper could not cut it back")
}

// prepareCompat transcribes what upstream would: the clip once it is shortened.
func (e *Engine) prepareCompat(ctx context.Context, c *clip) error {
	heard, err := e.hearOnce(ctx, audio.Resample(c.upstream.Samples, vocoder.SampleRate, whisper.SampleRate), whisper.Options{})
	switch {
	case err != nil:
		return fmt.Errorf("the clip needs transcribing, unless you give its words with --ref-text: %w", err)
	case !text.Speakable(heard.Text):
		return errNoWords
	}
	return c.settleCompat(strings.TrimSpace(heard.Text))
}

// A hearing is a cut with its words.
type hearing struct {
	cut        excerpt.Cut
	transcript string
	warnings   []string
}

// convincing is false for words that a given transcript lacks, and for the few that Whisper makes up for music.
func (h hearing) convincing() bool {
	return len(h.warnings) == 0 && h.cut.Speaking < maxPace*usualSeconds(h.transcript)
}

// transcribeStretch settles on the best stretch whose words are convincing, or else the best that has any.
func (e *Engine) transcribeStretch(ctx context.Context, c *clip) error {
	var best hearing
	for _, cut := range c.cuts() {
		h, err := e.hearCut(ctx, cut, c.transcript)
		if err != nil {
			return err
		}
		if h.transcript != "" && h.convincing() {
			best = h
			break
		}
		if best.transcript == "" {
			best = h
		}
	}
	switch {
	case best.transcript == "":
		return errNoWords
	case len(c.choice.Stretches) == 0:
		e.notify(fmt.Sprintf("the clip says %q", best.transcript))
	default:
		e.notify(fmt.Sprintf("using %.2f s to %.2f s of the clip, which says %q", best.cut.Start, best.cut.End, best.transcript))
	}
	return c.settle(best.cut, best.transcript, best.warnings...)
}

// hearCut gives Whisper only the cut, so its transcript needs no cutting, and shows which words of a given one belong
// to it. The hearing is empty if there are no words.
func (e *Engine) hearCut(ctx context.Context, cut excerpt.Cut, given string) (hearing, error) {
	hear := func(cut excerpt.Cut) (*whisper.Transcript, error) {
		return e.hearOnce(ctx, audio.Resample(cut.Samples, cut.Rate, whisper.SampleRate), whisper.Options{SpellNumbers: true, Words: cut.Rough})
	}
	heard, err := hear(cut)
	if err == nil && cut.Rough {
		cut = cut.BeforeLastWord(wordSpans(heard.Words))
		heard, err = hear(cut)
	}
	if err != nil {
		return hearing{}, err
	}
	h := hearing{cut: cut, transcript: spell(heard.Text)}
	if !text.Speakable(h.transcript) {
		return hearing{}, nil
	}
	if given != "" {
		h.transcript, h.warnings = cutTranscript(spell(given), h.transcript, cut)
	}
	return h, nil
}

func wordSpans(words []whisper.Word) []contour.Span {
	spans := make([]contour.Span, len(words))
	for i, w := range words {
		spans[i] = contour.Span{Start: w.Start, End: w.End}
	}
	return spans
}

// cutTranscript prefers the user's words to Whisper's, since the user can spell the names.
func cutTranscript(whole, heard string, cut excerpt.Cut) (transcript string, warnings []string) {
	const enough = 0.6 // unrelated sentences agree in about a third of their sounds
	english, words := spoken.LooksEnglish(whole), script.Units(whole)
	heardWords := script.Units(heard)
	heardSounds := align.SoundsOf(heardWords, english)
	first, end, agreement := align.Locate(heardSounds, align.SoundsOf(words, english), cut.Position)
	if agreement < enough {
		return heard, []string{fmt.Sprintf("the transcript cannot fit the clip: it lacks what is heard from %.1f s to %.1f s, so Whisper's words are used", cut.Start, cut.End)}
	}
	// If Whisper heard something else where the transcript has its first or last words, those correct it.
	heardFirst, heardEnd, _ := align.Locate(align.SoundsOf(words[first:end], english), heardSounds, 0)
	if first <= heardFirst {
		first = 0
	}
	if len(words)-end <= len(heardWords)-heardEnd {
		end = len(words)
	}
	return strings.TrimSpace(strings.Join(words[first:end], "")), nil
}
