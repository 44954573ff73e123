package main

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/syrinx/syrinx"
	"github.com/syrinx/syrinx/gpu"
	"github.com/syrinx/syrinx/internal/audio"
	"github.com/syrinx/syrinx/internal/cli"
	"github.com/syrinx/syrinx/internal/hub/hubtest"
)

type refusal struct {
	name string
	args []string
	want string
}

// testRefusals also shows that none costs a download, though most name no model and so would need one.
func testRefusals(t *testing.T, status int, refusals []refusal) {
	server := startHub(t)
	for _, c := range refusals {
		t.Run(c.name, func(t *testing.T) {
			enterFolder(t)
			before := len(server.Requests())
			execute(t.Context(), "", c.args...).wantFailure(t, status, c.want)
			wantFolderUntouched(t)
			if requests := server.Requests()[before:]; len(requests) > 0 {
				t.Errorf("made the requests %v", requests)
			}
		})
	}
}

func scratchFiles(t *testing.T) func(name string, data []byte) string {
	folder := t.TempDir()
	return func(name string, data []byte) string { return writeFile(t, filepath.Join(folder, name), data) }
}

func TestBadText(t *testing.T) {
	file := scratchFiles(t)
	testRefusals(t, 1, []refusal{
		{"empty", saying("--text", ""), "text is empty"},
		{"blank", saying("--text", " \n\t"), "text is empty"},
		{"empty input", speaking("--text-file", "-"), "text is empty"},
		{"punctuation", saying("--text", "... ?! 🙂"), "nothing to speak"},
		{"another alphabet for a preset", onPreset("--text", "Тихая река."), "can say nothing"},
		{"bad pause", saying("--text", "Wait [pause soon] here."), "pause"},
		{"missing lexicon", saying("--lexicon", "absent.txt"), "absent.txt"},
		{"bad lexicon", saying("--lexicon", file("lexicon.txt", []byte("# names\nSiobhan\n"))), "line 2"},
		{"another alphabet", onTiny("--text", "Тихая река."), "none of the text's letters"},
		{"missing file", speaking("--text-file", "absent.txt"), "absent.txt"},
		{"folder", speaking("--text-file", tinyModel), "cannot read the text"},
		{"binary file", speaking("--text-file", shortClip), "cannot read the text"},
		{"large file", speaking("--text-file", file("book.txt", bytes.Repeat([]byte("a "), syrinx.MaxTextBytes))), "limit of 4"},
		{"endless clause", saying("--compat", "--text", strings.Repeat("river ", 400)), "add punctuation"},
	})
}

func TestBadVoice(t *testing.T) {
	file, wav := scratchFiles(t), readFile(t, digitsClip)
	var silence bytes.Buffer
	check(t, audio.EncodeWAV(&silence, make([]float32, 48000), 24000, audio.Tags{}))
	boastful := bytes.Clone(wav)
	binary.LittleEndian.PutUint32(boastful[bytes.Index(wav, []byte("data"))+4:], 100<<20)
	file("blank.txt", []byte("\r\n"))
	file("wordy.txt", bytes.Repeat([]byte("a "), syrinx.MaxTranscriptBytes))
	testRefusals(t, 1, []refusal{
		{"missing", saying("--ref", "absent.wav"), "absent.wav"},
		{"folder", saying("--ref", tinyModel), "cannot use the clip"},
		{"empty", saying("--ref", file("a.wav", nil)), "empty"},
		{"silent", saying("--ref", file("b.wav", silence.Bytes())), "silent"},
		{"cut in the header", saying("--ref", file("c.wav", wav[:30])), "truncated"},
		{"cut in the samples", saying("--ref", file("d.wav", wav[:len(wav)/2])), "truncated"},
		{"header claims more", saying("--ref", file("e.wav", boastful)), "truncated"},
		{"not audio", saying("--ref", tinyVocabulary), "WAV"},
		{"hostile name", saying("--ref", "a\nb\x1b[2J\u2028.wav"), `a\nb\x1b[2J\u2028.wav`},
		{"no transcript", saying("--ref-text", "", "--ref", file("f.wav", wav), "--offline"), "--ref-text"},
		{"too short", saying("--ref", shortClip), "at least 1 s"},
		{"unknown voice", onPreset("--voice", "ljspeech"), "did you mean en_US-ljspeech-"},
		{"unknown speaker", onPreset("--voice", tinySpeakers, "--speaker", "clio"), "did you mean cleo?"},
		{"blank transcript", saying("--ref-text", "", "--ref", file("blank.wav", wav)), "blank.txt: the transcript is empty"},
		{"long transcript", saying("--ref-text", "", "--ref", file("wordy.wav", wav)), "limit of 128 KiB"},
	})
}

