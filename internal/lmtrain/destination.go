package lmtrain

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/syrinx/syrinx/internal/setting"
	"github.com/syrinx/syrinx/internal/shards"
)

const versionKey = "syrinx.trained"

// metadata has the format that transformers asks for, and the version of the layout.
var metadata = map[string]string{"format": "pt", versionKey: "1"}

// A destination is the files that a run writes.
type destination struct {
	output                     string // a file, or a folder
	weights, checkpoint, curve string
}

func (o *Options) destination() (destination, error) {
	info, err := os.Stat(o.Output)
	exists, isFolder := err == nil, err == nil && info.IsDir()
	stem := strings.TrimSuffix(o.Output, filepath.Ext(shards.Single))
	d := destination{o.Output, o.Output, stem + ".checkpoint", stem + ".loss.png"}
	inFolder := o.Architecture == "llama" || isFolder || o.Output != "" && os.IsPathSeparator(o.Output[len(o.Output)-1])
	if inFolder {
		d = destination{o.Output, filepath.Join(o.Output, shards.Single), filepath.Join(o.Output, "training.checkpoint"), filepath.Join(o.Output, "loss.png")}
	}
	switch {
	case o.Output == "" || o.Output == "-":
		return d, setting.Invalid("--output must name a file for an MLP, or a folder for a Llama")
	case inFolder && exists && !isFolder:
		return d, setting.Invalid("a Llama is written as a folder, and --output %s is a file", o.Output)
	case isPresent(d.weights) && !wasTrainedHere(d.weights):
		return d, setting.Invalid("--output would overwrite %s, which lm train did not write; give another path", d.weights)
	}
	if o.Architecture == "llama" && !isPresent(d.weights) && !isPresent(d.checkpoint) {
		for _, name := range []string{"config.json", "generation_config.json", "tokenizer.json", "tokenizer_config.json"} {
			if path := filepath.Join(o.Output, name); isPresent(path) {
				return d, setting.Invalid("--output would overwrite %s, which lm train did not write; give another folder", path)
			}
		}
	}
	return d, nil
}

func isPresent(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Size() > 0
}

// wasTrainedHere looks for the metadata's key, which sorts near the start of a header.
func wasTrainedHere(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	start, _ := io.ReadAll(io.LimitReader(file, 1024))
	return bytes.Contains(start, []byte(`"`+versionKey+`":`))
}
