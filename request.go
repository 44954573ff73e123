package syrinx

import (
	"cmp"
	"strings"

	"github.com/syrinx/syrinx/f5"
	"github.com/syrinx/syrinx/internal/setting"
)

const (
	defaultSteps    = 16
	compatSteps     = 32
	defaultGuidance = 2
	defaultSway     = -1

	minSpeed, maxSpeed           = 0.25, 4
	minSampleRate, maxSampleRate = 8000, 192000
)

// A Request is a text to speak. Text and Voice are required; the zero value of
// every other field is its default.
type Request struct {
	// Text may hold the tags [pause 1.5s], and [name] for a key of Voices or
	// [main] for Voice.
	Text   string
	Voice  *Voice
	Voices map[string]*Voice

	// Verbatim leaves numbers, abbreviations and Markdown as they are written.
	Verbatim bool
	// Lexicon overrides pronunciations. It is the content of a lexicon file.
	Lexicon string
	// Language is a code such as "en". Only English gets English number words.
	// By default it is a preset's own, and for a clone is judged from the text.
	Language string

	// Seed fixes the noise, which is PyTorch's for the same seed: only the low
	// 32 bits count. By default one is drawn.
	Seed *uint64
	// Speed scales the pace of the voice, from 0.25 to 4.
	Speed float64
	// SampleRate is that of the result, from 8000 to 192000 Hz. The default is
	// the voice's own, or 24000 if the voices differ.
	SampleRate int
	// Verify has Whisper check each chunk. One that lost words is spoken again
	// with other noise, and gets a warning if that does not help.
	Verify bool
	// QuickStart makes the first chunk short, so that [Engine.Stream] yields soon.
	QuickStart bool
	// Progress, if set, is called with the share of the work that is done, from
	// 0 to 1. It holds up the engine and must not call it.
	Progress func(done float64)

	// The remaining fields are for cloning, and are refused if every voice is a preset.

	// Steps trades time for quality, from 1 to 256: 7 is fast and 32 is best.
	// The default is 16, or 32 with Compat.
	Steps int
	// Guidance is the strength of classifier-free guidance, 2 by default.
	// Zero turns it off, which halves the work.
	Guidance *float64
	// Sway bends the schedule of steps, from -1, the default, to 1.75.
	Sway *float64
	// Solver is "euler", the default, or "midpoint", which is twice the work.
	Solver string
	// Duration is the length of the speech in seconds, pauses included. By
	// default it follows from the pace of the voice.
	Duration float64
	// Compat treats the clip and the text exactly as upstream F5-TTS does.
	Compat   bool
	Upstream UpstreamSettings

	partial bool // Text is one of the parts of Engine.Recite
}

// UpstreamSettings are for those who bring their settings from upstream F5-TTS.
type UpstreamSettings struct {
	// FixDuration is a Duration that includes the clip's.
	FixDuration float64
	// TargetRMS is the level that a quiet clip is raised to, 0.1 by default.
	TargetRMS float64
	// CrossFade is the seconds by which chunks overlap. By default that is 0.15
	// with Compat, and otherwise they are parted by natural gaps.
	CrossFade *float64
	// RemoveSilence shortens each silence within a chunk to a second.
	RemoveSilence bool
}

func (r Request) speedOf(v *Voice) float64 { return cmp.Or(v.speed, r.Speed, 1) }

func (r Request) sampler() f5.Sampler {
	steps := defaultSteps
	if r.Compat {
		steps = compatSteps
	}
	return f5.Sampler{
		Steps:    cmp.Or(r.Steps, steps),
		Guidance: *cmp.Or(r.Guidance, new(float64(defaultGuidance))),
		Sway:     *cmp.Or(r.Sway, new(float64(defaultSway))),
		Midpoint: r.Solver == "midpoint",
	}
}

func (r Request) validate() error {
	if err := r.sampler().Validate(); err != nil {
		return setting.Invalid("%w", err)
	}
	within := func(x, low, high float64) bool { return x >= low && x <= high }
	switch u := r.Upstream; {
	case r.Solver != "" && r.Solver != "euler" && r.Solver != "midpoint":
		return setting.Invalid("the solver must be euler or midpoint, not %.40q", r.Solver)
	case !within(r.Duration, 0, MaxSpeechSeconds):
		return setting.Invalid("duration must be above 0 and at most %d seconds, not %g", MaxSpeechSeconds, r.Duration)
	case !within(u.FixDuration, 0, MaxSpeechSeconds):
		return setting.Invalid("fix_duration must be above 0 and at most %d seconds, not %g", MaxSpeechSeconds, u.FixDuration)
	case u.FixDuration > 0 && r.Duration > 0:
		return setting.Invalid("duration and fix_duration both set the length; give only one")
	case !within(u.TargetRMS, 0, 1):
		return setting.Invalid("target_rms must be above 0 and at most 1, not %g", u.TargetRMS)
	case u.CrossFade != nil && !within(*u.CrossFade, 0, 1):
		return setting.Invalid("cross_fade_duration must be between 0 and 1 second, not %g", *u.CrossFade)
	case r.SampleRate != 0 && (r.SampleRate < minSampleRate || r.SampleRate > maxSampleRate):
		return setting.Invalid("the sample rate must be between %d and %d Hz, not %d", minSampleRate, maxSampleRate, r.SampleRate)
	case r.Language != "" && !isLanguageCode(r.Language):
		return setting.Invalid("the language must be a code such as en or de, not %.40q", r.Language)
	case r.Compat && (r.Lexicon != "" || r.Language != ""):
		return setting.Invalid("--compat reads the text as upstream does, so it takes no --lexicon or --language")
	}
	return checkWords("text", r.Text, MaxTextBytes)
}

func isLanguageCode(code string) bool {
	language := primaryLanguage(code)
	return len(language) >= 2 && len(language) <= 3 && strings.Trim(language, "abcdefghijklmnopqrstuvwxyz") == ""
}

// primaryLanguage reduces en_US and en-GB to en.
func primaryLanguage(code string) string {
	language, _, _ := strings.Cut(strings.ReplaceAll(code, "_", "-"), "-")
	return strings.ToLower(language)
}

func (r Request) validateVoice(v *Voice) error {
	if v == nil || v.clip == nil && v.preset == nil {
		return setting.Invalid("the request has no voice; get one from OpenVoice, LoadVoice or NewVoice")
	}
	if speed := r.speedOf(v); !(speed >= minSpeed && speed <= maxSpeed) {
		return setting.Invalid("speed must be between %g and %d, not %g", minSpeed, maxSpeed, speed)
	}
	if v.preset != nil && (r.Compat || r.Duration > 0 || r.Upstream.FixDuration > 0) {
		return r.refuseForPreset(v)
	}
	return nil
}

// refuseForPreset names a setting that only cloning has, if the request has any.
func (r Request) refuseForPreset(v *Voice) error {
	for _, s := range []struct {
		name  string
		given bool
	}{
		{"--compat", r.Compat}, {"--duration", r.Duration != 0}, {"--fix_duration", r.Upstream.FixDuration != 0},
		{"--steps", r.Steps != 0}, {"--cfg", r.Guidance != nil}, {"--sway", r.Sway != nil}, {"--solver", r.Solver != ""},
		{"--target_rms", r.Upstream.TargetRMS != 0}, {"--cross_fade_duration", r.Upstream.CrossFade != nil},
		{"--remove_silence", r.Upstream.RemoveSilence},
	} {
		if s.given {
			return setting.Invalid("%s is for cloned voices, and %s is a preset; leave it out, or give a clip with --ref", s.name, v.name)
		}
	}
	return nil
}
