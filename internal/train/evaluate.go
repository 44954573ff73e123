package train

import (
	"context"
	"errors"
	"io"

	"github.com/syrinx/syrinx/internal/plot"
)

// A Curve is the history of a run's losses.
type Curve struct {
	Training []float32    `json:"training"` // of each step
	HeldOut  []Evaluation `json:"held_out"`
}

// An Evaluation is the held-out loss after that many steps.
type Evaluation struct {
	Step int     `json:"step"`
	Loss float64 `json:"loss"`
}

// WritePNG draws the curve.
func (c Curve) WritePNG(w io.Writer) error {
	training, heldOut := plot.Series{Name: "training"}, plot.Series{Name: "held out", Marked: true}
	for step, loss := range c.Training {
		training.Points = append(training.Points, plot.Point{X: float64(step), Y: float64(loss)})
	}
	for _, e := range c.HeldOut {
		heldOut.Points = append(heldOut.Points, plot.Point{X: float64(e.Step), Y: e.Loss})
	}
	return plot.Chart(w, "step", "loss", training, heldOut)
}

// Evaluate returns the held-out loss of the weights as they are.
func (t *Trainer) Evaluate(ctx context.Context) (float64, error) {
	return t.meanLoss(ctx, t.task.HeldOutBatches, func(batch int) (float64, error) {
		return t.task.FeedHeldOut(batch, randomFor(t.settings.Seed, heldOutStream, batch))
	})
}

func (t *Trainer) meanLoss(ctx context.Context, batches int, feed func(batch int) (weight float64, err error)) (float64, error) {
	var sum, total float64
	for batch := range batches {
		weight, err := feed(batch)
		if err != nil {
			return 0, err
		}
		loss, err := t.heldOut.run(ctx)
		if err != nil {
			return 0, err
		}
		sum, total = sum+weight*loss, total+weight
	}
	if total <= 0 {
		return 0, errors.New("no data is held out")
	}
	return sum / total, t.requireFinite("evaluated loss", sum)
}

func (t *Trainer) evaluationDue() bool {
	step, every, past := t.Done(), t.settings.EvaluateEvery, t.curve.HeldOut
	if t.task.HeldOutBatches == 0 || len(past) > 0 && past[len(past)-1].Step == step {
		return false
	}
	return step == 0 || step == t.settings.Steps || every > 0 && step%every == 0
}

func (t *Trainer) evaluateIfDue(ctx context.Context) (bool, error) {
	if !t.evaluationDue() {
		return false, nil
	}
	loss, err := t.Evaluate(ctx)
	if err != nil {
		return false, err
	}
	t.curve.HeldOut = append(t.curve.HeldOut, Evaluation{t.Done(), loss})
	return true, nil
}
