package llama

import (
	"context"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/internal/backendtest"
	"github.com/syrinx/syrinx/internal/npy"
	"github.com/syrinx/syrinx/internal/oracle"
)

const tolerance = 1e-4

func TestTinyModelsMatchTransformers(t *testing.T) {
	for device, open := range backends {
		t.Run(device, func(t *testing.T) {
			backend := open(t)
			for _, name := range tinyModels {
				t.Run(name, func(t *testing.T) {
					m, in, want := tiny(t, backend, name)
					checkLogits(t, m, name, want.Long)
					checkTokens(t, m, in.Prompt, Sampling{MaxTokens: 24}, want.Greedy)
					checkTokens(t, m, in.Prompt, Sampling{MaxTokens: 24, Penalty: 1.6, Banned: []int32{0, 1, want.Greedy[0]}}, want.Penalized)
					checkTokens(t, m, in.Prompt, Sampling{MaxTokens: 24}, want.Greedy) // no penalty lingers
					checkCandidates(t, m, in.Prompt, want)
					checkLoss(t, m, in.Text, want.Loss)
				})
			}
		})
	}
}

func recordedLogits(t *testing.T, name string) []float32 {
	logits, _, err := npy.Load(filepath.Join("testdata", name, "logits.npy"))
	must(t, err)
	return logits
}

// checkLogits reaches the last rows of a long text twice: in blocks, and a token at a time.
func checkLogits(t *testing.T, m *Model, name string, text []int32) {
	want := recordedLogits(t, name)
	var inBlocks, decoded []float32
	must(t, m.runner.EachLogits(t.Context(), text, func(row []float32) { inBlocks = append(inBlocks, row...) }))
	m.runner.Forget()
	for end := len(text) - len(want)/m.runner.Config.Vocabulary; end < len(text); end++ {
		row, err := m.runner.Logits(t.Context(), text[:end+1])
		must(t, err)
		decoded = append(decoded, row...)
	}
	for way, got := range map[string][]float32{"prefilled": inBlocks[len(inBlocks)-len(want):], "decoded": decoded} {
		worst := 0.0
		for i := range want {
			worst = max(worst, math.Abs(float64(got[i]-want[i])))
		}
		if t.Logf("%s logits are off by %.2g", way, worst); !(worst <= tolerance) {
			t.Fail()
		}
	}
}

func checkTokens(t *testing.T, m *Model, prompt string, s Sampling, want []int32) {
	t.Helper()
	got, err := m.Generate(t.Context(), prompt, s, nil)
	must(t, err)
	if !slices.Equal(got.Tokens, want) || (got.Ending == EndToken) != (len(want) < s.MaxTokens) {
		t.Errorf("got %v, ended by %q; want %v", got.Tokens, got.Ending, want)
	}
}

func checkCandidates(t *testing.T, m *Model, prompt string, want expected) {
	// The host ranks them when there are more than the device does.
	for _, top := range []int{len(want.TopTokens), 1000} {
		got, err := m.Complete(t.Context(), prompt, top, 24)
		must(t, err)
		if got.Completion != want.GreedyText || len(got.Top) != min(top, m.runner.Config.Vocabulary) {
			t.Fatalf("got %q and %d candidates, want %q", got.Completion, len(got.Top), want.GreedyText)
		}
		for i, token := range want.TopTokens {
			if c := got.Top[i]; c.ID != token || c.Token == "" || !(math.Abs(c.LogProb-want.TopLogProbs[i]) <= tolerance) {
				t.Errorf("candidate %d of %d is %+v, want %d at %g", i, top, c, token, want.TopLogProbs[i])
			}
		}
	}
}

func checkLoss(t *testing.T, m *Model, text string, want float64) {
	got, err := m.Perplexity(t.Context(), text, 16, nil)
	must(t, err)
	if !(math.Abs(math.Log(got.Perplexity)-want) <= tolerance) {
		t.Errorf("got %+v, want a loss of %g", got, want)
	}
}

func checkReply(t *testing.T, m *Model, chat []Message, want []int32) {
	got, err := m.Chat(t.Context(), chat, Sampling{MaxTokens: 24}, nil)
	must(t, err)
	if !slices.Equal(got.Tokens, want) {
		t.Errorf("got %v, want %v", got.Tokens, want)
	}
}

func TestChatMatchesTransformers(t *testing.T) {
	m, in, want := tiny(t, onCPU(t), "grouped")
	checkReply(t, m, in.Chat, want.Reply)
}

