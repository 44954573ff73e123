package syrinx

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/syrinx/syrinx/internal/audio"
	"github.com/syrinx/syrinx/internal/unfit"
	"github.com/syrinx/syrinx/vocoder"
	"github.com/syrinx/syrinx/whisper"
)

func TestTranscriptIsReadFromBesideTheClip(t *testing.T) {
	wav, err := os.ReadFile(digitsClip)
	check(t, err)
	stem := filepath.Join(t.TempDir(), "take.1")
	check(t, os.WriteFile(stem+".mp3", wav, 0o666))
	check(t, os.WriteFile(stem+".txt", []byte("\uFEFFZero 6 three seven\r\nfour five eight.\r\n"), 0o666))
	if got := loadVoice(t, stem+".mp3", ""); got.Name() != "take.1" || got.Transcript() != digitsTranscript {
		t.Errorf("%q says %q", got.Name(), got.Transcript())
	}
	if got := loadVoice(t, stem+".mp3", "Other words").Transcript(); got != "Other words" {
		t.Errorf("the given transcript became %q", got)
	}
}

// prepareTones returns a voice's transcript, having checked that its clip says just that.
func prepareTones(t *testing.T, voice *Voice) (transcript string, warnings []string) {
	t.Helper()
	warnings, err := openListener(t).PrepareVoice(t.Context(), voice)
	check(t, err)
	ref := voice.clip.ready.Load()
	heard, _ := hearTones(t.Context(), audio.Resample(ref.Samples, vocoder.SampleRate, toneRate), whisper.Options{})
	if want := strings.ReplaceAll(voice.Transcript(), ".", ""); heard.Text != want || strings.Contains(want, fragment) || ref.Seconds > 12 || ref.Seconds < 3 {
		t.Errorf("a clip of %.1f s says %q, and its transcript %q", ref.Seconds, heard.Text, voice.Transcript())
	}
	return voice.Transcript(), warnings
}

func TestLongClipAndItsTranscriptAreCutTogether(t *testing.T) {
	text := toneText(20)
	recording := tones(text)
	// The first half is noisy.
	random := rand.New(rand.NewPCG(3, 4))
	for i := range recording[:len(recording)/2] {
		recording[i] += 0.02 * (random.Float32() - 0.5)
	}
	transcript, warnings := prepareTones(t, toneVoice(t, recording, text))
	if at := strings.Index(text, ". "+transcript); at < len(text)/2-10 || !strings.HasSuffix(transcript, ".") || len(warnings) > 0 {
		t.Errorf("%q is no run of clean sentences; the warnings are %q", transcript, warnings)
	}
	prepareTones(t, toneVoice(t, recording, ""))
	_, warnings = prepareTones(t, toneVoice(t, recording, "Something else was said in another recording altogether."))
	wantWarning(t, warnings, "Whisper's words are used")

	r := Request{Text: "A quiet river.", Voice: toneVoice(t, recording, text), Compat: true}
	wantWarning(t, planOf(t, r).Warnings, "no longer fits")
}

func TestClipWithNoPausesIsCutBetweenWords(t *testing.T) {
	text := strings.ReplaceAll(toneText(8), ".", "")
	if transcript, _ := prepareTones(t, toneVoice(t, tones(text), text)); !strings.HasPrefix(text, transcript) {
		t.Errorf("the transcript is %q", transcript)
	}
}

func TestClipThatStopsInAWordIsCutBack(t *testing.T) {
	for _, text := range []string{toneText(3), strings.ReplaceAll(toneText(2), ".", "") + "."} {
		recording := tones(text)
		recording = recording[:len(recording)-len(silence(sentenceGap+toneSeconds/2))]
		if transcript, _ := prepareTones(t, toneVoice(t, recording, text)); !strings.HasPrefix(text, transcript+" ") {
			t.Errorf("%q was cut to %q", text, transcript)
		}
	}
}

