package graph

import "slices"

// These keep any step, with its result and its matrix, within the eight storage
// buffers that every WebGPU device can bind.
const maxEpilogueOperands, maxReads = 4, 7

// A fusedStep is a Step whose tensors have no memory yet.
type fusedStep struct {
	op       Op
	matrix   matrixKey
	inputs   []*Tensor
	stages   []Stage
	operands []*Tensor // of the stages that have one
	out      *Tensor
	turn     int // in the backward pass, or zero before it
}

func (f *fusedStep) reads() []*Tensor { return slices.Concat(f.inputs, f.operands) }

func (f *fusedStep) hasRoomFor(operands int) bool {
	return len(f.operands)+operands <= min(maxEpilogueOperands, maxReads-len(f.inputs))
}

// A schedule orders the operations behind a set of assignments and fuses them.
type schedule struct {
	fuse      bool
	consumers map[*Tensor]int
	done      map[*Tensor]bool
	updated   map[*Variable]bool
	steps     []*fusedStep
}

func newSchedule(assignments []Assignment, fuse bool) []*fusedStep {
	s := schedule{fuse: fuse, consumers: map[*Tensor]int{}, done: map[*Tensor]bool{}, updated: map[*Variable]bool{}}
	for _, a := range assignments {
		s.count(a.value)
	}
	var copies []*fusedStep
	for _, a := range assignments {
		if _, inPlace := a.value.op.(Update); inPlace {
			if step, waits := s.updateStep(a); waits {
				copies = append(copies, step)
			} else {
				s.steps = append(s.steps, step)
			}
			continue
		}
		target := a.target.Tensor
		if s.soleUse(a.value) && s.consumers[target] == 0 {
			s.add(a.value)
			s.steps[len(s.steps)-1].out = target
			continue
		}
		// Something reads the target, or the value too, so the target is written
		// last, from a value that no other assignment can disturb.
		value := a.value
		if value.stored().variable != nil {
			value = value.compute(Copy{})
		}
		s.add(value)
		copies = append(copies, &fusedStep{op: Copy{}, inputs: []*Tensor{value}, out: target})
	}
	return append(inTurn(s.steps), copies...)
}

func (s *schedule) count(t *Tensor) {
	s.consumers[t]++
	if s.consumers[t] == 1 {
		for _, input := range t.inputs {
			s.count(input)
		}
	}
}

func (t *Tensor) computed() bool { return t.op != nil || t.stage != nil }

// soleUse is the one rule of fusion: a computed value that has a single
// consumer need not be stored.
func (s *schedule) soleUse(t *Tensor) bool { return t.computed() && s.consumers[t] == 1 }

func (s *schedule) add(t *Tensor) {
	t = t.stored()
	if s.done[t] || !t.computed() {
		return
	}
	s.done[t] = true
	step := s.stepFor(t)
	for _, input := range step.reads() {
		s.add(input)
	}
	s.steps = append(s.steps, step)
}

// stepFor folds into one step the run of elementwise operations that ends in
// t, and the operation that they follow.
func (s *schedule) stepFor(t *Tensor) *fusedStep {
	if t.appendsTo != nil {
		return s.appendStep(t)
	}
	if t.op != nil {
		step := &fusedStep{op: t.op, matrix: t.matrix, inputs: t.inputs, out: t}
		s.rectifyOnLoad(step)
		s.normalizeOnLoad(step)
		return step
	}
	main, operand := t.inputs[0], t.inputs[1:]
	step := &fusedStep{op: Copy{}, inputs: []*Tensor{main}}
	if s.fuse && s.soleUse(main) {
		if producer := s.stepFor(main); producer.hasRoomFor(len(operand)) {
			step = producer
		}
	}
	step.stages = append(step.stages, *t.stage)
	step.operands = append(step.operands, operand...)
	step.out = t
	return step
}

// rectifyOnLoad spares a convolution's input a step of its own, when that is
// the leaky ReLU of a value that has to be stored anyway.
func (s *schedule) rectifyOnLoad(step *fusedStep) {
	op, isProduct := step.op.(MatMul)
	if !s.fuse || !isProduct || step.matrix.weight.size(2) == 1 {
		return
	}
	if x := step.inputs[0]; x.stage != nil && x.stage.Kind == LeakyReLU && !s.soleUse(x.inputs[0]) {
		op.Rectify, op.Slope = true, x.stage.Slope
		step.op, step.inputs = op, x.inputs
	}
}

// normalizeOnLoad spares a decoder its norms' steps. With so few rows, each
// product can repeat the norm for less than a dispatch costs.
func (s *schedule) normalizeOnLoad(step *fusedStep) {
	op, isProduct := step.op.(MatMul)
	if !s.fuse || !isProduct || step.matrix.weight == nil || len(step.matrix.weight.shape) != 2 {
		return
	}
	x := step.inputs[0]
	if x.axis.capacity > FewRows || x.stage == nil || x.stage.Kind != Multiply {
		return
	}
	normed, gain := x.inputs[0], x.inputs[1]
	if norm, ok := normed.op.(Norm); ok && norm.Kind == RMSNorm && gain.channels == x.channels {
		op.Normalize, op.Epsilon = true, norm.Epsilon
		step.op, step.inputs = op, []*Tensor{normed.inputs[0], gain}
	}
}
