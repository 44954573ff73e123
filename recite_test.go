package syrinx

import (
	"errors"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// recite joins the speech of a text that is parted at its bars.
func recite(t *testing.T, engine *Engine, r Request, text string) (*Speech, error) {
	whole := &Speech{}
	for piece, err := range engine.Recite(t.Context(), r, func(yield func(string, error) bool) {
		for part := range strings.SplitSeq(text, "|") {
			if !yield(part, map[string]error{"fail": io.ErrUnexpectedEOF}[part]) {
				return
			}
		}
	}) {
		if err != nil {
			return whole, err
		}
		whole.add(piece)
	}
	return whole, nil
}

func TestPartsContinueOneSpeech(t *testing.T) {
	engine, preset, clone := openTiny(t), presetVoice(t), quickRequest(t).Voice
	for text, r := range map[string]Request{
		"One.| Two.|\n\nThree.|\n- Four.|\n":                     {Voice: preset, Speed: 1.3},
		"|[pause 1s]| One.| 🙂| Two. [b]| Three.| Four.|  ":       {Voice: preset, Voices: map[string]*Voice{"b": preset.WithSpeed(2)}},
		"[p] One.| [main] Two.|\n\nThree.| [p] Four.| Five.":     {Voice: clone, Voices: map[string]*Voice{"p": preset}, Steps: 1, SampleRate: 24000},
		"One. [pause 1s]| [pause 0.5s] Two. [pause 1s]| [pause]": {Voice: clone, Steps: 1},
	} {
		r.Seed = new(uint64(5))
		got, err := recite(t, engine, r, text)
		check(t, err)
		r.Text = strings.ReplaceAll(text, "|", "")
		if want := speak(t, engine, r); !reflect.DeepEqual(got, want) {
			t.Errorf("%q gave %v in %d samples, and as a whole %v in %d", text, got.Words, len(got.Samples), want.Words, len(want.Samples))
		}
	}
}

func TestPauseThatComesLateIsStillExact(t *testing.T) {
	got, err := recite(t, openTiny(t), Request{Voice: quickRequest(t).Voice, Steps: 1}, "One.| [pause 1.5s] Two.| Three.| [pause 2s]")
	if check(t, err); !slices.Equal(silences(got), []float64{1.5, 0.35, 2}) {
		t.Errorf("the silences are %v", silences(got))
	}
}

func TestFaultsAmongParts(t *testing.T) {
	engine, r := openCPU(t), Request{Voice: presetVoice(t)}
	for text, want := range map[string]string{
		"": "empty", " |...": "nothing to speak", "One.|fail": "unexpected EOF", "One.| [pause soon]": "not a pause",
		"One." + strings.Repeat("[pause 60s]", 6) + "|" + strings.Repeat("[pause 60s]", 6) + "Two.": "720 s",
	} {
		_, err := recite(t, engine, r, text)
		wantError(t, err, want)
	}
	got, err := recite(t, engine, r, "One.| 你好。| Two.")
	check(t, err)
	wantWarning(t, got.Warnings, "cannot say")
	r.Duration = 1
	if _, err := recite(t, engine, r, "One."); !errors.Is(err, ErrInvalidSetting) {
		t.Errorf("a duration gave %v", err)
	}
}