func TestSilenceIsNotSpeakingTime(t *testing.T) {
	text := toneText(2)
	seconds := func(recording []float32) float64 {
		return planOf(t, Request{Text: "The river was quiet this morning.", Voice: toneVoice(t, recording, text)}).Chunks[0].Seconds
	}
	// The hiss is too loud for upstream to trim.
	hiss, random := silence(3), rand.New(rand.NewPCG(3, 4))
	for i := range hiss {
		hiss[i] = 0.04 * (random.Float32() - 0.5)
	}
	for _, quiet := range [][]float32{silence(3), hiss} {
		if padded, bare := seconds(slices.Concat(quiet, tones(text), quiet)), seconds(tones(text)); math.Abs(padded/bare-1) > 0.02 {
			t.Errorf("silence around the clip turned %.2f s into %.2f s", bare, padded)
		}
	}
}

func TestDoubtfulClips(t *testing.T) {
	text := toneText(2)
	overdriven := tones(text)
	for i := range overdriven {
		overdriven[i] *= 8
	}
	for want, voice := range map[string]*Voice{
		"only 1.3 s":   toneVoice(t, tones("apple basket candle."), "apple basket candle."),
		"clipped":      toneVoice(t, overdriven, text),
		"take about 1": toneVoice(t, tones(text), "apple basket."),
		"cannot fit":   toneVoice(t, tones(text), toneText(6)),
		"has yet to":   toneVoice(t, tones(text), ""),
	} {
		wantWarning(t, planOf(t, Request{Text: "Hello.", Voice: voice}).Warnings, want)
	}
	_, err := Request{Text: "Hello.", Voice: loadVoice(t, shortClip, shortTranscript)}.Plan()
	wantError(t, err, "needs at least 1 s")
}

func TestClipIsTranscribedOnceByItsContent(t *testing.T) {
	engine, text, calls := openListener(t), toneText(2), 0
	engine.hear = func(ctx context.Context, samples []float32, o whisper.Options) (*whisper.Transcript, error) {
		if calls++; !o.SpellNumbers {
			t.Error("numbers would be written as digits")
		}
		return hearTones(ctx, samples, o)
	}
	say := func(recorded, transcript string) []float32 {
		r := quickRequest(t)
		r.Voice, r.Steps = toneVoice(t, tones(recorded), transcript), 1
		return speak(t, engine, r).Samples
	}
	want := say(text, strings.ReplaceAll(text, ".", ""))
	if first, second := say(text, ""), say(text, ""); !slices.Equal(first, want) || !slices.Equal(second, want) || calls != 1 {
		t.Errorf("the speech differs, or Whisper ran %d times", calls)
	}
	if say(text+" apple.", ""); calls != 2 {
		t.Error("another clip was taken for the first")
	}
}

func TestWithoutWhisper(t *testing.T) {
	engine, text := openListener(t), toneText(2)
	engine.hear = func(context.Context, []float32, whisper.Options) (*whisper.Transcript, error) {
		return nil, errors.New("it is not in the cache")
	}
	_, err := engine.PrepareVoice(t.Context(), toneVoice(t, tones(text), ""))
	wantError(t, err, "--ref-text: it is not in the cache")
	_, err = engine.PrepareVoice(t.Context(), toneVoice(t, tones(toneText(6)), toneText(6)))
	wantError(t, err, "over 12 s")
	warnings, err := engine.PrepareVoice(t.Context(), toneVoice(t, tones(text)[:5*toneRate], text))
	check(t, err)
	wantWarning(t, warnings, "seems to stop in a word")
}

func TestClipWithNoWordsIsUnfit(t *testing.T) {
	engine := openListener(t)
	engine.hear = func(context.Context, []float32, whisper.Options) (*whisper.Transcript, error) {
		return &whisper.Transcript{}, nil
	}
	for transcript, remedy := range map[string]string{"": "give its words with --ref-text", toneText(6): "at most 12 s"} {
		_, err := engine.PrepareVoice(t.Context(), toneVoice(t, tones(toneText(6)), transcript))
		wantError(t, err, remedy)
		if _, ok := errors.AsType[*unfit.Error](err); !ok {
			t.Errorf("%v is not marked as a fault of the clip", err)
		}
	}
}

