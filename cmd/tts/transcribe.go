package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/syrinx/syrinx"
	"github.com/syrinx/syrinx/internal/cli"
	"github.com/syrinx/syrinx/internal/subtitle"
	"github.com/syrinx/syrinx/internal/textfile"
	"github.com/syrinx/syrinx/whisper"
)

type transcribeCommand struct {
	Recording    string `arg:"" help:"The recording; - is standard input."`
	Language     string `placeholder:"CODE" help:"Its language, such as en or zh (default: detected)."`
	SpellNumbers bool   `help:"Write numbers in words, as in the transcript of a clip."`
	Subtitles    string `placeholder:"FILE.srt|FILE.vtt" help:"Also write subtitles."`
	JSON         bool   `help:"Print JSON, with the language and the time of each segment and word."`

	Whisper string      `group:"Model" aliases:"model" placeholder:"MODEL" help:"whisper-small (the default), whisper-base, whisper-tiny, a folder or hf://owner/repo."`
	Offline bool        `group:"Model" help:"Download nothing."`
	Device  deviceFlags `embed:"" group:"Device"`
}

type timedText struct {
	Text  string  `json:"text"`
	Start float64 `json:"start"`
	End   float64 `json:"end"`
}

type transcriptReport struct {
	Text     string      `json:"text"`
	Language string      `json:"language"`
	Segments []timedText `json:"segments"`
	Words    []timedText `json:"words"`
}

func (t *transcribeCommand) Run(ctx context.Context, c *cli.Console) error {
	recording, err := openRecording(c, t.Recording)
	if err != nil {
		return err
	}
	defer func() { _ = recording.Close() }()
	file, format := subtitleOutput(t.Subtitles)
	var files outputs
	if t.Subtitles != "" {
		files = outputs{file}
	}
	defer files.discard()
	if err := files.check(c, t.JSON, t.Recording); err != nil {
		return err
	}

	options := t.Device.options(t.Offline, c)
	options.Whisper = t.Whisper
	engine, err := syrinx.Open(ctx, options)
	if err != nil {
		return err
	}
	defer func() { _ = engine.Close() }()
	announced := false
	heard, err := engine.Transcribe(ctx, recording, whisper.Options{
		Language: t.Language, SpellNumbers: t.SpellNumbers, Words: t.JSON || t.Subtitles != "",
		Progress: func(done float64) {
			if !announced {
				announced = true
				c.Say("transcribing on " + engine.Device())
			}
			c.Meter.Show("transcribing", done)
		},
	})
	if err != nil {
		return err
	}
	if heard.Text == "" {
		c.Warn([]string{"no speech was heard"})
	}
	if len(files) > 0 {
		if err := writeSubtitles(ctx, c, files, format, heard); err != nil || t.Subtitles == cli.StandardStream {
			return err
		}
	}
	return t.print(c, heard)
}

func openRecording(c *cli.Console, path string) (io.ReadCloser, error) {
	if path == cli.StandardStream {
		return io.NopCloser(c.Stdin), nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the recording %s: %w", path, textfile.WithoutPath(err))
	}
	return file, nil
}

func writeSubtitles(ctx context.Context, c *cli.Console, files outputs, format subtitle.Format, heard *whisper.Transcript) error {
	w, err := files[0].open(c)
	if err != nil {
		return err
	}
	cues, words := subtitle.NewWriter(w, format), heard.Words
	for i, segment := range heard.Segments {
		var line []subtitle.Word
		for ; len(words) > 0 && (words[0].Start < segment.End || i == len(heard.Segments)-1); words = words[1:] {
			line = append(line, subtitle.Word{Text: strings.TrimSpace(words[0].Text), Start: words[0].Start, End: words[0].End})
		}
		if err := cues.Add(line); err != nil {
			return err
		}
	}
	if err := cues.Close(); err != nil {
		return err
	}
	return files.commit(ctx)
}

func (t *transcribeCommand) print(c *cli.Console, heard *whisper.Transcript) error {
	if !t.JSON {
		return c.PrintLine(heard.Text)
	}
	report := transcriptReport{Text: heard.Text, Language: heard.Language, Segments: []timedText{}, Words: []timedText{}}
	for _, s := range heard.Segments {
		report.Segments = append(report.Segments, timedText{strings.TrimSpace(s.Text), s.Start, s.End})
	}
	for _, w := range heard.Words {
		report.Words = append(report.Words, timedText{strings.TrimSpace(w.Text), w.Start, w.End})
	}
	return c.PrintJSON(report)
}
