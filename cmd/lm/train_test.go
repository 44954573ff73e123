package main

import (
	"bytes"
	"context"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode"
)

const rhyme = `The kettle sings, the window rattles, and the old dog sleeps beside the stove.
The miller counts his sacks of flour while the river turns the heavy wheel.
A lantern swings above the harbour, and the fishing boats come home at dusk.
`

var tinyShape = strings.Fields("--width 16 --layers 1 --context 24 --batch 2 --steps 20")

func lm(t *testing.T, stdin string, status int, args ...string) (stdout, stderr string) {
	t.Helper()
	var out, messages strings.Builder
	if got := run(t.Context(), append(args, "--device", "cpu"), strings.NewReader(stdin), &out, &messages); got != status {
		t.Fatalf("%q ended with %d, want %d: %s", args, got, status, &messages)
	}
	return out.String(), messages.String()
}

func contentOf(t *testing.T, path ...string) []byte {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func wordsOf(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) })
}

func TestTheMLPLearnsASmallTextsWordsWithItsDefaults(t *testing.T) {
	out := filepath.Join(t.TempDir(), "rhyme.safetensors")
	_, stderr := lm(t, rhyme, 0, "train", "-", "--arch", "mlp", "-o", out)
	if !strings.Contains(stderr, "step 600 of 600: training loss 0.") || !strings.Contains(stderr, ", held-out loss ") {
		t.Errorf("it said %q", stderr)
	}
	if !bytes.HasPrefix(contentOf(t, filepath.Dir(out), "rhyme.loss.png"), []byte("\x89PNG")) {
		t.Error("the curve is no picture")
	}
	text, _ := lm(t, "", 0, "mlp", "--weights", out, "--seed", "7", "--n", "200")
	words := wordsOf(text[:strings.LastIndex(text, " ")]) // the count may cut the last one
	if unknown := slices.DeleteFunc(slices.Clone(words), func(w string) bool { return slices.Contains(wordsOf(rhyme), w) }); len(words) < 30 || len(unknown) > 1 {
		t.Errorf("it wrote %q", text)
	}
}

func TestEveryKindOfLlamaTrainsAndGenerates(t *testing.T) {
	for flags, family := range map[string]string{
		"--vocab-size 280": "llama", "--window 5 --squared-relu": "mistral", "--qat ternary": "llama",
		"--experts 3 --active-experts 1": "syrinx_llama", "--attention-softcap 9 --logit-softcap 9 --accumulate 2": "syrinx_llama",
	} {
		t.Run(flags, func(t *testing.T) {
			out := filepath.Join(t.TempDir(), "new", "model")
			stdout, _ := lm(t, strings.Repeat(rhyme, 3), 0, slices.Concat([]string{"train", "-", "--json", "-o", out}, tinyShape, strings.Fields(flags))...)
			var result struct {
				Losses struct {
					HeldOut []struct{ Loss float64 } `json:"held_out"`
				}
			}
			decodeJSON(t, stdout, &result)
			if e := result.Losses.HeldOut; len(e) != 11 || e[10].Loss > e[0].Loss-0.3 {
				t.Errorf("the held-out losses are %v", e)
			}
			if text, _ := lm(t, "", 0, "generate", "--model", out, "--seed", "1", "The"); len(text) < 5 || !bytes.Contains(contentOf(t, out, "config.json"), []byte(`"model_type": "`+family+`"`)) {
				t.Errorf("it wrote %q, and is not of the type %s", text, family)
			}
			if python := os.Getenv("SYRINX_PYTHON"); python != "" && family != "syrinx_llama" {
				checkInTransformers(t, python, out)
			}
		})
	}
}

func checkInTransformers(t *testing.T, python, folder string) {
	const text = "The miller sleeps."
	output, err := exec.CommandContext(t.Context(), python, "../../tools/lm_training_reference.py", folder, text).Output()
	want, _ := strconv.ParseFloat(strings.TrimSpace(string(output)), 64)
	var got struct{ Loss float64 }
	stdout, _ := lm(t, text, 0, "perplexity", "-", "--model", folder, "--precision", "f32", "--json")
	if decodeJSON(t, stdout, &got); err != nil || math.Abs(got.Loss-want) > 1e-4 {
		t.Errorf("the loss is %g, and in transformers %g (%v)", got.Loss, want, err)
	}
}

