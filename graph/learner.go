package graph

import "slices"

// A weightPiece says where a weight's values lie in one that was made from it,
// both being taken for matrices with a row for each entry of their first dimension.
type weightPiece struct {
	*Weight
	at Position
}

func (w *Weight) madeFrom(pieces ...weightPiece) *Weight {
	w.pieces = pieces
	return w
}

// A Learner rewrites what a model has recorded, so that some of its weights are
// float32 variables. It sees through [Stack], [Weight.Rows], [Weight.Columns]
// and [Weight.StoredAs], but not through a [Source] that reads another weight.
type Learner struct {
	// Transform, if set, gives what the model sees of a learned weight. A matrix
	// has a row for each output.
	Transform func(w *Weight, values *Tensor) *Tensor
	// Adapt, if set, gives what to add to x.MatMul(w), or nil. It is asked about
	// every matrix and those that it was made from, and may use learned weights.
	Adapt func(x *Tensor, w *Weight) *Tensor

	session   *Session
	variables map[*Weight]*Variable // nil until a weight is met
	rewritten map[*Tensor]*Tensor
	values    map[weightUse]*Tensor
}

// A weightUse is a weight as a matrix, or as a single row.
type weightUse struct {
	*Weight
	asRow bool
}

// NewLearner returns a learner of those weights.
func (s *Session) NewLearner(learned ...*Weight) *Learner {
	l := &Learner{session: s, variables: map[*Weight]*Variable{}, rewritten: map[*Tensor]*Tensor{}, values: map[weightUse]*Tensor{}}
	for _, w := range learned {
		l.variables[w] = nil
	}
	return l
}

// Variable returns what stands for a learned weight, or nil if no rewritten
// tensor uses it. It starts with the weight's values, and keeps their order.
func (l *Learner) Variable(w *Weight) *Variable { return l.variables[w] }

// Rewrite returns t, computed from the learner's variables.
func (l *Learner) Rewrite(t *Tensor) *Tensor {
	if t.fault != nil {
		return t
	}
	if l.rewritten[t] == nil {
		l.rewritten[t] = l.rewrite(t)
	}
	return l.rewritten[t]
}

func (l *Learner) rewrite(t *Tensor) *Tensor {
	switch op := t.op.(type) {
	case MatMul:
		product := l.product(t, op)
		if extra := l.adaptation(t.inputs[0], t.matrix.weight); extra != nil {
			return product.Add(l.Rewrite(extra))
		}
		return product
	case Gather:
		if w := t.matrix.weight; l.learns(w) {
			return l.Rewrite(t.inputs[0]).lookUp(l.valuesOf(weightUse{w, false}))
		}
	case Depthwise:
		if w := t.inputs[1].constant.pieces[0].Weight; l.learns(w) {
			taps := w.size(2)
			return l.Rewrite(t.inputs[0]).spread(taps, op.Skip+1).Mul(l.valuesOf(weightUse{w, true})).collect(taps, 0)
		}
	}
	if t.constant != nil && l.learns(t.constant) {
		return l.valuesOf(weightUse{t.constant, true}).onAxis(t.axis)
	}
	return l.withNewInputs(t)
}

func (l *Learner) withNewInputs(t *Tensor) *Tensor {
	twin := *t
	twin.inputs = slices.Clone(t.inputs)
	for i, input := range t.inputs {
		twin.inputs[i] = l.Rewrite(input)
		twin.require(twin.inputs[i].fault == nil, "%w", twin.inputs[i].fault)
	}
	if slices.Equal(twin.inputs, t.inputs) {
		return t
	}
	return &twin
}

// product makes a learned convolution one product for each group.
func (l *Learner) product(t *Tensor, op MatMul) *Tensor {
	w, groups := t.matrix.weight, t.matrix.groups
	if !l.learns(w) {
		return l.withNewInputs(t)
	}
	x, table := l.Rewrite(t.inputs[0]), l.valuesOf(weightUse{w, false})
	if groups == 1 {
		return x.spread(w.size(2), op.Skip+1).TimesTransposed(table)
	}
	outputs, parts := w.size(0)/groups, x.Split(groups)
	for i, part := range parts {
		rows := assemble(1, NewAxis(outputs), table.channels, piece{table, Position{Row: -i * outputs}})
		parts[i] = part.spread(w.size(2), op.Skip+1).TimesTransposed(rows)
	}
	return Join(parts...)
}

func (l *Learner) adaptation(x *Tensor, w *Weight) *Tensor {
	if l.Adapt == nil || len(w.shape) != 2 {
		return nil
	}
	if extra := l.Adapt(x, w); extra != nil {
		return extra
	}
	var extras []piece
	for _, p := range w.pieces {
		inputs := assemble(x.items, x.axis, p.size(1), piece{x, Position{Channel: -p.at.Channel}})
		if extra := l.adaptation(inputs, p.Weight); extra != nil {
			extras = append(extras, piece{extra, Position{Channel: p.at.Row}})
		}
	}
	if extras == nil {
		return nil
	}
	return assemble(x.items, x.axis, w.size(0), extras...)
}

func (l *Learner) learns(w *Weight) bool {
	_, learned := l.variables[w]
	return learned || slices.ContainsFunc(w.pieces, func(p weightPiece) bool { return l.learns(p.Weight) })
}

func (l *Learner) valuesOf(use weightUse) *Tensor {
	if l.values[use] == nil {
		l.values[use] = l.record(use)
	}
	return l.values[use]
}

func (l *Learner) record(use weightUse) *Tensor {
	w, rows := use.Weight, use.size(0)
	if use.asRow {
		rows = 1
	}
	axis, channels := NewAxis(rows), w.count()/rows
	if _, learned := l.variables[w]; learned {
		return l.newVariable(w, axis, channels)
	}
	if !l.learns(w) {
		return &Tensor{items: 1, axis: axis, channels: channels, constant: w}
	}
	pieces, cutsColumns := make([]piece, len(w.pieces)), false
	for i, p := range w.pieces {
		pieces[i] = piece{l.valuesOf(weightUse{p.Weight, use.asRow}), p.at}
		if use.asRow {
			pieces[i].at = Position{Channel: p.at.Row * (p.count() / p.size(0))}
			cutsColumns = len(w.shape) == 2 && p.size(1) != w.size(1)
		}
	}
	if first := pieces[0].axis; first.capacity == rows && pieces[0].at.Row == 0 {
		axis = first // which makes an alias, or aligned columns, a view
	}
	out := assemble(1, axis, channels, pieces...)
	out.require(!cutsColumns, "the columns of a learned weight of %v cannot be used as a vector", w.shape)
	return out
}

func (l *Learner) newVariable(w *Weight, axis *Axis, channels int) *Tensor {
	v := l.session.NewVariable(1, axis, channels)
	v.require(l.variables[w] == nil, "a learned weight of %v is used both as a matrix and as a vector", w.shape)
	values, err := w.Values()
	if err == nil {
		err = v.Write(values)
	}
	v.require(err == nil, "%w", err)
	l.variables[w] = v
	if l.Transform != nil {
		return l.Transform(w, v.Tensor)
	}
	return v.Tensor
}
