package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/syrinx/syrinx"
	"github.com/syrinx/syrinx/internal/cli"
	"github.com/syrinx/syrinx/internal/codec"
	"github.com/syrinx/syrinx/internal/setting"
	"github.com/syrinx/syrinx/internal/subtitle"
	"github.com/syrinx/syrinx/internal/textfile"
)

type outputFlags struct {
	Output      *string `short:"o" placeholder:"FILE" help:"The file to write (default: out.wav); - is standard output."`
	Format      string  `placeholder:"wav|flac|mp3|opus|pcm" help:"Its format (default: by its extension, or else wav)."`
	Play        bool    `help:"Play the speech as it is made. No file is written unless -o names one."`
	SaveMel     string  `placeholder:"FILE.npy" help:"Cloning: also save the frames given to the vocoder, as float32 [frames, bands]."`
	Spectrogram string  `placeholder:"FILE.png" help:"Also draw the speech."`
	JSON        bool    `help:"Print the result as JSON."`

	// These come from upstream's settings.
	folder     string
	saveChunks bool
}

// A sink takes speech a piece at a time.
type sink interface {
	add(piece *syrinx.Speech) error
	// Close completes what was written, and frees the sink after a failure too.
	Close() error
}

// A delivery sends speech everywhere that the flags ask. It opens nothing until the first piece is there.
type delivery struct {
	path string // of the audio, if it is written
	// onePiece lets even a pipe have the length in its header.
	onePiece bool

	files   outputs
	openers []func(ctx context.Context, sampleRate int) (sink, error)
	sinks   []sink
}

// prepare finds every output that cannot be made. The delivery must be discarded even so.
func (f outputFlags) prepare(c *cli.Console, subtitles string, inputs ...string) (*delivery, error) {
	d := &delivery{}
	if f.Output != nil || f.folder != "" || !f.Play {
		if err := d.addAudio(c, f); err != nil {
			return d, err
		}
	}
	if f.SaveMel != "" {
		d.addFile(c, &output{flag: "--save-mel", path: f.SaveMel, extension: ".npy"}, func(w io.Writer, _ int) (sink, error) { return &melSink{w: w}, nil })
	}
	if f.Spectrogram != "" {
		d.addFile(c, &output{flag: "--spectrogram", path: f.Spectrogram, extension: ".png"}, func(w io.Writer, _ int) (sink, error) { return &pictureSink{w: w}, nil })
	}
	if subtitles != "" {
		file, format := subtitleOutput(subtitles)
		d.addFile(c, file, func(w io.Writer, _ int) (sink, error) { return subtitleSink{subtitle.NewWriter(w, format)}, nil })
	}
	if f.Play {
		d.openers = append(d.openers, openPlayer)
	}
	if f.saveChunks && d.path != "" && d.path != cli.StandardStream {
		folder := strings.TrimSuffix(d.path, filepath.Ext(d.path)) + "_chunks"
		d.openers = append(d.openers, func(context.Context, int) (sink, error) { return &chunkSink{folder: folder}, makeFolder(folder) })
	}
	if f.folder != "" {
		if err := makeFolder(f.folder); err != nil {
			return d, err
		}
	}
	return d, d.files.check(c, f.JSON, inputs...)
}

func subtitleOutput(path string) (*output, subtitle.Format) {
	format, known := subtitle.FormatOf(path)
	if !known {
		format = subtitle.SRT
	}
	return &output{flag: "--subtitles", path: path, extension: "." + string(format), otherExtensions: ".srt and .vtt"}, format
}

func makeFolder(path string) error {
	if err := os.MkdirAll(path, 0o777); err != nil {
		return fmt.Errorf("cannot make the folder %s: %w", path, textfile.WithoutPath(err))
	}
	return nil
}

func (d *delivery) addAudio(c *cli.Console, f outputFlags) (err error) {
	format := codec.WAV
	if f.Format != "" {
		if format, err = codec.ParseFormat(f.Format); err != nil {
			return setting.Invalid("--format: %w", err)
		}
	}
	if d.path = *cmp.Or(f.Output, new("out."+string(format))); f.folder != "" && !filepath.IsAbs(d.path) {
		d.path = filepath.Join(f.folder, d.path)
	}
	file := &output{flag: "--output", path: d.path, extension: "." + string(format), otherExtensions: ".wav, .flac, .mp3, .opus and .pcm"}
	if implied, known := codec.FormatOf(d.path); known {
		if f.Format != "" && implied != format {
			return setting.Invalid("--format %s does not go with the name %s; change one of them", format, d.path)
		}
		format, file.extension = implied, strings.ToLower(filepath.Ext(d.path))
	}
	if err := format.Check(); err != nil {
		return err
	}
	d.addFile(c, file, func(w io.Writer, sampleRate int) (sink, error) {
		if d.onePiece && format == codec.WAV {
			return wholeWAVSink{w}, nil
		}
		return newAudioSink(w, format, sampleRate)
	})
	return nil
}

func (d *delivery) addFile(c *cli.Console, file *output, open func(w io.Writer, sampleRate int) (sink, error)) {
	d.files = append(d.files, file)
	d.openers = append(d.openers, func(ctx context.Context, sampleRate int) (sink, error) {
		w, err := file.open(c)
		if err != nil {
			return nil, err
		}
		if file.path == cli.StandardStream {
			w = cli.Impatient(ctx, w)
		}
		return open(w, sampleRate)
	})
}

func (d *delivery) add(ctx context.Context, piece *syrinx.Speech) error {
	for _, open := range d.openers[len(d.sinks):] {
		s, err := open(ctx, piece.SampleRate)
		if err != nil {
			return err
		}
		d.sinks = append(d.sinks, s)
	}
	for _, s := range d.sinks {
		if err := s.add(piece); err != nil {
			return err
		}
	}
	return nil
}

func (d *delivery) finish(ctx context.Context) error {
	for len(d.sinks) > 0 {
		s := d.sinks[0]
		d.sinks = d.sinks[1:]
		if err := s.Close(); err != nil {
			return err
		}
	}
	return d.files.commit(ctx)
}

// discard drops what a failure left unfinished.
func (d *delivery) discard() {
	for _, s := range d.sinks {
		if encoder, ok := s.(audioSink); ok {
			_ = encoder.Close()
		}
	}
	d.files.discard()
}
