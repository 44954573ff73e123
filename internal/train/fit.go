package train

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/internal/atomicfile"
	"github.com/syrinx/syrinx/weights"
)

// A Voice tells a user how a run goes. All its functions must be set.
type Voice struct {
	Say, Warn func(message string)
	Working   func(task string, done float64)
}

// An Outcome describes a finished run.
type Outcome struct {
	Output     string `json:"output"`
	Checkpoint string `json:"checkpoint"`
	Picture    string `json:"picture"`
	Device     string `json:"device"`
	Losses     Curve  `json:"losses"`
	// StepSeconds is the median time of the steps that this process took.
	StepSeconds float64 `json:"step_seconds"`
}

// Millions returns how many million values the weights have.
func Millions(set weights.Set) (millions float64) {
	for _, w := range set {
		count := 1e-6
		for _, size := range w.Shape() {
			count *= float64(size)
		}
		millions += count
	}
	return millions
}

// A Job is a whole run, from its checkpoint to its result.
type Job struct {
	Task     Task
	Settings Settings
	Result   Result
	Voice    Voice
	// Announce is called once it is known that the run can start.
	Announce func()
	// Store writes the result's weights, with the mark in their metadata under [MarkKey].
	Store func(w io.Writer, learned weights.Set, mark string) error
}

// Fit runs a job to its end, and writes what was learned. It shows the losses,
// and draws them in the outcome's picture, at each evaluation.
func (j Job) Fit(ctx context.Context, session *graph.Session, o *Outcome) error {
	unlock, err := j.Result.lock()
	if err != nil {
		return err
	}
	defer unlock()
	t, err := New(ctx, session, j.Task, j.Settings)
	if unfit, ok := errors.AsType[unfitCheckpoint](err); ok && IsPresent(j.Result.Weights) {
		return fmt.Errorf("%w; give another --output, or delete both it and %s", unfit.cause, j.Result.Weights)
	} else if err != nil {
		return err
	}
	// A changed flag or text would fail this too, but the checkpoint has said which it was.
	if err := j.Result.checkReplaceable(t.curve.Training); err != nil {
		return err
	}
	j.Announce()
	learned, err := t.fit(ctx, j.Voice, o)
	if err != nil {
		return err
	}
	// Hours may have passed. The checkpoint has the weights, so the same command can write them later.
	if err := j.Result.checkReplaceable(t.curve.Training); err != nil {
		return err
	}
	return j.Result.Write(func(w io.Writer) error { return j.Store(w, learned, markOf(t.curve.Training)) })
}

func (t *Trainer) fit(ctx context.Context, v Voice, o *Outcome) (weights.Set, error) {
	if t.Done() > 0 {
		v.Say(t.describeResumption())
	}
	var seconds []float64
	shown, last := t.Done(), time.Now()
	err := t.Run(ctx, func(p Progress) {
		seconds = append(seconds, time.Since(last).Seconds())
		if p.Step == 1 && len(t.curve.HeldOut) > 0 {
			v.Say(fmt.Sprintf("step 0 of %d: held-out loss %.4f", p.Steps, t.curve.HeldOut[0].Loss))
		}
		if p.Step == p.Steps || t.settings.EvaluateEvery > 0 && p.Step%t.settings.EvaluateEvery == 0 {
			v.Say(describe(p, t.curve.Training[shown:]))
			if err := atomicfile.Write(o.Picture, t.curve.WritePNG); err != nil {
				v.Warn(err.Error())
			}
			shown = p.Step
		}
		v.Working("training", float64(p.Step)/float64(p.Steps))
		last = time.Now()
	})
	if errors.Is(err, context.Canceled) && t.Done() > 0 {
		v.Say(fmt.Sprintf("step %d is saved in %s; the same command carries on, and with --steps %[1]d writes what has been learned", t.Done(), t.settings.Checkpoint))
	}
	if err != nil {
		return nil, err
	}
	if o.Losses = t.curve; len(seconds) > 0 {
		slices.Sort(seconds)
		o.StepSeconds = seconds[len(seconds)/2]
	} else if err := atomicfile.Write(o.Picture, t.curve.WritePNG); err != nil {
		v.Warn(err.Error())
	}
	return t.Weights()
}

func (t *Trainer) describeResumption() string {
	line := fmt.Sprintf("resuming after step %d, from %s", t.Done(), t.settings.Checkpoint)
	if t.formerRate != "" {
		line += fmt.Sprintf(", at a learning rate of %v in place of %.30s", t.settings.Rate, t.formerRate)
	}
	return line
}

// describe gives the mean of the steps since the last line, as one step's loss depends mostly on its batch.
func describe(p Progress, losses []float32) string {
	mean := 0.0
	for _, loss := range losses {
		mean += float64(loss) / float64(len(losses))
	}
	line := fmt.Sprintf("step %d of %d: training loss %.4f", p.Step, p.Steps, mean)
	if p.Evaluated {
		line += fmt.Sprintf(", held-out loss %.4f", p.HeldOut)
	}
	return line
}

// Summary returns a line for people to read, and any warnings about the losses.
func (o *Outcome) Summary() (line string, warnings []string) {
	line = fmt.Sprintf("wrote %s and %s", o.Output, o.Picture)
	evaluations := o.Losses.HeldOut
	if len(evaluations) < 2 {
		return line, nil
	}
	first, best, last := evaluations[0], evaluations[0], evaluations[len(evaluations)-1]
	for _, e := range evaluations {
		if e.Loss < best.Loss {
			best = e
		}
	}
	const noticeable = 1.02
	switch {
	case best.Step == first.Step:
		warnings = []string{"the held-out loss did not fall; check the data, or try a lower --learning-rate"}
	case last.Loss > noticeable*best.Loss:
		warnings = []string{fmt.Sprintf("the held-out loss was lowest at step %d, so the model is learning its data by heart; use fewer steps or more data", best.Step)}
	}
	return line + fmt.Sprintf("; the held-out loss went from %.4f to %.4f (%+.1f%%)", first.Loss, last.Loss, 100*(last.Loss/first.Loss-1)), warnings
}
