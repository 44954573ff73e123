package main

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/syrinx/syrinx/internal/npy"
	"github.com/syrinx/syrinx/weights"
)

// The first release that could wrote this for the tiny model, and every later one must read it.
var storedAdapter = filepath.Join(repository, "testdata", "stored", "format1-lora.safetensors")

// briefly speaks on the tiny model.
func briefly(more ...string) []string {
	return asUpstream(append([]string{"--steps", "2", "--offline"}, more...)...)
}

func spokenMel(t *testing.T, args ...string) []float32 {
	t.Helper()
	path := filepath.Join(t.TempDir(), "mel.npy")
	succeed(t, append(args, "-o", "-", "--save-mel", path)...)
	mel, _, err := npy.Load(path)
	check(t, err)
	return mel
}

func relativeDistance(got, want []float32) float64 {
	var difference, size float64
	for i, value := range want {
		difference, size = difference+math.Pow(float64(got[i]-value), 2), size+math.Pow(float64(value), 2)
	}
	return math.Sqrt(difference / size)
}

// mergedByTheManual returns the flags for a checkpoint that has gained alpha/rank · B · A.
func mergedByTheManual(t *testing.T) []string {
	const alpha = 4 // and the rank is 1
	adapter, err := weights.Open(storedAdapter)
	check(t, err)
	defer func() { check(t, adapter.Close()) }()
	pairs := adapter.Under("")
	checkpoint := rewrite(t, tinyCheckpoint, func(name string, values []float32) map[string][]float32 {
		layer := strings.TrimSuffix(strings.TrimPrefix(name, "ema_model.transformer."), ".weight")
		if pairs[layer+".lora_A.weight"] != nil {
			a, err := pairs[layer+".lora_A.weight"].Values()
			check(t, err)
			b, err := pairs[layer+".lora_B.weight"].Values()
			check(t, err)
			for i := range values {
				values[i] += alpha * b[i/len(a)] * a[i%len(a)]
			}
		}
		return map[string][]float32{name: values}
	})
	return standingAlone(checkpoint)
}

func standingAlone(checkpoint string) []string {
	return []string{"--model", checkpoint, "--vocab", tinyVocabulary, "--vocoder", tinyVocoder, "--variant", "v1"}
}

func TestTheStoredAdapterIsAppliedAsDocumented(t *testing.T) {
	want := spokenMel(t, briefly(append(mergedByTheManual(t), "--precision", "f32")...)...)
	with := relativeDistance(spokenMel(t, briefly("--precision", "f32", "--lora", storedAdapter)...), want)
	without := relativeDistance(spokenMel(t, briefly("--precision", "f32")...), want)
	if !(with < 1e-5 && without > 1e-2) {
		t.Errorf("the mel is off by %.1e with the adapter, and by %.1e without", with, without)
	}
}

func TestConversionMergesAnAdapter(t *testing.T) {
	merged := filepath.Join(t.TempDir(), "merged.safetensors")
	r := succeed(t, converting("--model", tinyModel, "--lora", storedAdapter, "-o", merged)...)
	if strings.Contains(r.stderr, "other weights") {
		t.Errorf("the adapter's own base is not known: %s", r.stderr)
	}
	if off := relativeDistance(spokenMel(t, briefly(standingAlone(merged)...)...), spokenMel(t, briefly("--lora", storedAdapter)...)); off != 0 {
		t.Errorf("the merged file differs by %.1e", off)
	}
	twice := succeed(t, briefly(append(standingAlone(merged), "--lora", storedAdapter, "-o", "-")...)...)
	wantParts(t, twice.stderr, "trained on other weights")
}

func TestAnAdapterMayLieInItsModelsFolderAndKnowsItsVocabulary(t *testing.T) {
	model := filepath.Join(t.TempDir(), "model")
	if err := os.CopyFS(model, os.DirFS(tinyModel)); err != nil {
		t.Fatal(err)
	}
	adapter := writeFile(t, filepath.Join(model, "lora.safetensors"), readFile(t, storedAdapter))
	speak := briefly("--model", model, "--lora", adapter, "-o", "-")
	if r := succeed(t, speak...); strings.Contains(r.stderr, "another vocabulary") {
		t.Errorf("it said %q", r.stderr)
	}
	vocabulary := filepath.Join(model, "vocab.txt")
	writeFile(t, vocabulary, []byte(strings.Replace(string(readFile(t, vocabulary)), "a\nb\n", "b\na\n", 1)))
	wantParts(t, succeed(t, speak...).stderr, "another vocabulary")
}

func TestAnAdapterOnAQuantisedFileStaysWide(t *testing.T) {
	quantised := filepath.Join(t.TempDir(), "int8.safetensors")
	succeed(t, converting("--model", tinyModel, "--precision", "int8", "--max-error", "1", "-o", quantised)...)
	adapted := append(standingAlone(quantised), "--lora", storedAdapter)
	if r := succeed(t, briefly(append(adapted, "-o", "-")...)...); !strings.Contains(r.stderr, "run as f16") || strings.Contains(r.stderr, "other weights") {
		t.Errorf("it said %q", r.stderr)
	}
	want := spokenMel(t, briefly("--lora", storedAdapter)...)
	with, without := relativeDistance(spokenMel(t, briefly(adapted...)...), want), relativeDistance(spokenMel(t, briefly(standingAlone(quantised)...)...), want)
	if !(with < without/2) {
		t.Errorf("the mel is off by %.1e with the adapter, and by %.1e without", with, without)
	}
}

func TestUnfitAdaptersAreRefused(t *testing.T) {
	enterFolder(t)
	good := readFile(t, storedAdapter)
	copied := writeFile(t, filepath.Join(t.TempDir(), "a.safetensors"), good)
	for _, c := range []struct {
		status int
		want   string
		args   []string
	}{
		{1, "cannot read the adapter gone.safetensors", briefly("--lora", "gone.safetensors")},
		{1, "is not a LoRA adapter", briefly("--lora", tinyCheckpoint)},
		{1, `of the kind "f5-lora"`, briefly(standingAlone(storedAdapter)...)},
		{1, "is for a DiT of 2 blocks, 128 wide", saying("--model", digitsModel, "--lora", storedAdapter)},
		{1, "is for a DiT", []string{"edit", digitsClip, "--span", "0.5-1", "--text", "One.", "--model", digitsModel, "--lora", storedAdapter}},
		{1, "is for a DiT", []string{"serve", "--listen", "127.0.0.1:0", "--model", digitsModel, "--lora", storedAdapter}},
		{2, "--lora is for cloned voices", onPreset("--lora", storedAdapter)},
		{2, copied, []string{"convert", "--model", tinyModel, "--lora", copied, "-o", copied}},
	} {
		execute(t.Context(), "", c.args...).wantFailure(t, c.status, c.want)
	}
	if wantFolderUntouched(t); !bytes.Equal(readFile(t, copied), good) {
		t.Error("the adapter was overwritten")
	}
}