func TestChatEndsAtTheTokenizersEndToken(t *testing.T) {
	folder := withKey("grouped", "tokenizer_config.json", "eos_token", `{"content": "<s>"}`).folder(t)
	m, in := load(t, onCPU(t), folder, Options{}), readJSON[inputs](t, "texts.json")
	s := Sampling{MaxTokens: 3}
	for token := range int32(m.runner.Config.Vocabulary) {
		if m.tokenizer.Token(token) != "<s>" {
			s.Banned = append(s.Banned, token)
		}
	}
	if got, err := m.Chat(t.Context(), in.Chat, s, nil); err != nil || got.Ending != EndToken {
		t.Errorf("the reply is %+v, with %v", got, err)
	}
	if got, err := m.Generate(t.Context(), in.Prompt, s, nil); err != nil || got.Ending != TokenLimit {
		t.Errorf("the continuation is %+v, with %v", got, err)
	}
}

func TestOutputWeightsThatDifferAreNotTied(t *testing.T) {
	m := load(t, onCPU(t), withKey("scaled", "config.json", "tie_word_embeddings", "true").folder(t), Options{Precision: graph.F32})
	checkLogits(t, m, "scaled", readJSON[expected](t, "scaled/expected.json").Long)
}

// storages notes how each matrix is stored, by its number of outputs.
type storages struct {
	graph.Backend
	seen map[int]graph.Storage
}

func (s storages) NewMatrix(ctx context.Context, m graph.Matrix) (graph.Resource, error) {
	s.seen[m.Outputs] = m.Storage
	return s.Backend.NewMatrix(ctx, m)
}

func TestEachStorageMatchesTheOracle(t *testing.T) {
	// A token passes through 13 products, whose int8 inputs each add an independent error of up to 1e-2.
	roundedInputs := 1e-2 * math.Sqrt(13)
	text := readJSON[expected](t, "grouped/expected.json").Long[:20]
	half, wide := graph.Storage{Precision: graph.F16}, graph.Storage{Precision: graph.Int8, Group: 64}
	for device, open := range backends {
		t.Run(device, func(t *testing.T) {
			backend := storages{open(t), map[int]graph.Storage{}}
			for _, c := range []struct {
				o            Options
				layers, head graph.Storage
				tolerance    float64
			}{
				{Options{Precision: graph.Int4, Group: 64}, graph.Storage{Precision: graph.Int4, Group: 64}, wide, roundedInputs},
				{Options{Precision: graph.Int4}, graph.Storage{Precision: graph.Int4, Group: 32}, wide, roundedInputs},
				{Options{Precision: graph.Int8}, wide, wide, roundedInputs},
				{Options{}, half, half, tolerance},
			} {
				got, err := load(t, backend, "testdata/grouped", c.o).runner.Logits(t.Context(), text)
				must(t, err)
				want, err := load(t, oracle.Backend{}, "testdata/grouped", c.o).runner.Logits(t.Context(), text)
				must(t, err)
				if off := backendtest.RelativeError(got, want); off > c.tolerance {
					t.Errorf("%v is off by %.2g", c.layers, off)
				}
				if !maps.Equal(backend.seen, map[int]graph.Storage{64: c.layers, 128: c.layers, 290: c.head}) {
					t.Errorf("%v was stored as %v", c.layers, backend.seen)
				}
				if device == "gpu" && os.Getenv("SYRINX_SLOW_CASES") != "1" {
					break // each costs a set of shaders, and the kernels' own cases have the rest
				}
			}
		})
	}
}

func TestPublishedModelMatchesTransformers(t *testing.T) {
	if os.Getenv("SYRINX_DOWNLOADS") != "1" {
		t.Skip("set SYRINX_DOWNLOADS=1 to fetch SmolLM2-135M-Instruct")
	}
	in, want := readJSON[inputs](t, "texts.json"), readJSON[struct {
		Greedy map[string][]int32
		Reply  []int32
		Loss   float64
	}](t, "published.json")
	for device, open := range backends {
		t.Run(device, func(t *testing.T) {
			if device == "gpu" && os.Getenv("SYRINX_SLOW_CASES") != "1" {
				t.Skip("set SYRINX_SLOW_CASES=1; a software adapter takes minutes")
			}
			m := load(t, open(t), "", Options{Precision: graph.F32, Context: 256})
			for prompt, tokens := range want.Greedy {
				checkTokens(t, m, prompt, Sampling{MaxTokens: 64}, tokens)
			}
			checkReply(t, m, in.Chat, want.Reply)
			checkLoss(t, m, in.Text, want.Loss)
		})
	}
}
