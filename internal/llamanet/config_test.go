package llamanet

import (
	"encoding/json"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/syrinx/syrinx/cpu"
	"github.com/syrinx/syrinx/graph"
)

const smallConfig = `{"vocab_size": 40, "hidden_size": 16, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 2, "tie_word_embeddings": true`

func FuzzParseConfig(f *testing.F) {
	f.Add(smallConfig + `}`)
	f.Add(smallConfig + `, "eos_token_id": [1, 2], "head_dim": null, "rope_scaling": {"type": "linear", "factor": 2}}`)
	f.Add(`{"model_type": "t5", "hidden_size": []}`)
	f.Fuzz(func(t *testing.T, content string) {
		c, err := ParseConfig(content)
		if err != nil {
			return
		}
		for _, value := range c.Angles(c.Positions-1, 1) {
			if math.IsNaN(float64(value)) {
				t.Fatalf("%+v has no angles", c.Rope)
			}
		}
		c = c.Named()
		written, _ := json.Marshal(c)
		if again, err := ParseConfig(string(written)); err != nil || !reflect.DeepEqual(again, c) {
			t.Errorf("%s reads as %+v, %v", written, again, err)
		}
	})
}

func parseWith(t *testing.T, fields string) Config {
	t.Helper()
	c, err := ParseConfig(smallConfig + ", " + fields + "}")
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestEmptyScalingKeepsTheRopeParameters(t *testing.T) {
	c := parseWith(t, `"rope_scaling": {}, "rope_parameters": {"rope_type": "linear", "factor": 2, "rope_theta": 500}`)
	if c.Rope != (Rope{Type: "linear", Factor: 2, Theta: 500}) {
		t.Errorf("got %+v", c.Rope)
	}
}

// The values are those of LlamaConfig and MistralConfig in transformers.
func TestEachFamilyHasItsDefaults(t *testing.T) {
	for fields, want := range map[string][3]int{
		`"model_type": "llama"`:   {16, 0, 2048},
		`"model_type": "mistral"`: {8, 4096, 131072},
		`"model_type": "mistral", "num_key_value_heads": null, "sliding_window": null`: {16, 0, 131072},
	} {
		c := parseWith(t, fields+`, "hidden_size": 64, "num_attention_heads": 16`)
		if got := [3]int{c.KeyHeads, c.Window, c.Positions}; got != want {
			t.Errorf("%s gives %v, want %v", fields, got, want)
		}
	}
}

func TestWholeFloatsAreSizes(t *testing.T) {
	if c := parseWith(t, `"max_position_embeddings": 4096.0, "eos_token_id": [2.0, 3e1]`); c.Positions != 4096 || !reflect.DeepEqual(c.End, Tokens{2, 30}) {
		t.Errorf("got %+v", c)
	}
	if _, err := ParseConfig(smallConfig + `, "head_dim": 8.5}`); err == nil || !strings.Contains(err.Error(), "head_dim") {
		t.Errorf("got %v", err)
	}
}

func TestOnlyEqualOutputWeightsAreTied(t *testing.T) {
	c := parseWith(t, `"vocab_size": 150`)
	for change, tied := range map[float32]bool{0: true, 1: false} {
		set := seededWeights(c)
		head, err := set["model.embed_tokens.weight"].Values()
		if err != nil {
			t.Fatal(err)
		}
		head[len(head)-1] += change
		set["lm_head.weight"] = graph.NewWeight(graph.Values(head), c.Vocabulary, c.Width)
		if n, err := Bind(c, set, graph.Storage{Precision: graph.Int8}); err != nil || (n.Head == n.Embedding) != tied {
			t.Errorf("a change of %g: want tied to be %t, and got %v", change, tied, err)
		}
	}
}

func TestMeasureCountsTokensAgainstTheClock(t *testing.T) {
	backend := cpu.New(1)
	defer backend.Close()
	c, err := ParseConfig(smallConfig + `}`)
	if err != nil {
		t.Fatal(err)
	}
	r, err := Seeded(t.Context(), backend, c, Settings{Context: 30})
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	// On this clock, each token in the caches has taken a quarter of a second.
	clock := func() time.Time { return time.Time{}.Add(time.Duration(len(r.held)) * time.Second / 4) }
	if got, err := r.Measure(t.Context(), Trial{Prompt: 20, Decoded: 10, Runs: 2}, clock); err != nil || got.Prefill != 4 || got.Decode != 4 {
		t.Errorf("got %+v, %v", got, err)
	}
	if _, err := r.Measure(t.Context(), Trial{Prompt: 21, Decoded: 10, Runs: 1}, clock); err == nil {
		t.Error("a trial longer than the context was run")
	}
}
