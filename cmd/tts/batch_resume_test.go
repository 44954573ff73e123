package main

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"github.com/syrinx/syrinx/internal/batch"
)

func TestBatchRedoesOnlyWhatIsMissingOrChanged(t *testing.T) {
	enterBatch(t)
	list := writeList(t, "a.csv", "id,text", "a,One.", "b,Two.", "c,Three.", "d,Four.")
	wantParts(t, wantCounts(t, batchCounts{Pending: 4}, batching(list, "--dry-run")...).stdout, `"file":"d.wav"`)
	if _, err := os.Stat("out"); err == nil {
		t.Error("a dry run made the folder")
	}
	wantCounts(t, batchCounts{Spoken: 4}, batching(list)...)
	files, manifest, second := batchFiles(t), readFile(t, "out/manifest.jsonl"), readFile(t, "out/b.wav")
	wantCounts(t, batchCounts{Kept: 4}, batching(list)...)
	wantFilesKept(t, files)

	check(t, os.Remove("out/a.wav"))
	damaged := bytes.Clone(second)
	damaged[len(damaged)/2]++
	writeFile(t, "out/b.wav", damaged)
	wantCounts(t, batchCounts{Spoken: 2, Kept: 2}, batching(list)...)
	if !bytes.Equal(readFile(t, "out/b.wav"), second) || !bytes.Equal(readFile(t, "out/manifest.jsonl"), manifest) {
		t.Error("the seeds were not kept")
	}

	writeFile(t, "out/manifest.jsonl", manifest[:len(manifest)/3])
	wantCounts(t, batchCounts{Kept: 4}, batching(list)...)
	check(t, os.RemoveAll("out/.syrinx"))
	wantCounts(t, batchCounts{Kept: 4}, batching(list)...)

	r := wantCounts(t, batchCounts{Spoken: 1, Kept: 1}, batching(writeList(t, "part.csv", "id,text", "a,One.", "b,Five."))...)
	wantParts(t, r.stderr, "left in place: 2")
	batchManifest(t, 2)
	wantCounts(t, batchCounts{Spoken: 1, Kept: 3}, batching(list)...)

	for _, flags := range [][]string{{"--seed", "5"}, {"--speed", "2"}, {"--sample-rate", "8000"}, {"--precision", "f32"}, {"--voice", tinySpeakers}, {"--format", "flac"}} {
		wantCounts(t, batchCounts{Pending: 4}, batching(list, append(flags, "--dry-run")...)...)
	}
	wantCounts(t, batchCounts{Kept: 4}, batching(list, "--steps", "3")...) // which means nothing to a preset
}

func TestBatchNoticesAnotherClipOrModel(t *testing.T) {
	enterBatch(t)
	clip := readFile(t, digitsClip)
	writeFile(t, "me.wav", clip)
	writeFile(t, "me.txt", []byte(digitsTranscript))
	list := writeList(t, "a.csv", "text,ref", "One.,me.wav", "Two.")
	args := batching(list, "--model", digitsModel, "--steps", "1", "--cfg", "0")
	wantCounts(t, batchCounts{Spoken: 2}, args...)
	wantChanged := func(more ...string) {
		t.Helper()
		wantCounts(t, batchCounts{Pending: 1, Kept: 1}, append(append(args, "--dry-run"), more...)...)
	}
	wantChanged("--model", tinyModel)
	wantChanged("--steps", "2")
	writeFile(t, "me.txt", []byte(strings.Replace(digitsTranscript, "six", "two", 1)))
	wantChanged()
	writeFile(t, "me.txt", []byte(digitsTranscript))
	clip[len(clip)/2]++
	writeFile(t, "me.wav", clip)
	wantChanged()

	// A clip that is away for one run costs nothing.
	files := batchFiles(t)
	check(t, os.Remove("me.wav"))
	wantCounts(t, batchCounts{Kept: 1, Failed: 1}, args...)
	writeList(t, list, "text,ref", "One.,"+digitsClip, "Two.")
	wantCounts(t, batchCounts{Kept: 2}, args...)
	wantFilesKept(t, files)
}

func TestBatchRenumbersLinesWithoutSpeakingThemAgain(t *testing.T) {
	enterBatch(t)
	wantCounts(t, batchCounts{Spoken: 3}, batching(writeList(t, "a.txt", "One.", "Two.", "Three."))...)
	before := map[string]batch.Entry{}
	for _, e := range batchManifest(t, 3) {
		before[e.Text] = e
	}
	third := readFile(t, "out/0003.wav")
	wantCounts(t, batchCounts{Spoken: 1, Kept: 3}, batching(writeList(t, "a.txt", "Zero.", "One.", "Two.", "Three."))...)
	wantCounts(t, batchCounts{Kept: 3}, batching(writeList(t, "a.txt", "Three.", "Two.", "One."))...)
	for _, e := range batchManifest(t, 3) {
		if old := before[e.Text]; e.SHA256 != old.SHA256 || e.Seed != old.Seed || e.Duration != old.Duration {
			t.Errorf("got %+v, which was %+v", e, old)
		}
	}
	if !bytes.Equal(readFile(t, "out/0001.wav"), third) {
		t.Error("the audio did not follow its line")
	}
}

func TestBatchLoadsNoAdapterForItsPresets(t *testing.T) {
	enterBatch(t)
	run := func(want batchCounts, words string) {
		list := writeList(t, "a.csv", "text,voice", "One.,", words+","+tinyPreset)
		wantCounts(t, want, batching(list, "--ref", digitsClip, "--model", tinyModel, "--lora", storedAdapter, "--steps", "1")...)
	}
	run(batchCounts{Spoken: 2}, "Two.")
	run(batchCounts{Spoken: 1, Kept: 1}, "Three.")
}
