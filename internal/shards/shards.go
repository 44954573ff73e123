// Package shards reads the index of a checkpoint that is several safetensors files.
package shards

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/syrinx/syrinx/internal/textfile"
)

// The names that transformers gives a checkpoint.
const (
	Single = "model.safetensors"
	Index  = Single + ".index.json"
)

const maxIndexBytes, maxFiles = 16 << 20, 1024

// List returns the names of the files that a folder's index refers to, all of which lie beside it.
func List(folder string) ([]string, error) {
	content, err := textfile.Load(filepath.Join(folder, Index), maxIndexBytes)
	var names []string
	if err == nil {
		names, err = parse(content)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", Index, err)
	}
	return names, nil
}

func parse(content string) ([]string, error) {
	var index struct {
		Files map[string]string `json:"weight_map"`
	}
	if err := textfile.DecodeJSON(content, &index); err != nil {
		return nil, err
	}
	names := slices.Compact(slices.Sorted(maps.Values(index.Files)))
	if len(names) == 0 {
		return nil, errors.New("its weight_map is empty")
	}
	if len(names) > maxFiles {
		return nil, fmt.Errorf("it names %d files, over the limit of %d", len(names), maxFiles)
	}
	for _, name := range names {
		if !filepath.IsLocal(name) || strings.ContainsAny(name, `/\`) || !strings.HasSuffix(name, ".safetensors") {
			return nil, fmt.Errorf("%.100q is not the name of a safetensors file beside it", name)
		}
	}
	return names, nil
}