func TestBadModel(t *testing.T) {
	file, checkpoint, vocoder := scratchFiles(t), readFile(t, tinyCheckpoint), readFile(t, tinyVocoder)
	boastful := bytes.Clone(checkpoint)
	binary.LittleEndian.PutUint64(boastful, uint64(2*len(checkpoint)))
	withNaN := func(tensor string) func(string, []float32) map[string][]float32 {
		return func(name string, values []float32) map[string][]float32 {
			if strings.HasSuffix(name, tensor) {
				values[len(values)/2+1] = float32(math.NaN())
			}
			return map[string][]float32{name: values}
		}
	}
	testRefusals(t, 1, []refusal{
		{"unknown", saying("--model", "F5TTS_v2"), "F5TTS_v1_Base"},
		{"truncated", saying("--model", file("a.safetensors", checkpoint[:len(checkpoint)/2])), "truncated"},
		{"header claims more", saying("--model", file("b.safetensors", boastful)), "truncated"},
		{"not a checkpoint", saying("--model", shortClip), "is not a safetensors or PyTorch checkpoint"},
		{"another network", saying("--model", tinyVocoder), "is not an F5-TTS model"},
		{"no raw weights", onTiny("--no-ema"), "only EMA weights"},
		{"no vocabulary", saying("--model", file("c.safetensors", checkpoint)), "--vocab"},
		{"missing vocabulary", saying("--vocab", "absent.txt"), "absent.txt"},
		{"vocabulary size", onTiny("--vocab", file("v.txt", []byte(" \na\nb\n"))), "has 3 tokens, but the model " + tinyCheckpoint + " has 95"},
		{"blank line in the vocabulary", onTiny("--vocab", file("w.txt", append(readFile(t, tinyVocabulary), '\n'))), "remove its empty line"},
		{"missing vocoder", saying("--vocoder", "absent"), "no vocoder absent"},
		{"truncated vocoder", saying("--vocoder", file("d.bin", vocoder[:len(vocoder)/2])), "truncated"},
		{"another vocoder", onTiny("--vocoder", tinyCheckpoint), "is not a Vocos vocoder"},
		{"NaN in the mel", withParts(rewrite(t, tinyCheckpoint, withNaN("proj_out.bias"))), "NaN or infinite values; try --precision f32"},
		{"NaN in f32", withParts(rewrite(t, tinyCheckpoint, withNaN("proj_out.bias")), "--precision", "f32"), "NaN or infinite values; the checkpoint"},
		{"NaN in the audio", onTiny("--vocoder", rewrite(t, tinyVocoder, withNaN("head.out.bias"))), "vocoder produced NaN"},
		{"offline", saying("--offline"), "not in the cache"},
		{"preset offline", []string{"--text", "Hello.", "--offline"}, "not in the cache"},
		{"silence", onTiny("--vocoder", rewrite(t, tinyVocoder, func(name string, values []float32) map[string][]float32 {
			if name == "head.out.bias" {
				values = slices.Repeat([]float32{-100}, len(values))
			}
			return map[string][]float32{name: values}
		})), "produced silence"},
	})
}

