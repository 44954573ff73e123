package f5

import (
	"cmp"
	"context"
	"slices"

	"github.com/syrinx/syrinx/graph"
)

// A stream runs the network for a [Probe] a stage at a time, leaving nothing on the device.
type stream struct {
	Model
	rows     *graph.Axis
	branches int
	shown    int // values of the mel, with the leading rows
	times    []float32

	time     []float32
	vectors  [][]float32 // of each modulator, unquantised
	embedded hidden
}

// arrays holds a tensor's values at each of a stream's times.
type arrays [][]float32

// hidden is all that passes from one block to the next.
type hidden struct {
	h     arrays
	skips []arrays
}

// begin does all that comes before the first block, with a noisy mel for each time.
func (s *stream) begin(ctx context.Context, r Request, times []float32, mixtures arrays) (err error) {
	bands := s.Bands()
	s.rows, s.shown = graph.NewAxis(s.trunk.lead+len(r.Noise)/bands), s.trunk.lead*bands+len(r.Reference)
	s.times, s.branches = times, r.Sampler.Branches()
	if s.time, err = s.evaluate(ctx, len(times), timeFeatures(times, s.sizes["Time"]), s.trunk.Time.forward); err != nil {
		return err
	}
	s.vectors = make([][]float32, len(s.trunk.blocks)+1)

	session := graph.NewSession(s.backend, s.config.Precision)
	defer session.Close()
	c := newConditioning(session, 1, s.branches, s.rows, bands)
	if err := c.write(&s.Model, r); err != nil {
		return err
	}
	x := session.NewVariable(1, s.rows, bands)
	time, writeTime := s.rowAtEachTime(session, s.time)
	s.embedded.h, err = s.atEachTime(ctx, session, s.net.embed(x.Repeat(s.branches), c.context(&s.Model), time), func(i int) error {
		return cmp.Or(x.Write(s.trunk.padded(mixtures[i], bands)), writeTime(i))
	})
	return err
}

func (s *stream) block(ctx context.Context, i int, n narrowing, in hidden) (out hidden, err error) {
	vectors, err := s.modulation(ctx, i, n)
	if err != nil {
		return out, err
	}
	skip, rest := passSkip(s.trunk, i, in.h, in.skips)
	h, err := s.apply(ctx, in.h, skip, vectors, func(h, skip, modulation *graph.Tensor) *graph.Tensor {
		return s.trunk.blocks[i].narrowed(n).forward(h, skip, modulation, s.heads(s.rows))
	})
	return hidden{h, rest}, err
}

// output returns the velocity of the frames that were not shown, time after time.
func (s *stream) output(ctx context.Context, in hidden) ([]float32, error) {
	vectors, err := s.modulation(ctx, len(s.trunk.blocks), nil)
	if err != nil {
		return nil, err
	}
	velocities, err := s.apply(ctx, in.h, nil, vectors, func(h, _, modulation *graph.Tensor) *graph.Tensor {
		return guided(s.net.output(h, modulation), graph.Scalar(probeGuidance), s.branches)
	})
	for i := range velocities {
		velocities[i] = velocities[i][s.shown:]
	}
	return slices.Concat(velocities...), err
}

// modulation keeps the vectors of an unquantised layer, which most passes want.
func (s *stream) modulation(ctx context.Context, i int, n narrowing) (_ []float32, err error) {
	modulators := s.net.modulators()
	if modulators == nil {
		return s.time, nil
	}
	layer := modulators[i]
	quantized := n[layer.linear.Weight].Quantized()
	if layer.linear.Weight = n.matrix(layer.linear.Weight); quantized {
		return s.evaluate(ctx, len(s.times), s.time, layer.forward)
	}
	if s.vectors[i] == nil {
		s.vectors[i], err = s.evaluate(ctx, len(s.times), s.time, layer.forward)
	}
	return s.vectors[i], err
}

func (s *stream) apply(ctx context.Context, h, skip arrays, vectors []float32, stage func(h, skip, modulation *graph.Tensor) *graph.Tensor) (arrays, error) {
	session := graph.NewSession(s.backend, s.config.Precision)
	defer session.Close()
	modulation, writeModulation := s.rowAtEachTime(session, vectors)
	input := session.NewVariable(s.branches, s.rows, s.sizes["D"])
	write := func(i int) error { return cmp.Or(input.Write(h[i]), writeModulation(i)) }
	if skip == nil {
		return s.atEachTime(ctx, session, stage(input.Tensor, nil, modulation), write)
	}
	joined := session.NewVariable(s.branches, s.rows, s.sizes["D"])
	return s.atEachTime(ctx, session, stage(input.Tensor, joined.Tensor, modulation), func(i int) error {
		return cmp.Or(write(i), joined.Write(skip[i]))
	})
}

// rowAtEachTime returns a tensor of one row, and what sets it to a time's share of the values.
func (s *stream) rowAtEachTime(session *graph.Session, values []float32) (*graph.Tensor, func(i int) error) {
	width := len(values) / len(s.times)
	row := session.NewVariable(1, graph.NewAxis(1), width)
	return row.Tensor, func(i int) error { return row.Write(values[i*width:][:width]) }
}

// atEachTime computes a value after write has set its inputs.
func (s *stream) atEachTime(ctx context.Context, session *graph.Session, value *graph.Tensor, write func(i int) error) (arrays, error) {
	result := session.NewVariable(value.Items(), value.Axis(), value.Channels())
	program, err := session.Compile(ctx, result.Set(value))
	if err != nil {
		return nil, err
	}
	results := make(arrays, len(s.times))
	for i := range results {
		if err := write(i); err != nil {
			return nil, err
		}
		if err := program.Run(ctx); err != nil {
			return nil, err
		}
		if results[i], err = result.Read(); err != nil {
			return nil, err
		}
	}
	return results, nil
}
