package graph

import "cmp"

// FewRows is the capacity up to which a product is bound by its weights, and attention by its keys.
const FewRows = 4

// An Op is what a step computes before its epilogue. Only this package defines any.
type Op interface{ isOp() }

type (
	// Copy passes In[0] through.
	Copy struct{}

	// MatMul multiplies In[0] by the step's matrix. With several taps it is a
	// convolution over time, zero-padded to keep the length.
	MatMul struct {
		Skip int // rows between one tap and the next: the dilation, less one
		// Rectify has a convolution apply a leaky ReLU to In[0] as it loads it.
		Rectify bool
		Slope   float32
		// Normalize has a plain product of at most [FewRows] rows apply an RMS
		// norm to In[0] as it loads it, and multiply that by the row In[1].
		Normalize bool
		Epsilon   float32
	}

	// Gather takes the rows of the step's matrix that the integers In[0] name,
	// clamped to the matrix.
	Gather struct{}

	// Depthwise convolves each channel of In[0] with its own kernel. In[1] has
	// a row for each tap.
	Depthwise struct {
		Skip int // as in MatMul
	}

	// Unfold cuts each row of In[0] into Factor consecutive rows.
	Unfold struct{ Factor int }

	// Norm normalises each row of In[0].
	Norm struct {
		Kind    NormKind
		Epsilon float32
	}

	// Magnitude reduces In[0] to one row: each channel's L2 norm over time.
	Magnitude struct{}

	// Extrapolate computes In[0] + In[2]·(In[0] − In[1]), for a scalar In[2].
	Extrapolate struct{}

	// Attention attends from the queries In[0] to the keys In[1] and values
	// In[2]. Keys may have fewer heads, each serving a run of query heads, and
	// a longer axis, in which case the queries are its last positions.
	//
	// In[3], if present, holds relative terms, which all heads share. It has
	// 2R+1 rows of two heads' width. A key at distance d from its query, for
	// |d| ≤ R, has the first half of row R+d added to it, and its value the second.
	Attention struct {
		HeadSize int
		Causal   bool
		Window   int     // if positive, keys this far away or further are hidden
		Softcap  float32 // if positive, scores become Softcap·tanh(score/Softcap)
	}
)

func (Copy) isOp()        {}
func (MatMul) isOp()      {}
func (Gather) isOp()      {}
func (Depthwise) isOp()   {}
func (Unfold) isOp()      {}
func (Norm) isOp()        {}
func (Magnitude) isOp()   {}
func (Extrapolate) isOp() {}
func (Attention) isOp()   {}

// NormKind says how a row is normalised.
type NormKind int

// The normalisations.
const (
	LayerNorm NormKind = iota // (x − mean) / sqrt(variance + ε)
	RMSNorm                   // x / sqrt(mean(x²) + ε)
	MeanNorm                  // x / (mean + ε)
)

// Visible returns the keys, from first up to but excluding end, that a query
// at the given position among the keys may see.
func (a Attention) Visible(position, keys int) (first, end int) {
	first, end = 0, keys
	if a.Window > 0 {
		first, end = max(0, position-a.Window+1), min(keys, position+a.Window)
	}
	if a.Causal {
		end = min(end, position+1)
	}
	return first, end
}

// MatMul multiplies each row by a weight of shape [outputs, inputs].
func (t *Tensor) MatMul(w *Weight) *Tensor {
	out := t.compute(MatMul{})
	out.matrix = matrixKey{weight: w, groups: 1}
	out.channels = w.size(0)
	out.require(len(w.shape) == 2 && w.size(1) == t.channels, "%v cannot be multiplied by a weight of %v", t, w.shape)
	return out
}

// Gather looks each integer of t up in a table of shape [entries, channels].
func (t *Tensor) Gather(table *Weight) *Tensor {
	out := t.derive()
	out.op, out.matrix, out.channels = Gather{}, matrixKey{weight: table, groups: 1}, table.size(1)
	out.require(t.integer && len(table.shape) == 2, "%v cannot index a table of %v", t, table.shape)
	return out
}

// Normalize normalises each row over its channels.
func (t *Tensor) Normalize(kind NormKind, epsilon float32) *Tensor {
	return t.compute(Norm{kind, epsilon})
}

// Magnitude returns one row per item: the L2 norm of each channel over time.
func (t *Tensor) Magnitude() *Tensor {
	out := t.compute(Magnitude{})
	out.axis = NewAxis(1)
	return out
}

// Extrapolate returns t + strength·(t − from), for a scalar strength.
func (t *Tensor) Extrapolate(from, strength *Tensor) *Tensor {
	out := t.compute(Extrapolate{}, from, strength)
	out.require(from.sameShape(t), "%v and %v differ in shape", t, from)
	out.require(strength.channels == 1 && strength.axis.capacity == 1 && strength.spansRows(t), "%v is no scalar", strength)
	return out
}

// Attend returns softmax(t·keysᵀ/√head)·values for each head.
func (t *Tensor) Attend(keys, values *Tensor, a Attention) *Tensor {
	out := t.compute(a, keys, values)
	out.require(a.HeadSize > 0 && a.HeadSize%Alignment == 0, "a head size of %d is no multiple of %d", a.HeadSize, Alignment)
	out.require(a.HeadSize > 0 && keys.channels > 0 && keys.channels%a.HeadSize == 0 && t.channels%keys.channels == 0 &&
		keys.sameShape(values) && keys.items == t.items,
		"queries %v, keys %v and values %v do not make heads of %d", t, keys, values, a.HeadSize)
	return out
}

// AttendRelative is [Tensor.Attend] with relative terms, as [Attention] lays them out.
func (t *Tensor) AttendRelative(keys, values, terms *Tensor, a Attention) *Tensor {
	out := t.Attend(keys, values, a)
	out.inputs = append(out.inputs, terms)
	out.fault = cmp.Or(out.fault, terms.fault)
	out.require(!terms.integer && terms.items == 1 && terms.channels == 2*a.HeadSize && terms.axis.capacity%2 == 1,
		"%v holds no relative terms for heads of %d", terms, a.HeadSize)
	return out
}

func (t *Tensor) sameShape(other *Tensor) bool {
	return t.items == other.items && t.axis == other.axis && t.channels == other.channels
}
