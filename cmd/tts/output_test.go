package main

import (
	"bytes"
	"encoding/binary"
	"image/png"
	"io"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/syrinx/syrinx/internal/audio"
	"github.com/syrinx/syrinx/internal/codec"
)

func decodeAudio(t *testing.T, data []byte) *audio.Clip {
	t.Helper()
	clip, err := codec.Decode(t.Context(), bytes.NewReader(data))
	check(t, err)
	return clip
}

func TestFormatsHoldTheSameSpeech(t *testing.T) {
	t.Chdir(t.TempDir())
	succeed(t, onPreset()...)
	want := decodeAudio(t, readFile(t, "out.wav"))
	succeed(t, onPreset("-o", "a.FLAC")...)
	succeed(t, onPreset("--format", "pcm")...)
	for name, data := range map[string][]byte{
		"FLAC": readFile(t, "a.FLAC"), "piped WAV": []byte(wavOf(t, onPreset())), "piped FLAC": []byte(wavOf(t, onPreset("--format", "flac"))),
	} {
		if got := decodeAudio(t, data); !slices.Equal(got.Mono(), want.Mono()) || got.Rate() != 22050 || !bytes.Contains(data, []byte("Synthetic")) {
			t.Errorf("%s differs, or is not tagged", name)
		}
	}
	if raw := readFile(t, "out.pcm"); len(raw) != 2*len(want.Mono()) || !bytes.HasSuffix(readFile(t, "out.wav"), raw) {
		t.Error("the raw samples are not the WAV file's")
	}
	for _, format := range []codec.Format{codec.MP3, codec.Opus} {
		if err := format.Check(); err != nil {
			t.Skip(err)
		}
		name := "a." + string(format)
		succeed(t, onPreset("-o", name)...)
		if got := decodeAudio(t, readFile(t, name)).Seconds(); math.Abs(got-want.Seconds()) > 0.06 {
			t.Errorf("%s lasts %.2f s, want %.2f s", name, got, want.Seconds())
		}
	}
}

func TestFirstSentenceLeavesBeforeTheLastIsSpoken(t *testing.T) {
	// The last sentence's warning shows when it is reached.
	var stderr strings.Builder
	early := false
	stdout := &trigger{act: func() { early = early || !strings.Contains(stderr.String(), "warning") }}
	if run(t.Context(), onPreset("--text", "One. Two река.", "-o", "-"), nil, stdout, &stderr) != 0 || !early {
		t.Errorf("nothing was written before %s", stderr.String())
	}
	wantParts(t, stderr.String(), "warning")
}

func TestLateFailureSparesTheOldFile(t *testing.T) {
	enterFolder(t)
	reader, stdout := io.Pipe()
	check(t, reader.Close())
	var stderr strings.Builder
	status := run(t.Context(), onPreset("--text", "One. Two. Three.", "--subtitles", "-"), nil, stdout, &stderr)
	result{status: status, stderr: stderr.String()}.wantFailure(t, 1, "closed pipe")
	wantFolderUntouched(t)
}

func TestSubtitlesShowTheWrittenText(t *testing.T) {
	t.Chdir(t.TempDir())
	text := []string{"--text", "Pay **$20** now. [pause 10s] A <3 river."}
	succeed(t, onPreset(append(text, "--subtitles", "a.srt", "--spectrogram", "a.png")...)...)
	succeed(t, onTiny(append(text, "--steps", "1", "--subtitles", "a.vtt")...)...)
	wantParts(t, string(readFile(t, "a.srt")), "1\n00:00:00,", "\nPay $20 now.\n", "2\n00:00:1")
	wantParts(t, string(readFile(t, "a.vtt")), "WEBVTT", "\nPay $20 now.\n", "\n00:00:1", "A &lt;3 river.")
	_, err := png.Decode(bytes.NewReader(readFile(t, "a.png")))
	check(t, err)
}

func TestPlayHandsTheSpeechToAPlayer(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("other systems play through their own sound libraries")
	}
	enterFolder(t)
	programs := t.TempDir()
	played := filepath.Join(programs, "played")
	check(t, os.WriteFile(filepath.Join(programs, "aplay"), []byte("#!/bin/sh\nexec /bin/cat >'"+played+"'\n"), 0o777))
	t.Setenv("PATH", programs)
	wantParts(t, succeed(t, onPreset("--play")...).stderr, "played: ")
	if !bytes.Contains(readFile(t, played), []byte(wavOf(t, onPreset("--format", "pcm")))) {
		t.Error("the player got other samples")
	}
	t.Setenv("PATH", t.TempDir())
	execute(t.Context(), "", onPreset("--play")...).wantFailure(t, 1, "play")
	wantFolderUntouched(t)
}

func TestTextFilesOfEveryKindGiveTheSameSpeech(t *testing.T) {
	const text = "A café by the\nriver costs $5.\n\nIt is\nquiet.\n"
	inUTF16 := func(order binary.ByteOrder, text string) string {
		data, err := binary.Append(nil, order, utf16.Encode([]rune(text)))
		check(t, err)
		return string(data)
	}
	for _, voice := range [][]string{{"--voice", tinyPreset}, {"--model", tinyModel, "--ref", digitsClip, "--steps", "1"}} {
		args := append(voice, "--text-file", "-", "--device", "cpu", "--seed", "1", "-o", "-")
		want := execute(t.Context(), "A café by the river costs $5.\n\nIt is quiet.", args...)
		for _, content := range []string{
			text, "\uFEFF" + text, strings.ReplaceAll(text, "\n", "\r\n"), strings.ReplaceAll(text, "\n", "\r"),
			inUTF16(binary.LittleEndian, "\uFEFF"+text), inUTF16(binary.BigEndian, text),
		} {
			if got := execute(t.Context(), content, args...); got.status != 0 || got.stdout != want.stdout {
				t.Errorf("%q gives other speech: %s", content, got.stderr)
			}
		}
	}
}
