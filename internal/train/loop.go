package train

import (
	"context"
	"errors"
	"fmt"
	"math"
)

// ErrDiverged is wrapped by the error of a run whose loss or gradient is not finite.
var ErrDiverged = errors.New("training diverged")

// Progress describes a step that has been taken.
type Progress struct {
	Step, Steps  int // Step counts from 1
	Loss         float64
	Rate         float64
	GradientNorm float64 // before clipping
	// HeldOut is the loss after this step, if it was Evaluated.
	HeldOut   float64
	Evaluated bool
}

// Run takes the steps that are left, and calls report, which may be nil, after
// each. It evaluates before the first step too, which shows in the [Curve]. If
// the context ends, it saves a checkpoint and returns the context's error.
func (t *Trainer) Run(ctx context.Context, report func(Progress)) error {
	err := t.takeSteps(ctx, report)
	if err == nil || ctx.Err() != nil && errors.Is(err, ctx.Err()) {
		if failure := t.save(); failure != nil {
			return failure
		}
	}
	return err
}

func (t *Trainer) takeSteps(ctx context.Context, report func(Progress)) error {
	if _, err := t.evaluateIfDue(ctx); err != nil {
		return err
	}
	for t.Done() < t.settings.Steps {
		p, err := t.Step(ctx)
		if err != nil {
			return err
		}
		if p.Evaluated, err = t.evaluateIfDue(ctx); err != nil {
			return err
		}
		if p.Evaluated {
			p.HeldOut = t.curve.HeldOut[len(t.curve.HeldOut)-1].Loss
		}
		if report != nil {
			report(p)
		}
	}
	if t.task.HeldOutBatches > 0 {
		return nil
	}
	// Nothing has tried the weights of the last step yet.
	_, err := t.meanLoss(ctx, 1, func(int) (float64, error) { return 1, t.feed(0) })
	return err
}

// Step takes one step, and saves a checkpoint if one is due. If it fails or the
// context ends, the weights are as they were.
func (t *Trainer) Step(ctx context.Context) (Progress, error) {
	step := t.Done()
	loss, observed, err := t.accumulate(ctx, step)
	if err != nil {
		return Progress{}, err
	}
	squares, err := t.norm.run(ctx)
	if err != nil {
		return Progress{}, err
	}
	norm := math.Sqrt(squares)
	if err := t.requireFinite("loss", loss); err != nil {
		return Progress{}, err
	}
	if err := t.requireFinite("gradient", norm); err != nil {
		return Progress{}, err
	}
	// Only now are the weights of the step before known to be good.
	if every := t.settings.SaveEvery; every > 0 && step%every == 0 {
		if err := t.save(); err != nil {
			return Progress{}, err
		}
	}
	if err := t.descend(context.WithoutCancel(ctx), step, norm, observed); err != nil {
		return Progress{}, err
	}
	t.curve.Training = append(t.curve.Training, float32(loss))
	return Progress{Step: step + 1, Steps: t.settings.Steps, Loss: loss, Rate: t.settings.RateAt(step), GradientNorm: norm}, nil
}

func (t *Trainer) feed(batch int) error {
	return t.task.Feed(batch, randomFor(t.settings.Seed, trainingStream, batch))
}

// accumulate leaves the mean of a step's gradients on the device.
func (t *Trainer) accumulate(ctx context.Context, step int) (loss float64, observed [][]float32, err error) {
	batches := t.settings.Accumulate
	observed = make([][]float32, len(t.observed))
	for i := range batches {
		if err := t.feed(step*batches + i); err != nil {
			return 0, nil, err
		}
		if err := t.shares.Write([]float32{float32(min(i, 1)), 1 / float32(batches), 0, 0}); err != nil {
			return 0, nil, err
		}
		own, err := scalarProgram{t.backward, t.loss}.run(ctx)
		if err != nil {
			return 0, nil, err
		}
		loss += own / float64(batches)
		for rule, v := range t.observed {
			values, err := v.Read()
			if err != nil {
				return 0, nil, err
			}
			for j, earlier := range observed[rule] {
				values[j] += earlier
			}
			observed[rule] = values
		}
	}
	return loss, observed, nil
}

func (t *Trainer) descend(ctx context.Context, step int, norm float64, observed [][]float32) error {
	if err := t.factors.Write(t.settings.factorsAt(step, norm)); err != nil {
		return err
	}
	if err := t.update.Run(ctx); err != nil {
		return err
	}
	for i, p := range t.ruled {
		values, err := p.value.Read()
		if err != nil {
			return err
		}
		t.task.Rules[i].Apply(values, observed[i])
		if err := p.value.Write(values); err != nil {
			return err
		}
	}
	return nil
}

func (t *Trainer) requireFinite(what string, value float64) error {
	if !math.IsNaN(value) && !math.IsInf(value, 0) {
		return nil
	}
	remedy := "lower --learning-rate, or check the data"
	// Single steps vary by less than this.
	const runaway = 10
	if losses := t.curve.Training; t.saved > 0 && losses[min(t.saved, len(losses)-1)] > runaway*losses[0] {
		remedy = fmt.Sprintf("%s still holds step %d, but the loss had run away by then; delete it, and lower --learning-rate", t.settings.Checkpoint, t.saved)
	} else if t.saved > 0 {
		remedy = fmt.Sprintf("%s still holds step %d, and the same command with a lower --learning-rate carries on from there", t.settings.Checkpoint, t.saved)
	}
	return fmt.Errorf("%w: the %s is %v after %d steps; %s", ErrDiverged, what, value, t.Done(), remedy)
}
