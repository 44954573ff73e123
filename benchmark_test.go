package syrinx

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/syrinx/syrinx/f5"
)

// BenchmarkSpeakAll takes its model from SYRINX_BENCH_MODEL (default: digits), on the best device.
func BenchmarkSpeakAll(b *testing.B) {
	engine, err := Open(b.Context(), Options{Model: cmp.Or(os.Getenv("SYRINX_BENCH_MODEL"), digitsModel)})
	check(b, err)
	defer func() { check(b, engine.Close()) }()
	voice := loadVoice(b, digitsClip, digitsTranscript)
	requests := make([]Request, 16)
	for i := range requests {
		requests[i] = Request{Text: strings.Repeat("Four two ", 1+i%4), Voice: voice, Steps: 7}
	}
	for _, frames := range []int64{0, f5.MaxFrames} {
		b.Run(fmt.Sprint("batch-frames=", frames), func(b *testing.B) {
			engine.batchFrames.Store(frames)
			for b.Loop() {
				for _, result := range engine.SpeakAll(b.Context(), requests) {
					check(b, result.Err)
				}
			}
			b.ReportMetric(float64(b.N*len(requests))/b.Elapsed().Seconds(), "items/s")
		})
	}
}
