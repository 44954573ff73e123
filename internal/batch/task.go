// Package batch speaks a list of items into a folder, and redoes only what is missing or changed.
package batch

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"os"
	"slices"

	"github.com/syrinx/syrinx"
	"github.com/syrinx/syrinx/internal/codec"
	"github.com/syrinx/syrinx/internal/textfile"
)

// TaskVersion changes when a Task's JSON or its meaning does.
const TaskVersion = 1

// A Task is an item with nothing left to decide, so that any machine gives the same speech for it.
type Task struct {
	Version int    `json:"version"`
	ID      string `json:"id"`
	// Key is a SHA-256, in hexadecimal, of all that decides the audio. Two items may have the same.
	Key  string `json:"key"`
	Text string `json:"text"`
	Seed uint64 `json:"seed"`

	Voice Voice `json:"voice"`
	// Tagged are the voices that tags in the text name.
	Tagged map[string]Voice `json:"tagged,omitempty"`
	// Model identifies the cloning model. It is empty if every voice is a preset.
	Model     string `json:"model,omitempty"`
	Precision string `json:"precision,omitempty"`
	// Whisper names what transcribes, if the task needs that.
	Whisper string `json:"whisper,omitempty"`

	Settings Settings     `json:"settings"`
	Format   codec.Format `json:"format"`
	// Slot, unless zero, is the exact length of the result in seconds.
	Slot float64 `json:"slot,omitempty"`
}

// Settings are the fields of the same names in a syrinx.Request.
type Settings struct {
	Verbatim   bool    `json:"verbatim,omitempty"`
	Language   string  `json:"language,omitempty"`
	Speed      float64 `json:"speed,omitempty"`
	SampleRate int     `json:"sample_rate,omitempty"`
	Verify     bool    `json:"verify,omitempty"`
	// Lexicon is the digest of its file.
	Lexicon string `json:"lexicon,omitempty"`

	Steps    int      `json:"steps,omitempty"`
	Guidance *float64 `json:"guidance,omitempty"`
	Sway     *float64 `json:"sway,omitempty"`
	Solver   string   `json:"solver,omitempty"`
	Duration float64  `json:"duration,omitempty"`
	Compat   bool     `json:"compat,omitempty"`
}

// A Voice names its files by their digests. Exactly one of Clip, Saved and Config is set.
type Voice struct {
	Name string `json:"name"`
	// Fingerprint is that of the syrinx.Voice.
	Fingerprint string `json:"fingerprint"`

	Clip       string `json:"clip,omitempty"`
	Transcript string `json:"transcript,omitempty"`

	Saved string `json:"saved,omitempty"`

	// A preset with no Network is a published one, which each machine downloads by its Name.
	Config  string `json:"config,omitempty"`
	Network string `json:"network,omitempty"`
	Speaker string `json:"speaker,omitempty"`
}

// Files returns the digests of the files that the task needs: SHA-256, in hexadecimal.
func (t Task) Files() []string {
	digests := []string{t.Settings.Lexicon}
	for _, v := range t.voices() {
		digests = append(digests, v.Clip, v.Saved, v.Config, v.Network)
	}
	slices.Sort(digests)
	return slices.DeleteFunc(slices.Compact(digests), func(digest string) bool { return digest == "" })
}

func (t Task) voices() []Voice { return append(slices.Collect(maps.Values(t.Tagged)), t.Voice) }

// content is a digest of all that decides the audio but the seed. Names do not.
func (t Task) content() string {
	tagged := map[string]Voice{}
	for tag, v := range t.Tagged {
		tagged[tag] = Voice{Fingerprint: v.Fingerprint}
	}
	t.ID, t.Key, t.Seed, t.Precision, t.Voice, t.Tagged = "", "", 0, "", Voice{Fingerprint: t.Voice.Fingerprint}, tagged
	data, _ := json.Marshal(t) // only a number that is not finite could fail, and planning refuses those
	return digestOf(data)
}

func digestOf(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

func digestOfFile(path string) (string, error) {
	// Opening a pipe would wait for a writer.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return "", errors.New("it is not a plain file; give the path of one")
	}
	file, err := os.Open(path)
	if err != nil {
		return "", textfile.WithoutPath(err)
	}
	defer func() { _ = file.Close() }()
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return "", textfile.WithoutPath(err)
	}
	return hex.EncodeToString(hash.Sum(nil)), nil
}

// request leaves out the lexicon, which the caller has the content of.
func (t Task) request(voice *syrinx.Voice, tagged map[string]*syrinx.Voice) syrinx.Request {
	s := t.Settings
	return syrinx.Request{
		Text: t.Text, Voice: voice, Voices: tagged, Seed: &t.Seed,
		Verbatim: s.Verbatim, Language: s.Language, Speed: s.Speed, SampleRate: s.SampleRate, Verify: s.Verify,
		Steps: s.Steps, Guidance: s.Guidance, Sway: s.Sway, Solver: s.Solver, Duration: s.Duration, Compat: s.Compat,
	}
}

func (v Voice) isCloned() bool { return v.Config == "" }
