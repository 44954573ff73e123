package batch

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/syrinx/syrinx"
	"github.com/syrinx/syrinx/internal/spoken"
)

const (
	maxSpeed = 4
	// hurried is the pace, against the usual one, above which a listener is likely to object.
	hurried = 1.5
	// frameSlack is what a clone may run over a set duration, by rounding to frames.
	frameSlack = 0.025
)

func (t Task) onlyClones() bool {
	return !slices.ContainsFunc(t.voices(), func(v Voice) bool { return !v.isCloned() })
}

// fit makes speech last exactly as long as its cue. What is too long is spoken again, faster. What is short is followed
// by silence, since a subtitle stays up for reading and slowed speech sounds wrong.
func fit(ctx context.Context, engine *syrinx.Engine, task Task, r syrinx.Request, speech *syrinx.Speech) (_ *syrinx.Speech, err error) {
	usual := speech.Seconds()
	if task.onlyClones() {
		unhurried := r
		unhurried.Duration = 0
		if usual, err = plannedSeconds(unhurried); err != nil {
			return nil, err
		}
		if usual > task.Slot && r.Duration == 0 { // the clip's pace was not known in time
			if r, err = lasting(r, task.Slot); err == nil {
				speech, err = engine.Speak(ctx, r)
			}
			if err != nil {
				return nil, err
			}
		}
	}
	for margin := 1.01; speech.Seconds() > task.Slot && (r.Duration == 0 || speech.Seconds() > task.Slot+frameSlack); margin *= 1.03 {
		switch {
		case r.Speed == maxSpeed || r.Duration > 0:
			return nil, fmt.Errorf("the text takes %.2f s at its fastest, and its cue has %.2f s; shorten the text or lengthen the cue", speech.Seconds(), task.Slot)
		case task.onlyClones():
			if r, err = lasting(r, task.Slot); err != nil {
				return nil, err
			}
		default:
			// A preset's length is not in proportion to its speed: each sound takes whole frames.
			r.Speed = min(cmp.Or(r.Speed, 1)*margin*speech.Seconds()/task.Slot, maxSpeed)
		}
		if speech, err = engine.Speak(ctx, r); err != nil {
			return nil, err
		}
	}
	if usual > hurried*task.Slot {
		speech.Warnings = append(speech.Warnings, fmt.Sprintf("the text is spoken %.1f times as fast as usual, to fit its cue", usual/task.Slot))
	}
	samples := make([]float32, int(math.Round(task.Slot*float64(speech.SampleRate))))
	copy(samples, speech.Samples)
	speech.Samples = samples
	return speech, nil
}

// lasting gives a clone's request, which is sound without it, the length of its cue.
func lasting(r syrinx.Request, slot float64) (syrinx.Request, error) {
	r.Duration = slot
	if _, err := r.Plan(); err != nil {
		return r, fmt.Errorf("the text cannot be said in the %.2f s of its cue; shorten the text or lengthen the cue", slot)
	}
	return r, nil
}

func plannedSeconds(r syrinx.Request) (float64, error) {
	plan, err := r.Plan()
	return secondsOf(plan) + pausesIn(r.Text), err
}

func secondsOf(plan syrinx.Plan) (seconds float64) {
	for _, chunk := range plan.Chunks {
		seconds += chunk.Seconds
	}
	return seconds
}

// pausesIn returns the seconds of a text's pause tags, which a plan leaves out.
func pausesIn(text string) (seconds float64) {
	parts, _, _ := spoken.Parts(text, func(string) bool { return false }) // its faults are reported with the plan
	for _, part := range parts {
		seconds += part.Pause
	}
	return seconds
}
