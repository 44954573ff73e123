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
