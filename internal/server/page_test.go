package server

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/syrinx/syrinx"
	"github.com/syrinx/syrinx/internal/audio"
	"github.com/syrinx/syrinx/internal/voicestore"
)

func (b *browser) visit(s *site) {
	b.resize(1280, "light")
	b.send("Page.navigate", object{"url": s.base})
}

func (b *browser) resize(width int, scheme string) {
	b.send("Emulation.setDeviceMetricsOverride", object{"width": width, "height": 1700, "deviceScaleFactor": 1, "mobile": false})
	b.send("Emulation.setEmulatedMedia", object{"features": []object{{"name": "prefers-color-scheme", "value": scheme}}})
	b.eval("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
}

// inspect checks that every control has a name and that the page fits a phone. With -artifacts it keeps screenshots.
func (b *browser) inspect(name string) {
	b.t.Helper()
	controls := []string{"button", "textbox", "combobox", "radio", "slider", "link", "progressbar", "image", "dialog"}
	for _, node := range b.send("Accessibility.getFullAXTree", object{}).Nodes {
		if !node.Ignored && slices.Contains(controls, node.Role.Value) && node.Name.Value == "" {
			b.t.Errorf("%s: a %s has no name", name, node.Role.Value)
		}
	}
	for _, view := range []struct {
		width  int
		scheme string
	}{{360, "dark"}, {1280, "light"}} {
		b.resize(view.width, view.scheme)
		b.want(fmt.Sprintf("document.documentElement.scrollWidth <= %d", view.width))
		picture := b.send("Page.captureScreenshot", object{}).Data
		check(b.t, os.WriteFile(filepath.Join(b.t.ArtifactDir(), fmt.Sprintf("%s-%d.png", name, view.width)), picture, 0o666))
	}
}

func (b *browser) drop(path string) {
	path, err := filepath.Abs(path)
	check(b.t, err)
	for _, kind := range []string{"dragEnter", "dragOver", "drop"} {
		b.send("Input.dispatchDragEvent", object{"type": kind, "x": 200, "y": 300, "data": object{"items": []any{}, "files": []string{path}, "dragOperationsMask": 1}})
	}
}

// settle waits for a card's status to start with some words, and fails on an error in it.
func (b *browser) settle(card, status string) {
	b.t.Helper()
	b.waitFor(fmt.Sprintf(`$("%s-status").textContent.startsWith(%q) || $("%[1]s-error").textContent != ""`, card, status))
	if shown := b.eval(fmt.Sprintf(`$("%s-error").textContent`, card)); shown != "" {
		b.t.Fatal(shown)
	}
}

// download waits for the speech, and returns the file that the browser saves.
func (b *browser) download() []byte {
	b.t.Helper()
	b.settle("speech", "Made")
	b.click("download")
	path := filepath.Join(b.downloads, "speech.wav")
	eventually(b.t, "the file is saved", func() bool {
		info, err := os.Stat(path)
		return err == nil && info.Size() > 0
	})
	defer func() { check(b.t, os.Remove(path)) }()
	return readFile(b.t, path)
}

func TestPageInABrowser(t *testing.T) {
	b := openBrowser(t, digitsClip)
	requests, endings := make(chan syrinx.Request, 1), make(chan error)
	s := start(t, script(func(ctx context.Context, r syrinx.Request, say func(float64) bool) error {
		requests <- r
		r.Progress(0.4)
		say(1)
		select {
		case err := <-endings:
			say(0.5)
			return err
		case <-ctx.Done():
			return ctx.Err()
		}
	}), Options{APIKey: "sesame"})
	const markup = `<img src=x onerror=alert(1)> says "hello"`
	const twoChunks = markup + "\n\nIt is only text."
	s.saveCori("marked")
	saved, err := voicestore.Load("marked")
	check(t, err)
	check(t, voicestore.Save("marked", markup, saved.WAV))

	b.visit(s)
	b.waitFor(`$("key-dialog")?.open`)
	b.inspect("key")
	b.fill("key", "barley")
	b.press("Enter", 0)
	b.waitFor(`$("key-dialog").open && $("key-hint").textContent.includes("refused")`)
	b.fill("key", "sesame")
	b.press("Enter", 0)
	b.waitFor(`$("voice").value == "` + woman + `"`)

	// By keyboard alone, from the list of voices on.
	b.eval(`($("voice").value = "marked", $("voice").dispatchEvent(new Event("change")), $("voice").focus())`)
	b.want(fmt.Sprintf(`$("voice-about").textContent.includes(%q)`, markup))
	b.press("Tab", 0)
	b.press("Tab", 0)
	b.send("Input.insertText", object{"text": twoChunks})
	b.press("Tab", 0)
	b.press("ArrowRight", 0)
	b.press("Tab", 0)
	b.press("Enter", 0)
	b.waitFor(`$("progress").value == 0.4`)
	if r := <-requests; r.Text != twoChunks || r.Voice.Name() != "marked" || r.Speed != 1.05 {
		t.Errorf("asked %s for %q at speed %g", r.Voice.Name(), r.Text, r.Speed)
	}
	// The first chunk is drawn as it comes, over its share of the width.
	const drawn = `$("waveform").getContext("2d").getImageData(%d, 20, 100, 1).data.some(Boolean)`
	b.waitFor(fmt.Sprintf(drawn, 100))
	b.want("!" + fmt.Sprintf(drawn, 400))
	b.inspect("speaking")
	b.click("cancel")
	b.settle("speech", "Cancelled")
	eventually(t, "the server has stopped", func() bool { return len(s.queue) == 0 })

	b.fill("text", "Hello.")
	b.press("Enter", control)
	b.waitFor(`$("progress").value == 0.4`)
	<-requests
	endings <- errPrivate
	b.waitFor(`$("speech-error").textContent.includes("The server")`)
	b.want(`$("player").hidden`)

	b.fill("text", "Hello. Goodbye.")
	b.click("speak")
	<-requests
	endings <- nil
	file := b.download()
	var want bytes.Buffer
	check(t, audio.EncodeWAV(&want, make([]float32, 36000), sampleRate, audio.Synthetic))
	if header := want.Len() - 72000; len(file) != want.Len() || !bytes.Equal(file[:header], want.Bytes()[:header]) {
		t.Errorf("the download has %d bytes, and starts %.120q", len(file), file)
	}
	b.waitFor(`$("audio").duration == 1.5 && $("audio").currentTime > 0`)
	b.waitFor(fmt.Sprintf(drawn, 400))

	b.click("delete")
	b.settle("voice", "Deleted marked")

	clip := filepath.Join(t.TempDir(), "<b>clip.wav")
	check(t, os.WriteFile(clip, readFile(t, digitsClip), 0o666))
	b.drop(clip)
	b.settle("voice", "The voice is ready")
	b.want(`$("clip-name").textContent == "<b>clip.wav" && !document.querySelector("main img, main b")`)
	for range 2 {
		b.fill("transcript", digitsTranscript)
		b.click("speak")
		b.waitFor(`$("progress").value == 0.4 && !$("progress").hidden`)
		if got := (<-requests).Voice.Transcript(); got != digitsTranscript {
			t.Errorf("the clone has the transcript %q", got)
		}
		endings <- nil
		b.settle("speech", "Made")
		// The page must notice that its voice has been pushed out.
		for range maxDrafts {
			s.voices.addDraft(&syrinx.Voice{})
		}
	}
	s.saveCori("narrator")
	b.fill("name", "narrator")
	b.press("Enter", 0)
	b.settle("voice", "Saved as narrator")
	b.want(`$("voice").value == "narrator" && document.activeElement == $("voice")`)
}
