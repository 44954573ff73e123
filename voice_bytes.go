package syrinx

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/syrinx/syrinx/internal/audio"
	"github.com/syrinx/syrinx/internal/excerpt"
	"github.com/syrinx/syrinx/internal/setting"
	"github.com/syrinx/syrinx/vocoder"
)

const (
	packedVersion  = 1
	maxPackedBytes = 8 << 20
)

// A packedVoice has both of a clip's references, so that its copy needs no Whisper.
type packedVoice struct {
	Version    int     `json:"version"`
	Name       string  `json:"name"`
	Speed      float64 `json:"speed"`
	Checksum   string  `json:"checksum"`
	Transcript string  `json:"transcript"`

	WAV   []byte       `json:"wav"`
	Words *packedWords `json:"words"`

	// These are the clip as upstream prepares it, with little-endian float32 samples.
	Samples     []byte       `json:"samples"`
	Gain        float32      `json:"gain"`
	Seconds     float64      `json:"seconds"`
	CompatWords *packedWords `json:"compat_words"`
}

type packedWords struct {
	Transcript string   `json:"transcript"`
	Warnings   []string `json:"warnings"`
}

// MarshalBinary returns a cloned voice as bytes, from which [Voice.UnmarshalBinary]
// makes one that speaks the same on any machine. A voice that needs transcribing
// must first go through [Engine.PrepareVoice].
func (v *Voice) MarshalBinary() ([]byte, error) {
	c := v.clip
	if c == nil {
		return nil, setting.Invalid("only a cloned voice can be made into bytes; send a preset by its name")
	}
	p := packedVoice{
		Version: packedVersion, Name: v.name, Speed: v.speed, Checksum: c.checksum, Transcript: c.transcript,
		Gain: c.upstream.OutputGain, Seconds: c.upstream.Seconds,
	}
	if ref := c.ready.Load(); ref != nil {
		p.WAV, p.Words = ref.wav, &packedWords{ref.plainTranscript, ref.warnings}
	} else if c.check() == nil {
		return nil, errUnprepared
	}
	if ref := c.compat.Load(); ref != nil {
		p.CompatWords = &packedWords{ref.plainTranscript, ref.warnings}
	}
	var err error
	if p.Samples, err = binary.Append(nil, binary.LittleEndian, c.upstream.Samples); err != nil {
		return nil, err
	}
	return json.Marshal(p)
}

// UnmarshalBinary replaces the voice by one from [Voice.MarshalBinary], of at most 8 MiB.
func (v *Voice) UnmarshalBinary(data []byte) error {
	if len(data) > maxPackedBytes {
		return fmt.Errorf("the voice is over the limit of %d MiB; make it again from its recording", maxPackedBytes>>20)
	}
	var p packedVoice
	// The version is decoded even if a newer one has changed the type of another field.
	err := json.Unmarshal(data, &p)
	if p.Version > packedVersion {
		return fmt.Errorf("the voice's format is version %d, and this Syrinx reads up to %d; upgrade Syrinx", p.Version, packedVersion)
	}
	var c *clip
	if err == nil {
		c, err = p.unpack()
	}
	if err != nil {
		return fmt.Errorf("the voice is damaged (%w); make it again from its recording", err)
	}
	*v = Voice{name: p.Name, speed: p.Speed, clip: c}
	return nil
}

func (p *packedVoice) unpack() (*clip, error) {
	const longest = excerpt.MaxSeconds + 1
	samples := make([]float32, len(p.Samples)/4)
	if _, err := binary.Decode(p.Samples, binary.LittleEndian, samples); err != nil {
		return nil, err
	}
	if p.Version < 1 || len(samples) == 0 || len(samples) > longest*vocoder.SampleRate || audio.CheckFinite(samples) != nil ||
		!(p.Seconds > 0 && p.Seconds <= longest && p.Gain > 0 && p.Gain <= 1) {
		return nil, errors.New("a field is missing or out of range")
	}
	c := &clip{
		seconds: p.Seconds, checksum: p.Checksum, transcript: p.Transcript,
		upstream: audio.Reference{Samples: samples, OutputGain: p.Gain, Seconds: p.Seconds},
	}
	ready, err := p.Words.reference(func(words string) (*reference, error) { return newReference(p.WAV, words) })
	if err != nil {
		return nil, err
	}
	compat, err := p.CompatWords.reference(func(words string) (*reference, error) { return referenceOf(c.upstream, words) })
	c.ready.Store(ready)
	c.compat.Store(compat)
	return c, err
}

func (w *packedWords) reference(build func(transcript string) (*reference, error)) (*reference, error) {
	if w == nil {
		return nil, nil
	}
	if err := checkWords("transcript", w.Transcript, maxPackedBytes/8); err != nil {
		return nil, err
	}
	ref, err := build(w.Transcript)
	if err != nil {
		return nil, err
	}
	ref.warnings = w.Warnings
	return ref, nil
}
