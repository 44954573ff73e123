package main

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

const tinyLlamas = "../../llama/testdata"

// recorded is part of what transformers gave for a tiny model.
type recorded struct {
	Prompt, Text, GreedyText string
	Greedy, TopTokens        []int
	TopLogProbs              []float64
	Loss                     float64
}

func decodeJSON(t *testing.T, text string, into any) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), into); err != nil {
		t.Fatalf("%v in %q", err, text)
	}
}

func recordFor(t *testing.T, model string) (r recorded) {
	for _, name := range []string{"texts.json", model + "/expected.json"} {
		content, err := os.ReadFile(filepath.Join(tinyLlamas, name))
		if err != nil {
			t.Fatal(err)
		}
		decodeJSON(t, string(content), &r)
	}
	return r
}

func onLlama(t *testing.T, model, stdin string, status int, command string, args ...string) (stdout, stderr string) {
	t.Helper()
	var out, messages strings.Builder
	args = append([]string{command, "--model", filepath.Join(tinyLlamas, model), "--device", "cpu", "--precision", "f32"}, args...)
	if got := run(t.Context(), args, strings.NewReader(stdin), &out, &messages); got != status {
		t.Fatalf("%q ended with %d, want %d: %s", args, got, status, &messages)
	}
	return out.String(), messages.String()
}

func TestGeneratePrintsTheContinuationAlone(t *testing.T) {
	want := recordFor(t, "grouped")
	for _, prompt := range []string{want.Prompt, "-"} {
		stdout, stderr := onLlama(t, "grouped", want.Prompt+"\r\n", 0, "generate", "--temperature", "0", "--n", "24", prompt)
		if stdout != want.GreedyText+"\n" || !strings.Contains(stderr, "running on CPU") {
			t.Errorf("got %q and %q, want %q", stdout, stderr, want.GreedyText)
		}
	}
}

func TestGenerateReportsASeedThatRepeatsIt(t *testing.T) {
	var first struct {
		Text string
		Seed json.Number
	}
	stdout, _ := onLlama(t, "grouped", "", 0, "generate", "--json", "--temperature", "2", "--ban", "</s>", "The")
	decodeJSON(t, stdout, &first)
	if again, _ := onLlama(t, "grouped", "", 0, "generate", "--seed", first.Seed.String(), "--temperature", "2", "--ban-id", "2", "The"); again != first.Text+"\n" || first.Text == "" {
		t.Errorf("got %q, and then %q", first.Text, again)
	}
}

func TestAFullContextKeepsTheTextAndFails(t *testing.T) {
	stdout, stderr := onLlama(t, "grouped", "", 1, "generate", "--context", "20", "--temperature", "0", "--ban-id", "2", "The")
	if len(stdout) < 10 || !strings.Contains(stderr, "lm: the context is full") {
		t.Errorf("got %q and %q", stdout, stderr)
	}
}

func TestCompleteHasTheAutocompletersShape(t *testing.T) {
	want := recordFor(t, "scaled")
	stdout, _ := onLlama(t, "scaled", "", 0, "complete", "--top", "2", "--json", "--n", "24", want.Prompt)
	var got map[string]any
	decodeJSON(t, stdout, &got)
	top := got["top"].([]any)
	second := top[1].(map[string]any)
	if len(got) != 3 || got["prompt"] != want.Prompt || got["completion"] != want.GreedyText || len(top) != 2 || len(second) != 3 ||
		second["id"] != float64(want.TopTokens[1]) || second["token"] == "" || math.Abs(second["logprob"].(float64)-want.TopLogProbs[1]) > 1e-4 {
		t.Errorf("got %s", stdout)
	}
}

func TestChatRemembersUntilItIsReset(t *testing.T) {
	chat := func(input string, args ...string) string {
		stdout, _ := onLlama(t, "grouped", input, 0, "chat", append(args, "--temperature", "0", "--n", "12")...)
		return stdout
	}
	first, second := chat("", "Who?"), chat("Where?\n")
	if got := chat("Who?\r\n\n/reset\nWhere?\n/exit\nWhen?\n"); got != first+second {
		t.Errorf("got %q, want %q", got, first+second)
	}
	if got := chat("Who?\nWhere?"); !strings.HasPrefix(got, first) || got == first+second || got == first {
		t.Errorf("a second turn gave %q", got)
	}
	if chat("", "Who?", "--system", "Be brief.") == first {
		t.Error("the system message changed nothing")
	}
}

