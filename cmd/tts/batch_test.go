package main

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/syrinx/syrinx/internal/batch"
	"github.com/syrinx/syrinx/internal/codec"
)

func TestBatchItemsEqualTheirSoloRuns(t *testing.T) {
	enterBatch(t)
	check(t, os.Mkdir("lists", 0o777))
	writeFile(t, "lists/near.wav", readFile(t, digitsClip))
	writeFile(t, "lists/near.txt", []byte(digitsTranscript))
	writeList(t, "lexicon.txt", "river = stream")
	succeed(t, "voices", "add", "anna", "--ref", digitsClip)
	list := writeList(t, "lists/a.csv", "id;text;ref;voice;speed;seed",
		"短い;Two.;near.wav", "preset;A quiet river.;;;1,5;9", "long;Eight, one, five, three, nine.;near.wav;;;3", "mixed;Go. [anna] Six.", "saved;Four.;;anna")
	cloning := []string{"--model", digitsModel, "--steps", "1", "--cfg", "0", "--lexicon", "lexicon.txt"}
	r := wantCounts(t, batchCounts{Spoken: 5}, batching(list, cloning...)...)
	wantParts(t, r.stderr, "speaking 5 of 5 items on CPU", "1/5 ", " left", "5/5 ")
	entries := batchManifest(t, 5)
	for id, flags := range map[string][]string{"短い": {"--ref", digitsClip}, "long": {"--ref", digitsClip}, "saved": {"--voice", "anna"}, "mixed": {"--voice", tinyPreset}} {
		e := entries[id]
		wantSoloRun(t, id+".wav", slices.Concat(cloning, flags, []string{"--text", e.Text, "--seed", fmt.Sprint(e.Seed)})...)
	}
	wantSoloRun(t, "preset.wav", "--voice", tinyPreset, "--text", "A quiet river.", "--speed", "1.5", "--seed", "9", "--lexicon", "lexicon.txt")
	if e := entries["long"]; e.Seed != 3 || e.Status != batch.Done || e.Duration != batchSeconds(t, e.File) {
		t.Errorf("got %+v", e)
	}
}

func batchSeconds(t *testing.T, file string) float64 {
	t.Helper()
	clip, err := codec.Decode(t.Context(), bytes.NewReader(readFile(t, "out/"+file)))
	check(t, err)
	return clip.Seconds()
}

func TestBatchStreamsALongChapter(t *testing.T) {
	enterBatch(t)
	check(t, os.Mkdir("book", 0o777))
	chapter := writeList(t, "book/10 End.md", "# The end", "", "It was a long day. [pause 60s] The river was quiet.")
	writeList(t, "book/9 Start.txt", "A start.")
	flags := []string{"--sample-rate", "8000", "--seed", "4"}
	wantCounts(t, batchCounts{Spoken: 2}, batching("book", append(flags, "--format", "flac")...)...)
	wantSoloRun(t, "10 End.flac", append(flags, "--voice", tinyPreset, "--text-file", chapter)...)
	if !bytes.HasPrefix(readFile(t, "out/manifest.jsonl"), []byte(`{"version":1,"id":"9 Start","status":"done","file":"9 Start.flac"`)) {
		t.Errorf("got %s", readFile(t, "out/manifest.jsonl"))
	}
}

func TestBatchFitsEachCueToItsTime(t *testing.T) {
	const words = "One two three four five six."
	for name, voice := range map[string][]string{"preset": {"--voice", tinyPreset}, "clone": {"--ref", digitsClip, "--model", digitsModel, "--steps", "1", "--cfg", "0"}} {
		t.Run(name, func(t *testing.T) {
			enterBatch(t)
			voice = append(voice, "--seed", "1")
			succeed(t, append([]string{"--text", words, "--device", "cpu", "--format", "pcm", "-o", "usual.pcm"}, voice...)...)
			wantCounts(t, batchCounts{Spoken: 1}, batching(writeList(t, "a.txt", words), voice...)...)
			usual := batchSeconds(t, "0001.wav")
			slots := []float64{usual + 1, 0.8 * usual, 0.02}
			var cues []string
			for i, slot := range slots {
				cues = append(cues, fmt.Sprintf("%d\n00:0%d:00,000 --> 00:0%d:%06.3f\n%s\n", i+1, i, i, slot, words))
			}
			r := wantCounts(t, batchCounts{Spoken: 2, Failed: 1}, batching(writeList(t, "a.srt", cues...), append(voice, "--format", "pcm")...)...)
			wantParts(t, r.stderr, "a.srt, line 10 (id 0003)", "lengthen the cue")
			for i, slot := range slots[:2] {
				e := batchManifest(t, 3)[fmt.Sprintf("000%d", i+1)]
				if seconds := float64(len(readFile(t, "out/"+e.File))) / 2 / float64(e.SampleRate); math.Abs(seconds-slot) > 0.001 || *e.Start != float64(60*i) {
					t.Errorf("got %g s for a cue of %g s: %+v", seconds, slot, e)
				}
			}
			speech := readFile(t, "usual.pcm")
			if rest, same := bytes.CutPrefix(readFile(t, "out/0001.pcm"), speech); !same || len(bytes.Trim(rest, "\x00")) > 0 {
				t.Error("a long cue is not the usual speech and then silence")
			}
			if bytes.HasPrefix(speech, readFile(t, "out/0002.pcm")) {
				t.Error("a short cue was cut off, not spoken faster")
			}
		})
	}
}

