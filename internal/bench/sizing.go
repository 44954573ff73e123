package bench

import (
	"context"
	"slices"

	"github.com/syrinx/syrinx/f5"
	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/internal/conformance"
)

// lengths are the frames that the kernels and the step may be run at. The last is 15 s.
var lengths = []int{8, 16, 32, 64, 128, 256, 512, 1024, 1406}

const (
	// The shares of the time left that each stage may be expected to take. The
	// speech leaves room for loading the vocoder, and for estimates that fall short.
	paceShare, kernelShare, stepShare, speechShare, languageShare = 0.005, 0.2, 0.4, 0.7, 0.7

	leastRuns, mostRuns = 3, 20
)

// A pace has the FLOPS of a product at the first few lengths. It only sizes the work, and is never reported.
type pace []float64

// measurePace goes up the lengths until a product takes too long.
func (s *suite) measurePace(ctx context.Context, backend graph.Measurable) (p pace, err error) {
	for _, frames := range lengths {
		w := conformance.Workloads(frames)[0]
		timed, err := s.repeat(ctx, backend, w, 0)
		if err != nil {
			return nil, err
		}
		p = append(p, w.FLOPs/timed.wall)
		if timed.wall > paceShare*float64(s.Seconds) {
			break
		}
	}
	return p, nil
}

// at returns the rate at the longest measured length that is not above the frames.
func (p pace) at(frames int) float64 {
	above, _ := slices.BinarySearch(lengths, frames+1)
	return p[min(max(above, 1), len(p))-1]
}

// scaled corrects the pace by a rate that was measured on the real work.
func (p pace) scaled(frames int, flops float64) pace {
	corrected := make(pace, len(p))
	for i := range p {
		corrected[i] = p[i] * flops / p.at(frames)
	}
	return corrected
}

func (p pace) stepSeconds(model *f5.Model, frames int) float64 {
	return stepFLOPs(model, frames) / p.at(frames)
}

func (s *suite) secondsLeft() float64 { return -s.secondsSince(s.deadline) }

// longest returns the frames that were asked for, or else the longest length that fits, or else the shortest.
func (s *suite) longest(allowed float64, seconds func(frames int) float64) int {
	if s.Frames > 0 {
		return s.Frames
	}
	for _, frames := range slices.Backward(lengths) {
		if seconds(frames) <= allowed {
			return frames
		}
	}
	return lengths[0]
}

func (s *suite) sizeKernels(p pace) (frames int) {
	return s.longest(kernelShare*s.secondsLeft(), func(frames int) float64 {
		flops := 0.0
		for _, w := range conformance.Workloads(frames) {
			flops += w.FLOPs
		}
		return (1 + leastRuns) * flops / p.at(frames)
	})
}

// sizeStep returns no runs if even one would overrun, unless a step was asked for.
func (s *suite) sizeStep(p pace, model *f5.Model) (frames, runs int) {
	left := s.secondsLeft()
	frames = s.longest(stepShare*left, func(frames int) float64 { return (1 + leastRuns) * p.stepSeconds(model, frames) })
	each := p.stepSeconds(model, frames)
	if 2*each > left && s.Frames == 0 && !s.Profile {
		return frames, 0
	}
	// More than the least only where they are cheap.
	runs = int(max(leastRuns, min(mostRuns, 1/each)))
	if (1+leastRuns)*each > left {
		runs = 1
	}
	return frames, runs
}

func (s *suite) sizeSpeech(p pace, model *f5.Model) (u utterance, fits bool) {
	for _, u := range utterances {
		each := p.stepSeconds(model, u.reference+u.opening()) + p.stepSeconds(model, u.reference+u.speech)
		if float64(u.steps)*each <= speechShare*s.secondsLeft() {
			return u, true
		}
	}
	return utterance{}, false
}
