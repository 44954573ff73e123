package syrinx

import (
	"slices"

	"github.com/syrinx/syrinx/internal/script"
	"github.com/syrinx/syrinx/internal/spoken"
)

const (
	mainVoice = "main"
	// maxSilence bounds the seconds of pauses in a row, which are held in memory.
	maxSilence = 600
)

// A passage is text in one voice with no pause tag in it.
type passage struct {
	text  string
	voice *Voice
	name  string  // of the voice
	pause float64 // seconds that follow it
}

func (r Request) isVoice(name string) bool { return name == mainVoice || r.Voices[name] != nil }

// passages checks a request, and splits its text at the tags. The first passage may be only a pause.
func (r Request) passages() (passages []passage, warnings []string, err error) {
	if err := r.validate(); err != nil {
		return nil, nil, err
	}
	split := spoken.Parts
	if r.Compat {
		split = script.UpstreamParts
	}
	parts, warnings, err := split(r.Text, r.isVoice)
	if err != nil {
		return nil, nil, err
	}
	for _, part := range parts {
		p := passage{text: part.Text, voice: r.Voices[part.Voice], name: part.Voice, pause: part.Pause}
		if p.voice == nil {
			p.voice = r.Voice
		}
		if err := r.validateVoice(p.voice); err != nil {
			return nil, nil, err
		}
		if p.voice == r.Voice {
			p.name = r.Voice.name
		}
		passages = append(passages, p)
	}
	if len(passages) == 0 {
		return nil, nil, nothingToSpeak("text")
	}
	mayCloneLater := r.partial && r.Voice != nil && r.Voice.clip != nil
	if !mayCloneLater && !slices.ContainsFunc(passages, func(p passage) bool { return p.voice.clip != nil }) {
		err = r.refuseForPreset(passages[0].voice)
	}
	return passages, warnings, err
}