func TestSavedVoiceSpeaksAsItsClipDid(t *testing.T) {
	t.Setenv("SYRINX_HOME", t.TempDir())
	engine, r := openListener(t), quickRequest(t)
	r.Voice, r.Steps = toneVoice(t, tones(toneText(6)), ""), 1
	wantError(t, r.Voice.Save("narrator"), "PrepareVoice")
	want := speak(t, engine, r)
	check(t, r.Voice.Save("narrator"))

	engine.hear = nil
	var err error
	r.Voice, err = OpenVoice(t.Context(), "narrator", VoiceOptions{Offline: true})
	check(t, err)
	if !slices.Equal(speak(t, engine, r).Samples, want.Samples) {
		t.Error("the saved voice sounds different")
	}
	_, err = OpenVoice(t.Context(), "narator", VoiceOptions{Offline: true})
	wantError(t, err, "did you mean narrator?")
}

// The file in this folder was written by the first release, and every later one must open it.
func TestVoiceOfFormat1Opens(t *testing.T) {
	t.Setenv("SYRINX_HOME", storedModels)
	voice, err := OpenVoice(t.Context(), "format1", VoiceOptions{Offline: true})
	check(t, err)
	want := loadVoice(t, digitsClip, digitsTranscript)
	if voice.Transcript() != digitsTranscript || !slices.Equal(voice.clip.ready.Load().mel, want.clip.compat.Load().mel) {
		t.Errorf("it is not its clip, and says %q", voice.Transcript())
	}
}

func TestPaddingDoesNotHideACutWord(t *testing.T) {
	text := toneText(3)
	recording := tones(text)
	recording = append(recording[:len(recording)-len(silence(sentenceGap+toneSeconds/2))], silence(0.05)...)
	if transcript, _ := prepareTones(t, toneVoice(t, recording, text)); !strings.HasPrefix(text, transcript+" ") {
		t.Errorf("%q was cut to %q", text, transcript)
	}
}

func TestQuietClipKeepsItsSoftWords(t *testing.T) {
	text := toneText(2)
	recording := tones(text)
	for i := range recording {
		// The first sentence falls below the level at which upstream trims.
		if recording[i] *= 0.06; i < len(recording)/2 {
			recording[i] *= 0.5
		}
	}
	if got, want := toneVoice(t, recording, text).clip.ready.Load().Seconds, float64(len(recording))/toneRate-sentenceGap; math.Abs(got-want) > 0.1 {
		t.Errorf("%.2f s of speech became %.2f s", want, got)
	}
}

func TestNoisyClipIsUsedWholeWithAWarning(t *testing.T) {
	text := toneText(2)
	recording, random := slices.Concat(silence(2), tones(text), silence(2)), rand.New(rand.NewPCG(3, 4))
	for i := range recording {
		recording[i] += 0.2 * (random.Float32() - 0.5)
	}
	r := Request{Text: "The river was quiet this morning.", Voice: toneVoice(t, recording, text)}
	noisy := planOf(t, r)
	wantWarning(t, noisy.Warnings, "noisy")
	r.Voice = toneVoice(t, tones(text), text)
	if clean := planOf(t, r); len(clean.Warnings) > 0 || math.Abs(noisy.Chunks[0].Seconds/clean.Chunks[0].Seconds-1) > 0.02 {
		t.Errorf("the plan is %+v with noise, and %+v without", noisy, clean)
	}
}

func TestStretchWithUnconvincingWordsIsPassedOver(t *testing.T) {
	text := toneText(10)
	for given, first := range map[string]string{"": "Thank you.", text: "Something else was said in another recording altogether, and at some length."} {
		engine, calls := openListener(t), 0
		engine.hear = func(ctx context.Context, samples []float32, o whisper.Options) (*whisper.Transcript, error) {
			if calls++; calls == 1 {
				return &whisper.Transcript{Text: first}, nil
			}
			return hearTones(ctx, samples, o)
		}
		voice := toneVoice(t, tones(text), given)
		warnings, err := engine.PrepareVoice(t.Context(), voice)
		check(t, err)
		if calls != 2 || len(warnings) > 0 || voice.Transcript() == first {
			t.Errorf("after %d stretches the voice says %q, with warnings %q", calls, voice.Transcript(), warnings)
		}
	}
}
