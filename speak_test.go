package syrinx

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/syrinx/syrinx/whisper"
)

func TestDrawnSeedRepeatsTheSpeech(t *testing.T) {
	engine := openTiny(t)
	for _, r := range []Request{quickRequest(t), {Text: "A quiet river.", Voice: presetVoice(t)}} {
		r.Seed = nil
		first, second := speak(t, engine, r), speak(t, engine, r)
		if first.Seed > math.MaxUint32 || slices.Equal(first.Samples, second.Samples) {
			t.Errorf("drew the seeds %d and %d", first.Seed, second.Seed)
		}
		r.Seed = &first.Seed
		if !slices.Equal(speak(t, engine, r).Samples, first.Samples) {
			t.Error("the reported seed gives other speech")
		}
	}
}

func TestDurationAndProgressSpanAllChunks(t *testing.T) {
	var reports []float64
	r := saying(t, "Wait a moment.\n\nThe ferry leaves [pause 0.5s] when the fog has lifted.")
	r.Steps, r.Duration, r.SampleRate = 1, 3, 16000
	r.Progress = func(done float64) { reports = append(reports, done) }
	speech := speak(t, openTiny(t), r)
	if speech.SampleRate != 16000 || math.Abs(speech.Seconds()-3) > 0.01 {
		t.Errorf("got %.3f s at %d Hz", speech.Seconds(), speech.SampleRate)
	}
	if len(reports) < 6 || !slices.IsSorted(reports) || reports[0] != 0 || reports[len(reports)-1] != 1 {
		t.Errorf("progress went %v", reports)
	}
}

func TestCharactersOutsideTheVocabulary(t *testing.T) {
	engine, r := openTiny(t), saying(t, "A naive cafe.")
	r.Duration = 1
	plain := speak(t, engine, r)
	r.Text = "A naïve café."
	if folded := speak(t, engine, r); len(folded.Warnings) > 0 || !slices.Equal(folded.Samples, plain.Samples) {
		t.Errorf("accents were not folded away, and the warnings are %q", folded.Warnings)
	}
	r.Text = "A quiet река."
	wantWarning(t, speak(t, engine, r).Warnings, `"к"`)

	r.Text, r.Compat, r.Voice = "A naïve\ncafé.", true, loadVoice(t, shortClip, "Zéro six.")
	if got := speak(t, engine, r).Warnings; len(got) != 2 || !strings.HasSuffix(got[0], `"ï" "é"`) || !strings.Contains(got[1], "transcript") {
		t.Errorf("with Compat the warnings are %q", got)
	}
	_, err := engine.Speak(t.Context(), saying(t, "Тихий лес."))
	wantError(t, err, "none of the text's letters")
}

// silences returns the seconds of each run of zeros that is too long to be chance.
func silences(speech *Speech) (seconds []float64) {
	run := 0
	for _, x := range append(slices.Clone(speech.Samples), 1) {
		if x == 0 {
			run++
			continue
		}
		if run > 20 {
			seconds = append(seconds, math.Round(100*float64(run)/float64(speech.SampleRate))/100)
		}
		run = 0
	}
	return seconds
}

// Random weights never fall silent, so every silence is one that was put there.
func TestPausesAreExactAndGapsFollowTheText(t *testing.T) {
	r := saying(t, "[pause 200ms] One. [pause 1.5s] Two.\n\nThree. [preset] Four. Five. [pause 1s] [pause 2s]")
	r.Voices = map[string]*Voice{"preset": presetVoice(t)}
	speech := speak(t, openTiny(t), r)
	if got, want := silences(speech), []float64{0.2, 1.5, 0.7, 0.7, 0.35, 3}; !slices.Equal(got, want) || speech.SampleRate != 24000 {
		t.Errorf("the silences are %v at %d Hz, want %v", got, speech.SampleRate, want)
	}
	var texts []string
	reached := 0.2
	for _, w := range speech.Words {
		texts = append(texts, w.Text)
		if middle := int((w.Start + w.End) / 2 * 24000); w.Start < reached || w.End <= w.Start || speech.Samples[middle] == 0 {
			t.Errorf("%+v is not where it is said", w)
		}
		reached = w.End
	}
	if got := strings.Join(texts, " "); got != "One. Two. Three. Four. Five." {
		t.Errorf("the words are %q", got)
	}
}

