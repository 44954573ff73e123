package syrinx

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

const storedAdapter = storedModels + "/format1-lora.safetensors"

func TestAnAdapterChangesTheSpeechAndTheFingerprint(t *testing.T) {
	content, err := os.ReadFile(storedAdapter)
	check(t, err)
	weaker := filepath.Join(t.TempDir(), "weaker.safetensors")
	check(t, os.WriteFile(weaker, bytes.Replace(content, []byte(`alpha\":4`), []byte(`alpha\":2`), 1), 0o666))
	moved := copyFile(t, storedAdapter, filepath.Join(t.TempDir(), "moved.safetensors"))

	var digests []string
	var mels [][]float32
	for _, adapter := range []string{storedAdapter, moved, weaker, ""} {
		o := Options{Model: tinyModel, LoRA: adapter, Device: "cpu", Notify: func(line string) { t.Error(line) }}
		digest, err := Fingerprint(t.Context(), o)
		check(t, err)
		r := Request{Text: "Go.", Voice: loadVoice(t, shortClip, shortTranscript), Compat: true, Steps: 1, Seed: new(uint64(1))}
		digests, mels = append(digests, digest), append(mels, speak(t, openEngine(t, o), r).Mel)
	}
	for i := 1; i < len(mels); i++ {
		if same := i == 1; (digests[i] == digests[0]) != same || slices.Equal(mels[i], mels[0]) != same {
			t.Errorf("case %d: the fingerprints are %.8s and %.8s; they and the speech should be the same: %t", i, digests[0], digests[i], same)
		}
	}
}

func TestAMissingAdapterIsFoundOutBeforeAnyDownload(t *testing.T) {
	t.Setenv("HF_HUB_CACHE", t.TempDir())
	_, err := Open(t.Context(), Options{LoRA: "gone.safetensors", Device: "cpu", Offline: true})
	wantError(t, err, "cannot read the adapter gone.safetensors")
}
