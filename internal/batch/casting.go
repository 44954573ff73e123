package batch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/syrinx/syrinx"
	"github.com/syrinx/syrinx/internal/catalog"
	"github.com/syrinx/syrinx/internal/script"
	"github.com/syrinx/syrinx/internal/spoken"
	"github.com/syrinx/syrinx/internal/textfile"
	"github.com/syrinx/syrinx/internal/voicestore"
)

// A Choice is a voice as a user gives it: a name, or a recording. The zero value is the default preset.
type Choice struct {
	Voice, Speaker string
	Ref, RefText   string
}

// A role is a voice that has been opened, or the reason why it could not be.
type role struct {
	Voice
	opened *syrinx.Voice
	err    error
}

// A blob is a file that tasks need, on disk or not yet.
type blob struct {
	path string
	data []byte
}

// tagsIn finds the voices that a text names, and whether any of it is left to the main one.
func tagsIn(text string, compat bool) (tags map[string]bool, needsMain bool) {
	tags = map[string]bool{}
	split := spoken.Parts
	if compat {
		split = script.UpstreamParts
	}
	parts, _, _ := split(text, func(name string) bool { // its faults are reported with the plan
		if name != "main" && (voicestore.Has(name) || catalog.IsPresetName(name)) {
			tags[name] = true
		}
		return tags[name] || name == "main"
	})
	for _, part := range parts {
		needsMain = needsMain || !tags[part.Voice] && strings.TrimSpace(part.Text) != ""
	}
	return tags, needsMain || len(tags) == 0
}

func (p *planner) cast(ctx context.Context, choice Choice) role {
	r, known := p.roles[choice]
	if known {
		return r
	}
	if choice.Ref != "" {
		r = p.castClip(choice)
	} else {
		r = p.castNamed(ctx, choice)
	}
	if r.err == nil {
		r.Fingerprint, r.err = p.fingerprint(ctx, r.opened.Fingerprint)
	}
	if len(p.roles) == keptVoices {
		clear(p.roles)
	}
	p.roles[choice] = r
	return r
}

// fingerprint is empty if a dry run would have to download weights for it. Nothing finished then matches.
func (p *planner) fingerprint(ctx context.Context, of func(context.Context, syrinx.Options) (string, error)) (string, error) {
	options := p.Options
	options.Offline = options.Offline || p.DryRun
	fingerprint, err := of(ctx, options)
	if p.DryRun && errors.Is(err, syrinx.ErrUnavailable) {
		return "", nil
	}
	return fingerprint, err
}

func (p *planner) castClip(choice Choice) (r role) {
	if r.Clip, r.err = p.addFile(choice.Ref); r.err != nil {
		return role{err: fmt.Errorf("cannot use the clip %s: %w", choice.Ref, r.err)}
	}
	// A worker has no file beside the clip, so the task carries its words.
	if r.Transcript = choice.RefText; strings.TrimSpace(r.Transcript) == "" {
		path := strings.TrimSuffix(choice.Ref, filepath.Ext(choice.Ref)) + ".txt"
		words, err := textfile.Load(path, syrinx.MaxTranscriptBytes)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return role{err: fmt.Errorf("%s: %w", path, err)}
		}
		r.Transcript = strings.Join(strings.Fields(words), " ")
	}
	if r.opened, r.err = syrinx.LoadVoice(choice.Ref, r.Transcript); r.err == nil {
		r.Name = r.opened.Name()
	}
	return r
}

func (p *planner) castNamed(ctx context.Context, choice Choice) (r role) {
	name, o := cmp.Or(choice.Voice, catalog.DefaultPreset), p.Options
	r.opened, r.err = syrinx.OpenVoice(ctx, name, syrinx.VoiceOptions{Speaker: choice.Speaker, Offline: o.Offline, Notify: o.Notify, Progress: o.Progress})
	if r.err != nil {
		return r
	}
	r.Name, r.Speaker = r.opened.Name(), choice.Speaker
	if !r.opened.IsPreset() {
		data, err := r.opened.MarshalBinary()
		r.Saved, r.err = p.addData(data), err
		return r
	}
	models := catalog.Catalog{Offline: o.Offline, Notify: o.Notify, Progress: o.Progress}
	files, err := models.Preset(ctx, name)
	if err == nil {
		r.Config, err = p.addFile(files.Config)
	}
	if err == nil && !catalog.IsPresetName(name) && !p.DryRun {
		var network string
		if network, err = models.Network(ctx, files); err == nil {
			r.Network, err = p.addFile(network)
		}
	}
	r.err = err
	return r
}

func (p *planner) addFile(path string) (string, error) {
	digest, err := digestOfFile(path)
	if err == nil {
		p.plan.blobs[digest] = blob{path: path}
	}
	return digest, err
}

func (p *planner) addData(data []byte) string {
	digest := digestOf(data)
	p.plan.blobs[digest] = blob{data: data}
	return digest
}
