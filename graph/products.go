package graph

// These operations take a tensor where [MatMul] and [Gather] take a packed
// matrix. Such a table is a single item that fills its axis.
type (
	// Product multiplies each row of In[0] by the table In[1], which has a row
	// for each input, or for each output if it is Transposed.
	Product struct{ Transposed bool }

	// Outer computes the table In[0]ᵀ·In[1], summing over the rows in use of
	// that many items.
	Outer struct{ Items int }

	// Lookup takes the rows of the table In[1] that the integers In[0] name,
	// clamped to the table.
	Lookup struct{}

	// Scatter computes a table, each row of which is the sum of the rows of
	// In[1], among that many items, for which a [Lookup] by In[0] would take it.
	Scatter struct{ Items int }
)

func (Product) isOp() {}
func (Outer) isOp()   {}
func (Lookup) isOp()  {}
func (Scatter) isOp() {}

// Times returns t·table, for a single item of [inputs, outputs] that fills its
// axis. An Add that follows it makes it accumulate, at no cost.
func (t *Tensor) Times(table *Tensor) *Tensor {
	out := t.compute(Product{}, table)
	out.channels = table.channels
	out.require(table.items == 1 && table.axis.capacity == t.channels, "%v cannot be multiplied by %v", t, table)
	return out
}

// TimesTransposed is [Tensor.Times] for a table of [outputs, inputs].
func (t *Tensor) TimesTransposed(table *Tensor) *Tensor {
	out := t.compute(Product{Transposed: true}, table)
	out.channels = table.axis.capacity
	out.require(table.items == 1 && table.channels == t.channels, "%v cannot be multiplied by the transpose of %v", t, table)
	return out
}

// TransposedTimes returns tᵀ·other, summed over all items and rows in use. The
// result fills the given axis, which has a row for each channel of t.
func (t *Tensor) TransposedTimes(other *Tensor, rows *Axis) *Tensor {
	out := t.compute(Outer{t.items}, other)
	out.items, out.axis, out.channels = 1, rows, other.channels
	out.require(t.items == other.items && t.axis == other.axis && rows.capacity == t.channels,
		"the transpose of %v times %v does not make %d rows", t, other, rows.capacity)
	return out
}

func (t *Tensor) lookUp(table *Tensor) *Tensor {
	out := t.derive(table)
	out.op, out.channels = Lookup{}, table.channels
	return out
}

func (t *Tensor) scatter(rows *Tensor, entries *Axis) *Tensor {
	out := t.derive(rows)
	out.op, out.items, out.axis, out.channels = Scatter{t.items}, 1, entries, rows.channels
	return out
}
