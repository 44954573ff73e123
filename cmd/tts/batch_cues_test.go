package main

import (
	"bytes"
	"fmt"
	"slices"
	"testing"

	"github.com/syrinx/syrinx/internal/audio"
)

// Until Whisper has heard a clip, a plan assumes an average pace, by which a quick speaker's cue may seem too short.
func TestBatchFitsCuesByTheClipsOwnPace(t *testing.T) {
	enterBatch(t)
	t.Setenv("SYRINX_CACHE", t.TempDir())
	const words = "One two three four five six."
	clip := decodeAudio(t, readFile(t, digitsClip))
	var quick bytes.Buffer
	check(t, audio.EncodeWAV(&quick, clip.MonoAt(clip.Rate()), clip.Rate()*5/2, audio.Tags{}))
	flags := []string{"--ref", writeFile(t, "quick.wav", quick.Bytes()), "--whisper", tinyWhisper, "--model", digitsModel, "--steps", "1", "--cfg", "0", "--seed", "1", "--format", "pcm"}
	succeed(t, slices.Concat(flags, []string{"--text", words, "--device", "cpu", "-o", "usual.pcm"})...)
	usual := readFile(t, "usual.pcm")

	cue := fmt.Sprintf("00:00:00,000 --> 00:00:%06.3f", float64(len(usual))/2/24000+0.02)
	wantCounts(t, batchCounts{Spoken: 1}, batching(writeList(t, "a.srt", cue, words), flags...)...)
	if !bytes.HasPrefix(readFile(t, "out/0001.pcm"), usual) {
		t.Error("speech that fits its cue was stretched")
	}
}
