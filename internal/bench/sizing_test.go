package bench

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/syrinx/syrinx/f5"
	"github.com/syrinx/syrinx/internal/llamanet"
)

func TestTheWorkFitsTheTimeOnAnyDevice(t *testing.T) {
	for _, c := range []struct {
		gflops       float64
		frames       int // of the step
		speechFrames int
	}{{100_000, 1406, 938}, {20, 128, 48}, {1, 8, 0}, {0.05, 0, 0}} {
		t.Run(fmt.Sprint(c.gflops, " GFLOPS"), func(t *testing.T) {
			device := &simulation{flops: c.gflops * 1e9}
			s := tinySuite(t, Options{Seconds: 100, Time: true}, device.wrap)
			s.load, s.language, s.now = f5.Seeded, llamanet.SmolLM2, device.now
			r, err := s.run(t.Context())
			must(t, err)
			if took := device.clock.Sub(time.Time{}).Seconds(); took > 100 {
				t.Errorf("it took %g s", took)
			}
			if m := r.Language; (m != nil) != (c.gflops >= 1) || m != nil && (m.Prefill <= 0 || m.Decode <= 0) {
				t.Errorf("the language model gave %+v", m)
			}
			frames, speech := 0, 0.0
			if r.Step != nil {
				if frames = r.Step.Frames; math.Abs(r.Step.Share-0.5) > 0.02 {
					t.Errorf("a step at half the peak gave %+v", r.Step)
				}
			}
			if r.Speech != nil {
				speech = r.Speech.Second.AudioSeconds
			}
			if frames != c.frames || speech != inSeconds(max(c.speechFrames-1, 0)) || (len(r.Notes) > 0) != (speech == 0) {
				t.Errorf("a step of %d frames and %g s of speech were run, with the notes %q", frames, speech, r.Notes)
			}
		})
	}
}
