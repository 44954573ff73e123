package lmtrain

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/syrinx/syrinx/internal/setting"
	"github.com/syrinx/syrinx/internal/shards"
	"github.com/syrinx/syrinx/internal/train"
	"github.com/syrinx/syrinx/weights"
)

const versionKey = "syrinx.trained"

// metadata has the format that transformers asks for, and the version of the layout.
func metadata(mark string) map[string]string {
	return map[string]string{"format": "pt", versionKey: "1", train.MarkKey: mark}
}

// embeddingNames tell the architectures apart.
var embeddingNames = map[string]string{"mlp": "emb", "llama": "model.embed_tokens.weight"}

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
	}
	return d, d.checkHolds(o.Architecture)
}

// checkHolds refuses what is there, unless a checkpoint of that architecture can carry it on.
func (d destination) checkHolds(architecture string) error {
	switch {
	case !train.IsPresent(d.weights):
	case !train.HasMetadata(d.weights, versionKey):
		return foreign(d.weights)
	case !hasTensor(d.weights, embeddingNames[architecture]):
		return setting.Invalid("--output would overwrite %s, which is not a model of --arch %s; give another path", d.weights, architecture)
	case !train.IsPresent(d.checkpoint):
		return setting.Invalid("--output would overwrite %s, a finished model with no checkpoint to carry on from; move it away, or give another path", d.weights)
	}
	if architecture == "llama" && !train.IsPresent(d.checkpoint) {
		for _, name := range []string{configFile, generationFile, tokenizerFile, tokenizerConfigFile} {
			if path := filepath.Join(d.output, name); train.IsPresent(path) {
				return foreign(path)
			}
		}
	}
	return nil
}

func (d destination) result(companions map[string][]byte) train.Result {
	r := train.Result{Weights: d.weights, Companions: map[string][]byte{}}
	for name, content := range companions {
		r.Companions[filepath.Join(d.output, name)] = content
	}
	return r
}

func foreign(path string) error {
	return setting.Invalid("--output would overwrite %s, which lm train did not write; move it away, or give another path", path)
}

func hasTensor(path, name string) bool {
	file, err := weights.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	return file.Under("")[name] != nil
}
