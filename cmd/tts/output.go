package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/syrinx/syrinx/internal/atomicfile"
	"github.com/syrinx/syrinx/internal/cli"
	"github.com/syrinx/syrinx/internal/hub"
	"github.com/syrinx/syrinx/internal/setting"
)

// formatExtensions promise a format. Those of transcripts and of a model's files are among them, which keeps those safe too.
var formatExtensions = strings.Fields(`
	.wav .mp3 .flac .ogg .oga .opus .m4a .m4b .aac .wma .aif .aiff .au .caf .amr .ac3 .pcm .raw .mp4 .webm .mkv .mka .mov
	.npy .npz .csv .png .jpg .jpeg .gif .bmp .webp .svg .tif .tiff .pdf
	.txt .md .json .srt .vtt .ass .ssa .sub .sbv .lrc .ttml .yaml .yml .safetensors .pt .pth .ckpt .bin .onnx`)

// An output is one file to be made.
type output struct {
	flag, path string
	// extension is that of its format, and otherExtensions are those of the formats that could have been chosen.
	extension, otherExtensions string

	file *atomicfile.File
}

type outputs []*output

// check finds every output that cannot or should not be written.
func (all outputs) check(c *cli.Console, stdoutTaken bool, inputs ...string) error {
	for i, o := range all {
		if o.path == cli.StandardStream {
			if stdoutTaken {
				return setting.Invalid("%s cannot share standard output with --json or another output; give it a file", o.flag)
			}
			if cli.IsTerminal(c.Stdout) {
				return setting.Invalid("%s - would write the whole file to the terminal; redirect it or give a file", o.flag)
			}
			stdoutTaken = true
			continue
		}
		if slices.ContainsFunc(inputs, o.isAt) {
			return setting.Invalid("%s %s would overwrite an input; give another file", o.flag, o.path)
		}
		if hub.IsCached(o.path) {
			return setting.Invalid("%s %s would overwrite a download in the Hugging Face cache; give another file", o.flag, o.path)
		}
		if slices.ContainsFunc(all[:i], func(earlier *output) bool { return o.isAt(earlier.path) }) {
			return setting.Invalid("%s %s is also another output; give each its own file", o.flag, o.path)
		}
		if extension := strings.ToLower(filepath.Ext(o.path)); extension != o.extension && slices.Contains(formatExtensions, extension) {
			return setting.Invalid("%s writes only %s files, not %s; end the name in %s", o.flag, cmp.Or(o.otherExtensions, o.extension), extension, o.extension)
		}
		if err := o.probe(); err != nil {
			return err
		}
	}
	return nil
}

// isAt sees through links and other spellings, even of a file that is yet to be made. Devices can be shared.
func (o *output) isAt(path string) bool {
	if path == "" || path == cli.StandardStream {
		return false
	}
	if info, err := os.Stat(o.path); err == nil {
		return info.Mode().IsRegular() && sameFile(o.path, path)
	}
	return filepath.Base(o.path) == filepath.Base(path) && sameFile(filepath.Dir(o.path), filepath.Dir(path))
}

func sameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

// probe leaves no temporary file for the length of the synthesis, so not even a crash can strand one.
// A pipe stays open, since closing it would end its reader.
func (o *output) probe() (err error) {
	if o.file, err = atomicfile.Create(o.path); err != nil {
		return fmt.Errorf("%w; give %s another path", err, o.flag)
	}
	if info, err := os.Stat(o.path); err != nil || info.Mode().IsRegular() {
		o.file.Discard()
		o.file = nil
	}
	return nil
}

// open makes the temporary file, so it is called only when there is something to write.
func (o *output) open(c *cli.Console) (_ io.Writer, err error) {
	if o.path == cli.StandardStream {
		return c.Stdout, nil
	}
	if o.file == nil {
		if o.file, err = atomicfile.Create(o.path); err != nil {
			return nil, err
		}
	}
	return o.file, nil
}

// commit puts the files in place once all are complete, and the first one last.
func (all outputs) commit(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	for _, o := range slices.Backward(all) {
		if o.file != nil {
			if err := o.file.Commit(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (all outputs) discard() {
	for _, o := range all {
		if o.file != nil {
			o.file.Discard()
		}
	}
}
