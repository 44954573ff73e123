package syrinx

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"strings"
	"unicode"

	"github.com/syrinx/syrinx/internal/assemble"
	"github.com/syrinx/syrinx/internal/script"
	"github.com/syrinx/syrinx/internal/setting"
	"github.com/syrinx/syrinx/internal/spoken"
)

// Recite is [Engine.Stream] for a text that is still being written. In place of
// the request's Text it takes parts that end with a sentence, and speaks each
// before it asks for the next. They continue one speech: its noise, its voice
// tag, its word times and the sample rate of the first. Voices may gain entries
// between parts, and Progress starts again with each. An error among the parts
// ends the speech.
func (e *Engine) Recite(ctx context.Context, r Request, parts iter.Seq2[string, error]) iter.Seq2[*Speech, error] {
	r.partial = true
	return pieces(func(emit func(*Speech) error) error {
		if u := r.Upstream; r.Text != "" || r.Compat || r.Duration != 0 || u.FixDuration != 0 || u.CrossFade != nil {
			return setting.Invalid("a text that comes in parts takes no Text, Compat, duration or cross-fade; use Stream")
		}
		c := &recital{performance: e.newPerformance(r), emit: emit}
		for part, err := range parts {
			if err == nil {
				err = c.add(ctx, part)
			}
			if err != nil {
				return err
			}
		}
		return c.end()
	})
}

// A recital carries from one part to the next what a whole text would have told.
type recital struct {
	*performance
	emit func(*Speech) error

	unsaid string  // parts that had no words, though perhaps tags
	tag    string  // of the current voice
	last   *Voice  // to speak
	pause  float64 // that ended the last part
}

func (c *recital) add(ctx context.Context, part string) error {
	text, r := c.unsaid+part, &c.request
	if c.unsaid, r.Text = text, text; strings.TrimSpace(text) == "" {
		return nil
	}
	if c.tag != "" {
		r.Text = "[" + c.tag + "] " + text
	}
	if err := c.prepareScore(ctx); errors.Is(err, errNothingToSpeak) {
		return nil
	} else if err != nil {
		return err
	}
	s := c.score
	first := &s.chunks[0]
	if err := c.join(&first.before, text, first.voice); err != nil {
		return err
	}
	if c.pause = s.end.Seconds; s.end.Kind != assemble.Pause {
		s.end.Kind = assemble.Open
	}
	// A further word shows the voice that the part ends in.
	passages, _, _ := spoken.Parts(r.Text+" x", r.isVoice)
	c.unsaid, c.tag, c.last = "", passages[len(passages)-1].Voice, s.chunks[len(s.chunks)-1].voice
	r.SampleRate, r.QuickStart = s.rate, false
	return c.perform(ctx, c.emit)
}

// join completes the seam that opens a part. The next voice is nil at the end.
func (c *recital) join(seam *assemble.Seam, text string, next *Voice) error {
	switch seconds := c.pause + seam.Seconds; {
	case seconds > maxSilence:
		return tooMuchSilence(seconds)
	case seconds > 0:
		*seam = assemble.Seam{Kind: assemble.Pause, Seconds: seconds}
	case c.last != nil && next != nil:
		between := script.Sentence
		if next != c.last || opensParagraph(text) {
			between = script.Paragraph
		}
		*seam = assemble.Seam{Kind: assemble.Gap, Seconds: gaps[between] / c.request.speedOf(c.last)}
	}
	return nil
}

// opensParagraph reads the start of a text as if it followed a sentence.
func opensParagraph(text string) bool {
	const enough = 40 // bytes to show a heading or a list item
	start := len(text) - len(strings.TrimLeftFunc(text, unicode.IsSpace))
	head := strings.ToValidUTF8(text[:min(len(text), start+enough)], "")
	return script.Read("Stop. "+head+" more", spoken.Options{})[0].Break == script.Paragraph
}

func (c *recital) end() error {
	if c.last == nil {
		return cmp.Or(checkWords("text", c.unsaid, MaxTextBytes), nothingToSpeak("text"))
	}
	var seam assemble.Seam
	passages, _, _ := spoken.Parts(c.unsaid, c.request.isVoice) // add has found its faults
	for _, p := range passages {
		seam.Seconds += p.Pause
	}
	if err := c.join(&seam, "", nil); err != nil {
		return err
	}
	return c.emit(&Speech{Samples: c.track.End(seam), SampleRate: c.track.Rate, Seed: c.seed})
}
