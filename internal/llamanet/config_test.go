package llamanet

import (
	"encoding/json"
	"math"
	"reflect"
	"testing"
	"time"

	"github.com/syrinx/syrinx/cpu"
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
		written, _ := json.Marshal(c)
		if again, err := ParseConfig(string(written)); err != nil || !reflect.DeepEqual(again, c) {
			t.Errorf("%s reads as %+v, %v", written, again, err)
		}
	})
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
