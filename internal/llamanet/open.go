package llamanet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/internal/setting"
	"github.com/syrinx/syrinx/internal/shards"
	"github.com/syrinx/syrinx/internal/textfile"
	"github.com/syrinx/syrinx/weights"
)

// defaultContext bounds the cache of a model that was trained on very long texts.
const defaultContext = 8192

// Settings say how a network is held on a device. Zero values are the defaults.
type Settings struct {
	graph.Storage
	Context int
}

// Check reports settings that no model can have.
func (s Settings) Check() error {
	switch {
	case s.Precision < graph.F16 || s.Precision > graph.Int4:
		return setting.Invalid("there is no precision number %d", int(s.Precision))
	case s.Group != 0 && !s.Precision.Quantized():
		return setting.Invalid("a group applies to int8 and int4, not to %s", s.Precision)
	case s.Group != 0 && s.Group != 32 && s.Group != 64:
		return setting.Invalid("a group is 32 or 64 weights, not %d", s.Group)
	case s.Context < 0:
		return setting.Invalid("a context cannot be %d tokens long", s.Context)
	}
	return nil
}

// Damaged words an error in a model's files.
func Damaged(folder string, cause error) error {
	return fmt.Errorf("cannot run the language model %s: %w", folder, cause)
}

// ParseFile gives parse the text of one of a folder's files, and names the file in any error.
func ParseFile[T any](folder, name string, limit int, parse func(content string) (T, error)) (parsed T, err error) {
	if !Has(folder, name) {
		return parsed, fmt.Errorf("it has no %s", name)
	}
	content, err := textfile.Load(filepath.Join(folder, name), limit)
	if err == nil {
		parsed, err = parse(content)
	}
	if err != nil {
		err = fmt.Errorf("%s: %w", name, err)
	}
	return parsed, err
}

// Has reports whether a folder has a file, readable or not.
func Has(folder, name string) bool {
	_, err := os.Stat(filepath.Join(folder, name))
	return !errors.Is(err, fs.ErrNotExist)
}

// Open streams the checkpoint in a folder to the back end. The runner keeps its files open.
func Open(ctx context.Context, backend graph.Backend, folder string, s Settings) (*Runner, error) {
	if err := s.Check(); err != nil {
		return nil, err
	}
	var files checkpoint
	n, err := files.read(folder, s.Storage)
	if err != nil {
		files.close()
		return nil, Damaged(folder, err)
	}
	if s.Context > n.Config.Positions {
		files.close()
		return nil, setting.Invalid("the model was trained for a context of %d tokens, and cannot have one of %d", n.Config.Positions, s.Context)
	}
	return newRunner(ctx, graph.NewSession(backend, s.Precision), n, cmp.Or(s.Context, min(n.Config.Positions, defaultContext)), files)
}

type checkpoint []*weights.File

func (c *checkpoint) read(folder string, storage graph.Storage) (*Network, error) {
	config, err := ParseFile(folder, "config.json", MaxConfigBytes, ParseConfig)
	if err != nil {
		return nil, err
	}
	names := []string{shards.Single}
	if !Has(folder, shards.Single) && Has(folder, shards.Index) {
		if names, err = shards.List(folder); err != nil {
			return nil, err
		}
	}
	set := weights.Set{}
	for _, name := range names {
		if !Has(folder, name) {
			return nil, fmt.Errorf("it has no %s", name)
		}
		file, err := weights.Open(filepath.Join(folder, name))
		if err != nil {
			return nil, err
		}
		*c = append(*c, file)
		for tensor, w := range file.Under("") {
			if set[tensor] != nil {
				return nil, fmt.Errorf("%s repeats the tensor %.100q", name, tensor)
			}
			set[tensor] = w
		}
	}
	return Bind(config, set, storage)
}

func (c checkpoint) close() {
	for _, file := range c {
		_ = file.Close() // it was only read
	}
}

// Supports reports what Open would refuse in a folder's config.json, so that its weights need not be fetched.
func Supports(folder string) error {
	if _, err := ParseFile(folder, "config.json", MaxConfigBytes, ParseConfig); err != nil {
		return Damaged(folder, err)
	}
	return nil
}
