package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/syrinx/syrinx/internal/hub"
	"github.com/syrinx/syrinx/internal/setting"
	"github.com/syrinx/syrinx/internal/textfile"
)

const (
	defaultWhisper     = "whisper-small"
	whisperOwner       = "openai/"
	transformersConfig = "config.json"
)

// whisperMegabytes holds the size of each model whose weights are known to be Apache-2.0.
var whisperMegabytes = map[string]int{"whisper-tiny": 151, "whisper-base": 290, defaultWhisper: 967}

// Of each list, the first file that a repository has is the one that is needed.
var (
	whisperSettings = [][]string{{"generation_config.json"}, {"vocab.json", "tokenizer.json"}}
	whisperWeights  = []string{"model.safetensors", "pytorch_model.bin"}
)

// Whisper returns the folder of a Whisper model, downloading it if need be. The name is a folder, one of
// OpenAI's such as whisper-tiny, or hf://owner/repo. No name means whisper-small.
func (c *Catalog) Whisper(ctx context.Context, name string) (folder string, err error) {
	if isHubAddress(name) {
		config, err := hub.ParseURL(strings.TrimSuffix(name, "/") + "/" + transformersConfig)
		if err != nil {
			return "", setting.Invalid("%.200q is not of the form hf://owner/repo", name)
		}
		return c.fetchWhisper(ctx, config)
	}
	short := strings.TrimPrefix(cmp.Or(name, defaultWhisper), whisperOwner)
	info, err := os.Stat(name)
	switch isPublished := strings.HasPrefix(short, "whisper-") && !strings.ContainsAny(short, `/\`); {
	case err == nil && info.IsDir():
		return name, nil
	case isPublished:
		return c.fetchWhisper(ctx, hub.File{Repo: whisperOwner + short, Path: transformersConfig})
	case err == nil:
		return "", fmt.Errorf("the Whisper model %s is a file; give the folder that holds %s and the weights", name, transformersConfig)
	case errors.Is(err, fs.ErrNotExist):
		return "", fmt.Errorf("there is no Whisper model %s; give a folder, hf://owner/repo or one of %s", name, namesOf(whisperMegabytes))
	}
	return "", fmt.Errorf("cannot read the Whisper model %s: %w", name, textfile.WithoutPath(err))
}

// fetchPinned returns a file's folder, and its address at the commit that was fetched:
// its siblings must lie in the same snapshot, even if the branch has moved since.
func (c *Catalog) fetchPinned(ctx context.Context, config hub.File) (folder string, pinned hub.File, err error) {
	file, err := c.fetch(ctx, source{remote: config})
	if err != nil {
		return "", config, err
	}
	snapshot := file
	for range strings.SplitSeq(config.Path, "/") {
		snapshot = filepath.Dir(snapshot)
	}
	config.Revision = filepath.Base(snapshot)
	return filepath.Dir(file), config, nil
}

func (c *Catalog) fetchWhisper(ctx context.Context, config hub.File) (string, error) {
	folder, config, err := c.fetchPinned(ctx, config)
	if err != nil {
		return "", err
	}
	for _, names := range whisperSettings {
		if err := c.fetchOneOf(ctx, config, folder, names); err != nil {
			return "", err
		}
	}
	if !holdsOneOf(folder, whisperWeights) && !c.client.Offline {
		c.notify(whisperNotice(config.Repo))
	}
	if err := c.fetchOneOf(ctx, config, folder, whisperWeights); err != nil {
		return "", err
	}
	return folder, nil
}

func (c *Catalog) fetchOneOf(ctx context.Context, beside hub.File, folder string, names []string) error {
	if holdsOneOf(folder, names) {
		return nil
	}
	for _, name := range names {
		if file, err := c.fetchIfPresent(ctx, source{remote: beside}.sibling(name)); err != nil || file != "" {
			return err
		}
	}
	return fmt.Errorf("hf://%s has no %s; give a Whisper model in the layout of transformers, such as %s",
		path.Join(beside.Repo, path.Dir(beside.Path)), strings.Join(names, " or "), defaultWhisper)
}

func holdsOneOf(folder string, names []string) bool {
	for _, name := range names {
		if exists(filepath.Join(folder, name)) {
			return true
		}
	}
	return false
}

func whisperNotice(repo string) string {
	if megabytes, ok := whisperMegabytes[strings.TrimPrefix(repo, whisperOwner)]; ok {
		return fmt.Sprintf("transcribing needs %s, a download of %d MB, licensed Apache-2.0", repo, megabytes)
	}
	return fmt.Sprintf("transcribing needs a download of %s; its page on the hub gives its licence", repo)
}
