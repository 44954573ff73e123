package codec

import (
	"bytes"
	"crypto/md5"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/syrinx/syrinx/internal/atomicfile"
	"github.com/syrinx/syrinx/internal/audio"
)

var tags = audio.Tags{Software: "Syrinx", Comment: "Synthetic speech; a=b, café"}

func tone(count, rate int) []float32 {
	samples := make([]float32, count)
	for i := range samples {
		t := float64(i) / float64(rate)
		samples[i] = float32(0.5 * math.Sin(2*math.Pi*(200+300*t)*t))
	}
	return samples
}

func write(t *testing.T, w io.Writer, format Format, rate int, samples []float32) {
	t.Helper()
	writer, err := NewWriter(w, format, rate, tags)
	check(t, err)
	for piece := range slices.Chunk(samples, 777) {
		check(t, writer.Write(piece))
	}
	check(t, writer.Close())
}

func streamed(t *testing.T, format Format, rate int, samples []float32) []byte {
	t.Helper()
	var stream bytes.Buffer
	write(t, &stream, format, rate, samples)
	return stream.Bytes()
}

func saved(t *testing.T, format Format, rate int, samples []float32) []byte {
	t.Helper()
	path := filepath.Join(t.TempDir(), "out")
	file, err := atomicfile.Create(path)
	check(t, err)
	write(t, file, format, rate, samples)
	check(t, file.Commit())
	content, err := os.ReadFile(path)
	check(t, err)
	return content
}

func wholeWAV(t *testing.T, rate int, samples []float32) []byte {
	var file bytes.Buffer
	check(t, audio.EncodeWAV(&file, samples, rate, tags))
	return file.Bytes()
}

func TestLosslessFormatsKeepEverySample(t *testing.T) {
	for _, size := range [][2]int{{1, 24000}, {3, 8000}, {1024, 22050}, {1025, 12345}, {9000, 24000}, {5000, 99999}} {
		rate, samples := size[1], append(tone(size[0]-1, size[1]), 1.5)
		wav := wholeWAV(t, rate, samples)
		pcm, want := wav[len(wav)-2*len(samples):], decode(t, slices.Clone(wav)).Mono()
		if !bytes.Equal(saved(t, WAV, rate, samples), wav) || !bytes.Equal(saved(t, PCM, rate, samples), pcm) {
			t.Errorf("%d samples in pieces differ from the whole", len(samples))
		}
		flac := saved(t, FLAC, rate, samples)
		digest := md5.Sum(pcm)
		if info, _ := readFLACInfo(flac); info != (flacInfo{rate, 1, 16, int64(len(samples))}) || !has(flac, 26, string(digest[:])) {
			t.Errorf("%d samples at %d Hz are described as %+v, with the digest %x", len(samples), rate, info, flac[26:42])
		}
		for _, file := range [][]byte{flac, streamed(t, FLAC, rate, samples), streamed(t, WAV, rate, samples)} {
			checkClose(t, decode(t, file).Mono(), want, 0)
		}
	}
}

func TestFFmpegReadsSamplesAndTags(t *testing.T) {
	needFFmpeg(t)
	checkLeavesNoFiles(t)
	samples := tone(12345, 24000)
	for format, tolerance := range map[Format]float64{WAV: 1e-4, FLAC: 1e-4, MP3: 1e-3, Opus: 0.1} {
		t.Run(string(format), func(t *testing.T) {
			file := saved(t, format, 24000, samples)
			path := filepath.Join(t.TempDir(), "in")
			check(t, os.WriteFile(path, file, 0o600))
			var report bytes.Buffer
			command := exec.Command("ffmpeg", "-hide_banner", "-i", path, "-ar", "24000", "-f", "wav", "-")
			command.Stderr = &report
			wav, err := command.Output()
			check(t, err)
			checkClose(t, decode(t, wav).Mono(), samples, tolerance)
			if input, _, _ := strings.Cut(report.String(), "Stream mapping"); !strings.Contains(input, tags.Software) || !strings.Contains(input, tags.Comment) {
				t.Errorf("the tags are missing from:\n%s", input)
			}
			checkClose(t, decode(t, file).MonoAt(24000), samples, tolerance)
		})
	}
}

func TestLossyStreamsAreResampledAndTagged(t *testing.T) {
	needFFmpeg(t)
	for _, format := range []Format{MP3, Opus, AAC} {
		stream := streamed(t, format, 20000, tone(10000, 20000))
		// A stream of MP3 or AAC cannot say how much its encoder added.
		if seconds := decode(t, stream).Seconds(); seconds < 0.5 || seconds > 0.6 || !bytes.Contains(stream, []byte("Syrinx")) {
			t.Errorf("half a second of %s lasts %g s, or has no tag", format, seconds)
		}
	}
}