func TestUnwritableOutput(t *testing.T) {
	testRefusals(t, 1, []refusal{
		{"no folder", saying("-o", "absent/out.wav"), "no folder absent"},
		{"folder", saying("-o", t.TempDir()), "it is a folder"},
		{"under a file", saying("-o", "out.wav/out.wav"), "cannot write"},
		{"empty", saying("-o", ""), "path is empty"},
		{"mel", saying("--save-mel", "absent/mel.npy"), "--save-mel"},
		{"spectrogram", saying("--spectrogram", "absent/mel.png"), "--spectrogram"},
	})
}

func TestWrongUsage(t *testing.T) {
	clip := scratchFiles(t)("clip.wav", readFile(t, digitsClip))
	refusals := []refusal{
		{"nothing", nil, "--text"},
		{"a model and no clip", []string{"--text", "Hello.", "--model", tinyModel}, "--model is for cloned voices"},
		{"a transcript and no clip", []string{"--text", "Hello.", "--ref-text", "Hi."}, "--ref"},
		{"an empty clip", []string{"--text", "Hello.", "--ref", ""}, "--ref is empty"},
		{"an empty clip by its alias", []string{"-t", "Hello.", "--ref_audio", ""}, "--ref is empty"},
		{"a preset and a clip's alias", onPreset("-r", clip), "--ref_audio cannot"},
		{"a tag's speaker", []string{"--text", "[en_US-john-medium] Hello.", "--speaker", "1"}, "--speaker"},
		{"two voices", saying("--voice", "en_US-john-medium"), "--voice"},
		{"a clip's speaker", saying("--speaker", "1"), "--speaker"},
		{"two formats", saying("--format", "flac", "-o", "out.wav"), "--format flac"},
		{"subtitles", saying("--subtitles", "out.txt"), ".srt and .vtt"},
		{"BigVGAN", saying("--vocoder_name", "bigvgan"), "only vocos"},
		{"less than the clip", saying("--fix_duration", "2"), "--duration"},
		{"span", []string{"edit", clip, "--text", "Hi.", "--span", "1..2"}, "--span"},
		{"edit in place", []string{"edit", clip, "--text", "Hi.", "-o", clip}, "overwrite an input"},
		{"voice's name", []string{"voices", "add", "../up", clip}, "letters, digits"},
		{"two texts", saying("--text-file", "-"), "--text-file"},
		{"unknown flag", saying("--stepz", "4"), "--steps"},
		{"stray word", saying("hello"), "hello"},
		{"no value", saying("--steps"), "value is missing"},
		{"M4A", saying("-o", "out.M4A"), "only .wav, .flac"},
		{"JPEG", saying("--spectrogram", "out.jpg"), "only .png"},
		{"over the clip", saying("--ref", clip, "-o", filepath.Dir(clip)+"/./clip.wav"), "overwrite an input"},
		{"one file twice", saying("-o", "new", "--save-mel", "./new"), "another output"},
		{"audio and JSON", saying("-o", "-", "--json"), "standard output"},
		{"unknown download", []string{"pull", "digits"}, "F5TTS_v1_Base"},
		{"no frames", []string{"bench", "step", "--frames", "0"}, "frames"},
		{"too many frames", []string{"bench", "step", "--frames", "8193"}, "8192"},
		{"no runs", []string{"bench", "step", "--runs", "0"}, "runs"},
	}
	for flag, values := range map[string]string{
		"steps": "0 -1 257 1.5 99999999999999999999", "cfg": "-1 NaN Inf 1e39 2,5", "sway": "-1.01 2 NaN",
		"speed": "0 -1 0.2 4.5 NaN", "duration": "0 -1 0.05 90 1e300 NaN", "seed": "-1 x", "threads": "-1 100000",
		"sample-rate": "0 -1 7999 192001", "quality": "high", "solver": "rk4", "variant": "v2", "precision": "int2 bf16", "device": "tpu", "format": "aac", "language": "English",
	} {
		for value := range strings.FieldsSeq(values) {
			refusals = append(refusals, refusal{flag + " " + value, saying("--"+flag, value), strings.TrimSuffix(flag, "-rate")})
		}
	}
	for _, flag := range []string{"--steps=4", "--quality=best", "--cfg=0", "--sway=0", "--solver=euler", "--duration=2", "--compat", "--no-ema", "--variant=v1", "--save-mel=m.npy"} {
		name, _, _ := strings.Cut(flag, "=")
		refusals = append(refusals, refusal{"preset " + name, []string{"--text", "Hello.", flag}, name + " is for cloned voices"})
	}
	testRefusals(t, 2, refusals)
}

