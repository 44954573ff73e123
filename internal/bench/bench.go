// Package bench measures and checks a device, on weights that it makes in memory.
package bench

import (
	"context"
	"fmt"
	"time"

	"github.com/syrinx/syrinx/f5"
	"github.com/syrinx/syrinx/gpu"
	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/internal/conformance"
	"github.com/syrinx/syrinx/internal/device"
	"github.com/syrinx/syrinx/internal/llamanet"
	"github.com/syrinx/syrinx/internal/setting"
	"github.com/syrinx/syrinx/vocoder"
)

const (
	reportVersion = 1
	maxSeconds    = 3600
)

// A Target is the device to measure.
type Target struct {
	// Device, Precision, Threads and Notify are as in syrinx.Options.
	Device, Precision string
	Threads           int
	Notify            func(message string)
}

// Options say what [Run] does.
type Options struct {
	Target
	// Seconds is the time that the timings are sized to fit in.
	Seconds int
	// Frames fixes the length of the kernels and the step, whatever that takes. Zero does not.
	Frames int
	// Retune, Check, Time and Profile are the parts to run. Profile needs Time.
	Retune, Check, Time, Profile bool
	// Progress is told of each stage.
	Progress func(message string)
}

// A Report has what was measured. Parts that were not run are empty.
type Report struct {
	Version   int             `json:"version"`
	Device    string          `json:"device"`
	Precision string          `json:"precision"`
	Tuner     []gpu.Trial     `json:"tuner,omitempty"`
	Check     []variantResult `json:"check,omitempty"`
	Ceilings  *ceilings       `json:"ceilings,omitempty"`
	Kernels   []kernelResult  `json:"kernels,omitempty"`
	Step      *StepResult     `json:"step,omitempty"`
	Speech    *speechResult   `json:"speech,omitempty"`
	Language  *llamanet.Rates `json:"language,omitempty"`
	Profile   *profile        `json:"profile,omitempty"`
	Notes     []string        `json:"notes,omitempty"`
}

// A suite is one run. Tests replace its cases and functions.
type suite struct {
	Options
	precision graph.Precision
	cases     []conformance.Case
	open      func() (device.Backend, error)
	load      func(context.Context, graph.Backend, graph.Precision) (*f5.Model, error)
	language  llamanet.Config
	now       func() time.Time

	report   Report
	deadline time.Time
}

func newSuite(o Options) (*suite, error) {
	choice, err := device.Choose(o.Device, o.Precision, o.Threads)
	if err != nil {
		return nil, err
	}
	open := func() (device.Backend, error) { return choice.Open(o.Notify) }
	return &suite{Options: o, precision: choice.Precision, cases: conformance.Cases(), open: open, load: f5.Seeded, language: llamanet.SmolLM2, now: time.Now}, nil
}

// Run measures a device. If the device opens and then fails, Run returns what it had by then with the error.
func Run(ctx context.Context, o Options) (*Report, error) {
	if o.Seconds < 1 || o.Seconds > maxSeconds {
		return nil, setting.Invalid("seconds must be between 1 and %d, not %d", maxSeconds, o.Seconds)
	}
	if o.Frames != 0 {
		if err := checkFrames(o.Frames); err != nil {
			return nil, err
		}
	}
	s, err := newSuite(o)
	if err != nil {
		return nil, err
	}
	return s.run(ctx)
}

func (s *suite) run(ctx context.Context) (*Report, error) {
	backend, err := s.open()
	if err != nil {
		return nil, err
	}
	s.report = Report{Version: reportVersion, Device: device.Describe(backend), Precision: s.precision.String()}
	s.Progress("measuring " + s.report.Device)
	pace, err := s.examine(ctx, backend)
	backend.Close()
	if err == nil && s.Time {
		err = s.timeModel(ctx, pace)
	}
	if err == nil && s.Time {
		err = s.timeLanguage(ctx, pace)
	}
	if err != nil {
		s.note("The run stopped early: %v.", err)
	}
	return &s.report, err
}

// examine does all that needs no model.
func (s *suite) examine(ctx context.Context, backend device.Backend) (p pace, err error) {
	if s.Profile {
		if err := backend.Profile(func(graph.Timing) {}); err != nil {
			return nil, fmt.Errorf("no profile can be made: %w; leave out --profile and --trace", err)
		}
		stopProfile(backend)
	}
	if s.Retune {
		if err := s.retune(ctx, backend); err != nil {
			return nil, err
		}
	}
	if s.Check {
		if err := s.check(ctx, backend); err != nil {
			return nil, err
		}
	}
	if !s.Time {
		return nil, nil
	}
	s.deadline = s.now().Add(time.Duration(s.Seconds) * time.Second)
	if s.report.Ceilings, err = measureCeilings(ctx, backend); err != nil {
		return nil, err
	}
	if p, err = s.measurePace(ctx, backend); err != nil {
		return nil, err
	}
	return p, s.timeKernels(ctx, backend, p)
}

// timeModel opens the device anew, so that its peak memory is the model's own.
func (s *suite) timeModel(ctx context.Context, p pace) error {
	backend, err := s.open()
	if err != nil {
		return err
	}
	defer backend.Close()
	s.Progress("making the model's weights")
	watched := watch(backend)
	model, err := s.load(ctx, watched, s.precision)
	if err != nil {
		return err
	}
	defer model.Close()

	frames, runs := s.sizeStep(p, model)
	if runs == 0 {
		s.note("The step and the speech were left out, as the shortest step would not fit in %d s; raise --seconds.", s.Seconds)
		return nil
	}
	s.Progress(fmt.Sprintf("timing a step at %d frames", frames))
	step, err := s.timeStep(ctx, watched, model, frames, runs)
	if err != nil {
		return err
	}
	step.compare(s.report.Ceilings)
	s.report.Step = &step

	// The profile is extra to the time allowed, so it comes after the speech is sized.
	u, fits := s.sizeSpeech(p.scaled(frames, step.GFLOPS*1e9), model)
	if s.Profile {
		if s.report.Profile, err = profileStep(ctx, watched, model, frames); err != nil {
			return err
		}
	}
	if !fits {
		s.note("The speech was left out, as the shortest would not fit in %d s; raise --seconds.", s.Seconds)
		return nil
	}
	s.Progress(fmt.Sprintf("timing %.1f s of speech in %d steps", inSeconds(u.speech), u.steps))
	vocos, err := vocoder.Seeded(ctx, backend)
	if err != nil {
		return err
	}
	defer vocos.Close()
	s.report.Speech, err = s.timeSpeech(ctx, backend, model, vocos, u)
	return err
}

func (s *suite) note(format string, args ...any) {
	s.report.Notes = append(s.report.Notes, fmt.Sprintf(format, args...))
}

func (s *suite) secondsSince(start time.Time) float64 { return s.now().Sub(start).Seconds() }
