// Package llama generates text with Llama language models.
//
// [Load] reads a folder in the layout of Hugging Face's transformers:
// config.json and generation_config.json, of at most 1 MiB each; tokenizer.json,
// of at most 64 MiB; and model.safetensors, whole or in shards.
package llama

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/internal/catalog"
	"github.com/syrinx/syrinx/internal/chat"
	"github.com/syrinx/syrinx/internal/llamanet"
	"github.com/syrinx/syrinx/internal/setting"
	"github.com/syrinx/syrinx/internal/tokenizer"
)

// MaxTextBytes bounds a prompt, a conversation and a text to score.
const MaxTextBytes = 16 << 20

// ErrContextFull matches the error for a text that is, or has become, too long for the context.
var ErrContextFull = errors.New("the context is full")

// Options say how a model is fetched and held. The zero value has f16 weights.
type Options struct {
	// Precision is that of the layers. With Int4, the embedding and the output weights are Int8.
	Precision graph.Precision
	// Group is how many quantised weights share a scale: 32 or 64. The default is 64 for Int8 and 32 for Int4.
	Group int
	// Context is the most tokens that the model can read. The default is the model's own, up to 8192.
	Context int

	// Offline forbids downloads.
	Offline bool
	// Notify, if set, receives what a user should be told, such as the licence of a download.
	Notify func(message string)
	// Progress, if set, is called as each file downloads, with sizes in bytes.
	Progress func(file string, done, total int64)
}

// A Model is a checkpoint on a back end. It is not safe for concurrent use.
// A text that starts as the one before it did costs only its new tokens.
type Model struct {
	folder     string
	runner     *llamanet.Runner
	tokenizer  *tokenizer.Tokenizer
	generation generation
	template   *chat.Template // read when first needed, since few uses need one
}

// Load streams a model to the back end, downloading it if it is not in the Hugging Face cache.
// The name is a folder, owner/repo, hf://owner/repo, or empty for SmolLM2-135M-Instruct.
func Load(ctx context.Context, backend graph.Backend, name string, o Options) (*Model, error) {
	settings := llamanet.Settings{Storage: graph.Storage{Precision: o.Precision, Group: o.Group}, Context: o.Context}
	if err := settings.Check(); err != nil {
		return nil, err
	}
	models := catalog.Catalog{Offline: o.Offline, Notify: o.Notify, Progress: o.Progress}
	folder, err := models.LanguageModel(ctx, name, llamanet.Supports)
	if err != nil {
		return nil, err
	}
	m := &Model{folder: folder}
	// The tokenizer takes one core about as long as the weights take the others.
	parsed := make(chan error, 1)
	go func() { parsed <- m.readTextSettings() }()
	m.runner, err = llamanet.Open(ctx, backend, folder, settings)
	textErr := <-parsed
	if err != nil {
		return nil, err
	}
	if textErr == nil {
		textErr = m.generation.complete(m.runner.Config)
	}
	if textErr != nil {
		m.Close()
		return nil, llamanet.Damaged(folder, textErr)
	}
	return m, nil
}

func (m *Model) readTextSettings() (err error) {
	const tokenizerFile = "tokenizer.json"
	if !llamanet.Has(m.folder, tokenizerFile) {
		return errors.New("it has no " + tokenizerFile)
	}
	if m.tokenizer, err = tokenizer.Load(filepath.Join(m.folder, tokenizerFile)); err != nil {
		return err
	}
	if llamanet.Has(m.folder, generationFile) {
		m.generation, err = llamanet.ParseFile(m.folder, generationFile, llamanet.MaxConfigBytes, parseGeneration)
	}
	return err
}

// Close frees the model's memory on the device.
func (m *Model) Close() { m.runner.Close() }

// Context returns the most tokens that the model can read.
func (m *Model) Context() int { return m.runner.Context() }

// Token returns the one token that spells a text, as [Sampling.Banned] takes it.
func (m *Model) Token(text string) (int32, error) {
	if err := checkSize(len(text)); err != nil {
		return 0, err
	}
	tokens, err := m.tokenizer.EncodePlain(text)
	switch {
	case err != nil:
		return 0, setting.Invalid("%w", err)
	case len(tokens) != 1:
		return 0, setting.Invalid("%.40q is %d tokens for this model, not one; a word often begins with its space", text, len(tokens))
	case m.tokenizer.Unknown(tokens[0]) && text != m.tokenizer.Token(tokens[0]):
		return 0, setting.Invalid("%.40q is not in the model's vocabulary; leave it out", text)
	}
	return tokens[0], nil
}

func (m *Model) encodePrompt(prompt string) ([]int32, error) {
	if err := checkSize(len(prompt)); err != nil {
		return nil, err
	}
	tokens, err := m.tokenizer.Encode(prompt)
	if err != nil || len(tokens) > 0 {
		return tokens, err
	}
	if len(m.generation.Begin) == 0 {
		return nil, errors.New("the prompt has no tokens, and the model has no start token to take their place")
	}
	return []int32{m.generation.Begin[0]}, nil
}

func checkSize(bytes int) error {
	if bytes > MaxTextBytes {
		return fmt.Errorf("the text is %d bytes long, over the limit of %d", bytes, MaxTextBytes)
	}
	return nil
}
