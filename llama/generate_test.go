package llama

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/internal/setting"
)

func TestDrawsFollowTransformersDistribution(t *testing.T) {
	const draws = 40000
	m, in, want := tiny(t, onCPU(t), "grouped")
	s := Sampling{Temperature: 1.7, TopK: 12, TopP: 0.8}
	prompt, err := m.encodePrompt(in.Prompt)
	must(t, err)
	best, err := m.runner.Next(t.Context(), prompt, s.candidates())
	must(t, err)
	shares, random := make([]float64, len(want.Chances)), rand.New(rand.NewPCG(1, 1))
	for range draws {
		shares[s.draw(best, random)] += 1.0 / draws
	}
	for token, chance := range want.Chances {
		if math.Abs(shares[token]-chance) > 4*math.Sqrt(chance/draws) {
			t.Errorf("token %d has a share of %.4f, want %.4f", token, shares[token], chance)
		}
	}
}

func TestASeedRepeatsAndPiecesAreWholeCharacters(t *testing.T) {
	m, in, _ := tiny(t, onCPU(t), "grouped")
	texts := map[string]bool{}
	for _, seed := range []uint64{0, 1, 2, 0} {
		var joined string
		got, err := m.Generate(t.Context(), in.Prompt, Sampling{Temperature: 3, Seed: seed, MaxTokens: 200, Banned: []int32{2}}, func(piece string) error {
			if joined += piece; !utf8.ValidString(piece) {
				t.Errorf("%q is not whole characters", piece)
			}
			return nil
		})
		must(t, err)
		if whole := m.tokenizer.Decode(got.Tokens); joined != whole || got.Text != whole {
			t.Errorf("the pieces make %q and the text is %q, want %q", joined, got.Text, whole)
		}
		texts[joined] = true
	}
	if len(texts) != 3 {
		t.Errorf("three seeds gave %d texts", len(texts))
	}
}

func TestStopStrings(t *testing.T) {
	m, in, _ := tiny(t, onCPU(t), "windowed")
	s := Sampling{MaxTokens: 20, Temperature: 2, Banned: []int32{0, 1, 2}}
	whole, err := m.Generate(t.Context(), in.Prompt, s, nil)
	must(t, err)
	words := strings.Fields(whole.Text)
	across := words[5] + " " + words[6] + " " + string([]rune(words[7])[0])
	for stop, want := range map[string]string{
		across:                      whole.Text[:strings.Index(whole.Text, across)],
		words[19] + " never coming": whole.Text, // held back, and then released
	} {
		s.Stop = []string{"absent", stop}
		var joined string
		got, err := m.Generate(t.Context(), in.Prompt, s, func(piece string) error { joined += piece; return nil })
		must(t, err)
		if joined != want || got.Text != want || (got.Ending == StopString) != (stop == across) {
			t.Errorf("stopping at %q gave %q, ended by %q; want %q", stop, joined, got.Ending, want)
		}
	}
}

func TestCancellingTakesEffectWithinATokenAndSpoilsNothing(t *testing.T) {
	m, in, want := tiny(t, onCPU(t), "windowed")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	got, err := m.Generate(ctx, in.Prompt, Sampling{Banned: []int32{0, 1, 2}}, func(string) error { cancel(); return nil })
	if !errors.Is(err, context.Canceled) || len(got.Tokens) != 1 {
		t.Errorf("got %v after %d tokens", err, len(got.Tokens))
	}
	checkTokens(t, m, in.Prompt, Sampling{MaxTokens: 24}, want.Greedy)
}

func TestAFullContextIsReported(t *testing.T) {
	in, want := readJSON[inputs](t, "texts.json"), readJSON[expected](t, "grouped/expected.json")
	m := load(t, onCPU(t), "testdata/grouped", Options{Precision: graph.F32, Context: 30})
	got, err := m.Generate(t.Context(), in.Prompt, Sampling{}, nil)
	if !errors.Is(err, ErrContextFull) || got.Ending != FullContext || !slices.Equal(got.Tokens, want.Greedy[:30-got.PromptTokens]) {
		t.Errorf("got %+v and %v", got, err)
	}
	if got, err = m.Generate(t.Context(), in.Text, Sampling{}, nil); !errors.Is(err, ErrContextFull) || got.Text != "" {
		t.Errorf("a long prompt gave %+v and %v", got, err)
	}
	if c, err := m.Complete(t.Context(), in.Prompt, 1, 99); !errors.Is(err, ErrContextFull) || c.Completion == "" {
		t.Errorf("completing gave %+v and %v", c, err)
	}
}

func TestBadSamplingIsRefused(t *testing.T) {
	m, in, _ := tiny(t, onCPU(t), "older")
	for want, s := range map[string]Sampling{
		"temperature": {Temperature: math.NaN()}, "top-p": {TopP: 1.5}, "top-k": {TopK: -1}, "penalty": {Penalty: -1},
		"number of tokens": {MaxTokens: -1}, "stop string": {Stop: []string{""}}, "token 9999 is outside": {Banned: []int32{9999}},
	} {
		_, err := m.Generate(t.Context(), in.Prompt, s, nil)
		if wantError(t, err, want); !errors.Is(err, setting.ErrInvalid) {
			t.Errorf("%v is not a matter of usage", err)
		}
	}
	var all []int32
	for token := range int32(m.runner.Config.Vocabulary) {
		all = append(all, token)
	}
	_, err := m.Generate(t.Context(), in.Prompt, Sampling{Banned: all}, nil)
	wantError(t, err, "every token is banned")
	_, err = m.Chat(t.Context(), in.Chat, Sampling{}, nil)
	wantError(t, err, "no chat template")
	m.Close()
	_, err = m.Generate(t.Context(), in.Prompt, Sampling{}, nil)
	wantError(t, err, "closed")
}

func TestGenerationConfigSetsTheDefaults(t *testing.T) {
	for content, want := range map[string][3]float64{
		`{}`:                  {0.8, 50, 0},
		`{"do_sample": true}`: {1, 50, 0},
		`{"top_k": 40.0}`:     {0.8, 40, 0},
		`{"do_sample": false, "temperature": 0.6}`:                          {0, 50, 0},
		`{"do_sample": true, "temperature": 0.6, "top_k": 0, "top_p": 0.9}`: {0.6, 0, 0.9},
	} {
		g, err := parseGeneration(content)
		must(t, err)
		if s := g.sampling(); [3]float64{s.Temperature, float64(s.TopK), s.TopP} != want {
			t.Errorf("%s gave %+v", content, s)
		}
	}
}

func FuzzGeneration(f *testing.F) {
	f.Add(`{"eos_token_id": [1, 2], "bos_token_id": null, "top_p": 0.9, "suppress_tokens": [3]}`)
	f.Add(`{"temperature": -1, "eos_token_id": "x"}`)
	f.Fuzz(func(t *testing.T, content string) {
		if g, err := parseGeneration(content); err == nil {
			must(t, g.sampling().check())
		}
	})
}
