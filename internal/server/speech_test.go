package server

import (
	"bytes"
	"context"
	"io"
	"math"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/syrinx/syrinx"
	"github.com/syrinx/syrinx/internal/audio"
	"github.com/syrinx/syrinx/internal/codec"
	"github.com/syrinx/syrinx/internal/hub/hubtest"
)

// direct returns what the engine says with no server in between.
func direct(t *testing.T, engine *syrinx.Engine, voice string, r syrinx.Request) *syrinx.Speech {
	t.Helper()
	var err error
	r.Voice, err = syrinx.OpenVoice(t.Context(), voice, syrinx.VoiceOptions{})
	check(t, err)
	r.SampleRate, r.QuickStart, r.Seed = 24000, true, new(uint64(1))
	speech, err := engine.Speak(t.Context(), r)
	check(t, err)
	return speech
}

func pcmOf(speech *syrinx.Speech) []byte { return audio.AppendPCM16(nil, speech.Samples) }

func TestEveryFormatHoldsTheEnginesSpeech(t *testing.T) {
	engine := openEngine(t, syrinx.Options{})
	s := start(t, engine, Options{Steps: 2})
	want := direct(t, engine, tinyPreset, syrinx.Request{Text: "A quiet river. It flows to the sea.", Speed: 1.25})
	lossless := decode(t, s.say(object{"response_format": "wav", "speed": 1.25}).ok()).Mono()
	for format, kind := range map[any]struct{ mediaType, mark string }{
		nil: {"audio/mpeg", "ID3"}, "mp3": {"audio/mpeg", "ID3"}, "opus": {"audio/ogg", "OggS"}, "aac": {"audio/aac", "ID3"},
		"flac": {"audio/flac", "fLaC"}, "WAV": {"audio/wav", "RIFF"}, "pcm": {"audio/pcm", ""},
	} {
		lossy := kind.mark == "ID3" || kind.mark == "OggS"
		if name, _ := format.(string); codec.Format(name).Check() != nil {
			continue
		}
		a := s.say(object{"response_format": format, "speed": 1.25, "instructions": "Cheerfully."})
		body := a.ok()
		if a.Header.Get("Content-Type") != kind.mediaType || !bytes.HasPrefix(body, []byte(kind.mark)) {
			t.Errorf("%v is %s, and starts %.8q", format, a.Header.Get("Content-Type"), body)
		}
		switch {
		case format == "pcm" || format == "WAV":
			if !bytes.HasSuffix(body, pcmOf(want)) || format == "pcm" && len(body) != 2*len(want.Samples) {
				t.Errorf("%v differs from the engine's samples", format)
			}
		case !bytes.Contains(body, []byte(audio.Synthetic.Comment)):
			t.Errorf("%v is not tagged as synthetic", format)
		case lossy:
			if seconds := decode(t, body).Seconds(); math.Abs(seconds-want.Seconds()) > 0.1 {
				t.Errorf("%v lasts %g s, want %g", format, seconds, want.Seconds())
			}
		case !slices.Equal(decode(t, body).Mono(), lossless):
			t.Errorf("%v differs from WAV", format)
		}
	}
}

func TestOneChunkHasItsLengthInItsHeader(t *testing.T) {
	engine := openEngine(t, syrinx.Options{})
	var want bytes.Buffer
	check(t, direct(t, engine, tinyPreset, syrinx.Request{Text: "Hello."}).WriteWAV(&want))
	if got := start(t, engine, Options{}).say(object{"input": "Hello.", "response_format": "wav"}).ok(); !bytes.Equal(got, want.Bytes()) {
		t.Errorf("the file starts %.60q, want %.60q", got, want.Bytes())
	}
}