func TestFailedDownload(t *testing.T) {
	server := startHub(t)
	server.SetFaults(hubtest.Fault{Status: http.StatusForbidden})
	enterFolder(t)
	for _, args := range [][]string{saying(), {"pull"}} {
		execute(t.Context(), "", args...).wantFailure(t, 1, "model_1250000.safetensors", "403", "HF_TOKEN", "by hand")
	}
	wantFolderUntouched(t)
}

func TestNoNetworkAndNothingCached(t *testing.T) {
	startHub(t)
	enterFolder(t)
	dead := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer dead.Close()
	t.Setenv("HF_ENDPOINT", dead.URL)
	execute(t.Context(), "", saying()...).wantFailure(t, 1, "model_1250000.safetensors", "not in the cache", "check the network")
	wantFolderUntouched(t)
}

func TestDeviceFailureSuggestsTheCPU(t *testing.T) {
	for _, cause := range []error{gpu.ErrOutOfMemory, gpu.ErrDeviceLost} {
		var stderr strings.Builder
		status := cli.NewConsole("tts", nil, io.Discard, &stderr).Fail(fmt.Errorf("in the driver's\nwords: %w", cause))
		result{status: status, stderr: stderr.String()}.wantFailure(t, 1, cause.Error(), "--device cpu")
	}
}

// A trigger acts when a stream is first used.
type trigger struct {
	strings.Builder
	act func()
}

func (s *trigger) Write(p []byte) (int, error) {
	s.act()
	return s.Builder.Write(p)
}

func (s *trigger) Read([]byte) (int, error) {
	s.act()
	return 0, io.EOF
}

func TestInterruptionDuringSynthesis(t *testing.T) {
	enterFolder(t)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	stderr := &trigger{act: func() {
		wantFolderUntouched(t) // so that even a kill leaves nothing
		interrupt()
	}}
	status := run(ctx, onTiny("--save-mel", "mel.npy"), nil, io.Discard, stderr)
	result{status: status, stderr: stderr.String()}.wantFailure(t, 1, "interrupted")
	wantFolderUntouched(t)
}

func TestInterruptionWhileWaitingForText(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	stdin := &trigger{act: func() {
		interrupt()
		<-t.Context().Done()
	}}
	var stderr strings.Builder
	status := run(ctx, speaking("--text-file", "-", "--dry-run"), stdin, io.Discard, &stderr)
	result{status: status, stderr: stderr.String()}.wantFailure(t, 1, "interrupted")
}

func TestInterruptionWhileNobodyReads(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	stdout := &trigger{act: func() {
		interrupt()
		<-t.Context().Done()
	}}
	var stderr strings.Builder
	status := run(ctx, onPreset("-o", "-"), nil, stdout, &stderr)
	result{status: status, stderr: stderr.String()}.wantFailure(t, 1, "interrupted")
}

func TestLateFailureOfOneOutputSparesTheOthers(t *testing.T) {
	enterFolder(t)
	folder := t.TempDir()
	stderr := &trigger{act: func() { check(t, os.RemoveAll(folder)) }}
	status := run(t.Context(), onTiny("--save-mel", "mel.npy", "--spectrogram", filepath.Join(folder, "mel.png")), nil, io.Discard, stderr)
	result{status: status, stderr: stderr.String()}.wantFailure(t, 1, "mel.png")
	wantFolderUntouched(t)
}
