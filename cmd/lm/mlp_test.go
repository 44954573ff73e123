package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const tinyMLPs = "../../mlp/testdata"

func onMLP(t *testing.T, status int, args ...string) (stdout, stderr string) {
	t.Helper()
	var out, messages strings.Builder
	args = append([]string{"mlp", "--device", "cpu", "--weights", filepath.Join(tinyMLPs, "odd.safetensors")}, args...)
	if got := run(t.Context(), args, strings.NewReader(""), &out, &messages); got != status {
		t.Fatalf("%q ended with %d, want %d: %s", args, got, status, &messages)
	}
	return out.String(), messages.String()
}

func TestMLPPrintsWhatNodePrints(t *testing.T) {
	content, err := os.ReadFile(filepath.Join(tinyMLPs, "expected.json"))
	if err != nil {
		t.Fatal(err)
	}
	var want struct {
		Models []struct {
			Cases []struct{ Prompt, N, Temperature, Seed, Text string }
		}
	}
	decodeJSON(t, string(content), &want)
	cases := want.Models[0].Cases
	for _, c := range cases {
		if got, _ := onMLP(t, 0, c.Prompt, "--n", c.N, "--temperature", c.Temperature, "--seed", c.Seed); got != c.Text+"\n" {
			t.Errorf("got %q, want %+q", got, c)
		}
	}
	if got, _ := onMLP(t, 0, cases[0].Prompt, "--seed", cases[0].Seed, "--precision", "int4"); got != cases[0].Text+"\n" {
		t.Errorf("the defaults give %q", got)
	}
}

func TestMLPShowsTheSeedThatItDrew(t *testing.T) {
	first, stderr := onMLP(t, 0)
	_, seed, _ := strings.Cut(strings.TrimSpace(stderr), "with seed ")
	if again, _ := onMLP(t, 0, "--seed", seed); again != first || len(first) != 241 {
		t.Errorf("got %q, and with seed %s, %q", first, seed, again)
	}
}

func TestMLPRefusesInOneLine(t *testing.T) {
	for _, c := range []struct {
		status            int
		flag, value, want string
	}{
		{2, "--n", "ten", `--n: "ten" is not a number`},
		{2, "--temperature", "0,8", "--temperature"},
		{2, "--seed", "NaN", "--seed"},
		{1, "--weights", "absent.safetensors", "absent.safetensors does not exist"},
		{1, "--weights", "mlp.go", "mlp.go"},
		{1, "--weights", "../../whisper/testdata/english/model.safetensors", "is not a character MLP"},
	} {
		if stdout, stderr := onMLP(t, c.status, c.flag, c.value); stdout != "" || strings.Count(stderr, "\n") != 1 || !strings.Contains(stderr, c.want) {
			t.Errorf("%s %s gives %q and %q", c.flag, c.value, stdout, stderr)
		}
	}
}