// A tripwire cancels a context when a message has some words.
type tripwire struct {
	words  string
	cancel func()
}

func (w tripwire) Write(p []byte) (int, error) {
	if bytes.Contains(p, []byte(w.words)) {
		w.cancel()
	}
	return len(p), nil
}

func TestAnInterruptedRunResumesToTheSameWeights(t *testing.T) {
	whole, resumed := t.TempDir(), t.TempDir()
	args := func(out string, more ...string) []string {
		return slices.Concat([]string{"train", "-", "--experts", "3", "-o", out}, tinyShape, more)
	}
	lm(t, rhyme, 0, args(whole)...)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if status := run(ctx, args(resumed, "--device", "cpu"), strings.NewReader(rhyme), nil, tripwire{"step 8 of", cancel}); status != 1 {
		t.Fatalf("the interrupted run ended with %d", status)
	}
	if _, stderr := lm(t, rhyme+"More.", 1, args(resumed)...); !strings.Contains(stderr, `"text"`) {
		t.Errorf("another text gave %q", stderr)
	}
	if _, stderr := lm(t, rhyme, 0, args(resumed)...); !strings.Contains(stderr, "resuming after step 8") {
		t.Errorf("it said %q", stderr)
	}
	if !bytes.Equal(contentOf(t, whole, "model.safetensors"), contentOf(t, resumed, "model.safetensors")) {
		t.Error("the weights differ")
	}
}

func TestModelsOfTheFirstFormatStillRun(t *testing.T) {
	var score struct{ Loss float64 }
	stdout, _ := lm(t, rhyme, 0, "perplexity", "-", "--model", "testdata/format1", "--json")
	if decodeJSON(t, stdout, &score); score.Loss > 1.5 {
		t.Errorf("the loss on the text that it learned is %g", score.Loss)
	}
}

func TestTrainingStopsClearly(t *testing.T) {
	theirs := t.TempDir()
	if err := os.CopyFS(theirs, os.DirFS(filepath.Join(tinyLlamas, "older"))); err != nil {
		t.Fatal(err)
	}
	for want, c := range map[string]struct {
		status      int
		text, flags string
	}{
		"the text is empty":            {1, " \n", ""},
		"at least 16 are needed":       {1, "Short.", ""},
		"gives 0 tokens":               {1, "一二三四五六七八九十一二三四五六七八九十", "--arch mlp"},
		"training diverged":            {1, rhyme, "--lr 1e38 --width 16"},
		"--arch is mlp or llama":       {2, rhyme, "--arch gpt"},
		"do not apply to --arch mlp":   {2, rhyme, "--arch mlp --experts 2"},
		"does not make 3 heads":        {2, rhyme, "--heads 3"},
		"cannot use 3 of 2 experts":    {2, rhyme, "--experts 2 --active-experts 3"},
		"number of steps is 0":         {2, rhyme, "--steps 0"},
		"which lm train did not write": {2, rhyme, "-o " + theirs},
	} {
		out := filepath.Join(t.TempDir(), "out")
		_, stderr := lm(t, c.text, c.status, append([]string{"train", "-", "-o", out}, strings.Fields(c.flags)...)...)
		if lines := strings.Split(strings.TrimSpace(stderr), "\n"); !strings.Contains(lines[len(lines)-1], want) {
			t.Errorf("%q gave %q, want %q", c.flags, stderr, want)
		}
		if _, err := os.Stat(filepath.Join(out, "model.safetensors")); err == nil {
			t.Errorf("%q wrote a model", c.flags)
		}
	}
}

func TestTheMLPWarnsOfTextThatItCannotSpell(t *testing.T) {
	for text, warns := range map[string]bool{
		strings.Repeat("Чайник поёт, окно дрожит. ", 9): true,
		strings.Repeat("Él comió ñoquis. Да. ", 9):      false,
	} {
		_, stderr := lm(t, text, 0, "train", "-", "--arch", "mlp", "--steps", "1", "-o", t.TempDir())
		if strings.Contains(stderr, "warning: an MLP knows only ASCII") != warns {
			t.Errorf("%.30q gave %q", text, stderr)
		}
	}
}
