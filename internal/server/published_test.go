package server

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/syrinx/syrinx"
	"github.com/syrinx/syrinx/internal/audio"
	"github.com/syrinx/syrinx/whisper"
)

const sentence, digits = "Good morning. The river is quiet today.", "Eight, one, five, three."

// startPublished serves the default preset, whisper-tiny and the digits model.
func startPublished(t *testing.T, o Options) (*site, *syrinx.Engine) {
	if os.Getenv("SYRINX_DOWNLOADS") != "1" {
		t.Skip("set SYRINX_DOWNLOADS=1 to download a preset voice and whisper-tiny")
	}
	engine := openEngine(t, syrinx.Options{Model: digitsModel, Whisper: "whisper-tiny"})
	return start(t, engine, o), engine
}

func bareWords(text string) string {
	return strings.Join(regexp.MustCompile(`[a-z0-9']+`).FindAllString(strings.ToLower(text), -1), " ")
}

func wantHeard(t *testing.T, engine *syrinx.Engine, name string, file []byte, want string) {
	t.Helper()
	heard, err := engine.Transcribe(t.Context(), bytes.NewReader(file), whisper.Options{SpellNumbers: true})
	check(t, err)
	if t.Logf("%s: %s", name, heard.Text); bareWords(heard.Text) != bareWords(want) {
		t.Errorf("%s should say %q", name, want)
	}
}

func TestOfficialClientIsUnderstood(t *testing.T) {
	python := os.Getenv("SYRINX_PYTHON")
	if python == "" {
		t.Skip("set SYRINX_PYTHON to a Python that has the openai package")
	}
	s, engine := startPublished(t, Options{APIKey: "sesame"})
	folder := t.TempDir()
	client := exec.CommandContext(t.Context(), python, "../../tools/openai_client.py", s.base, folder,
		"--text", sentence, "--clip", digitsModel+"/voices/ljspeech.wav", "--clone-text", digits)
	client.Env = append(os.Environ(), "SYRINX_API_KEY=sesame")
	if output, err := client.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	for _, name := range strings.Fields("default.mp3 speech.opus speech.aac speech.flac speech.wav events.wav") {
		wantHeard(t, engine, name, readFile(t, filepath.Join(folder, name)), sentence)
	}
	header, err := audio.WAVHeader(audio.UnknownLength, 24000, audio.Tags{})
	check(t, err)
	wantHeard(t, engine, "speech.pcm", append(header, readFile(t, filepath.Join(folder, "speech.pcm"))...), sentence)
	wantHeard(t, engine, "clone.mp3", readFile(t, filepath.Join(folder, "clone.mp3")), digits)
}

func TestPageIsUnderstood(t *testing.T) {
	const voice = digitsModel + "/voices/ljspeech"
	b := openBrowser(t, voice+".wav")
	s, engine := startPublished(t, Options{})
	b.visit(s)
	b.waitFor(`$("voice")?.length > 0`)
	b.inspect("empty")
	// The page draws no seed of its own, and a test must repeat.
	b.eval(`((stringify) => { JSON.stringify = (fields) => stringify({...fields, seed: 1}) })(JSON.stringify)`)
	b.fill("text", sentence)
	b.click("speak")
	wantHeard(t, engine, "a preset", b.download(), sentence)
	b.inspect("preset")

	b.eval(`$("use-clip").click()`)
	b.click("record")
	b.waitFor(`parseInt($("clock").textContent.slice(1)) >= 7`)
	b.click("record")
	b.settle("voice", "The voice is ready")
	words := strings.TrimSpace(string(readFile(t, voice+".txt")))
	// A recording is made in real time and never comes out the same, so it is the file that is cloned.
	heard, _ := b.eval(`$("transcript").value`).(string)
	if t.Logf("the microphone: %s", heard); heard == "" {
		t.Errorf("the recording has no transcript; it says %q", words)
	}

	b.drop(voice + ".wav")
	b.waitFor(`$("clip-name").textContent == "ljspeech.wav"`)
	b.settle("voice", "The voice is ready")
	if heard, _ := b.eval(`$("transcript").value`).(string); bareWords(heard) != bareWords(words) {
		t.Errorf("the clip's transcript is %q, want %q", heard, words)
	}
	b.fill("transcript", words)
	b.fill("text", digits)
	b.click("speak")
	wantHeard(t, engine, "a clone", b.download(), digits)
	b.inspect("clone")
}
