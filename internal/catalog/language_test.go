package catalog

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/syrinx/syrinx/internal/hub/hubtest"
)

func startLanguageHub(t *testing.T) *hubtest.Server {
	index := `{"weight_map": {"x": "a.safetensors", "y": "b.safetensors"}}`
	files, content := map[string]string{}, filepath.Join(folderOf(t, "file", index), "file")
	for repo, names := range map[string]string{
		"HuggingFaceTB/SmolLM2-135M-Instruct": "config.json tokenizer.json tokenizer_config.json model.safetensors model.onnx",
		"someone/sharded":                     "config.json tokenizer.json model.safetensors.index.json a.safetensors b.safetensors c.safetensors",
		"someone/pickled":                     "config.json tokenizer.json pytorch_model.bin",
	} {
		for name := range strings.FieldsSeq(names) {
			files[repo+"/"+name] = content
		}
	}
	server := hubtest.New(t, files)
	server.Setenv()
	return server
}

func acceptAny(string) error { return nil }

func TestALanguageModelIsFetchedOnceAndWithoutExtras(t *testing.T) {
	const smol, sharded = "config.json model.safetensors tokenizer.json tokenizer_config.json", "a.safetensors b.safetensors config.json model.safetensors.index.json tokenizer.json"
	for name, want := range map[string]string{"": smol, "HuggingFaceTB/SmolLM2-135M-Instruct": smol, "someone/sharded": sharded, "hf://someone/sharded/": sharded} {
		t.Run(name, func(t *testing.T) {
			server := startLanguageHub(t)
			folder, err := new(Catalog).LanguageModel(t.Context(), name, acceptAny)
			check(t, err)
			entries, err := os.ReadDir(folder)
			check(t, err)
			if !slices.EqualFunc(entries, strings.Fields(want), func(e os.DirEntry, name string) bool { return e.Name() == name }) {
				t.Errorf("fetched %v, want %s", entries, want)
			}
			requests := len(server.Requests())
			_, err = new(Catalog).LanguageModel(t.Context(), name, acceptAny)
			if check(t, err); len(server.Requests()) != requests {
				t.Errorf("a cached model made the requests %v", server.Requests()[requests:])
			}
		})
	}
}

func TestALanguageModelThatCannotBeUsed(t *testing.T) {
	server, refused := startLanguageHub(t), errors.New("refused")
	_, err := new(Catalog).LanguageModel(t.Context(), "", func(string) error { return refused })
	if !errors.Is(err, refused) || slices.ContainsFunc(server.Requests(), func(r hubtest.Request) bool { return strings.Contains(r.Path, "safetensors") }) {
		t.Errorf("got %v after the requests %v", err, server.Requests())
	}
	for name, want := range map[string]string{
		"someone/pickled": "has no model.safetensors", "./mistyped": "there is no language model", "language.go": "is a file", "hf://": "owner/repo",
	} {
		if _, err := new(Catalog).LanguageModel(t.Context(), name, acceptAny); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", name, err, want)
		}
	}
}