func TestAClientMayAskForAFinishedFile(t *testing.T) {
	engine, spools := openEngine(t, syrinx.Options{}), t.TempDir()
	s := start(t, engine, Options{})
	t.Setenv("TMPDIR", spools)
	const input = "A quiet river. [pause 1s] It flows to the Река sea."
	voice, err := syrinx.OpenVoice(t.Context(), tinyPreset, syrinx.VoiceOptions{})
	check(t, err)
	speech, err := engine.Speak(t.Context(), syrinx.Request{Text: input, Voice: voice, SampleRate: sampleRate, Seed: new(uint64(1))})
	check(t, err)
	var want bytes.Buffer
	check(t, speech.WriteWAV(&want))
	a := s.say(object{"input": input, "response_format": "wav", "stream": false})
	if got := a.ok(); len(speech.Chunks) < 2 || !bytes.Equal(got, want.Bytes()) {
		t.Errorf("the file of %d chunks starts %.60q, want %.60q", len(speech.Chunks), got, want.Bytes())
	}
	wantParts(t, a.Header.Get(warningHeader), "left out")
	if left, _ := os.ReadDir(spools); len(left) > 0 {
		t.Errorf("it left %v", left)
	}
	s.say(object{"stream": false, "stream_format": "sse"}).refused(400, `"param":"stream"`)
}

func TestWordsThatAreLeftOutOfTheFirstChunkAreWarnedOf(t *testing.T) {
	a := start(t, openEngine(t, syrinx.Options{}), Options{}).say(object{"input": "Call Иван [nobody] today."})
	if warnings := a.Header.Values(warningHeader); len(warnings) != 2 || !strings.Contains(warnings[1], "left out") {
		t.Errorf("got %q", warnings)
	}
}

func TestDigitsCloneAnUploadedVoice(t *testing.T) {
	engine := openEngine(t, syrinx.Options{Model: digitsModel})
	s := start(t, engine, Options{Steps: 2})
	s.saveCori("cori")
	want := pcmOf(direct(t, engine, "cori", syrinx.Request{Text: "Four two.", Steps: 2}))
	if got := s.say(object{"input": "Four two.", "voice": object{"id": "cori"}}).ok(); !bytes.Equal(got, want) {
		t.Errorf("got %d bytes that differ from the engine's %d", len(got), len(want))
	}
	if got := s.say(object{"input": "[cori] Four two."}).ok(); !bytes.Equal(got, want) {
		t.Error("a tag does not choose the voice")
	}
	s.say(object{"input": "Река.", "voice": "cori"}).refused(400, "vocabulary", `"param":"input"`)
	s.say(object{"input": "Река."}).refused(400, "can say nothing", `choose a voice of its language"`)
}

func TestStockNamesFallToPresets(t *testing.T) {
	startHub(t)
	spoke := make(chan string, 1)
	s := start(t, script(func(_ context.Context, r syrinx.Request, say func(float64) bool) error {
		spoke <- r.Voice.Name()
		say(0.1)
		return nil
	}), Options{})
	// These are the names in OpenAI's Python client, version 3.76.
	models := []string{"tts-1", "tts-1-hd", "gpt-4o-mini-tts", "gpt-4o-mini-tts-2025-12-15"}
	var presets []string
	for i, voice := range strings.Fields("alloy ash ballad coral echo fable onyx nova sage shimmer verse marin cedar") {
		s.say(object{"voice": voice, "model": models[i%len(models)]}).ok()
		presets = append(presets, <-spoke)
	}
	if slices.Sort(presets); !slices.Equal(slices.Compact(presets), []string{british, man, woman}) {
		t.Errorf("the stock names fall to %v", presets)
	}
	for _, model := range models {
		wantParts(t, string(s.get("/v1/models").ok()), `"object":"list"`, `"id":"`+model+`"`)
		wantParts(t, string(s.get("/v1/models/"+model).ok()), `"object":"model"`, `"created":`, `"owned_by":`)
	}
	s.get("/v1/models/whisper-1").refused(404, "model_not_found")

	s.saveCori("alloy")
	if s.say(object{"voice": "alloy"}).ok(); <-spoke != "alloy" {
		t.Error("a saved voice does not come before a stock name")
	}
}

