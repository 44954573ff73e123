package syrinx

import (
	"bytes"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

func TestFingerprintFollowsContentAndNotPlace(t *testing.T) {
	startHub(t)
	of := func(o Options) string {
		digest, err := Fingerprint(t.Context(), o)
		check(t, err)
		return digest
	}
	want := of(Options{Model: tinyModel, Variant: "v1"})
	if of(Options{}) != want || of(Options{Model: tinyModel, Variant: "v1", Device: "gpu:9", Precision: "f16", Threads: 3}) != want {
		t.Error("the same files on the hub, or another device, gave another fingerprint")
	}
	tokens, err := os.ReadFile(tinyModel + "/vocab.txt")
	check(t, err)
	vocabulary := filepath.Join(t.TempDir(), "vocab.txt")
	check(t, os.WriteFile(vocabulary, bytes.Replace(tokens, []byte("a\nb\n"), []byte("b\na\n"), 1), 0o666))
	seen := map[string]bool{want: true}
	for _, o := range []Options{
		{Variant: "v0"}, {Precision: "f32"}, {Vocab: vocabulary}, {Vocoder: digitsModel + "/vocos"}, {Model: digitsModel}, storedOptions("format1-int8"), storedOptions("format1-int4"),
	} {
		digest := of(o)
		if seen[digest] {
			t.Errorf("%+v has the fingerprint of another", o)
		}
		seen[digest] = true
	}
}

func TestBlobIsKnownByItsName(t *testing.T) {
	startHub(t)
	parts, err := Options{}.locate()
	check(t, err)
	path, err := parts.Checkpoint(t.Context())
	check(t, err)
	if target, _ := os.Readlink(path); target == "" {
		t.Skip("this cache has no links")
	}
	check(t, os.Truncate(path, 0))
	sums, err := checksums(t.Context(), path, tinyModel+"/model.safetensors")
	if check(t, err); sums[0] != sums[1] {
		t.Error("the blob was read")
	}
}

func fingerprint(t *testing.T, v *Voice) string {
	t.Helper()
	digest, err := v.Fingerprint(t.Context(), Options{})
	check(t, err)
	return digest
}

func TestVoiceFingerprintFollowsContentAndNotName(t *testing.T) {
	clone, preset := loadVoice(t, digitsClip, digitsTranscript), presetVoice(t)
	moved := loadVoice(t, copyFile(t, digitsClip, filepath.Join(t.TempDir(), "other.wav")), digitsTranscript)
	if fingerprint(t, moved) != fingerprint(t, clone) || fingerprint(t, copyOfPreset(t)) != fingerprint(t, preset) {
		t.Error("a copy has another fingerprint")
	}
	voices := []*Voice{clone, clone.WithSpeed(2), loadVoice(t, digitsClip, "Other words."), loadVoice(t, longClip, digitsTranscript), preset, preset.WithSpeed(2)}
	for _, speaker := range []string{"0", "1"} {
		voice, err := OpenVoice(t.Context(), "piper/testdata/tiny-speakers.onnx", VoiceOptions{Speaker: speaker})
		check(t, err)
		voices = append(voices, voice)
	}
	seen := map[string]bool{}
	for _, v := range voices {
		seen[fingerprint(t, v)] = true
	}
	if len(seen) != len(voices) {
		t.Errorf("%d voices have %d fingerprints", len(voices), len(seen))
	}
}

func TestVoiceSpeaksTheSameFromItsBytes(t *testing.T) {
	engine, heard := openListener(t), toneVoice(t, tones(toneText(1)), "")
	before := fingerprint(t, heard)
	_, err := heard.MarshalBinary()
	wantError(t, err, "PrepareVoice")
	_, err = presetVoice(t).MarshalBinary()
	wantError(t, err, "only a cloned voice")
	check(t, engine.Preload(t.Context(), heard))
	if engine.hear = nil; fingerprint(t, heard) != before {
		t.Error("transcribing changed the fingerprint")
	}
	cori := loadVoice(t, digitsClip, digitsTranscript).WithSpeed(1.5)
	for _, r := range seeded(Request{Voice: heard}, Request{Voice: cori}, Request{Voice: cori, Compat: true}, Request{Voice: loadVoice(t, shortClip, shortTranscript), Compat: true}) {
		r.Text, r.Steps = "A quiet river.", 1
		original, want := r.Voice, speak(t, engine, r)
		data, err := original.MarshalBinary()
		check(t, err)
		r.Voice = new(Voice)
		check(t, r.Voice.UnmarshalBinary(data))
		if !reflect.DeepEqual(speak(t, engine, r), want) || fingerprint(t, r.Voice) != fingerprint(t, original) {
			t.Errorf("the copy of %q differs", original.Name())
		}
	}
}

// The first release that could wrote this, and every later one must read it.
const storedVoice = storedModels + "/voice-1.json"

func TestStoredAndDamagedVoiceBytes(t *testing.T) {
	data, err := os.ReadFile(storedVoice)
	check(t, err)
	var v Voice
	check(t, v.UnmarshalBinary(data))
	for _, compat := range []bool{false, true} {
		speak(t, openTiny(t), Request{Text: "Go.", Voice: &v, Steps: 1, Compat: compat})
	}
	for spoilt, want := range map[string]string{
		strings.Replace(string(data), `"version":1`, `"version":2`, 1): "upgrade Syrinx",
		strings.Replace(string(data), `"gain":`, `"gain":-`, 1):        "damaged",
		string(data[:999]):                    "damaged",
		strings.Repeat(" ", maxPackedBytes+1): "limit of 8 MiB",
	} {
		wantError(t, v.UnmarshalBinary([]byte(spoilt)), want)
	}
}

func FuzzVoiceBytes(f *testing.F) {
	data, err := os.ReadFile(storedVoice)
	check(f, err)
	f.Add(data)
	f.Add([]byte(`{"version":1,"samples":"AAAAAA==","gain":1,"seconds":1,"compat_words":{"transcript":"a"}}`))
	f.Add([]byte(`{"version":1,"samples":"AAAAAA==","gain":1,"seconds":1}`))
	f.Fuzz(func(_ *testing.T, data []byte) {
		var v Voice
		if v.UnmarshalBinary(data) == nil {
			_, _ = Request{Text: "Go.", Voice: &v}.Plan()
			_, _ = Request{Text: "Go.", Voice: &v, Compat: true}.Plan()
		}
	})
}
