package codec

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/syrinx/syrinx/internal/audio"
)

// lossyFormats are those that ffmpeg writes, with the sample rates that they may have.
var lossyFormats = map[Format]struct {
	rates   []int
	options string
}{
	Opus: {[]int{8000, 12000, 16000, 24000, 48000}, "-c:a libopus -b:a 64k -page_duration 200000 -f opus"},
	AAC:  {[]int{16000, 22050, 24000, 32000, 44100, 48000}, "-c:a aac -b:a 64k -write_id3v2 1 -f adts"},
}

// Check says why the format cannot be written on this machine, so that it can be refused before any work is done.
func (f Format) Check() error {
	if _, lossy := lossyFormats[f]; lossy && !haveFFmpeg() {
		return fmt.Errorf("writing %s needs ffmpeg; %s, or write wav, flac or mp3", f, installFFmpeg)
	}
	return nil
}

type ffmpegWriter struct {
	format  Format
	command *ffmpeg
	input   io.WriteCloser
	pcm     pcmWriter
	output  *watchedWriter
	exited  bool
	err     error // why ffmpeg failed
}

func newFFmpegWriter(w io.Writer, format Format, rate int, tags audio.Tags) (Writer, error) {
	if err := format.Check(); err != nil {
		return nil, err
	}
	writer := &ffmpegWriter{format: format, output: &watchedWriter{w: w}}
	lossy := lossyFormats[format]
	atLeast, _ := slices.BinarySearch(lossy.rates, rate)
	writer.command = newFFmpeg(context.Background(), slices.Concat(
		// Without the small probe, ffmpeg waits for seconds of audio before it writes any.
		strings.Fields("-probesize 32 -analyzeduration 0 -f s16le -ac 1 -ar "+strconv.Itoa(rate)+" -i pipe:0"),
		strings.Fields(lossy.options+" -fflags +bitexact -flush_packets 1"),
		[]string{
			"-ar", strconv.Itoa(lossy.rates[min(atLeast, len(lossy.rates)-1)]),
			"-metadata", "encoded_by=" + tags.Software, "-metadata", "comment=" + tags.Comment, "pipe:1",
		})...)
	writer.command.Stdout = writer.output
	writer.command.SysProcAttr = detached() // it still ends with its input

	var err error
	if writer.input, err = writer.command.StdinPipe(); err == nil {
		err = writer.command.Start()
	}
	if err != nil {
		return nil, fmt.Errorf("cannot run ffmpeg: %w", err)
	}
	writer.pcm.w = writer.input
	return writer, nil
}

func (w *ffmpegWriter) Write(samples []float32) error {
	if err := w.pcm.Write(samples); err != nil {
		return cmp.Or(w.Close(), err)
	}
	return nil
}

// Close lets ffmpeg end, and returns why it failed.
func (w *ffmpegWriter) Close() error {
	if !w.exited {
		w.exited = true
		_ = w.input.Close()
		if err := w.command.wait(); err != nil {
			w.err = cmp.Or(w.output.err, fmt.Errorf("ffmpeg cannot write %s (%w); write wav, flac or mp3 instead", w.format, err))
		}
	}
	return w.err
}

// A watchedWriter remembers its failure, which ffmpeg would only report as a broken pipe.
type watchedWriter struct {
	w   io.Writer
	err error
}

func (w *watchedWriter) Write(p []byte) (n int, err error) {
	n, w.err = w.w.Write(p)
	return n, w.err
}
