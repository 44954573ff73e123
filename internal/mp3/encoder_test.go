package mp3_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/syrinx/syrinx/internal/audio"
	"github.com/syrinx/syrinx/internal/codec"
	"github.com/syrinx/syrinx/internal/mp3"
)

var kilobits = map[int]int{8000: 48, 11025: 64, 12000: 64, 16000: 96, 22050: 128, 24000: 128, 32000: 128, 44100: 128, 48000: 128}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func speech(t testing.TB, name string, rate int) []float32 {
	file, err := os.ReadFile("../../models/digits/voices/" + name + ".wav")
	check(t, err)
	clip, err := audio.DecodeBytes(file)
	check(t, err)
	return clip.MonoAt(rate)
}

func signal(count int, at func(i int) float64) []float32 {
	samples := make([]float32, count)
	for i := range samples {
		samples[i] = float32(at(i))
	}
	return samples
}

func encode(rate int, pieces ...[]float32) []byte {
	e := mp3.NewEncoder(rate)
	var frames []byte
	for _, piece := range pieces {
		frames = e.Append(frames, piece)
	}
	frames = e.Finish(frames)
	return append(e.Summary(), frames...)
}

// viaGoMP3 decodes with no ffmpeg to fall back on.
func viaGoMP3(t *testing.T, file []byte, rate int) []float32 {
	t.Helper()
	defer t.Setenv("PATH", os.Getenv("PATH"))
	t.Setenv("PATH", "")
	if rate == 8000 { // The library lacks it, but frames of the same size at 16 kHz hold the same samples.
		file, rate = slices.Clone(file), 16000
		for frame := range slices.Chunk(file, 432) {
			frame[1], frame[2] = frame[1]|0x10, frame[2]&0x0F|10<<4
		}
	}
	clip, err := codec.Decode(t.Context(), bytes.NewReader(file))
	check(t, err)
	if clip.Rate() != rate {
		t.Fatalf("got %d Hz, want %d", clip.Rate(), rate)
	}
	return clip.Mono()
}

// ffmpeg runs it on a file, which the options call IN, and fails the test if it warns.
func ffmpeg(t *testing.T, input []byte, options string) []byte {
	t.Helper()
	if _, err := exec.LookPath("ffmpeg"); err != nil {
		t.Skip("ffmpeg is not installed")
	}
	in, out := filepath.Join(t.TempDir(), "in"), filepath.Join(t.TempDir(), "out")
	check(t, os.WriteFile(in, input, 0o600))
	arguments := strings.Fields("-v warning -guess_layout_max 0 " + options)
	arguments[slices.Index(arguments, "IN")] = in
	arguments = append(arguments, out)
	if said, err := exec.Command("ffmpeg", arguments...).CombinedOutput(); err != nil || len(said) > 0 {
		t.Fatalf("ffmpeg ended with %v, and said %s", err, said)
	}
	output, err := os.ReadFile(out)
	check(t, err)
	return output
}

func viaFFmpeg(t *testing.T, file []byte, _ int) []float32 {
	t.Helper()
	return samplesOf(ffmpeg(t, file, "-err_detect +bitstream+buffer+careful+compliant+aggressive -f mp3 -i IN -f f32le"))
}

func samplesOf(raw []byte) []float32 {
	return signal(len(raw)/4, func(i int) float64 {
		return float64(max(-1, min(1, math.Float32frombits(binary.LittleEndian.Uint32(raw[4*i:])))))
	})
}

var decoders = map[string]func(*testing.T, []byte, int) []float32{"go-mp3": viaGoMP3, "ffmpeg": viaFFmpeg}

func energies(got, want []float32) (sound, noise float64) {
	for i, x := range want {
		sound += float64(x) * float64(x)
		noise += float64(got[i]-x) * float64(got[i]-x)
	}
	return sound, noise
}

// snr is the signal-to-noise ratio in decibels.
func snr(t *testing.T, got, want []float32) float64 {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("got %d samples, want %d", len(got), len(want))
	}
	sound, noise := energies(got, want)
	return 10 * math.Log10(sound/noise)
}

// hardSignals are a quarter of a second each at 24 kHz, with the ratio that each must keep.
func hardSignals() (names []string, signals [][]float32, floors []float64) {
	random := rand.New(rand.NewPCG(1, 2))
	add := func(name string, floor float64, at func(i int) float64) {
		names, signals, floors = append(names, name), append(signals, signal(6000, at)), append(floors, floor)
	}
	add("noise", 10, func(int) float64 { return float64(random.IntN(2)*2 - 1) })
	add("square", 20, func(i int) float64 { return float64(i/55%2*2 - 1) })
	add("highest tone", 40, func(i int) float64 { return float64(i%2*2 - 1) })
	add("constant", 40, func(int) float64 { return -1 })
	add("clicks", 10, func(i int) float64 { return float64(i % 1000 / 999) })
	add("sweep", 40, func(i int) float64 { return 0.9 * math.Sin(math.Pi*float64(i*i)/12000) })
	return names, signals, floors
}

