package graph

import (
	"context"
	"fmt"
)

// A Program is a set of assignments, compiled for one back end.
type Program struct {
	session    *Session
	executable Executable
	variables  []*Variable
	appends    []*Tensor
	owned      []Resource // intermediate buffers and constants
}

// Compile prepares a program that carries out the assignments.
func (s *Session) Compile(ctx context.Context, assignments ...Assignment) (*Program, error) {
	for _, a := range assignments {
		if a.value.fault != nil {
			return nil, a.value.fault
		}
		if !a.value.sameShape(a.target.Tensor) || a.value.integer || a.target.integer {
			return nil, fmt.Errorf("%v cannot be assigned to a variable of %v", a.value, a.target.Tensor)
		}
	}
	p := &Program{session: s}
	if err := p.build(ctx, newSchedule(assignments, !s.Unfused)); err != nil {
		p.Release()
		return nil, err
	}
	s.owned[p] = struct{}{}
	return p, nil
}

// Run carries out the assignments at the axes' current lengths.
func (p *Program) Run(ctx context.Context) error {
	if p.executable == nil {
		return errReleased
	}
	for _, v := range p.variables {
		if v.released {
			return errReleased
		}
	}
	for _, write := range p.appends {
		if err := write.checkRoomToAppend(); err != nil {
			return err
		}
	}
	return p.executable.Run(ctx)
}

// Release frees the program's own memory. Matrices stay with the session.
func (p *Program) Release() {
	if p.executable != nil {
		p.executable.Release()
	}
	for _, resource := range p.owned {
		resource.Release()
	}
	p.executable, p.owned = nil, nil
	delete(p.session.owned, p)
}

func (p *Program) build(ctx context.Context, fused []*fusedStep) (err error) {
	if p.appends, err = appendsOf(fused); err != nil {
		return err
	}
	s := p.session
	plan := planMemory(fused, s.size)
	buffers, err := p.borrow(plan.sizes)
	if err != nil {
		return err
	}
	l := linker{program: p, placed: map[*Tensor]Operand{}}
	for t, slot := range plan.slot {
		l.placed[t] = s.layout(t, buffers[slot])
	}
	steps := make([]Step, len(fused))
	for i, f := range fused {
		if steps[i] = l.step(ctx, f); l.err != nil {
			return l.err
		}
	}
	executable, err := s.backend.Compile(steps)
	if err == nil {
		p.executable = executable
	}
	return err
}

// A linker replaces tensors by their places in memory, uploading weights as it
// meets them. It keeps its first error and does nothing after it.
type linker struct {
	program *Program
	placed  map[*Tensor]Operand
	err     error
}

func (l *linker) step(ctx context.Context, f *fusedStep) Step {
	// Gradients are often too small for float16.
	step := Step{Op: f.op, Epilogue: f.stages, Out: l.operand(f.out), Exact: l.program.session.precision == F32 || f.turn > 0}
	for _, input := range f.inputs {
		step.In = append(step.In, l.operand(input))
	}
	operands := f.operands
	for i, stage := range step.Epilogue {
		if stage.HasOperand() {
			step.Epilogue[i].Operand, operands = l.operand(operands[0]), operands[1:]
		}
	}
	if f.matrix.weight != nil && l.err == nil {
		step.Matrix, l.err = l.program.session.matrix(ctx, f.matrix)
	}
	return step
}

func (l *linker) operand(t *Tensor) Operand {
	o, placed := l.placed[t]
	switch {
	case placed || l.err != nil:
	case t.view != nil:
		o = t.view(l.operand(t.inputs[0]))
	case t.appendsTo != nil:
		o = l.operand(t.appendsTo.Tensor)
		o.Axis, o.End = t.axis, o.Axis
	case t.variable != nil:
		o, l.err = t.variable.operand()
		l.program.variables = append(l.program.variables, t.variable)
	default:
		o, l.err = l.upload(t)
	}
	l.placed[t] = o
	return o
}

func (l *linker) upload(t *Tensor) (Operand, error) {
	values, err := t.constant.Values()
	if err != nil {
		return Operand{}, err
	}
	// A constant fills its axis, whatever lengths the axis has now.
	v := l.program.session.NewVariable(1, NewAxis(t.axis.capacity), t.channels)
	l.program.owned = append(l.program.owned, v)
	if err := v.Write(values); err != nil {
		return Operand{}, err
	}
	return l.program.session.layout(t, v.buffer), nil
}
