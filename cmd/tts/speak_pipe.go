package main

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"
	"strings"
	"time"

	"github.com/syrinx/syrinx"
	"github.com/syrinx/syrinx/internal/cli"
	"github.com/syrinx/syrinx/internal/sentences"
	"github.com/syrinx/syrinx/internal/spoken"
)

// followPipe returns nil unless the text comes through a pipe, and no option needs all of it first.
func (s *speakCommand) followPipe(c *cli.Console, r syrinx.Request) *sentences.Feed {
	needsWhole := s.DryRun || s.Output.saveChunks || r.Compat || r.Duration != 0 || r.Upstream.FixDuration != 0 || r.Upstream.CrossFade != nil ||
		s.checkVoiceFlags(nil, true) != nil // then only tags could make sense of the flags
	if needsWhole || s.Input.Text != nil || s.Input.TextFile != cli.StandardStream || !isPipe(c.Stdin) {
		return nil
	}
	lexicon, _ := spoken.ParseLexicon(r.Lexicon) // its faults are reported with the plan
	return sentences.Follow(c.Stdin, "standard input", syrinx.MaxTextBytes, lexicon)
}

func isPipe(r io.Reader) bool {
	file, ok := r.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode()&(fs.ModeNamedPipe|fs.ModeSocket) != 0
}

// speakAsWritten takes a request that has its main voice, and loads that while the first sentence is awaited.
func (s *speakCommand) speakAsWritten(ctx context.Context, c *cli.Console, r syrinx.Request, feed *sentences.Feed) error {
	trial := r
	trial.Text = "Any text shows a fault in the settings."
	if _, err := trial.Plan(); err != nil {
		return err
	}
	return s.deliver(ctx, c, func(report *speechReport) (_ iter.Seq2[*syrinx.Speech, error], err error) {
		if err := report.engine.Preload(ctx, r.Voice); err != nil && s.namesVoice() {
			return nil, err
		}
		if feed.Await(ctx); !feed.EndsSoon(ctx) {
			s.assumeLanguage(&r)
			r.Progress = func(float64) { report.start(c) }
			return report.engine.Recite(ctx, r, s.parts(ctx, c, feed, r.Voices, report)), nil
		}
		// The text came late, but all at once.
		if r.Text, err = feed.Whole(ctx); err != nil {
			return nil, err
		}
		tags, _ := s.tagsIn(r.Text)
		if err := s.openTagged(ctx, c, tags, r.Voices); err != nil {
			return nil, err
		}
		s.assumeLanguage(&r)
		plan, err := s.plan(ctx, r)
		return report.stream(ctx, c, r, plan), err
	})
}

// parts yields each sentence once the voices that it names are open.
func (s *speakCommand) parts(ctx context.Context, c *cli.Console, feed *sentences.Feed, voices map[string]*syrinx.Voice, report *speechReport) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		for lines := 0; ; {
			began := time.Now()
			part, err := feed.Next(ctx)
			if err == nil {
				tags, _ := s.tagsIn(part)
				err = cmp.Or(checkTags(part, lines), s.openTagged(ctx, c, tags, voices))
			}
			report.leaveOut(time.Since(began))
			if errors.Is(err, io.EOF) || !yield(part, err) {
				return
			}
			lines += strings.Count(part, "\n")
		}
	}
}

// checkTags gives a fault the line that it has in the whole text.
func checkTags(part string, linesBefore int) error {
	_, _, err := spoken.Parts(part, nil)
	if err != nil {
		_, _, err = spoken.Parts(strings.Repeat("\n", linesBefore)+part, nil)
	}
	return err
}