func TestStreamYieldsWhatSpeakReturns(t *testing.T) {
	engine, r := openTiny(t), Request{Text: "One. Two. Three.", Voice: presetVoice(t), Seed: new(uint64(1))}
	var pieces [][]float32
	for piece, err := range engine.Stream(t.Context(), r) {
		check(t, err)
		pieces = append(pieces, piece.Samples)
		speak(t, engine, r) // the device is free
	}
	if len(pieces) != 3 || !slices.Equal(slices.Concat(pieces...), speak(t, engine, r).Samples) {
		t.Errorf("%d pieces do not join to the whole", len(pieces))
	}
	done := 0.0
	r.Progress = func(share float64) { done = share }
	for _, err := range engine.Stream(t.Context(), r) {
		check(t, err)
		break
	}
	if done <= 0 || done > 0.5 {
		t.Errorf("%.2f of the work was done for a caller who left after the first piece", done)
	}
}

func TestBookIsSpokenInFlatMemory(t *testing.T) {
	r := Request{Text: strings.Repeat("Go. ", 600), Voice: presetVoice(t)}
	chunks, bytes, early, late := 0, 0.0, 0.0, 0.0
	for piece, err := range openTiny(t).Stream(t.Context(), r) {
		check(t, err)
		bytes += 4 * float64(len(piece.Samples))
		switch chunks++; chunks {
		case 50:
			early = heapBytes()
		case 590:
			late = heapBytes()
		}
	}
	if chunks != 600 || late-early > bytes/50 {
		t.Errorf("the heap grew by %.0f bytes over %d chunks that made %.0f", late-early, chunks, bytes)
	}
}

func TestSpeakRefusesMoreThanItShouldHold(t *testing.T) {
	r := saying(t, strings.Repeat("The river was quiet this morning. ", 500))
	r.SampleRate = 192000
	_, err := openTiny(t).Speak(t.Context(), r)
	wantError(t, err, "limit of 900 s; use Stream")
}

func TestVerifySpeaksAgainUntilTheWordsAreThere(t *testing.T) {
	for name, c := range map[string]struct {
		heard   []string
		sameAs  bool // as without verifying
		warning string
	}{
		"right at once": {[]string{"For 2, 7.", "Nine."}, true, ""},
		"right later":   {[]string{"Four, seven.", "Four two seven.", "Nine."}, false, ""},
		"never right":   {[]string{"Four, seven.", "Four.", "", "Nine."}, true, `chunk 1 still lacks "two" after 3 takes`},
	} {
		t.Run(name, func(t *testing.T) {
			engine := openEngine(t, Options{Model: tinyModel, Device: "cpu", Whisper: "whisper/testdata/multilingual"})
			r := saying(t, "Four two seven.\n\nNine.")
			plain := speak(t, engine, r)
			engine.hear = func(context.Context, []float32, whisper.Options) (*whisper.Transcript, error) {
				next := c.heard[0]
				c.heard = c.heard[1:]
				return &whisper.Transcript{Text: next}, nil
			}
			r.Verify = true
			got := speak(t, engine, r)
			last := len(got.Mel) - 1000
			if len(c.heard) > 0 || slices.Equal(got.Mel, plain.Mel) != c.sameAs || !slices.Equal(got.Mel[last:], plain.Mel[last:]) {
				t.Errorf("the wrong takes were kept, and %q is left unheard", c.heard)
			}
			if c.warning != "" || len(got.Warnings) > 0 {
				wantWarning(t, got.Warnings, cmp.Or(c.warning, "no warning at all"))
			}
		})
	}
}
