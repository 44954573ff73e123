package main

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func trainBriefly(t *testing.T, out string, status int, flags string) (stderr string) {
	t.Helper()
	_, stderr = lm(t, rhyme, status, append([]string{"train", "-", "-o", out}, strings.Fields("--width 16 --context 8 --batch 2 --steps 2 "+flags)...)...)
	return stderr
}

func filesIn(t *testing.T, folder string) map[string]string {
	entries, err := os.ReadDir(folder)
	must(t, err)
	files := map[string]string{}
	for _, entry := range entries {
		files[entry.Name()] = string(contentOf(t, folder, entry.Name()))
	}
	return files
}

func TestTrainingAgainLosesNothing(t *testing.T) {
	const checkpoint, model = "training.checkpoint", "model.safetensors"
	for _, c := range []struct{ first, removed, edited, then, want string }{
		{"", checkpoint, "", "", "a finished model with no checkpoint"},
		{"--arch mlp", checkpoint, "", "--arch mlp", "a finished model with no checkpoint"},
		{"", checkpoint, "", "--arch mlp", "not a model of --arch mlp"},
		{"--arch mlp", "", "", "", "not a model of --arch llama"},
		{"", model, "config.json", "", "config.json, which is not as training writes it"},
		{"", "", "tokenizer_config.json", "", "tokenizer_config.json, which is not as training writes it"},
	} {
		out := t.TempDir()
		trainBriefly(t, out, 0, c.first)
		if c.removed != "" {
			must(t, os.Remove(filepath.Join(out, c.removed)))
		}
		if c.edited != "" {
			must(t, os.WriteFile(filepath.Join(out, c.edited), []byte(`{"mine": true}`), 0o600))
		}
		before := filesIn(t, out)
		if stderr := trainBriefly(t, out, 2, c.then+" --steps 3"); !strings.Contains(stderr, c.want) || !maps.Equal(filesIn(t, out), before) {
			t.Errorf("%+v gave %q, or changed a file", c, stderr)
		}
	}
}

func TestAnotherRunsModelIsNotReplaced(t *testing.T) {
	for change, architecture := range map[string]string{" --seed 1": "--arch mlp", " --lr 0.01": "--arch llama", " --steps 4": "--arch mlp"} {
		out, other := t.TempDir(), t.TempDir()
		trainBriefly(t, out, 0, architecture)
		trainBriefly(t, other, 0, architecture+change)
		must(t, os.Rename(filepath.Join(other, "model.safetensors"), filepath.Join(out, "model.safetensors")))
		before := filesIn(t, out)
		if stderr := trainBriefly(t, out, 2, architecture+" --steps 3"); !strings.Contains(stderr, "not from the run") || !maps.Equal(filesIn(t, out), before) {
			t.Errorf("%s gave %q, or changed a file", change, stderr)
		}
	}
}

// The first release that could wrote these two steps, and every later one must carry them on.
func TestStoredRunsCarryOn(t *testing.T) {
	for name, flags := range map[string]string{"mlp": "--arch mlp --width 2 --inner 4", "llama": "--width 4 --layers 1"} {
		resumed, unbroken := t.TempDir(), t.TempDir()
		must(t, os.CopyFS(resumed, os.DirFS("testdata/format1-run-"+name)))
		// The rate of a warm-up does not depend on the number of steps.
		flags += " --steps 3 --warmup 30 --lr 1"
		got, want := trainBriefly(t, resumed, 0, flags), trainBriefly(t, unbroken, 0, flags)
		lastLoss := regexp.MustCompile(`step 3 of 3: .*held-out loss \d+\.\d{3}`)
		if !strings.Contains(got, "resuming after step 2") || lastLoss.FindString(got) == "" || lastLoss.FindString(got) != lastLoss.FindString(want) {
			t.Errorf("the stored %s gave\n%s\nand an unbroken run\n%s", name, got, want)
		}
	}
}

func TestResumingNamesTheFlagThatChanged(t *testing.T) {
	for architecture, changes := range map[string][]string{
		"--arch mlp": {"--width 8", "--inner 8", "--context 4", "--batch 3", "--held-out 0.2"},
		"--arch llama": {
			"--width 64", "--inner 8", "--context 4", "--layers 1", "--heads 2", "--vocab-size 270", "--experts 2",
			"--window 4", "--attention-softcap 9", "--logit-softcap 9", "--squared-relu", "--qat int8",
		},
	} {
		out := t.TempDir()
		trainBriefly(t, out, 0, architecture)
		for _, change := range changes {
			if stderr := trainBriefly(t, out, 1, architecture+" "+change); !strings.Contains(stderr, strings.Fields(change)[0]) || !strings.Contains(stderr, "delete both") {
				t.Errorf("%s %s gave %q", architecture, change, stderr)
			}
		}
		if stderr := trainBriefly(t, out, 0, architecture+" --steps 3"); !strings.Contains(stderr, "resuming after step 2") {
			t.Errorf("a longer run gave %q", stderr)
		}
	}
}

func TestALowerRateCarriesOnAfterADivergence(t *testing.T) {
	out := t.TempDir()
	trainBriefly(t, out, 0, "")
	if stderr := trainBriefly(t, out, 1, "--steps 9 --save-every 9 --lr 1e38"); !strings.Contains(stderr, "holds step 2, and the same command with a lower --learning-rate") {
		t.Errorf("the divergence gave %q", stderr)
	}
	if stderr := trainBriefly(t, out, 0, "--steps 9 --lr 0.001"); !strings.Contains(stderr, "resuming after step 2") || !strings.Contains(stderr, "rate of 0.001 in place of") {
		t.Errorf("the lower rate gave %q", stderr)
	}
}