func TestOutputArrivesBeforeClose(t *testing.T) {
	for _, format := range []Format{WAV, FLAC, PCM, MP3, Opus, AAC} {
		t.Run(string(format), func(t *testing.T) {
			if err := format.Check(); err != nil {
				t.Skip(err)
			}
			reader, pipe := io.Pipe()
			arrived := make(chan struct{})
			go func() {
				_, _ = io.CopyN(io.Discard, reader, 3000)
				close(arrived)
				_, _ = io.Copy(io.Discard, reader)
			}()
			w, err := NewWriter(pipe, format, 24000, tags)
			check(t, err)
			check(t, w.Write(tone(2*24000, 24000)))
			<-arrived
			check(t, errors.Join(w.Close(), pipe.Close()))
		})
	}
}

func TestHeadersAreRewrittenOnlyWhereThatWorks(t *testing.T) {
	samples := tone(100, 24000)
	whole, stream := wholeWAV(t, 24000, samples), streamed(t, WAV, 24000, samples)
	if bytes.Count(stream, []byte("\xFF\xFF\xFF\xFF")) != 2 {
		t.Errorf("the stream starts %q", stream[:100])
	}
	for flag, want := range map[int][]byte{0: whole, os.O_APPEND: stream} {
		path := filepath.Join(t.TempDir(), "out")
		file, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY|flag, 0o600)
		check(t, err)
		_, err = file.WriteString("before")
		write(t, file, WAV, 24000, samples)
		check(t, errors.Join(err, file.Close()))
		if got, _ := os.ReadFile(path); string(got) != "before"+string(want) {
			t.Errorf("with the flag %#x the file starts %q", flag, got[:100])
		}
	}
	reader, pipe, err := os.Pipe()
	check(t, err)
	write(t, pipe, WAV, 24000, samples)
	check(t, pipe.Close())
	if got, _ := io.ReadAll(reader); !bytes.Equal(got, stream) {
		t.Errorf("a pipe got %q", got)
	}
}

func TestWAVStopsAtFourGiB(t *testing.T) {
	w := &wavWriter{pcm: pcmWriter{w: io.Discard}, rate: 24000, samples: 1<<31 - 100}
	check(t, w.Write(make([]float32, 50)))
	checkError(t, w.Write(make([]float32, 50)), "4 GiB")
}

type fullDisk struct{ room int }

var errFull = errors.New("no space left")

func (d *fullDisk) Write(p []byte) (int, error) {
	if d.room -= len(p); d.room < 0 {
		return 0, errFull
	}
	return len(p), nil
}

func TestAFullDiskIsReported(t *testing.T) {
	for _, format := range []Format{WAV, FLAC, PCM, MP3, Opus} {
		if format.Check() != nil {
			continue
		}
		w, err := NewWriter(&fullDisk{500}, format, 24000, tags)
		check(t, err)
		_ = w.Write(tone(24000, 24000))
		if err := w.Close(); !errors.Is(err, errFull) {
			t.Errorf("%s: got error %v", format, err)
		}
	}
}

func TestWriterRefusals(t *testing.T) {
	open := func(format Format, rate int, tags audio.Tags) error {
		_, err := NewWriter(io.Discard, format, rate, tags)
		return err
	}
	checkError(t, open("wma", 24000, tags), `"wma"`)
	checkError(t, open(FLAC, 0, tags), "rate of 0 Hz")
	checkError(t, open(FLAC, 24000, audio.Tags{Comment: "a\x00"}), "NUL")

	w, err := NewWriter(io.Discard, PCM, 24000, tags)
	check(t, err)
	checkError(t, w.Write([]float32{0, float32(math.NaN())}), "NaN")
	checkError(t, w.Write([]float32{0}), "NaN")
	checkError(t, w.Close(), "NaN")
	checkError(t, w.Write([]float32{0}), "closed")

	fakeFFmpeg(t, `echo "Unknown encoder 'libopus'" >&2; exit 1`)
	w, err = NewWriter(io.Discard, Opus, 24000, tags)
	check(t, err)
	checkError(t, w.Write(make([]float32, 1<<20)), "Unknown encoder 'libopus'")
	checkError(t, w.Close(), "write wav, flac or mp3")

	hideFFmpeg(t)
	checkError(t, open(Opus, 24000, tags), "needs ffmpeg")
}

func ExampleFormatOf() {
	for _, path := range []string{"a.b/out.WAV", "out.raw", "out.ogg", "out.m4a", "wav"} {
		format, ok := FormatOf(path)
		fmt.Printf("%q %v\n", format, ok)
	}
	// Output:
	// "wav" true
	// "pcm" true
	// "opus" true
	// "" false
	// "" false
}
