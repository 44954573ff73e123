package lmtrain

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"path/filepath"

	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/internal/atomicfile"
	"github.com/syrinx/syrinx/internal/llamanet"
	"github.com/syrinx/syrinx/internal/tokenizer"
	"github.com/syrinx/syrinx/weights"
)

const (
	configFile          = "config.json"
	generationFile      = "generation_config.json"
	tokenizerFile       = "tokenizer.json"
	tokenizerConfigFile = "tokenizer_config.json"
)

func (l *llamaLearner) companions() (map[string][]byte, error) {
	files := map[string][]byte{}
	for name, content := range map[string]any{
		configFile:          l.config,
		tokenizerFile:       json.RawMessage(l.tokenizer),
		tokenizerConfigFile: map[string]any{"tokenizer_class": "PreTrainedTokenizerFast", "eos_token": tokenizer.EndToken},
		// The default length leaves half of the context for a prompt.
		generationFile: map[string]any{"eos_token_id": l.config.End, "max_new_tokens": max(l.config.Positions/2, 1)},
	} {
		var text bytes.Buffer
		encoder := json.NewEncoder(&text)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", " ")
		if err := encoder.Encode(content); err != nil {
			return nil, err
		}
		files[name] = text.Bytes()
	}
	return files, nil
}

// write makes a folder in the layout of transformers. The weights come last, so a folder that has them is whole.
func (l *llamaLearner) write(ctx context.Context, to destination, learned weights.Set) (err error) {
	for name, w := range learned {
		if l.quantization != "" && llamanet.IsProjection(name) {
			if learned[name], err = l.rounded(ctx, w); err != nil {
				return err
			}
		}
	}
	files, err := l.companions()
	if err != nil {
		return err
	}
	for name, content := range files {
		err := atomicfile.Write(filepath.Join(to.output, name), func(w io.Writer) error {
			_, err := w.Write(content)
			return err
		})
		if err != nil {
			return err
		}
	}
	return atomicfile.Write(to.weights, func(w io.Writer) error { return l.config.Checkpoint(learned).WritePlain(ctx, w, metadata) })
}

// rounded returns the values that the loss saw, so that the model needs no rounding to run.
func (l *llamaLearner) rounded(ctx context.Context, w *graph.Weight) (*graph.Weight, error) {
	v := l.session.NewVariable(1, graph.NewAxis(w.Shape()[0]), w.Shape()[1])
	defer v.Release()
	program, err := l.session.Compile(ctx, v.Set(l.fakeQuantize(v.Tensor)))
	if err != nil {
		return nil, err
	}
	defer program.Release()
	values, err := w.Values()
	if err = cmp.Or(err, v.Write(values), program.Run(ctx)); err != nil {
		return nil, err
	}
	values, err = v.Read()
	return graph.NewWeight(graph.Values(values), w.Shape()...), err
}
