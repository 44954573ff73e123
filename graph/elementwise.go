package graph

// StageKind names an elementwise operation.
type StageKind int

// The elementwise operations.
const (
	Add StageKind = iota
	Multiply
	Rotate
	SiLU
	GELU     // the exact form, with erf
	GELUTanh // the approximation with tanh
	Mish
	Sigmoid
	Tanh
	LeakyReLU
	SquaredReLU
	Reciprocal // 1/max(x, Slope)
	Derivative // x·f′(operand), for the activation f that Of names
)

// A Stage is one elementwise operation of a step's epilogue.
type Stage struct {
	Kind     StageKind
	Operand  Operand   // for Add, Multiply, Rotate and Derivative
	Of       StageKind // from SiLU to SquaredReLU
	Rotation Rotation
	Slope    float32 // of LeakyReLU, at zero and below
}

// HasOperand reports whether the stage reads a second tensor.
func (s Stage) HasOperand() bool { return s.Kind <= Rotate || s.Kind == Derivative }

// Rotation selects the channels that rotary positions turn: of each Period
// channels below End, the first Span. That lets one product hold queries,
// keys and values.
type Rotation struct{ Span, Period, End int }

// Turns reports whether a channel is rotated.
func (r Rotation) Turns(channel int) bool { return channel < r.End && channel%r.Period < r.Span }

func (t *Tensor) apply(stage Stage, operand ...*Tensor) *Tensor {
	out := t.compute(nil, operand...)
	out.stage = &stage
	return out
}

// spansRows reports whether t has a row for every row of target, its own or
// by repetition.
func (t *Tensor) spansRows(target *Tensor) bool {
	return t.items > 0 && target.items%t.items == 0 && (t.axis == target.axis || t.axis.capacity == 1)
}

func (t *Tensor) broadcastsTo(target *Tensor) bool {
	return t.spansRows(target) && (t.channels == target.channels || t.channels == 1)
}

func (t *Tensor) combine(kind StageKind, other *Tensor) *Tensor {
	out := t.apply(Stage{Kind: kind}, other)
	out.require(other.broadcastsTo(t), "%v does not broadcast to %v", other, t)
	return out
}

// Add returns t + other. Other may have one row, one channel or fewer items,
// and is then repeated.
func (t *Tensor) Add(other *Tensor) *Tensor { return t.combine(Add, other) }

// Mul returns t · other, element by element, broadcasting as [Tensor.Add] does.
func (t *Tensor) Mul(other *Tensor) *Tensor { return t.combine(Multiply, other) }

// SiLU returns x·sigmoid(x).
func (t *Tensor) SiLU() *Tensor { return t.apply(Stage{Kind: SiLU}) }

// GELU returns x·Φ(x).
func (t *Tensor) GELU() *Tensor { return t.apply(Stage{Kind: GELU}) }

// GELUTanh returns the tanh approximation of GELU.
func (t *Tensor) GELUTanh() *Tensor { return t.apply(Stage{Kind: GELUTanh}) }

// Mish returns x·tanh(softplus(x)).
func (t *Tensor) Mish() *Tensor { return t.apply(Stage{Kind: Mish}) }

// Sigmoid returns 1/(1 + e⁻ˣ).
func (t *Tensor) Sigmoid() *Tensor { return t.apply(Stage{Kind: Sigmoid}) }

// Tanh returns the hyperbolic tangent.
func (t *Tensor) Tanh() *Tensor { return t.apply(Stage{Kind: Tanh}) }

// LeakyReLU returns max(x, slope·x), for a slope from 0, which is ReLU, to 1.
func (t *Tensor) LeakyReLU(slope float32) *Tensor {
	out := t.apply(Stage{Kind: LeakyReLU, Slope: slope})
	out.require(slope >= 0 && slope <= 1, "a slope of %g is outside 0 to 1", slope)
	return out
}

// SquaredReLU returns max(x, 0)².
func (t *Tensor) SquaredReLU() *Tensor { return t.apply(Stage{Kind: SquaredReLU}) }

// reciprocal has a gradient that ignores the floor.
func (t *Tensor) reciprocal(floor float32) *Tensor {
	return t.apply(Stage{Kind: Reciprocal, Slope: floor})
}

// Rotate applies rotary positions to adjacent pairs of channels. Each row of
// the table is one head wide and holds a cosine and a sine for every pair.
func (t *Tensor) Rotate(table *Tensor, r Rotation) *Tensor {
	out := t.apply(Stage{Kind: Rotate, Rotation: r}, table)
	head := table.channels
	out.require(table.spansRows(t) && head > 0 && head%Alignment == 0, "%v is no table of angles for %v", table, t)
	out.require(head > 0 && r.Span > 0 && r.Span <= r.Period && r.End <= t.channels &&
		r.Span%head == 0 && r.Period%head == 0 && r.End%head == 0,
		"rotation %+v does not fit heads of %d in %v", r, head, t)
	return out
}
