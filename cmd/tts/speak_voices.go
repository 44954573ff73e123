package main

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/syrinx/syrinx"
	"github.com/syrinx/syrinx/internal/catalog"
	"github.com/syrinx/syrinx/internal/cli"
	"github.com/syrinx/syrinx/internal/script"
	"github.com/syrinx/syrinx/internal/setting"
	"github.com/syrinx/syrinx/internal/spoken"
	"github.com/syrinx/syrinx/internal/voicestore"
)

// castVoices opens the request's main voice, and those that its text names in tags.
func (s *speakCommand) castVoices(ctx context.Context, c *cli.Console, r *syrinx.Request) (err error) {
	tags, needsMain := s.tagsIn(r.Text)
	if err := s.checkVoiceFlags(tags, needsMain); err != nil {
		return err
	}
	r.Voices = map[string]*syrinx.Voice{}
	if err := s.openTagged(ctx, c, tags, r.Voices); err != nil {
		return err
	}
	switch in := s.Input; {
	case in.Ref != nil:
		r.Voice, err = syrinx.LoadVoice(*in.Ref, in.RefText)
	case in.Voice != nil:
		r.Voice, err = s.openVoice(ctx, c, *in.Voice, in.Speaker)
	case needsMain:
		r.Voice, err = s.openVoice(ctx, c, catalog.DefaultPreset, in.Speaker)
	default:
		r.Voice = r.Voices[tags[0]].WithSpeed(0) // for a pause that comes before the first tag
	}
	return err
}

// openTagged adds the voices that are not there yet.
func (s *speakCommand) openTagged(ctx context.Context, c *cli.Console, tags []string, voices map[string]*syrinx.Voice) (err error) {
	for _, name := range tags {
		if voices[name] == nil && err == nil {
			voices[name], err = s.openVoice(ctx, c, name, "")
		}
	}
	return err
}

func (s *speakCommand) namesVoice() bool { return s.Input.Ref != nil || s.Input.Voice != nil }

func (s *speakCommand) isCloned(name string) bool {
	_, configured := s.configured[name]
	return configured || voicestore.Has(name)
}

func (s *speakCommand) tagsIn(text string) (tags []string, needsMain bool) {
	found := map[string]bool{}
	split := spoken.Parts
	if s.Synthesis.Compat {
		split = script.UpstreamParts
	}
	parts, _, _ := split(text, func(name string) bool { // its faults are reported with the plan
		if name != "main" && (s.isCloned(name) || catalog.IsPresetName(name)) {
			found[name] = true
		}
		return found[name] || name == "main"
	})
	untagged := slices.ContainsFunc(parts, func(p spoken.Part) bool { return !found[p.Voice] && strings.TrimSpace(p.Text) != "" })
	return slices.Sorted(maps.Keys(found)), untagged || len(found) == 0
}

// checkVoiceFlags keeps whatever asks for a clone from ending in a preset voice.
func (s *speakCommand) checkVoiceFlags(tags []string, needsMain bool) error {
	in, voice := s.Input, catalog.DefaultPreset
	if in.Voice != nil {
		voice = *in.Voice
	}
	switch {
	case in.Ref != nil && *in.Ref == "":
		return setting.Invalid("--ref is empty; give the path of a recording")
	case voice == "":
		return setting.Invalid("--voice is empty; give a name from tts voices list")
	case in.Ref == nil && in.RefText != "":
		return setting.Invalid("--ref-text needs its recording; give that with --ref")
	case in.Speaker != "" && (in.Ref != nil || s.isCloned(voice)):
		return setting.Invalid("--speaker is for preset voices, not for a cloned one; leave it out")
	case in.Speaker != "" && in.Voice == nil && !needsMain:
		return setting.Invalid("--speaker goes with --voice, and does not reach the voices of tags; leave it out")
	case in.Config != nil && needsMain && in.Ref == nil && in.Voice == nil:
		return setting.Invalid("%s has no ref_audio for the main voice; add one, or give --ref or --voice", *in.Config)
	case in.Ref != nil || s.isCloned(voice) || slices.ContainsFunc(tags, s.isCloned):
		return nil
	case !catalog.IsPresetName(voice) && !strings.Contains(strings.ToLower(voice), ".onnx"):
		return nil // it is no voice at all, which is the better error
	}
	if flag := s.cloningFlag(); flag != "" {
		return setting.Invalid("%s is for cloned voices, and %s is a preset; leave it out, or give a clip with --ref", flag, voice)
	}
	return nil
}

// cloningFlag returns a flag that was given and means nothing for a preset.
func (s *speakCommand) cloningFlag() string {
	m, y := s.Model, s.Synthesis
	for _, f := range []struct {
		name  string
		given bool
	}{
		{"--model", m.Model != ""}, {"--vocab", m.Vocab != ""}, {"--variant", m.Variant != ""}, {"--no-ema", m.NoEMA}, {"--vocoder", m.Vocoder != ""},
		{"--lora", m.LoRA != ""}, {"--quality", y.Quality != ""}, {"--steps", y.Steps != nil}, {"--cfg", y.CFG != nil}, {"--sway", y.Sway != nil}, {"--solver", y.Solver != ""},
		{"--duration", y.Duration != nil}, {"--compat", y.Compat}, {"--save-mel", s.Output.SaveMel != ""},
	} {
		if f.given {
			return f.name
		}
	}
	return ""
}

func (s *speakCommand) openVoice(ctx context.Context, c *cli.Console, name, speaker string) (*syrinx.Voice, error) {
	table, configured := s.configured[name]
	if !configured {
		return syrinx.OpenVoice(ctx, name, syrinx.VoiceOptions{Speaker: speaker, Offline: s.Model.Offline, Notify: c.Note, Progress: c.Meter.Download})
	}
	voice, err := syrinx.LoadVoice(table.RefAudio, table.RefText)
	if err != nil {
		return nil, fmt.Errorf("the voice %s: %w", name, err)
	}
	var speed float64
	err = assignNonZero("the speed of the voice "+name, table.Speed, &speed)
	return voice.WithSpeed(speed), err
}