func TestCloningModelIsFetchedWhenFirstNeeded(t *testing.T) {
	hub := startHub(t)
	s := start(t, openEngine(t, syrinx.Options{}), Options{Steps: 1})
	fetched := func() bool {
		return slices.ContainsFunc(hub.Requests(), func(r hubtest.Request) bool { return strings.Contains(r.Path, "F5-TTS") })
	}
	s.saveCori("cori")
	if s.say(object{"voice": "alloy"}).ok(); fetched() {
		t.Error("the cloning model was fetched for a preset")
	}
	hub.SetFaults(hubtest.Fault{Status: http.StatusForbidden})
	for _, voice := range []string{"cori", "onyx"} {
		a := s.say(object{"voice": voice})
		if a.refused(503, "model_unavailable"); bytes.ContainsAny(a.body, `/\`) {
			t.Errorf("the error gives away an address: %s", a.body)
		}
	}
	wantParts(t, s.logged(), "403")
	hub.SetFaults()
	if s.say(object{"voice": "cori"}).ok(); !fetched() {
		t.Error("a clone spoke with no model")
	}
}

func TestEventsCarryTheAudioAndItsProgress(t *testing.T) {
	s := start(t, openEngine(t, syrinx.Options{}), Options{})
	const input = "A quiet [néant] river. It flows."
	bare := s.say(object{"input": input, "seed": nil})
	seed, err := strconv.ParseUint(bare.Header.Get(seedHeader), 10, 64)
	check(t, err)
	wantParts(t, bare.Header.Get(warningHeader), `[n\u00e9ant] names no voice`)

	for _, progress := range []bool{false, true} {
		a := s.say(object{"input": input, "seed": seed, "stream_format": "sse", "progress": progress})
		events := eventsOf(t, a.ok())
		var sound []byte
		var shares []float64
		for _, e := range events[:len(events)-1] {
			if e.Type == "speech.audio.delta" {
				sound = append(sound, e.Audio...)
			} else {
				shares = append(shares, e.Done)
			}
		}
		last := events[len(events)-1]
		if a.Header.Get("Content-Type") != "text/event-stream" || !bytes.Equal(sound, bare.ok()) ||
			last.Type != "speech.audio.done" || last.Seed != seed || len(last.Warnings) == 0 {
			t.Errorf("the events hold %d bytes, want %d, and end in %+v", len(sound), len(bare.body), last)
		}
		if progress != (events[0].Type == "speech.progress") || progress && (!slices.IsSorted(shares) || shares[len(shares)-1] != 1) {
			t.Errorf("with progress %t, it goes %v", progress, shares)
		}
	}
}

func TestFirstChunkArrivesBeforeTheNextIsMade(t *testing.T) {
	heard := make(chan struct{})
	s := start(t, script(func(_ context.Context, r syrinx.Request, say func(float64) bool) error {
		if !r.QuickStart {
			t.Error("the first chunk is not made short")
		}
		say(2)
		<-heard
		say(1)
		return nil
	}), Options{})
	for format := range audioTypes {
		if format.Check() != nil {
			continue
		}
		body := s.startSaying(object{"response_format": format}).Body
		_, err := io.CopyN(io.Discard, body, 3000)
		check(t, err)
		heard <- struct{}{}
		if rest, err := io.Copy(io.Discard, body); err != nil || rest == 0 {
			t.Errorf("%s: %d more bytes, and the error %v", format, rest, err)
		}
	}
}

func TestWithoutFFmpegOnlyOpusAndAACAreRefused(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	s := start(t, script(saysASecond), Options{})
	s.say(object{"response_format": "opus"}).refused(400, "needs ffmpeg to write opus", "mp3")
	s.say(object{"response_format": "aac"}).refused(400, "needs ffmpeg to write aac")
	if seconds := decode(t, s.say(object{"response_format": nil}).ok()).Seconds(); seconds < 1 || seconds > 1.07 {
		t.Errorf("a second in the default format lasts %g s", seconds)
	}
	s.say(object{"response_format": "flac"}).ok()
	wantParts(t, s.logged(), "warning: requests for opus and aac")
}
