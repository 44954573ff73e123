package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/syrinx/syrinx/internal/hub"
	"github.com/syrinx/syrinx/internal/setting"
	"github.com/syrinx/syrinx/internal/shards"
	"github.com/syrinx/syrinx/internal/textfile"
)

// DefaultLanguageModel is what no name means.
const DefaultLanguageModel = "SmolLM2-135M-Instruct"

const smolOwner = "HuggingFaceTB/"

func isSmolName(name string) bool {
	short := strings.TrimPrefix(name, smolOwner)
	return strings.HasPrefix(short, "SmolLM") && !strings.ContainsAny(short, `/\`)
}

// LanguageModel returns the folder of a Llama model, downloading it if need be. The name is a folder,
// owner/repo, hf://owner/repo, or one of the SmolLM family. Once config.json is there, accept
// may refuse the folder before its weights are fetched.
func (c *Catalog) LanguageModel(ctx context.Context, name string, accept func(folder string) error) (folder string, err error) {
	name = cmp.Or(name, DefaultLanguageModel)
	address := name
	if !isHubAddress(name) {
		info, err := os.Stat(name)
		switch {
		case err == nil && info.IsDir():
			return name, nil
		case err == nil:
			return "", fmt.Errorf("the language model %s is a file; give the folder that holds %s and the weights", name, transformersConfig)
		case !errors.Is(err, fs.ErrNotExist):
			return "", fmt.Errorf("cannot read the language model %s: %w", name, textfile.WithoutPath(err))
		case isSmolName(name):
			address = "hf://" + smolOwner + strings.TrimPrefix(name, smolOwner)
		// A mistyped folder is not sent to the hub.
		case strings.Count(name, "/") == 1 && !filepath.IsAbs(name) && !strings.HasSuffix(name, "/") && !exists(filepath.Dir(name)):
			address = "hf://" + name
		default:
			return "", fmt.Errorf("there is no language model %s; give a folder, owner/repo or a name such as %s", name, DefaultLanguageModel)
		}
	}
	config, err := hub.ParseURL(strings.TrimSuffix(address, "/") + "/" + transformersConfig)
	if err != nil {
		return "", setting.Invalid("%.200q is neither a folder nor of the form owner/repo", name)
	}
	if folder, config, err = c.fetchPinned(ctx, config); err != nil {
		return "", err
	}
	if err := accept(folder); err != nil {
		return "", err
	}
	return folder, c.fetchLanguageModel(ctx, source{remote: config}, folder)
}

func (c *Catalog) fetchLanguageModel(ctx context.Context, config source, folder string) error {
	if _, err := c.fetch(ctx, config.sibling("tokenizer.json")); err != nil {
		return err
	}
	hasWeights := holdsOneOf(folder, []string{shards.Single, shards.Index})
	for _, optional := range []string{"generation_config.json", "tokenizer_config.json", "special_tokens_map.json", "chat_template.jinja"} {
		if _, err := c.fetchIfPresent(ctx, config.sibling(optional)); err != nil && !hasWeights {
			return err
		} else if err != nil {
			break // another program filled the cache, and there is no network to ask for more
		}
	}
	if !hasWeights && !c.client.Offline {
		c.notify(languageNotice(config.remote.Repo))
	}
	if !exists(filepath.Join(folder, shards.Index)) {
		if file, err := c.fetchIfPresent(ctx, config.sibling(shards.Single)); err != nil || file != "" {
			return err
		}
		if file, err := c.fetchIfPresent(ctx, config.sibling(shards.Index)); err != nil || file == "" {
			return cmp.Or(err, fmt.Errorf("hf://%s has no %s, whole or in shards; other formats are not supported", config.remote.Repo, shards.Single))
		}
	}
	names, err := shards.List(folder)
	if err != nil {
		return fmt.Errorf("hf://%s: %w", config.remote.Repo, err)
	}
	for _, name := range names {
		if _, err := c.fetch(ctx, config.sibling(name)); err != nil {
			return err
		}
	}
	return nil
}

func languageNotice(repo string) string {
	if repo == smolOwner+DefaultLanguageModel {
		return repo + " is a download of 269 MB, licensed Apache-2.0"
	}
	return repo + " has to be downloaded; its page on the hub gives its licence"
}
