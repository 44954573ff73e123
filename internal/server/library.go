package server

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/syrinx/syrinx"
	"github.com/syrinx/syrinx/internal/catalog"
	"github.com/syrinx/syrinx/internal/nearest"
	"github.com/syrinx/syrinx/internal/setting"
	"github.com/syrinx/syrinx/internal/voicestore"
)

const (
	maxOpenVoices, maxDrafts, maxSavedVoices = 32, 8, 256
	// draftPrefix has a dot, which no saved voice's name has.
	draftPrefix = "clip."

	woman, man, british = catalog.DefaultPreset, "en_US-john-medium", "en_GB-cori-high"
)

// stockVoices gives each of OpenAI's names a preset that was trained on public-domain speech.
var stockVoices = map[string]string{
	"alloy": woman, "coral": woman, "marin": woman, "nova": woman, "sage": woman, "shimmer": woman,
	"ash": man, "ballad": man, "cedar": man, "echo": man, "onyx": man, "verse": man,
	"fable": british,
}

// A library holds the voices that a request may name. [syrinx.OpenVoice] also takes paths and addresses,
// so it gets only names that are found here.
type library struct {
	opening syrinx.VoiceOptions
	presets []catalog.KnownPreset
	given   map[string]*syrinx.Voice // the operator's presets

	opened recent
	drafts recent // uploads with no name

	changing sync.Mutex // held while a voice is saved or deleted
}

func newLibrary(ctx context.Context, presets []string, opening syrinx.VoiceOptions) (*library, error) {
	l := &library{
		opening: opening, presets: slices.Clone(catalog.KnownPresets), given: map[string]*syrinx.Voice{},
		opened: recent{limit: maxOpenVoices}, drafts: recent{limit: maxDrafts},
	}
	for _, source := range presets {
		voice, err := syrinx.OpenVoice(ctx, source, opening)
		if err != nil {
			return nil, err
		}
		name := voice.Name()
		switch {
		case !voice.IsPreset():
			return nil, setting.Invalid("%s is a saved voice, which is offered anyway; leave out --preset", name)
		case l.given[name] != nil:
			return nil, setting.Invalid("--preset gives two voices called %s; rename or leave out one", name)
		case !l.isPreset(name):
			l.presets = append(l.presets, catalog.KnownPreset{Name: name})
		}
		l.given[name] = voice
	}
	return l, nil
}

func (l *library) isPreset(name string) bool {
	return slices.ContainsFunc(l.presets, func(p catalog.KnownPreset) bool { return p.Name == name })
}

// isTag leaves out the stock names, since [echo] and [verse] turn up in ordinary text.
func (l *library) isTag(name string) bool { return l.isPreset(name) || voicestore.Has(name) }

// open puts a saved voice before a stock name, so that a client with fixed names can use a clone.
func (l *library) open(ctx context.Context, name string) (*syrinx.Voice, error) {
	if voice := cmp.Or(l.given[name], l.drafts.get(name)); voice != nil {
		return voice, nil
	}
	switch preset := stockVoices[strings.ToLower(name)]; {
	case voicestore.Has(name):
		// The key follows the content, since tts voices add may replace the file at any time.
		saved, err := voicestore.Load(name)
		if err != nil {
			return nil, err
		}
		return l.openOnce(ctx, name, fmt.Sprintf("%s %x %s", name, sha256.Sum256(saved.WAV), saved.Transcript))
	case l.isPreset(name):
		return l.openOnce(ctx, name, name)
	case preset != "":
		return l.open(ctx, preset)
	}
	return nil, l.unknown(name)
}

func (l *library) openOnce(ctx context.Context, name, key string) (*syrinx.Voice, error) {
	if voice := l.opened.get(key); voice != nil {
		return voice, nil
	}
	voice, err := syrinx.OpenVoice(ctx, name, l.opening)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", syrinx.ErrUnavailable, err)
	}
	l.opened.put(key, voice)
	return voice, nil
}

func (l *library) unknown(name string) error {
	names, _ := voicestore.Names() // only for a suggestion
	names = append(names, slices.Sorted(maps.Keys(stockVoices))...)
	for _, p := range l.presets {
		names = append(names, p.Name)
	}
	remedy := "give one from GET /v1/audio/voices"
	switch meant, near := nearest.Of(name, names); {
	case strings.HasPrefix(name, draftPrefix):
		remedy = "upload the clip again"
	case near:
		remedy = fmt.Sprintf("did you mean %s?", meant)
	case catalog.IsPresetName(name):
		remedy += ", or start the server with --preset"
	}
	return refuse(http.StatusBadRequest, "voice_not_found", "there is no voice %.100q; %s", name, remedy).about("voice")
}

func (l *library) addDraft(voice *syrinx.Voice) (id string) {
	id = draftPrefix + rand.Text()
	l.drafts.put(id, voice)
	return id
}

// checkRoom says why a voice cannot be saved under a name.
func (l *library) checkRoom(name string, replace bool) error {
	if err := voicestore.CheckName(name); err != nil {
		return blame("name", err)
	}
	names, err := voicestore.Names()
	switch taken := voicestore.Has(name); {
	case l.isPreset(name):
		return invalid("name", "%s is a preset; give the voice another name", name)
	case taken && !replace:
		return refuse(http.StatusConflict, "voice_exists", "there is already a voice %s; give another name, or replace=true", name).about("name")
	case !taken && len(names) >= maxSavedVoices:
		return refuse(http.StatusConflict, "too_many_voices", "the server keeps at most %d voices; delete one", maxSavedVoices)
	}
	return err
}

func (l *library) save(voice *syrinx.Voice, name string, replace bool) error {
	l.changing.Lock()
	defer l.changing.Unlock()
	if err := l.checkRoom(name, replace); err != nil {
		return err
	}
	return voice.Save(name)
}

func (l *library) remove(name string) error {
	l.changing.Lock()
	defer l.changing.Unlock()
	switch {
	case l.drafts.remove(name):
		return nil
	case voicestore.Has(name):
		return voicestore.Remove(name)
	}
	return refuse(http.StatusNotFound, "voice_not_found", "there is no uploaded voice %.100q; see GET /v1/audio/voices", name)
}
