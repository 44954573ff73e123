package syrinx

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/syrinx/syrinx/internal/catalog"
	"github.com/syrinx/syrinx/internal/setting"
	"github.com/syrinx/syrinx/internal/voicestore"
	"github.com/syrinx/syrinx/vocoder"
)

var errUnprepared = errors.New("the voice has no transcript yet; call Engine.PrepareVoice first")

// A Voice is a recording to clone, or a preset. Any number of engines and
// goroutines may share it.
type Voice struct {
	name  string
	speed float64 // replaces the request's, unless it is zero

	// Exactly one of these is set.
	clip   *clip
	preset *preset
}

// VoiceOptions go with the name of a voice.
type VoiceOptions struct {
	// Speaker is a name or a number, for a preset that has several.
	Speaker string

	// These are as in [Options].
	Offline  bool
	Notify   func(message string)
	Progress func(file string, done, total int64)
}

// OpenVoice returns a voice that [Voice.Save] has saved, or a preset: any Piper
// name, or the path or hf:// address of an .onnx file. An empty name is
// en_US-ljspeech-medium. Of a preset it downloads only the small configuration,
// and leaves the network to the first engine that needs it.
func OpenVoice(ctx context.Context, name string, o VoiceOptions) (*Voice, error) {
	if voicestore.Has(name) {
		if o.Speaker != "" {
			return nil, setting.Invalid("--speaker is for preset voices, and %s is a cloned one; leave it out", name)
		}
		return openSaved(ctx, name)
	}
	savedNames, _ := voicestore.Names() // only for suggestions
	models := catalog.Catalog{Offline: o.Offline, Notify: o.Notify, Progress: o.Progress}
	files, err := models.Preset(ctx, cmp.Or(name, catalog.DefaultPreset), savedNames...)
	if err != nil {
		return nil, err
	}
	p, err := newPreset(files, o.Speaker)
	if err != nil {
		return nil, err
	}
	return &Voice{name: files.Name, preset: p}, nil
}

func openSaved(ctx context.Context, name string) (*Voice, error) {
	saved, err := voicestore.Load(name)
	if err != nil {
		return nil, err
	}
	c, err := readClip(ctx, bytes.NewReader(saved.WAV))
	if err == nil {
		err = c.restore(saved)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use the saved voice %s: %w", name, err)
	}
	return &Voice{name: name, clip: c}, nil
}

// Save keeps a cloned voice in the user's configuration folder, for
// [OpenVoice], and replaces any of that name. A voice that needs transcribing
// must first go through [Engine.PrepareVoice].
func (v *Voice) Save(name string) error {
	if v.clip == nil {
		return setting.Invalid("only a cloned voice can be saved; a preset already has a name")
	}
	ref := v.clip.ready.Load()
	if ref == nil {
		return errUnprepared
	}
	return voicestore.Save(name, ref.plainTranscript, ref.wav)
}

// Name returns the name of a preset or a saved voice, or that of a clip's file without its extension.
func (v *Voice) Name() string { return v.name }

// IsPreset tells a preset from a cloned voice.
func (v *Voice) IsPreset() bool { return v.preset != nil }

// Transcript returns the words of the part of the clip that is used. It is empty
// for a preset, and until [Engine.PrepareVoice] has run for a clip that needs it.
func (v *Voice) Transcript() string {
	if v.clip != nil {
		if ref := v.clip.ready.Load(); ref != nil {
			return ref.plainTranscript
		}
	}
	return ""
}

// WithSpeed returns the voice with a speed of its own, which replaces that of a [Request].
func (v *Voice) WithSpeed(speed float64) *Voice {
	other := *v
	other.speed = speed
	return &other
}

func (v *Voice) sampleRate() int {
	if v.preset != nil {
		return v.preset.config.SampleRate
	}
	return vocoder.SampleRate
}
