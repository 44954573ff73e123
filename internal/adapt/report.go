package adapt

import (
	"fmt"

	"github.com/syrinx/syrinx/f5"
	"github.com/syrinx/syrinx/internal/train"
)

func describe(trainee *f5.Trainee, full bool) string {
	millions := 0.0
	for _, w := range trainee.Weights() {
		count := 1e-6
		for _, size := range w.Shape() {
			count *= float64(size)
		}
		millions += count
	}
	if full {
		return fmt.Sprintf("all %.3g M weights", millions)
	}
	return fmt.Sprintf("an adapter of %.3g M weights", millions)
}

// reporter shows the losses, and draws them, at intervals. One step's loss
// depends mostly on the times that it drew, so the interval's mean is shown.
func (r *run) reporter(trainer *train.Trainer, interval int) func(train.Progress) {
	shown := trainer.Done()
	return func(p train.Progress) {
		curve := trainer.Curve()
		if p.Step == 1 && len(curve.HeldOut) > 0 {
			r.Say(fmt.Sprintf("step 0 of %d: held-out loss %.4f", p.Steps, curve.HeldOut[0].Loss))
		}
		if p.Step%interval == 0 || p.Step == p.Steps {
			mean := 0.0
			for _, loss := range curve.Training[shown:] {
				mean += float64(loss) / float64(p.Step-shown)
			}
			line := fmt.Sprintf("step %d of %d: training loss %.4f", p.Step, p.Steps, mean)
			if shown = p.Step; p.Evaluated {
				line += fmt.Sprintf(", held-out loss %.4f", p.HeldOut)
			}
			r.Say(line)
			if err := writeFile(r.to.curve, curve.WritePNG); err != nil {
				r.Warn(err.Error())
			}
		}
		r.Working("training", float64(p.Step)/float64(p.Steps))
	}
}

// Summary returns a line for people to read, and any warnings about the losses.
func (r *Result) Summary() (line string, warnings []string) {
	line = fmt.Sprintf("wrote %s and %s", r.Output, r.Picture)
	evaluations := r.Losses.HeldOut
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
	case last.Loss >= first.Loss:
		warnings = []string{"the held-out loss did not fall; check the transcripts, or try a lower --learning-rate"}
	case last.Loss > noticeable*best.Loss:
		warnings = []string{fmt.Sprintf("the held-out loss was lowest at step %d, so the model is learning its clips by heart; use fewer steps or more clips", best.Step)}
	}
	return line + fmt.Sprintf("; the held-out loss went from %.4f to %.4f (%+.1f%%)", first.Loss, last.Loss, 100*(last.Loss/first.Loss-1)), warnings
}