func TestPerplexityAndBench(t *testing.T) {
	want := recordFor(t, "older")
	var got struct{ Perplexity, Prefill, Decode float64 }
	stdout, _ := onLlama(t, "older", want.Text, 0, "perplexity", "--window", "16", "--json", "-")
	decodeJSON(t, stdout, &got)
	stdout, _ = onLlama(t, "older", "", 0, "bench", "--prompt", "60", "--n", "40", "--json")
	if decodeJSON(t, stdout, &got); math.Abs(math.Log(got.Perplexity)-want.Loss) > 1e-4 || got.Prefill <= 0 || got.Decode <= 0 {
		t.Errorf("got %+v, want a loss of %g", got, want.Loss)
	}
}

func TestWrongUseOfALlamaEndsInOneLine(t *testing.T) {
	for want, c := range map[string]struct {
		status int
		args   string
	}{
		"temperature must be":    {2, "generate --temperature -1 x"},
		"tokens for this model":  {2, "generate --ban zebra x"},
		"a group applies":        {2, "generate --group 64 x"},
		"trained for a context":  {2, "generate --context 9999 x"},
		"number of candidates":   {2, "complete --top -1 x"},
		"must fit a context":     {2, "bench --prompt 700"},
		"cannot read absent.txt": {1, "perplexity absent.txt"},
		"fewer than two tokens":  {1, "perplexity -"},
	} {
		args := strings.Fields(c.args)
		stdout, stderr := onLlama(t, "grouped", "", c.status, args[0], args[1:]...)
		if lines := strings.Split(strings.TrimSpace(stderr), "\n"); stdout != "" || len(lines) > 2 || !strings.Contains(lines[len(lines)-1], want) {
			t.Errorf("%s gave %q and %q, want %q", c.args, stdout, stderr, want)
		}
	}
}

func TestBenchFitsItsDefaultsToTheContext(t *testing.T) {
	for flags, want := range map[string][2]int{"--context 50": {40, 10}, "--context 50 --n 5": {45, 5}, "--context 50 --prompt 20": {20, 30}, "": {512, 128}} {
		var got struct {
			Prompt  int `json:"prompt_tokens"`
			Decoded int `json:"decoded_tokens"`
		}
		stdout, _ := onLlama(t, "grouped", "", 0, "bench", strings.Fields("--json --runs 1 "+flags)...)
		if decodeJSON(t, stdout, &got); [2]int{got.Prompt, got.Decoded} != want {
			t.Errorf("%q gave %+v, want %v", flags, got, want)
		}
	}
}

func TestAWordOutsideTheVocabularyCannotBeBanned(t *testing.T) {
	if _, stderr := onLlama(t, "windowed", "", 2, "generate", "--ban", "zebra", "The"); !strings.Contains(stderr, `--ban: "zebra" is not in the model's vocabulary`) {
		t.Errorf("got %q", stderr)
	}
	onLlama(t, "windowed", "", 0, "generate", "--ban", "ferry", "--ban", "<unk>", "--n", "1", "The")
}

func TestAPromptWithALeadingDashIsExplained(t *testing.T) {
	for _, prompt := range []string{"- milk", "-5 degrees", "-hello", "--- a/file", "--so he said"} {
		if _, stderr := onLlama(t, "grouped", "", 2, "generate", "--json", prompt); !strings.Contains(stderr, "after --\n") {
			t.Errorf("%q gave %q", prompt, stderr)
		}
		onLlama(t, "grouped", "", 0, "generate", "-n1", "--stop", prompt, "--stop="+prompt, "--", prompt)
	}
	if _, stderr := onLlama(t, "grouped", "", 2, "generate", "--temprature", "1", "The"); !strings.Contains(stderr, "--temperature") {
		t.Errorf("a misspelt flag gave %q", stderr)
	}
}

type failingWriter struct{ cause error }

func (w failingWriter) Write([]byte) (int, error) {
	return 0, &os.PathError{Op: "write", Path: "/dev/stdout", Err: w.cause}
}

func TestAReaderThatLeavesIsNoFailure(t *testing.T) {
	const model = " --model " + tinyLlamas + "/grouped --n 4"
	for _, command := range []string{"generate The" + model, "chat Who?" + model, "chat" + model, "complete The" + model, "mlp --weights " + tinyMLPs + "/odd.safetensors"} {
		for cause, want := range map[error]int{syscall.EPIPE: 0, syscall.ENOSPC: 1} {
			var messages strings.Builder
			if got := run(t.Context(), strings.Fields(command+" --device cpu"), strings.NewReader("Who?\nWhere?\n"), failingWriter{cause}, &messages); got != want {
				t.Errorf("%s ended with %d after %v: %s", command, got, cause, &messages)
			}
		}
	}
}
