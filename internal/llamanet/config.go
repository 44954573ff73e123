// Package llamanet is the Llama network: its configuration, its weights, and a
// runner that keeps a cache of keys and values on the device. It knows tokens, not text.
package llamanet

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/internal/textfile"
)

// MaxConfigBytes bounds config.json and generation_config.json.
const MaxConfigBytes = 1 << 20

const maxExperts, maxSoftcap = 64, 10000

// A Config is config.json, with its defaults filled in.
type Config struct {
	Type          string   `json:"model_type"`
	Architectures []string `json:"architectures"`

	Vocabulary int     `json:"vocab_size"`
	Width      int     `json:"hidden_size"`
	Inner      int     `json:"intermediate_size"`
	Layers     int     `json:"num_hidden_layers"`
	Heads      int     `json:"num_attention_heads"`
	KeyHeads   int     `json:"num_key_value_heads"`
	HeadSize   int     `json:"head_dim"`
	Positions  int     `json:"max_position_embeddings"`
	Epsilon    float32 `json:"rms_norm_eps"`
	Activation string  `json:"hidden_act"`
	Tied       bool    `json:"tie_word_embeddings"`
	Window     int     `json:"sliding_window,omitempty"`
	Rope       Rope    `json:"rope_parameters"`

	// Only a model of ownType has these.
	Format        int     `json:"syrinx_format,omitempty"`
	Experts       int     `json:"num_local_experts,omitempty"`
	ActiveExperts int     `json:"num_experts_per_tok,omitempty"`
	ScoreCap      float32 `json:"attn_logit_softcapping,omitempty"`
	LogitCap      float32 `json:"final_logit_softcapping,omitempty"`

	Begin Tokens `json:"bos_token_id"`
	End   Tokens `json:"eos_token_id"`
}

// Tokens is written as a number, a list or null.
type Tokens []int32

// UnmarshalJSON implements [json.Unmarshaler].
func (t *Tokens) UnmarshalJSON(data []byte) error {
	var one *int32
	if json.Unmarshal(data, &one) != nil {
		return json.Unmarshal(data, (*[]int32)(t))
	}
	if *t = nil; one != nil {
		*t = Tokens{*one}
	}
	return nil
}

// MarshalJSON implements [json.Marshaler].
func (t Tokens) MarshalJSON() ([]byte, error) {
	if len(t) == 1 {
		return json.Marshal(t[0])
	}
	return json.Marshal([]int32(t))
}

// ownType is the model_type of a Llama with experts or softcaps, which transformers does not define.
const ownType, ownFormat = "syrinx_llama", 1

// SquaredReLU is a hidden_act.
const SquaredReLU = "relu2"

var architectures = map[string]string{"llama": "LlamaForCausalLM", "mistral": "MistralForCausalLM", ownType: "SyrinxLlamaForCausalLM"}

// Named returns the configuration with the most widely known model_type that describes it.
func (c Config) Named() Config {
	switch c.Type, c.Format = "llama", 0; {
	case c.Experts > 0 || c.ScoreCap > 0 || c.LogitCap > 0:
		c.Type, c.Format = ownType, ownFormat
	case c.Window > 0:
		c.Type = "mistral"
	}
	c.Architectures = []string{architectures[c.Type]}
	return c
}

// DecodeSettings reads a JSON object, and takes 4096.0 for a whole number.
func DecodeSettings(content string, target any) error {
	var fields map[string]any
	if err := textfile.DecodeJSON(content, &fields); err != nil {
		return err
	}
	// Go writes a whole float with no point.
	plain, err := json.Marshal(fields)
	if err != nil {
		return err
	}
	return textfile.DecodeJSON(string(plain), target)
}

// defaults are those of transformers. A key that is null has none.
func defaults(modelType string, hasKeyHeads, hasWindow bool) Config {
	c := Config{Positions: 2048, Epsilon: 1e-6, Activation: "silu"}
	if modelType != "mistral" {
		return c
	}
	c.Positions = 131072
	if !hasKeyHeads {
		c.KeyHeads = 8
	}
	if !hasWindow {
		c.Window = 4096
	}
	return c
}

