package f5

import (
	"cmp"

	"github.com/syrinx/syrinx/graph"
)

// conditioning is the text and reference mel of a batch of chunks on the device.
// With guidance, their conditional branches are followed by their unconditional ones.
type conditioning struct{ rows, keep, reference *graph.Variable }

func newConditioning(session *graph.Session, chunks, branches int, frames *graph.Axis, bands int) conditioning {
	return conditioning{
		rows:      session.NewIntegers(chunks*branches, frames),
		keep:      session.NewVariable(chunks, frames, 1),
		reference: session.NewVariable(chunks*branches, frames, bands),
	}
}

// context is the share of the input embedding that is the same at every step.
func (c conditioning) context(m *Model) *graph.Tensor {
	frames := c.rows.Axis()
	positions := graph.Constant(frames, textPositions(frames.Capacity(), m.sizes["T"]))
	return m.trunk.Input.context(c.reference.Tensor, m.trunk.Text.forward(c.rows.Tensor, positions, c.keep.Tensor))
}

// write fills the rows that are in use.
func (c conditioning) write(m *Model, batch ...Request) error {
	total := 0
	for i := range batch {
		total += c.rows.Axis().Length(i)
	}
	// Row 0 of the table is the filler. The unconditional branch has only
	// filler and no reference, but the mask of the real text.
	branches, bands := c.rows.Items()/len(batch), m.Bands()
	rows, keep, reference := make([]int32, branches*total), make([]float32, total), make([]float32, branches*total*bands)
	first := m.trunk.lead
	for i, r := range batch {
		for j, token := range r.Tokens {
			rows[first+j] = token + 1
		}
		r.copyKept(reference[first*bands:], bands)
		first += c.rows.Axis().Length(i)
	}
	for i := range keep {
		if rows[i] != 0 || m.config.UnmaskedText {
			keep[i] = 1
		}
	}
	return cmp.Or(c.rows.WriteIntegers(rows), c.keep.Write(keep), c.reference.Write(reference))
}
