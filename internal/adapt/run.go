package adapt

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/syrinx/syrinx/f5"
	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/internal/device"
	"github.com/syrinx/syrinx/internal/train"
	"github.com/syrinx/syrinx/weights"
)

// A Result reports a finished run.
type Result struct {
	train.Outcome
	Clips        int `json:"clips"`
	HeldOutClips int `json:"held_out_clips"`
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
	result := &Result{
		Outcome: train.Outcome{Output: r.to.output, Checkpoint: r.to.checkpoint, Picture: r.to.curve, Device: device.Describe(backend)},
		Clips:   len(r.plan.training), HeldOutClips: len(r.plan.heldOut),
	}
	if err := r.train(ctx, session, &result.Outcome); err != nil {
		return nil, err
	}
	return result, nil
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

func (r *run) train(ctx context.Context, session *graph.Session, outcome *train.Outcome) error {
	trainee, identity, err := r.base.trainee(r.Options)
	if err != nil {
		return err
	}
	task, settings := r.plan.task(session, trainee, r.Seed), r.settings(r.base.architecture.Width)
	task.Identity, settings.Accumulate, settings.Checkpoint = identity, r.plan.passes, r.to.checkpoint
	identity["data"], identity["batch frames"] = r.plan.digest(), fmt.Sprint(r.BatchFrames)
	job := train.Job{Task: task, Settings: settings, Voice: r.Voice}
	if job.Result, err = r.to.result(r.base, r.Full); err != nil {
		return err
	}
	if r.Full {
		if err := os.MkdirAll(r.to.output, 0o777); err != nil {
			return err
		}
	}
	job.Announce = func() { r.announce(trainee, outcome.Device, settings.Rate) }
	job.Store = func(w io.Writer, learned weights.Set, mark string) error {
		stored, description, err := r.stored(trainee, learned)
		if err != nil {
			return err
		}
		description.Run = mark
		return stored.Write(ctx, w, description, nil)
	}
	return job.Fit(ctx, session, outcome)
}

// stored returns what the result's file holds. A whole model also gets its vocoder now.
func (r *run) stored(trainee *f5.Trainee, learned weights.Set) (weights.Set, weights.Description, error) {
	if !r.Full {
		description, err := trainee.DescribeLoRA(r.base.vocabulary.Text())
		return learned, description, err
	}
	description, err := r.base.parts.Describe(graph.F16, r.base.vocabulary)
	return trainee.Checkpoint(learned), description, cmp.Or(err, r.to.copyVocoder(r.base))
}

func (r *run) announce(trainee *f5.Trainee, device string, rate float64) {
	what := "an adapter of"
	if r.Full {
		what = "all"
	}
	length := time.Duration(float64(framesOf(r.plan.training)) / framesPerSecond * float64(time.Second)).Round(time.Second)
	r.Say(fmt.Sprintf("clips: %d to train on (%v), and %d held out; steps in an epoch: %d", len(r.plan.training), length, len(r.plan.heldOut), len(r.plan.batches)))
	r.Say(fmt.Sprintf("training %s %.3g M weights, at a rate of %.2g, on %s", what, train.Millions(trainee.Weights()), rate, device))
}
