package llama

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/syrinx/syrinx/internal/setting"
)

type damage struct {
	model, file string
	change      func(content []byte) []byte // nil removes the file
}

func configWith(key, value string) damage { return withKey("grouped", "config.json", key, value) }

func withKey(model, file, key, value string) damage {
	return damage{model, file, func(content []byte) []byte {
		var config map[string]json.RawMessage
		_ = json.Unmarshal(content, &config)
		config[key] = json.RawMessage(value)
		content, _ = json.Marshal(config)
		return content
	}}
}

func halved(content []byte) []byte { return content[:len(content)/2] }

func becoming(text string) func([]byte) []byte { return func([]byte) []byte { return []byte(text) } }

func (d damage) folder(t *testing.T) string {
	folder := t.TempDir()
	must(t, os.CopyFS(folder, os.DirFS(filepath.Join("testdata", d.model))))
	path := filepath.Join(folder, d.file)
	content, err := os.ReadFile(path)
	must(t, err)
	if d.change == nil {
		must(t, os.Remove(path))
	} else {
		must(t, os.WriteFile(path, d.change(content), 0o600))
	}
	return folder
}

func TestDamageGetsOneClearLine(t *testing.T) {
	const index, shard = "model.safetensors.index.json", "model-00002-of-00002.safetensors"
	backend := onCPU(t)
	for want, d := range map[string]damage{
		"it has no config.json":                 {"grouped", "config.json", nil},
		"config.json: it is not JSON at line":   {"grouped", "config.json", halved},
		`model_type "gpt2" is not supported`:    configWith("model_type", `"gpt2"`),
		`"LlamaForSequenceClassification" is`:   configWith("architectures", `["LlamaForSequenceClassification"]`),
		`rope_type "yarn" is not supported`:     configWith("rope_scaling", `{"type": "yarn", "factor": 4}`),
		"needs original_max_position":           configWith("rope_scaling", `{"rope_type": "llama3", "factor": 4}`),
		`hidden_act "gelu" is not supported`:    configWith("hidden_act", `"gelu"`),
		"attention_bias is not supported":       configWith("attention_bias", "true"),
		"quantization_config is not supported":  configWith("quantization_config", `{"bits": 4}`),
		"partial_rotary_factor is not":          configWith("partial_rotary_factor", "0.5"),
		"hidden_size cannot be a JSON string":   configWith("hidden_size", `"wide"`),
		"num_attention_heads is missing":        configWith("num_attention_heads", "0"),
		"no multiple of num_key_value_heads":    configWith("num_key_value_heads", "3"),
		"2 layers, and config.json says 3":      configWith("num_hidden_layers", "3"),
		"vocab_size is 290 in its weights":      configWith("vocab_size", "300"),
		"not tied, and it has no lm_head":       configWith("tie_word_embeddings", "false"),
		"it has no tokenizer.json":              {"grouped", "tokenizer.json", nil},
		"tokenizer.json: ":                      {"grouped", "tokenizer.json", halved},
		"it has no model.safetensors":           {"grouped", "model.safetensors", nil},
		"model.safetensors":                     {"grouped", "model.safetensors", halved},
		"it has no " + shard:                    {"scaled", shard, nil},
		"its weight_map is empty":               {"scaled", index, becoming(`{}`)},
		"not the name of a safetensors file":    {"scaled", index, becoming(`{"weight_map": {"a": "../other.safetensors"}}`)},
		"missing":                               {"scaled", index, becoming(`{"weight_map": {"a": "` + shard + `"}}`)},
		"generation_config.json: top-p must be": {"scaled", "generation_config.json", becoming(`{"top_p": 7}`)},
		"suppresses token 999":                  {"scaled", "generation_config.json", becoming(`{"suppress_tokens": [999]}`)},
	} {
		_, err := Load(t.Context(), backend, d.folder(t), Options{})
		if wantError(t, err, want); errors.Is(err, setting.ErrInvalid) {
			t.Errorf("%v is blamed on the caller", err)
		}
	}
}

func TestWeightsThatAreNotNumbersAreReported(t *testing.T) {
	folder := damage{"grouped", "model.safetensors", func(content []byte) []byte {
		copy(content[len(content)-8:], bytes.Repeat([]byte{0xff}, 8))
		return content
	}}.folder(t)
	m := load(t, onCPU(t), folder, Options{})
	_, err := m.Generate(t.Context(), "The", Sampling{}, nil)
	wantError(t, err, "not numbers")
	_, err = m.Perplexity(t.Context(), "The ferry left", 0, nil)
	wantError(t, err, "not numbers")
}
