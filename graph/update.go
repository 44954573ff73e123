package graph

// UpdateKind says what an [Update] adds.
type UpdateKind int

// The updates. With the first two, AdamW keeps its moments, and with the third it takes its step.
const (
	Blend        UpdateKind = iota // In[1]
	BlendSquares                   // In[1]²
	Descend                        // In[1] / (√In[2] + f[2])
)

// Update is the one operation that reads its own output, and it has no
// epilogue. For the single row of factors f in In[0], it sets Out to f[0]·Out +
// f[1]·(what its kind adds). If f[0] is zero, the old value is ignored, even NaN.
type Update struct{ Kind UpdateKind }

func (Update) isOp() {}

// Update returns an assignment that changes v in place, as [Update] says. The
// factors are one row of [Alignment] channels. Updates keep their order, and
// one whose value is a variable sees what earlier ones did to it.
func (v *Variable) Update(kind UpdateKind, factors *Tensor, values ...*Tensor) Assignment {
	out := factors.compute(Update{kind}, values...)
	out.items, out.axis, out.channels = v.items, v.axis, v.channels
	out.require(factors.items == 1 && factors.axis.capacity == 1 && factors.channels == Alignment, "%v holds no factors for an update", factors)
	out.require(len(values) == 1 && kind != Descend || len(values) == 2 && kind == Descend, "an update was given %d values", len(values))
	for _, value := range values {
		out.require(value.sameShape(v.Tensor) && value.stored() != v.Tensor, "%v cannot update a variable of %v", value, v.Tensor)
	}
	return Assignment{v, out}
}

// updateStep schedules an update's inputs, and reports whether it has to wait until all else has been read.
func (s *schedule) updateStep(a Assignment) (step *fusedStep, waits bool) {
	waits = s.consumers[a.target.Tensor] > 0 || s.updated[a.target]
	for i, input := range a.value.inputs {
		s.add(input)
		waits = waits || i > 0 && input.stored().variable != nil
	}
	s.updated[a.target] = true
	return &fusedStep{op: a.value.op, inputs: a.value.inputs, out: a.target.Tensor}, waits
}