func TestEveryRateDecodes(t *testing.T) {
	names, signals, floors := hardSignals()
	for rate := range kilobits {
		// One file holds them all, since ffmpeg is slow to start.
		names, floors := append(names[:len(names):len(names)], "speech"), append(floors[:len(floors):len(floors)], 35)
		parts := append(slices.Clone(signals), speech(t, "john", rate)[:rate])
		gap := make([]float32, 3000)
		var whole []float32
		for _, part := range parts {
			whole = slices.Concat(whole, gap, part)
		}
		file := encode(rate, whole)
		for decoder, decode := range decoders {
			t.Run(fmt.Sprint(rate, "/", decoder), func(t *testing.T) {
				got := decode(t, file, rate)
				snr(t, got, whole)
				for i, part := range parts {
					got = got[len(gap):]
					ratio := snr(t, got[:len(part)], part)
					if t.Logf("%s: %.1f dB", names[i], ratio); !(ratio >= floors[i]) {
						t.Errorf("%s is under %g dB", names[i], floors[i])
					}
					got = got[len(part):]
				}
			})
		}
	}
}

func TestSilenceStaysSilentAtAnExactBitRate(t *testing.T) {
	for rate, want := range kilobits {
		e := mp3.NewEncoder(rate)
		// So many samples are whole frames, and last a whole number of milliseconds.
		const count = 1152 * 49
		if got := len(e.Append(nil, make([]float32, count))); got != count*want*125/rate {
			t.Errorf("%d Hz takes %d bytes, which is not %d kbit/s", rate, got, want)
		}
		if silence := make([]float32, 3000); !slices.Equal(viaGoMP3(t, encode(rate, silence), rate), silence) {
			t.Errorf("silence at %d Hz has changed", rate)
		}
	}
}

func TestShortInputKeepsItsLength(t *testing.T) {
	// ffmpeg cannot trim both ends of one frame, as 95 samples or fewer would need.
	for decoder, counts := range map[string][]int{"go-mp3": {1, 2, 94, 95, 96, 575, 576, 577, 671, 672, 1152, 1247, 1248}, "ffmpeg": {96, 1248}} {
		t.Run(decoder, func(t *testing.T) {
			for _, rate := range []int{24000, 44100} {
				for _, count := range counts {
					want := signal(count, func(i int) float64 { return 0.5 * math.Cos(float64(i)/9) })
					if ratio := snr(t, decoders[decoder](t, encode(rate, want), rate), want); !(ratio > 10) {
						t.Errorf("%d samples at %d Hz keep %.1f dB", count, rate, ratio)
					}
				}
			}
		})
	}
}

func TestOtherRatesAreResampled(t *testing.T) {
	for from, to := range map[int]int{4000: 8000, 20000: 22050, 96000: 48000} {
		samples := speech(t, "cori", from)[:from/2]
		if ratio := snr(t, viaGoMP3(t, encode(from, samples), to), audio.Resample(samples, from, to)); !(ratio > 35) {
			t.Errorf("%d Hz keeps %.1f dB", from, ratio)
		}
	}
}

func TestCutsDoNotMatter(t *testing.T) {
	samples := speech(t, "cori", 24000)[6000:12000]
	for _, rate := range []int{20000, 22050, 24000, 44100, 96000} {
		whole := encode(rate, samples)
		for _, size := range []int{1, 575, 576, 1153} {
			if !bytes.Equal(encode(rate, append(slices.Collect(slices.Chunk(samples, size)), nil)...), whole) {
				t.Errorf("pieces of %d at %d Hz differ from the whole", size, rate)
			}
		}
	}
}

func TestWildSamplesAreTamed(t *testing.T) {
	nan, infinity := float32(math.NaN()), float32(math.Inf(1))
	for _, rate := range []int{20000, 24000} {
		if !bytes.Equal(encode(rate, []float32{nan, infinity, -infinity, 3e38, -2}), encode(rate, []float32{0, 1, -1, 1, -1})) {
			t.Errorf("at %d Hz they are not clipped", rate)
		}
	}
}

func BenchmarkEncode(b *testing.B) {
	samples := speech(b, "ljspeech", 24000)
	for b.Loop() {
		encode(24000, samples)
	}
	b.ReportMetric(float64(b.N*len(samples))/24000/b.Elapsed().Seconds(), "×real-time")
}