func TestBatchGoesOnPastBadItems(t *testing.T) {
	enterBatch(t)
	writeFile(t, "broken.onnx", []byte("no network"))
	writeFile(t, "broken.onnx.json", readFile(t, tinyPreset+".json"))
	list := writeList(t, "a.csv", "id,text,ref,voice", "clip,One.,gone.wav", "marks,?!", "name,One.,,nobody", "late,One.,,broken.onnx", "good,One.")
	r := wantCounts(t, batchCounts{Spoken: 1, Failed: 4}, batching(list)...)
	wantParts(t, r.stderr, "a.csv, line 2 (id clip): cannot use the clip gone.wav", "line 3", "line 4", "line 5", "tts: 4 of 5 items failed")
	for id, e := range batchManifest(t, 5) {
		if failed := id != "good"; (e.Status == batch.Failed) != failed || (e.Error != "") != failed || (batchFiles(t)["out/"+e.File] == nil) != failed {
			t.Errorf("got %+v", e)
		}
	}
	writeFile(t, "broken.onnx", readFile(t, tinyPreset))
	wantCounts(t, batchCounts{Spoken: 1, Kept: 1, Failed: 3}, batching(list)...)
}

func TestBatchRefusesBeforeAnyWork(t *testing.T) {
	enterBatch(t)
	list := writeList(t, "a.txt", "One.")
	for _, c := range []struct {
		status int
		want   string
		args   []string
	}{
		{1, "a.csv, line 3", batching(writeList(t, "a.csv", "id,text", "a,One.", "../a,Two."))},
		{1, "cannot read gone.csv", batching("gone.csv")},
		{1, "gone.wav", batching(list, "--ref", "gone.wav")},
		{1, "lexicon", batching(list, "--lexicon", list)},
		{2, "speed must be", batching(list, "--speed", "9")},
		{2, "steps", batching(list, "--ref", digitsClip, "--steps", "999")},
		{2, "--format", batching(list, "--format", "aiff")},
		{2, "--jobs-format", batching(list, "--jobs-format", "xml")},
		{2, "each once", batching(list, "--device", "gpu,gpu:0")},
		{2, "the device must be", batching(list, "--device", "cpu,tpu")},
		{2, "is a file", batching(list, "-o", list)},
		{2, "--duration", batching(writeList(t, "a.srt", "00:00:01,000 --> 00:00:02,000", "One."), "--duration", "1")},
		{2, "--listen", batching(list, "--no-speak")},
	} {
		execute(t.Context(), "", c.args...).wantFailure(t, c.status, c.want)
		if _, err := os.Stat("out"); err == nil {
			t.Fatalf("%q made the folder", c.args)
		}
	}
	r := execute(t.Context(), "{}\n{\"text\":\"a\"}\n{", batching("-", "--jobs-format", "jsonl")...)
	wantParts(t, r.stderr, "standard input, line 1", "standard input, line 3", "2 faults")
}

func TestBatchTakesTheDefaultPresetOnlyWithNoCloningFlag(t *testing.T) {
	startHub(t)
	t.Chdir(t.TempDir())
	args := []string{"batch", writeList(t, "a.txt", "One."), "-o", "out", "--device", "cpu", "--json"}
	wantCounts(t, batchCounts{Pending: 1}, append(args, "--dry-run")...)
	wantCounts(t, batchCounts{Spoken: 1}, args...)
	wantCounts(t, batchCounts{Kept: 1}, append(args, "--dry-run")...)
	execute(t.Context(), "", append(args, "--model", digitsModel)...).wantFailure(t, 2, "--model is for cloned voices")
}

func TestBatchSparesWhatIsNotItsOwn(t *testing.T) {
	enterBatch(t)
	check(t, os.Mkdir("out", 0o777))
	clip := writeFile(t, "out/me.wav", readFile(t, digitsClip))
	list := writeList(t, "a.csv", "id,text,ref,ref_text", "me,One.,", "b,Two.,./out/../out/me.wav,"+digitsTranscript)
	execute(t.Context(), "", batching(list, "--model", digitsModel)...).wantFailure(t, 2, "line 2", "overwrite an input")

	theirs := writeList(t, "out/manifest.jsonl", `{"id":"a","text":"One."}`)
	execute(t.Context(), "", batching(theirs)...).wantFailure(t, 2, "manifest would overwrite")
	execute(t.Context(), "", batching(writeList(t, "a.txt", "One."))...).wantFailure(t, 1, "did not write it")
	wantParts(t, string(readFile(t, theirs)), `{"id":"a","text":"One."}`)

	check(t, os.Remove(theirs))
	if os.Symlink("me.wav", "out/0001.wav") == nil {
		wantCounts(t, batchCounts{Spoken: 1}, batching("a.txt")...)
	}
	if !bytes.Equal(readFile(t, clip), readFile(t, digitsClip)) {
		t.Error("the clip was overwritten")
	}
}
