package lmtrain

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"

	"github.com/syrinx/syrinx/graph"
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

// stored uses the layout of transformers.
func (l *llamaLearner) stored(ctx context.Context, learned weights.Set) (_ weights.Set, err error) {
	for name, w := range learned {
		if l.quantization != "" && llamanet.IsProjection(name) {
			if learned[name], err = l.rounded(ctx, w); err != nil {
				return nil, err
			}
		}
	}
	return l.config.Checkpoint(learned), nil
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
