package adapt

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/syrinx/syrinx/f5"
	"github.com/syrinx/syrinx/internal/catalog"
	"github.com/syrinx/syrinx/vocoder"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func put(t *testing.T, path, content string) string {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o777))
	must(t, os.WriteFile(path, []byte(content), 0o666))
	return path
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got the error %v, want one with %q", err, part)
		}
	}
}

func TestEveryFormOfMetadataIsRead(t *testing.T) {
	folder := t.TempDir()
	path := put(t, filepath.Join(folder, "wavs", "one.wav"), "")
	for _, c := range [][2]string{
		{"audio_file|text\n" + path + "|One, two.\n", "One, two."},
		{"\ufeffaudio_file|text\r\nwavs/one.wav | One. \r\n\r\n", "One."},
		{"one|One 2.|One two.", "One 2."},
		{"one.wav|One.", "One."},
		{`wavs\one.wav|One.`, "One."},
		{`one|"One | ""two""."`, `One | "two".`},
		{`one|"One," he said.`, `"One," he said.`},
		{"My clips\nText,Audio File\n\"One, two.\",one\n,\n", "One, two."},
	} {
		put(t, filepath.Join(folder, metadataName), c[0])
		clips, err := list(folder)
		if err != nil || len(clips) != 1 || clips[0].path != path || clips[0].transcript != c[1] {
			t.Errorf("%q gave %+v and %v, want %q", c[0], clips, err, c[1])
		}
	}
}

var badMetadata = map[string]string{
	"":                                "is empty",
	"audio_file|text\n":               "is empty",
	"one|One.\ntwo\n":                 "line 2",
	"one|One.\n|Two.\n":               "line 2",
	"one| ... \n":                     "has no text",
	"audio_file,text\none,One, two\n": "more columns",
}

func TestBadMetadataIsRefused(t *testing.T) {
	for content, want := range badMetadata {
		_, err := parseMetadata(content)
		wantError(t, err, want)
	}
	_, err := list(put(t, filepath.Join(t.TempDir(), "list.csv"), "gone|Words."))
	wantError(t, err, "line 1", `no clip "gone"`)
}

func FuzzMetadata(f *testing.F) {
	for content := range badMetadata {
		f.Add(content)
	}
	f.Add("audio_file;text\n\"a\";\"b\"\"\"\n")
	f.Fuzz(func(t *testing.T, content string) {
		rows, err := parseMetadata(content)
		if err == nil && (len(rows) == 0 || slices.ContainsFunc(rows, func(r row) bool { return r.file == "" || r.words == "" })) {
			t.Errorf("accepted %+v", rows)
		}
	})
}

func clipsOfManyLengths(count int) (clips []*clip) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range count {
		clips = append(clips, &clip{path: fmt.Sprint(i), checksum: fmt.Sprint(random.Uint64()), mel: make([]float32, (30+random.IntN(300))*vocoder.Bands)})
	}
	return clips
}

func TestTheSplitIsStable(t *testing.T) {
	clips := clipsOfManyLengths(60)
	before := newPlan(clips[:50], 0.1, 500)
	slices.Reverse(clips[:50])
	if again := newPlan(clips[:50], 0.1, 500); len(before.heldOut) != 5 || again.digest() != before.digest() {
		t.Errorf("the order changed %s into %s", before.digest(), again.digest())
	}
	after := newPlan(clips[:51], 0.1, 500)
	for _, c := range before.heldOut {
		if !slices.Contains(after.heldOut, c) {
			t.Errorf("one more clip moved clip %s into training", c.path)
		}
	}
}

func TestAnEpochHasEachTrainingClipOnceWithinTheBudget(t *testing.T) {
	const budget = 700
	p := newPlan(clipsOfManyLengths(60), 0.1, budget)
	var epochs [2][]*clip
	for step := range 2 * len(p.batches) {
		batch := p.batchAt(step, 1)
		if framesOf(batch) > budget || len(batch) > p.room*p.passes || p.room*p.longest > budget {
			t.Errorf("%d clips of %d frames are in %d passes of %d", len(batch), framesOf(batch), p.passes, p.room)
		}
		epochs[step/len(p.batches)] = append(epochs[step/len(p.batches)], batch...)
	}
	for _, epoch := range epochs {
		if len(epoch) != 54 || slices.ContainsFunc(p.training, func(c *clip) bool { return !slices.Contains(epoch, c) }) {
			t.Errorf("an epoch has %d clips, and not each once", len(epoch))
		}
	}
	if slices.Equal(epochs[0], epochs[1]) {
		t.Error("two epochs have the same order")
	}
}

func TestConfigurations(t *testing.T) {
	want := f5.Architecture{UNet: true, Width: 64, Depth: 4, Heads: 2, HeadSize: 32, FeedForward: 256, TextWidth: 100, Bands: 100, Tokens: 1}
	a, v, err := readConfig("../../testdata/backbones/E2TTS_Small/model.yaml")
	if must(t, err); a != want || v != (catalog.Variant{UnmaskedText: true, RotaryHeads: 1}) {
		t.Errorf("got %+v and %+v", a, v)
	}
	var written bytes.Buffer
	must(t, writeConfig(&written, a, v))
	if again, variant, err := parseConfig(written.String()); again != a || variant != v {
		t.Errorf("%s was read as %+v and %+v: %v", &written, again, variant, err)
	}
	for arch, want := range map[string]string{
		"depth: 2": "no model.arch.dim", "dim: 100": "multiple of 64", "dim: wide": "not valid", "dim: 64, qk_norm: rms_norm": "qk_norm",
		"dim: 64, pe_attn_head: 2": "as in v0", "dim: 4096, depth: 64": "billion", "dim: 64, ff_mult: .nan": "ff_mult",
	} {
		_, _, err := readConfig(put(t, filepath.Join(t.TempDir(), "model.yaml"), "model: {arch: {"+arch+"}}"))
		wantError(t, err, want)
	}
}

func FuzzConfig(f *testing.F) {
	f.Add("model: {backbone: UNetT, arch: {dim: 64, depth: 2, ff_mult: 1.5}}")
	f.Fuzz(func(t *testing.T, content string) {
		if a, _, err := parseConfig(content); err == nil {
			_, err = f5.Untrained(a, f5.Config{}, 0)
			must(t, err)
		}
	})
}
