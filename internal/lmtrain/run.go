package lmtrain

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/internal/abandon"
	"github.com/syrinx/syrinx/internal/train"
	"github.com/syrinx/syrinx/weights"
)

// heldOutTokens is about how many an evaluation predicts.
const heldOutTokens = 1 << 14

// A learner is an architecture with its corpus.
type learner interface {
	// flags are those that a resumed run must repeat, with their values.
	flags(*Options) map[string]any
	rate() float64
	task(*graph.Session) (train.Task, error)
	heldOutSpans() []span
	bigramLoss([]span) float64
	// companions are the files that go beside the weights, by name.
	companions() (map[string][]byte, error)
	// stored returns the learned weights as the model's file holds them.
	stored(context.Context, weights.Set) (weights.Set, error)
}

// A Result reports a finished run. Losses are in nats for each token.
type Result struct {
	train.Outcome
	// BigramLoss is a baseline's, on the same held-out tokens. It is zero if there are none.
	BigramLoss float64 `json:"bigram_loss,omitempty"`
}

func digest(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text)))[:16] }

func (o *Options) learner(text string) (learner, error) {
	if strings.TrimSpace(text) == "" {
		return nil, errors.New("the text is empty, so there is nothing to train on")
	}
	training, heldOut := split(text, o.HeldOut)
	if o.Architecture == "mlp" {
		return newMLP(o, training, heldOut)
	}
	return newLlama(o, training, heldOut)
}

// Run trains, or carries on from the checkpoint beside the output.
func Run(ctx context.Context, backend graph.Backend, device, text string, o Options) (*Result, error) {
	if err := o.Check(); err != nil {
		return nil, err
	}
	to, _ := o.destination()
	l, err := abandon.When(ctx, func() (learner, error) { return o.learner(text) })
	if err != nil {
		return nil, err
	}
	session := graph.NewSession(backend, graph.F32)
	defer session.Close()
	task, err := l.task(session)
	if err != nil {
		return nil, err
	}
	task.Identity = map[string]string{"text": digest(text), "--arch": o.Architecture, "--held-out": fmt.Sprint(o.HeldOut)}
	for flag, value := range l.flags(&o) {
		task.Identity[flag] = fmt.Sprint(value)
	}
	settings := o.settings(l.rate())
	files, err := l.companions()
	if err != nil {
		return nil, err
	}
	settings.Checkpoint = to.checkpoint
	if err := os.MkdirAll(filepath.Dir(to.weights), 0o777); err != nil {
		return nil, fmt.Errorf("%w; give --output another path", err)
	}

	r := &Result{Outcome: train.Outcome{Output: to.output, Checkpoint: to.checkpoint, Picture: to.curve, Device: device}}
	job := train.Job{Task: task, Settings: settings, Result: to.result(files), Voice: o.Voice}
	job.Announce = func() {
		o.Say(fmt.Sprintf("training %.3g M weights on %s, for %d steps at a rate of %.2g", train.Millions(task.Weights), device, o.Steps, settings.Rate))
		if spans := l.heldOutSpans(); len(spans) > 0 {
			r.BigramLoss = l.bigramLoss(spans)
			o.Say(fmt.Sprintf("a bigram model's held-out loss is %.4f", r.BigramLoss))
		}
	}
	job.Store = func(w io.Writer, learned weights.Set, mark string) error {
		stored, err := l.stored(ctx, learned)
		if err != nil {
			return err
		}
		return stored.WritePlain(ctx, w, metadata(mark))
	}
	if err := job.Fit(ctx, session, &r.Outcome); err != nil {
		return nil, err
	}
	return r, nil
}
