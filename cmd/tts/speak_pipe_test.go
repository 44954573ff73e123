package main

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
)

// A watcher tells when its cue has been written, or with no cue more than a header.
type watcher struct {
	bytes.Buffer
	cue  string
	seen chan struct{}
	once sync.Once
}

func newWatcher(cue string) *watcher { return &watcher{cue: cue, seen: make(chan struct{})} }

func (w *watcher) Write(data []byte) (int, error) {
	if bytes.Contains(data, []byte(w.cue)) && (w.cue != "" || w.Len()+len(data) > 1000) {
		w.once.Do(func() { close(w.seen) })
	}
	return w.Buffer.Write(data)
}

func (w *watcher) WriteString(s string) (int, error) { return w.Write([]byte(s)) }

// throughPipe holds back the rest of the text until a cue, and so would hang if the command waited for it.
func throughPipe(t *testing.T, stdout, stderr *watcher, cue <-chan struct{}, first, rest string, args ...string) result {
	t.Helper()
	r, w, err := os.Pipe()
	check(t, err)
	defer func() { check(t, r.Close()) }()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	go func() {
		defer func() { _ = w.Close() }()
		_, _ = io.WriteString(w, first)
		select {
		case <-cue:
			_, _ = io.WriteString(w, rest)
		case <-ctx.Done():
		}
	}()
	status := run(ctx, slices.Concat(args, []string{"--text-file", "-"}), r, stdout, stderr)
	return result{status, stdout.String(), stderr.String()}
}

func piped(more ...string) []string {
	return append([]string{"--voice", tinyPreset, "--device", "cpu", "--seed", "1"}, more...)
}

func TestPipeIsSpokenBeforeItEnds(t *testing.T) {
	enterFolder(t)
	const first, rest = "Dr. Lee paid 3.5 dollars. ", "It flows.\n\nA new café"
	audio := newWatcher("")
	got := throughPipe(t, audio, newWatcher(""), audio.seen, first, rest, piped("-o", "-", "--subtitles", "piped.srt")...)
	want := succeed(t, piped("--text", first+rest, "-o", "-", "--subtitles", "whole.srt")...)
	if got.status != 0 || got.stdout != want.stdout || !bytes.Equal(readFile(t, "piped.srt"), readFile(t, "whole.srt")) {
		t.Errorf("the audio or the subtitles differ from those of the whole text: %s", got.stderr)
	}
}

func TestPipeKeepsItsVoiceAndReportsEveryChunk(t *testing.T) {
	enterFolder(t)
	startHub(t)
	messages := newWatcher("speaking on")
	got := throughPipe(t, newWatcher(""), messages, messages.seen, "One. ", "[en_US-ljspeech-medium] Two. Three. [main] Four.",
		speaking("--model", tinyModel, "--steps", "1", "--json")...)
	var report speechReport
	if err := json.Unmarshal([]byte(got.stdout), &report); err != nil {
		t.Fatal(got)
	}
	var chunks []string
	for _, c := range report.Chunks {
		chunks = append(chunks, c.Voice+": "+c.Text)
	}
	if got := strings.Join(chunks, " "); got != "cori: One. en_US-ljspeech-medium: Two. en_US-ljspeech-medium: Three. cori: Four." {
		t.Errorf("the chunks are %s", got)
	}
}

// A clone says a whole paragraph in one chunk, so this would differ if it were spoken by sentences.
func TestTextThatIsAllThereIsSpokenWhole(t *testing.T) {
	const text = "One. Two.\n"
	want := succeed(t, onTiny("--text", text, "--steps", "1", "-o", "-")...)
	r, w, err := os.Pipe()
	check(t, err)
	defer func() { check(t, r.Close()) }()
	_, err = io.WriteString(w, text)
	check(t, err)
	check(t, w.Close())
	var stdout strings.Builder
	if run(t.Context(), speaking("--model", tinyModel, "--text-file", "-", "--steps", "1", "-o", "-"), r, &stdout, io.Discard); stdout.String() != want.stdout {
		t.Error("the pipe gave other audio")
	}
}

func TestFaultLateInAPipeKeepsTheOldFile(t *testing.T) {
	enterFolder(t)
	messages := newWatcher("speaking on")
	throughPipe(t, newWatcher(""), messages, messages.seen, "One.\n", "Two.\n[pause 2 weeks] Three.", piped()...).wantFailure(t, 1, "line 3")
	wantFolderUntouched(t)
}
