package main

import (
	"bytes"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/syrinx/syrinx/internal/adapt"
)

// training returns the command for a few steps on one clip, in a new working folder.
func training(t *testing.T) func(more ...string) []string {
	t.Chdir(t.TempDir())
	writeFile(t, "metadata.csv", []byte(shortClip+"|Zero six.\n"))
	return func(more ...string) []string {
		return append([]string{"train", "metadata.csv", "--device", "cpu", "--offline", "--steps", "2", "--warmup", "0", "--held-out", "0"}, more...)
	}
}

func TestWhatIsTrainedSpeaks(t *testing.T) {
	base := spokenMel(t, briefly()...)
	for name, c := range map[string]struct{ train, speak []string }{
		"an adapter":   {[]string{"--model", tinyModel, "--rank", "2"}, []string{"--lora", "lora.safetensors"}},
		"every weight": {[]string{"--model", tinyModel, "--full"}, []string{"--model", "trained"}},
		"a new model": {
			[]string{"--full", "--config", filepath.Join(tinyModel, "model.yaml"), "--vocab", tinyVocabulary},
			[]string{"--model", "trained", "--vocoder", tinyVocoder},
		},
	} {
		t.Run(name, func(t *testing.T) {
			result := decodeJSON[adapt.Result](t, succeed(t, training(t)(append(c.train, "--json")...)...))
			if _, err := png.Decode(bytes.NewReader(readFile(t, result.Picture))); err != nil || result.Clips != 1 || len(result.Losses.Training) != 2 {
				t.Errorf("got %+v, and for the picture %v", result, err)
			}
			if slices.Equal(spokenMel(t, briefly(c.speak...)...), base) {
				t.Error("it speaks as the base model does")
			}
		})
	}
}

func TestTrainingAgainSparesWhatItDidNotWrite(t *testing.T) {
	for _, c := range []struct {
		flag, file, want string
		content          []byte
	}{
		{"--full", "trained/model.yaml", "not as training writes it", []byte("# mine")},
		{"--full", "trained/vocab.txt", "not as training writes it", []byte(" \n")},
		{"--full", "trained/model.safetensors", "not from the run", readFile(t, tinyCheckpoint)},
		{"--rank=1", "lora.safetensors", "not from the run", readFile(t, storedAdapter)},
	} {
		command := training(t)
		succeed(t, command("--model", tinyModel, c.flag)...)
		again := command("--model", tinyModel, c.flag, "--steps", "3")
		own := readFile(t, c.file)
		writeFile(t, c.file, c.content)
		execute(t.Context(), "", again...).wantFailure(t, 2, c.want)
		if !bytes.Equal(readFile(t, c.file), c.content) {
			t.Errorf("%s was replaced", c.file)
		}
		writeFile(t, c.file, own)
		wantParts(t, succeed(t, again...).stderr, "resuming after step 2")
	}
}

func TestAnAdapterKnowsItsVariant(t *testing.T) {
	succeed(t, training(t)("--model", tinyModel, "--rank", "1", "--variant", "v0")...)
	bare := writeFile(t, filepath.Join(t.TempDir(), "bare.safetensors"), readFile(t, tinyCheckpoint))
	speak := func(more ...string) []string {
		return briefly(append(more, "--model", bare, "--vocab", tinyVocabulary, "--vocoder", tinyVocoder, "--lora", "lora.safetensors")...)
	}
	if !slices.Equal(spokenMel(t, speak()...), spokenMel(t, speak("--variant", "v0")...)) {
		t.Error("a checkpoint of no known variant does not take the adapter's")
	}
	wantParts(t, succeed(t, speak("--variant", "v1", "-o", "-")...).stderr, "trained on a model run as v0, and this one runs as v1")
}

func TestTrainingRefusesWrongUsage(t *testing.T) {
	command := training(t)
	for want, flags := range map[string][]string{
		"--rank": {"--rank", "0"}, "--lora": {"--lora", storedAdapter}, "f32 or f16": {"--precision", "int8"}, ".safetensors": {"-o", "anna"},
	} {
		execute(t.Context(), "", command(append(flags, "--model", tinyModel)...)...).wantFailure(t, 2, want)
	}
	if left, _ := os.ReadDir("."); len(left) != 1 {
		t.Errorf("the folder holds %v", left)
	}
}
