package shards

import (
	"path/filepath"
	"testing"
)

func FuzzParse(f *testing.F) {
	f.Add(`{"weight_map": {"a": "one.safetensors", "b": "two.safetensors", "c": "one.safetensors"}}`)
	f.Add(`{"weight_map": {"a": "../one.safetensors"}}`)
	f.Add(`{"weight_map": {"a": "/one.safetensors"}}`)
	f.Add(`{"weight_map": [`)
	f.Fuzz(func(t *testing.T, content string) {
		names, _ := parse(content)
		for i, name := range names {
			if filepath.Dir(filepath.Join("folder", name)) != "folder" || filepath.IsAbs(name) || i > 0 && name == names[i-1] {
				t.Errorf("%q leaves the folder or is repeated", name)
			}
		}
	})
}
