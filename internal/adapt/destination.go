package adapt

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/syrinx/syrinx/f5"
	"github.com/syrinx/syrinx/internal/atomicfile"
	"github.com/syrinx/syrinx/internal/hub"
	"github.com/syrinx/syrinx/internal/setting"
	"github.com/syrinx/syrinx/internal/train"
)

const (
	weightsExtension = ".safetensors"
	vocoderFolder    = "vocos"
)

// A destination is the files that a run writes.
type destination struct {
	output                     string // a file, or a folder
	weights, checkpoint, curve string
}

func (o *Options) destination() (destination, error) {
	d := destination{output: cmp.Or(o.Output, "lora"+weightsExtension)}
	stem, isWeights := strings.CutSuffix(d.output, weightsExtension)
	d.weights, d.checkpoint, d.curve = d.output, stem+".checkpoint", stem+".loss.png"
	if o.Full {
		d.output = cmp.Or(o.Output, "trained")
		d.weights, d.checkpoint, d.curve = d.inside("model"+weightsExtension), d.inside("training.checkpoint"), d.inside("loss.png")
	}
	switch {
	case o.Full && (o.Output != "" && isWeights || o.Output == "-" || isFile(d.output)):
		return d, setting.Invalid("--full writes a folder, and --output %s is not one; give a folder's name", d.output)
	case !o.Full && !isWeights:
		return d, setting.Invalid("--output %s is for an adapter, which is one file; end the name in %s", d.output, weightsExtension)
	case hub.IsCached(d.weights):
		return d, setting.Invalid("--output %s is in the Hugging Face cache; give another path", d.output)
	case o.Full:
		return d, d.checkFolder()
	}
	return d, d.checkFile()
}

func (d destination) inside(name string) string { return filepath.Join(d.output, name) }

// checkFile lets nothing be replaced but the adapter of the run that is being resumed.
func (d destination) checkFile() error {
	if _, err := os.Stat(d.output); err == nil {
		if _, err := f5.ReadLoRA(d.output); err != nil {
			return setting.Invalid("--output %s would overwrite something that is not an adapter; give another file", d.output)
		}
		if !isFile(d.checkpoint) {
			return setting.Invalid("--output would overwrite %s, a finished adapter with no checkpoint to carry on from; move it away, or give another file", d.output)
		}
	}
	return probe(d.weights, d.checkpoint, d.curve)
}

// checkFolder lets nothing be replaced but the files of the run that is being resumed.
func (d destination) checkFolder() error {
	entries, err := os.ReadDir(d.output)
	if errors.Is(err, fs.ErrNotExist) {
		return probe(filepath.Clean(d.output))
	}
	foreign := func(entry fs.DirEntry) bool {
		return !strings.HasPrefix(entry.Name(), ".") && entry.Name() != filepath.Base(d.curve)
	}
	if !isFile(d.checkpoint) && slices.ContainsFunc(entries, foreign) {
		return setting.Invalid("--output %s holds other files, and no checkpoint to resume from; give a new folder", d.output)
	}
	return probe(d.weights, d.checkpoint, d.curve)
}

func probe(paths ...string) error {
	for _, path := range paths {
		file, err := atomicfile.Create(path)
		if err != nil {
			return fmt.Errorf("%w; give --output another path", err)
		}
		file.Discard()
	}
	return nil
}

// spare keeps out of the base model's folder, where a second checkpoint would leave it unclear which is the model.
func (d destination) spare(o *Options, checkpoint string) error {
	if sameFile(d.weights, checkpoint) || sameFile(filepath.Dir(d.weights), o.Model) {
		return setting.Invalid("--output %s would write into the model that training starts from; give another path", d.output)
	}
	return nil
}

func sameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

func (d destination) result(b *base, full bool) (train.Result, error) {
	r := train.Result{Weights: d.weights}
	if !full {
		return r, nil
	}
	var config bytes.Buffer
	err := writeConfig(&config, b.architecture, b.parts.Variant)
	r.Companions = map[string][]byte{d.inside("model.yaml"): config.Bytes(), d.inside("vocab.txt"): []byte(b.vocabulary.Text())}
	return r, err
}

// copyVocoder keeps the vocoder of a model that has its own, unless the folder has one already.
func (d destination) copyVocoder(b *base) error {
	if b.file == nil {
		return nil
	}
	folder := filepath.Join(filepath.Dir(b.file.Path()), vocoderFolder)
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		from, to := filepath.Join(folder, entry.Name()), filepath.Join(d.output, vocoderFolder, entry.Name())
		if !isFile(from) || isFile(to) {
			continue
		}
		file, err := os.Open(from)
		if err != nil {
			return err
		}
		write := func(w io.Writer) error {
			_, err := io.Copy(w, file)
			return err
		}
		err = errors.Join(os.MkdirAll(filepath.Dir(to), 0o777), atomicfile.Write(to, write), file.Close())
		if err != nil {
			return err
		}
	}
	return nil
}
