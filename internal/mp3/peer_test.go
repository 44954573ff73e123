package mp3_test

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"testing"

	"github.com/syrinx/syrinx/internal/audio"
)

// worstPreEcho is the loudest noise in any 5 ms that come 10 ms before a rise of 20 dB, relative to the sound that follows.
func worstPreEcho(got, want []float32, rate int) float64 {
	worst, n := math.Inf(-1), rate/200
	for i := 0; i+4*n <= len(want); i += n / 2 {
		before, noise := energies(got[i:], want[i:i+n])
		if after, _ := energies(got[i+3*n:], want[i+3*n:i+4*n]); after > 100*before && after > 1e-4*float64(n) {
			worst = max(worst, 10*math.Log10(noise/after))
		}
	}
	return worst
}

func TestSpeechIsAsCleanAsLibmp3lames(t *testing.T) {
	if os.Getenv("SYRINX_SLOW_CASES") != "1" {
		t.Skip("set SYRINX_SLOW_CASES=1 to compare with ffmpeg's libmp3lame")
	}
	for _, rate := range []int{22050, 24000, 44100} {
		for _, name := range []string{"cori", "john", "ljspeech"} {
			want := speech(t, name, rate)
			var wav bytes.Buffer
			check(t, audio.EncodeWAV(&wav, want, rate, audio.Tags{}))
			ours := viaFFmpeg(t, encode(rate, want), rate)
			encoded := ffmpeg(t, wav.Bytes(), fmt.Sprintf("-i IN -c:a libmp3lame -b:a %dk -f mp3", kilobits[rate]))
			theirs := samplesOf(ffmpeg(t, encoded, "-i IN -f f32le"))
			// It turns the sound down a little, which is not noise.
			var product, square float64
			for i, x := range want {
				product, square = product+float64(x*theirs[i]), square+float64(theirs[i]*theirs[i])
			}
			theirs = signal(len(want), func(i int) float64 { return float64(theirs[i]) * product / square })
			t.Logf("%s at %d Hz: %.1f dB against %.1f; pre-echo %.1f dB against %.1f", name, rate,
				snr(t, ours, want), snr(t, theirs, want), worstPreEcho(ours, want, rate), worstPreEcho(theirs, want, rate))
			if snr(t, ours, want) < snr(t, theirs, want)-3 {
				t.Error("that is over 3 dB worse")
			}
		}
	}
}
