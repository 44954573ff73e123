package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/weights"
)

// A Trainer holds a task's programs and state. Closing its session frees them.
type Trainer struct {
	task     Task
	settings Settings
	session  *graph.Session
	learner  *graph.Learner

	learned, ruled []parameter
	observed       []*graph.Variable // by each rule
	curve          Curve
	saved          int    // the step that the checkpoint on disk has reached
	formerRate     string // that of the checkpoint that was resumed, if it is not this run's

	backward, update *graph.Program
	loss             *graph.Variable
	shares, factors  *graph.Variable // of a batch's gradient in the step's, and of AdamW
	norm, heldOut    scalarProgram
}

type scalarProgram struct {
	program *graph.Program
	result  *graph.Variable
}

func (s scalarProgram) run(ctx context.Context) (float64, error) {
	if err := s.program.Run(ctx); err != nil {
		return 0, err
	}
	values, err := s.result.Read()
	if err != nil {
		return 0, err
	}
	return float64(values[0]), nil
}

// New compiles a task whose variables belong to the session, and loads the
// checkpoint if there is one. Frozen weights have the session's precision.
func New(ctx context.Context, session *graph.Session, task Task, settings Settings) (*Trainer, error) {
	if err := settings.Check(); err != nil {
		return nil, err
	}
	if len(task.Weights) == 0 {
		return nil, errors.New("there are no weights to train")
	}
	learned := slices.Collect(maps.Values(task.Weights))
	for _, rule := range task.Rules {
		learned = append(learned, rule.Weight)
	}
	t := &Trainer{task: task, settings: settings, session: session, learner: session.NewLearner(learned...)}
	t.learner.Transform, t.learner.Adapt = task.Transform, task.Adapt
	for _, prepare := range []func(context.Context) error{t.compileBackward, t.compileOthers, t.resume} {
		if err := prepare(ctx); err != nil {
			return nil, err
		}
	}
	return t, nil
}

func (t *Trainer) variableLike(x *graph.Tensor) *graph.Variable {
	return t.session.NewVariable(x.Items(), x.Axis(), x.Channels())
}

func (t *Trainer) compileBackward(ctx context.Context) error {
	loss := t.learner.Rewrite(t.task.Loss)
	if _, err := graph.Gradients(loss); err != nil {
		return err
	}
	var variables []*graph.Variable
	for _, name := range slices.Sorted(maps.Keys(t.task.Weights)) {
		w := t.task.Weights[name]
		p := parameter{name: name, shape: w.Shape(), decays: len(w.Shape()) > 1, value: t.learner.Variable(w)}
		if p.value == nil {
			return fmt.Errorf("the loss does not use the weight %q", name)
		}
		if t.task.Decays != nil {
			p.decays = t.task.Decays(name)
		}
		p.gradient, p.mean, p.square = t.variableLike(p.value.Tensor), t.variableLike(p.value.Tensor), t.variableLike(p.value.Tensor)
		t.learned, variables = append(t.learned, p), append(variables, p.value)
	}
	gradients, err := graph.Gradients(loss, variables...)
	if err != nil {
		return err
	}
	t.loss, t.shares = t.variableLike(loss), t.session.NewVariable(1, graph.NewAxis(1), graph.Alignment)
	assignments := []graph.Assignment{t.loss.Set(loss)}
	for _, rule := range t.task.Rules {
		observed := t.learner.Rewrite(rule.Observed)
		p, v := parameter{name: rule.Name, shape: rule.Weight.Shape(), value: t.learner.Variable(rule.Weight)}, t.variableLike(observed)
		if p.value == nil {
			return fmt.Errorf("the loss does not use the weight %q", rule.Name)
		}
		t.ruled, t.observed, assignments = append(t.ruled, p), append(t.observed, v), append(assignments, v.Set(observed))
	}
	for i, p := range t.learned {
		switch {
		case gradients[i] == nil:
			return fmt.Errorf("no gradient reaches the weight %q", p.name)
		case t.settings.Accumulate == 1:
			assignments = append(assignments, p.gradient.Set(gradients[i]))
		default:
			assignments = append(assignments, p.gradient.Update(graph.Blend, t.shares.Tensor, gradients[i]))
		}
	}
	t.backward, err = t.session.Compile(ctx, assignments...)
	return err
}

func (t *Trainer) compileOthers(ctx context.Context) (err error) {
	t.factors = t.session.NewVariable(1, graph.NewAxis(1), factorGroups*graph.Alignment)
	if t.update, err = t.session.Compile(ctx, adamW(t.learned, t.factors)...); err != nil {
		return err
	}
	if t.norm, err = t.compileScalar(ctx, squaredNorm(t.learned)); err != nil {
		return err
	}
	loss := t.task.Loss
	if t.task.HeldOutBatches > 0 {
		loss = cmp.Or(t.task.HeldOutLoss, loss)
	}
	t.heldOut, err = t.compileScalar(ctx, t.learner.Rewrite(loss))
	return err
}

func (t *Trainer) compileScalar(ctx context.Context, value *graph.Tensor) (s scalarProgram, err error) {
	s.result = t.variableLike(value)
	s.program, err = t.session.Compile(ctx, s.result.Set(value))
	return s, err
}

// Rewrite returns another tensor of the model, computed from the weights as
// they are whenever it is run. It serves to draw samples during training.
func (t *Trainer) Rewrite(x *graph.Tensor) *graph.Tensor { return t.learner.Rewrite(x) }

// Weights returns the learned weights and those of the rules, untransformed, as they are now.
func (t *Trainer) Weights() (weights.Set, error) {
	set := weights.Set{}
	for _, p := range slices.Concat(t.learned, t.ruled) {
		values, err := p.value.Read()
		if err != nil {
			return nil, err
		}
		set[p.name] = graph.NewWeight(graph.Values(values), p.shape...)
	}
	return set, nil
}

// Done returns how many steps have been taken, those before a resumption included.
func (t *Trainer) Done() int { return len(t.curve.Training) }

// Curve returns the losses so far.
func (t *Trainer) Curve() Curve { return t.curve }
