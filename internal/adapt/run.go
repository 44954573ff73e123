package adapt

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/syrinx/syrinx/f5"
	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/internal/device"
	"github.com/syrinx/syrinx/internal/train"
)

// A Result reports a finished run.
type Result struct {
	Output       string      `json:"output"`
	Checkpoint   string      `json:"checkpoint"`
	Picture      string      `json:"picture"`
	Device       string      `json:"device"`
	Clips        int         `json:"clips"`
	HeldOutClips int         `json:"held_out_clips"`
	Losses       train.Curve `json:"losses"`
}

// A run is what has been checked and read before the device is opened.
type run struct {
	*Options
	to   destination
	base *base
	plan plan
}

// Run trains, or carries on from the checkpoint beside the output. The options' functions must all be set.
func Run(ctx context.Context, o Options) (*Result, error) {
	choice, err := o.complete()
	if err != nil {
		return nil, err
	}
	r := run{Options: &o}
	if r.to, err = o.destination(); err != nil {
		return nil, err
	}
	if r.base, err = o.locateBase(); err != nil {
		return nil, err
	}
	defer r.base.close()
	if err := r.read(ctx); err != nil {
		return nil, err
	}
	backend, err := choice.Open(o.Notify)
	if err != nil {
		return nil, err
	}
	defer backend.Close()
	if err := r.base.settleVariant(ctx, &o, backend, r.plan.training[len(r.plan.training)/2]); err != nil {
		return nil, err
	}
	session := graph.NewSession(backend, choice.Precision)
	defer session.Close()
	curve, err := r.train(ctx, session, device.Describe(backend))
	if err != nil {
		return nil, err
	}
	return &Result{r.to.output, r.to.checkpoint, r.to.curve, device.Describe(backend), len(r.plan.training), len(r.plan.heldOut), curve}, nil
}

// read finds the faults that cost least to find first.
func (r *run) read(ctx context.Context) error {
	clips, err := list(r.Data)
	if err != nil {
		return err
	}
	if clips, err = r.decode(ctx, clips); err != nil {
		return err
	}
	if err := r.base.open(ctx, r.Options); err != nil {
		return err
	}
	if r.base.file != nil {
		if err := r.to.spare(r.Options, r.base.file.Path()); err != nil {
			return err
		}
	}
	if err := r.transcribe(ctx, clips); err != nil {
		return err
	}
	if clips, err = r.tokenize(ctx, clips, r.base.vocabulary); err != nil {
		return err
	}
	if r.plan = newPlan(clips, r.HeldOut, r.BatchFrames); r.HeldOut > 0 && len(r.plan.heldOut) == 0 {
		r.Warn("there is only one clip, so none is held out, and nothing will show whether the model learns more than that clip")
	}
	return nil
}

func (r *run) train(ctx context.Context, session *graph.Session, device string) (curve train.Curve, err error) {
	trainee, identity, err := r.base.trainee(r.Options)
	if err != nil {
		return curve, err
	}
	task, settings := r.plan.task(session, trainee, r.Seed), r.settings(r.base.architecture.Width)
	task.Identity, settings.Accumulate, settings.Checkpoint = identity, r.plan.passes, r.to.checkpoint
	identity["data"], identity["batch frames"] = r.plan.digest(), fmt.Sprint(r.BatchFrames)
	if r.Full {
		if err := os.MkdirAll(r.to.output, 0o777); err != nil {
			return curve, err
		}
	}
	r.Say(fmt.Sprintf("training %s on %s: %d clips (%v) in %d batches, and %d held out; %d steps at a rate of %.2g",
		describe(trainee, r.Full), device, len(r.plan.training), duration(r.plan.training), len(r.plan.batches), len(r.plan.heldOut), r.Steps, settings.Rate))
	trainer, err := train.New(ctx, session, task, settings)
	if err != nil {
		return curve, err
	}
	if trainer.Done() > 0 {
		r.Notify(fmt.Sprintf("resuming after step %d, from %s", trainer.Done(), r.to.checkpoint))
	}
	err = trainer.Run(ctx, r.reporter(trainer, settings.EvaluateEvery))
	if errors.Is(err, context.Canceled) && trainer.Done() > 0 {
		r.Notify(fmt.Sprintf("step %d is saved in %s; the same command carries on, and with --steps %[1]d writes what has been learned", trainer.Done(), r.to.checkpoint))
	}
	if err != nil {
		return curve, err
	}
	if err := r.write(ctx, trainer, trainee); err != nil {
		return curve, err
	}
	return trainer.Curve(), writeFile(r.to.curve, trainer.Curve().WritePNG)
}

func (r *run) write(ctx context.Context, trainer *train.Trainer, trainee *f5.Trainee) error {
	learned, err := trainer.Weights()
	if err != nil {
		return err
	}
	if r.Full {
		return r.to.writeModel(ctx, r.base, trainee.Checkpoint(learned))
	}
	return writeFile(r.to.weights, func(w io.Writer) error { return trainee.WriteLoRA(ctx, w, learned, r.base.vocabulary.Text()) })
}

func duration(clips []*clip) time.Duration {
	return time.Duration(float64(framesOf(clips)) / framesPerSecond * float64(time.Second)).Round(time.Second)
}
