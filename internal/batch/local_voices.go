package batch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/syrinx/syrinx"
	"github.com/syrinx/syrinx/internal/catalog"
	"github.com/syrinx/syrinx/internal/textfile"
)

// keptVoices bounds the voices in memory. Tasks come grouped by voice, so a cache that is full can start afresh.
const keptVoices = 32

// A voiceCache opens each voice once for all the engines, and so has it prepared once.
type voiceCache struct {
	work    Work
	options syrinx.VoiceOptions

	lock                   sync.Mutex
	open                   map[Voice]*syrinx.Voice
	lexiconDigest, lexicon string
	folder                 string // for the presets whose files have other names than Piper's
}

func (c *voiceCache) close() {
	if c.folder != "" {
		_ = os.RemoveAll(c.folder)
	}
}

func (c *voiceCache) request(ctx context.Context, task Task) (r syrinx.Request, err error) {
	c.lock.Lock()
	defer c.lock.Unlock()
	tagged := map[string]*syrinx.Voice{}
	for tag, v := range task.Tagged {
		if tagged[tag], err = c.voice(ctx, v, task.Precision); err != nil {
			return r, err
		}
	}
	voice, err := c.voice(ctx, task.Voice, task.Precision)
	if err != nil {
		return r, err
	}
	if digest := task.Settings.Lexicon; digest != c.lexiconDigest {
		var content []byte
		if digest != "" {
			if content, err = c.read(ctx, digest); err != nil {
				return r, unavailable(err)
			}
		}
		c.lexiconDigest, c.lexicon = digest, string(content)
	}
	r = task.request(voice, tagged)
	r.Lexicon = c.lexicon
	return r, nil
}

// voice takes any fault for this machine's, since the voice was opened when the task was planned.
func (c *voiceCache) voice(ctx context.Context, v Voice, precision string) (*syrinx.Voice, error) {
	if voice := c.open[v]; voice != nil {
		return voice, nil
	}
	voice, err := c.load(ctx, v)
	if err != nil {
		return nil, unavailable(fmt.Errorf("cannot open the voice %s: %w", v.Name, err))
	}
	o := c.options
	fingerprint, err := voice.Fingerprint(ctx, syrinx.Options{Precision: precision, Offline: o.Offline, Notify: o.Notify, Progress: o.Progress})
	if err != nil {
		return nil, err
	}
	if fingerprint != v.Fingerprint {
		return nil, unavailable(fmt.Errorf("the files of the voice %s are not those that the batch started with; restore them, or start it again", v.Name))
	}
	if c.open == nil || len(c.open) == keptVoices {
		c.open = map[Voice]*syrinx.Voice{}
	}
	c.open[v] = voice
	return voice, nil
}

func (c *voiceCache) load(ctx context.Context, v Voice) (voice *syrinx.Voice, err error) {
	options := c.options
	options.Speaker = v.Speaker
	switch {
	case v.Clip != "":
		err = c.withFile(ctx, v.Clip, func(recording io.Reader) (err error) {
			voice, err = syrinx.NewVoice(recording, v.Transcript)
			return err
		})
		return voice, err
	case v.Saved != "":
		data, err := c.read(ctx, v.Saved)
		if err != nil {
			return nil, err
		}
		voice = &syrinx.Voice{}
		return voice, voice.UnmarshalBinary(data)
	case v.Network != "":
		path, err := c.presetPath(ctx, v)
		if err != nil {
			return nil, err
		}
		return syrinx.OpenVoice(ctx, path, options)
	case catalog.IsPresetName(v.Name): // and so no path
		return syrinx.OpenVoice(ctx, v.Name, options)
	}
	return nil, errors.New("the task gives none of its files; run the same version on every machine")
}

// presetPath returns an .onnx file that has its configuration beside it.
func (c *voiceCache) presetPath(ctx context.Context, v Voice) (string, error) {
	network, err := c.work.File(ctx, v.Network)
	if err != nil {
		return "", err
	}
	config, err := c.work.File(ctx, v.Config)
	if err != nil || strings.HasSuffix(network, ".onnx") && config == network+".json" {
		return network, err
	}
	if c.folder == "" {
		if c.folder, err = os.MkdirTemp("", "syrinx-voices-"); err != nil {
			return "", err
		}
	}
	path := filepath.Join(c.folder, "voice-"+digestOf([]byte(v.Network + v.Config))[:16]+".onnx")
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	if err := alias(config, path+".json"); err != nil {
		return "", err
	}
	return path, alias(network, path)
}

// alias copies a file where the system allows no link.
func alias(path, name string) error {
	path, err := filepath.Abs(path)
	if err != nil || os.Symlink(path, name) == nil {
		return err
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return os.WriteFile(name, data, 0o600)
}

func (c *voiceCache) withFile(ctx context.Context, digest string, use func(io.Reader) error) error {
	path, err := c.work.File(ctx, digest)
	if err != nil {
		return err
	}
	file, err := os.Open(path)
	if err != nil {
		return textfile.WithoutPath(err)
	}
	defer func() { _ = file.Close() }()
	return use(file)
}

func (c *voiceCache) read(ctx context.Context, digest string) (data []byte, err error) {
	const most = 16 << 20 // above what a voice or a lexicon may be, so that those refuse what is cut off here
	err = c.withFile(ctx, digest, func(r io.Reader) (err error) {
		data, err = io.ReadAll(io.LimitReader(r, most))
		return err
	})
	return data, err
}
