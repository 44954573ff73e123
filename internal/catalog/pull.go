package catalog

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/syrinx/syrinx/internal/nearest"
	"github.com/syrinx/syrinx/internal/setting"
)

// A download fetches one thing and returns its path.
type download func(context.Context) (string, error)

// Pull downloads published models, vocoders, preset voices and hf:// addresses, with all that
// each needs to run offline, and returns their paths. No names means the default model.
func (c *Catalog) Pull(ctx context.Context, names ...string) ([]string, error) {
	if len(names) == 0 {
		names = []string{defaultModel}
	}
	var downloads []download
	for _, name := range names {
		more, err := c.downloadsFor(name)
		if err != nil {
			return nil, err
		}
		downloads = append(downloads, more...)
	}
	var paths []string
	for _, fetch := range downloads {
		path, err := fetch(ctx)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	return paths, nil
}

func (c *Catalog) downloadsFor(name string) ([]download, error) {
	_, isModel := publishedModels[name]
	_, isVocoder := publishedVocoders[name]
	isBundle := path.Base(indexOfBundle(name)) == bundleIndexFile
	switch isAddress := isHubAddress(name); {
	case IsPresetName(name), isAddress && hasExtension(name, []string{networkExtension}):
		return []download{func(ctx context.Context) (string, error) {
			preset, err := c.Preset(ctx, name)
			if err != nil {
				return "", err
			}
			return c.Network(ctx, preset)
		}}, nil
	case strings.HasPrefix(strings.TrimPrefix(name, whisperOwner), "whisper-"):
		return []download{func(ctx context.Context) (string, error) { return c.Whisper(ctx, name) }}, nil
	case isSmolName(name):
		return []download{func(ctx context.Context) (string, error) {
			return c.LanguageModel(ctx, name, func(string) error { return nil })
		}}, nil
	// Vocos is published as .bin, and no F5 checkpoint is.
	case isVocoder, isAddress && !isBundle && hasExtension(name, []string{".bin"}):
		vocoder, err := c.locateVocoder(name)
		return []download{vocoder.Checkpoint}, err
	case isModel, isAddress && (hasExtension(name, checkpointExtensions) || isBundle):
		m, err := c.Locate(Selection{Model: name})
		if err != nil {
			return nil, err
		}
		return []download{m.Checkpoint, m.pullVocabulary, m.Vocoder.Checkpoint}, nil
	case isAddress:
		file, err := parseSource(name)
		return []download{func(ctx context.Context) (string, error) { return c.fetch(ctx, file) }}, err
	}
	names := slices.Concat(slices.Sorted(maps.Keys(publishedModels)), slices.Sorted(maps.Keys(whisperMegabytes)), presetNames(), []string{"vocos", DefaultLanguageModel})
	if meant, ok := nearest.Of(name, names); ok {
		return nil, setting.Invalid("nothing is published as %.100q; did you mean %s?", name, meant)
	}
	return nil, setting.Invalid("nothing is published as %.100q; give hf://owner/repo/path, or a name such as %s, %s or %s", name, defaultModel, DefaultPreset, defaultWhisper)
}

// pullVocabulary fetches the default vocabulary for a model that has none, since Vocabulary may turn to it.
func (m *Model) pullVocabulary(ctx context.Context) (string, error) {
	if checkpoint, err := m.Checkpoint(ctx); err != nil || isConverted(checkpoint) {
		return checkpoint, err
	}
	path, err := m.fetchVocabulary(ctx)
	if err == nil && path == "" {
		return m.catalog.fetch(ctx, defaultVocabulary)
	}
	return path, err
}