// ParseConfig refuses, by name, whatever would change the network and is not supported.
func ParseConfig(content string) (Config, error) {
	var kind struct {
		Type          string          `json:"model_type"`
		Architectures []string        `json:"architectures"`
		KeyHeads      json.RawMessage `json:"num_key_value_heads"`
		Window        json.RawMessage `json:"sliding_window"`
	}
	// Other families give the same keys other types, so the family comes first.
	if err := textfile.DecodeJSON(content, &kind); err != nil {
		return Config{}, err
	}
	if err := checkFamily(kind.Type, kind.Architectures); err != nil {
		return Config{}, err
	}
	file := struct {
		Config
		Theta         float64 `json:"rope_theta"`
		Scaling       Rope    `json:"rope_scaling"`
		RotaryShare   float64 `json:"partial_rotary_factor"`
		AttentionBias bool    `json:"attention_bias"`
		MLPBias       bool    `json:"mlp_bias"`
		Quantization  any     `json:"quantization_config"`
	}{Config: defaults(kind.Type, kind.KeyHeads != nil, kind.Window != nil), Theta: 10000}
	if err := DecodeSettings(content, &file); err != nil {
		return Config{}, err
	}
	c := file.Config
	if file.Scaling != (Rope{}) {
		c.Rope = file.Scaling
	}
	c.Rope.Theta, c.Rope.Type = cmp.Or(c.Rope.Theta, file.Theta), cmp.Or(c.Rope.Type, c.Rope.OldType, "default")
	c.KeyHeads, c.HeadSize = cmp.Or(c.KeyHeads, c.Heads), cmp.Or(c.HeadSize, c.Width/max(c.Heads, 1))
	// transformers ignores the keys that a type does not have.
	if c.Type != ownType {
		c.Format, c.Experts, c.ActiveExperts, c.ScoreCap, c.LogitCap = 0, 0, 0, 0, 0
	}
	if c.Type != ownType && c.Type != "mistral" {
		c.Window = 0
	}
	switch {
	case c.Type == ownType && c.Format != ownFormat:
		return c, fmt.Errorf("its syrinx_format is %d, and this release reads %d; update Syrinx", c.Format, ownFormat)
	case file.AttentionBias:
		return c, errors.New("attention_bias is not supported")
	case file.MLPBias:
		return c, errors.New("mlp_bias is not supported")
	case file.Quantization != nil:
		return c, errors.New("quantization_config is not supported; take the unquantised model, which can be quantised as it loads")
	case cmp.Or(c.Rope.RotaryShare, file.RotaryShare, 1) != 1:
		return c, errors.New("partial_rotary_factor is not supported")
	}
	return c, c.Check()
}

func checkFamily(modelType string, named []string) error {
	wanted, known := architectures[cmp.Or(modelType, "llama")]
	if !known {
		return fmt.Errorf("the model_type %.60q is not supported, only llama and mistral", modelType)
	}
	if len(named) > 0 && !slices.Contains(named, wanted) {
		return fmt.Errorf("the architecture %.60q is not supported, only %s", named[0], wanted)
	}
	return nil
}

// Check reports a size or an option that the network cannot have.
func (c Config) Check() error {
	for _, size := range []struct {
		name         string
		value, limit int
	}{
		{"vocab_size", c.Vocabulary, 1 << 20}, {"hidden_size", c.Width, 1 << 16}, {"intermediate_size", c.Inner, 1 << 18},
		{"num_hidden_layers", c.Layers, 256}, {"num_attention_heads", c.Heads, 512}, {"num_key_value_heads", c.KeyHeads, 512},
		{"head_dim", c.HeadSize, 512}, {"max_position_embeddings", c.Positions, 1 << 24},
	} {
		if size.value < 1 || size.value > size.limit {
			return fmt.Errorf("%s is missing or outside 1 to %d", size.name, size.limit)
		}
	}
	switch {
	case c.Heads%c.KeyHeads != 0:
		return fmt.Errorf("num_attention_heads, %d, is no multiple of num_key_value_heads, %d", c.Heads, c.KeyHeads)
	case c.HeadSize%graph.Alignment != 0:
		return fmt.Errorf("a head_dim of %d is not supported, only multiples of %d", c.HeadSize, graph.Alignment)
	case c.Activation != "silu" && c.Activation != "swish" && c.Activation != SquaredReLU:
		return fmt.Errorf("the hidden_act %.60q is not supported, only silu and relu2", c.Activation)
	case c.Experts < 0 || c.Experts > maxExperts:
		return fmt.Errorf("there may be up to %d experts, not %d", maxExperts, c.Experts)
	case c.Experts > 0 && (c.ActiveExperts < 1 || c.ActiveExperts > c.Experts):
		return fmt.Errorf("a token cannot use %d of %d experts", c.ActiveExperts, c.Experts)
	case !(c.ScoreCap >= 0 && c.ScoreCap <= maxSoftcap && c.LogitCap >= 0 && c.LogitCap <= maxSoftcap):
		return fmt.Errorf("a softcap must be between 0 and %d", maxSoftcap)
	case c.Epsilon <= 0 || c.Epsilon > 1:
		return fmt.Errorf("rms_norm_eps is %g, not between 0 and 1", c.Epsilon)
	case c.Window < 0:
		return errors.New("sliding_window is negative")
	}
	return c.Rope.check()
}
