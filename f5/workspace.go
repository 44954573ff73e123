package f5

import (
	"cmp"
	"context"

	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/internal/nn"
)

// A workspace is the network compiled for a capacity.
type workspace struct {
	frames           *graph.Axis
	chunks, branches int

	// Written once per batch.
	conditioning
	strength *graph.Variable
	// Written before each evaluation.
	modulation, stride *graph.Variable
	// The solver's position at the start of a step, and where it looks next.
	state, probe *graph.Variable

	prepare, advance, endStep *graph.Program
	owned                     []graph.Resource
}

// reserve leaves in m.workspace one for that many chunks, with room for that many rows in each.
func (m *Model) reserve(ctx context.Context, chunks, rows, branches int) error {
	if w := m.workspace; w != nil && w.chunks == chunks && w.branches == branches && w.frames.Capacity() >= rows {
		return nil
	}
	m.releaseWorkspace()
	w := &workspace{frames: graph.NewAxis(nn.Capacity(rows)), chunks: chunks, branches: branches}
	if err := w.compile(ctx, m); err != nil {
		w.release()
		return err
	}
	m.workspace = w
	return nil
}

func (m *Model) releaseWorkspace() {
	if m.workspace != nil {
		m.workspace.release()
		m.workspace = nil
	}
}

func (w *workspace) compile(ctx context.Context, m *Model) (err error) {
	once := graph.NewAxis(1)
	variable := func(items int, axis *graph.Axis, channels int) *graph.Variable {
		v := m.session.NewVariable(items, axis, channels)
		w.owned = append(w.owned, v)
		return v
	}
	program := func(a graph.Assignment) (p *graph.Program) {
		if err == nil {
			if p, err = m.session.Compile(ctx, a); err == nil {
				w.owned = append(w.owned, p)
			}
		}
		return p
	}

	w.conditioning = newConditioning(m.session, w.chunks, w.branches, w.frames, m.Bands())
	w.owned = append(w.owned, w.rows, w.keep, w.reference)
	conditions := variable(w.chunks*w.branches, w.frames, m.sizes["D"])

	w.modulation = variable(1, once, m.modulationWidth())
	w.strength, w.stride = variable(1, once, 1), variable(1, once, 1)
	w.state, w.probe = variable(w.chunks, w.frames, m.Bands()), variable(w.chunks, w.frames, m.Bands())
	velocity := m.net.velocity(w.probe.Repeat(w.branches), conditions.Tensor, w.modulation.Tensor, m.heads(w.frames))
	velocity = guided(velocity, w.strength.Tensor, w.branches)
	w.advance = program(w.probe.Set(velocity.Mul(w.stride.Tensor).Add(w.state.Tensor)))
	w.endStep = program(w.state.Set(w.probe.Tensor))
	// Last, so that it fits in the scratch memory of the larger program.
	w.prepare = program(conditions.Set(w.context(m)))
	return err
}

// guided joins the two branches of guidance, if there are two.
func guided(velocity, strength *graph.Tensor, branches int) *graph.Tensor {
	if branches == 1 {
		return velocity
	}
	conditional, unconditional := velocity.Halves()
	return conditional.Extrapolate(unconditional, strength)
}

func (w *workspace) release() {
	for _, resource := range w.owned {
		resource.Release()
	}
}

// begin uploads a batch and does the work that all its steps share.
func (w *workspace) begin(ctx context.Context, m *Model, batch ...Request) error {
	if err := w.frames.SetLengths(m.lengths(batch)...); err != nil {
		return err
	}
	var noise []float32
	for _, r := range batch {
		noise = append(noise, m.trunk.padded(r.Noise, m.Bands())...)
	}
	err := cmp.Or(
		w.write(m, batch...),
		w.strength.Write([]float32{float32(batch[0].Sampler.Guidance)}),
		w.state.Write(noise),
		w.probe.Write(noise),
	)
	if err != nil {
		return err
	}
	return w.prepare.Run(ctx)
}

func (w *workspace) evaluate(ctx context.Context, e evaluation, modulation []float32) error {
	if err := cmp.Or(w.modulation.Write(modulation), w.stride.Write([]float32{e.stride})); err != nil {
		return err
	}
	if err := w.advance.Run(ctx); err != nil || !e.endsStep {
		return err
	}
	return w.endStep.Run(ctx)
}
