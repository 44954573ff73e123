package gpu

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/syrinx/syrinx/gpu/internal/driver"
	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/internal/pack"
)

const (
	maxGrid = 65535

	// A program has one uniform buffer, of slots at WebGPU's default alignment:
	// first the lengths of each axis, then the arguments of each dispatch.
	slotBytes = 256
	slotWords = slotBytes / 4
)

// A dispatch is a pass's work on a range of rows and one shard of its matrix.
type dispatch struct {
	kernel
	step            *graph.Step
	out             graph.Operand // the pass's, which may be scratch
	firstRow, limit int           // limit is the most rows that it covers
	share           float64

	pipeline  driver.Pipeline
	buffers   []*meteredBuffer // from the result onwards
	arguments [slotWords]uint32
	call      driver.Call
}

// Compile implements [graph.Backend].
func (b *Backend) Compile(steps []graph.Step) (graph.Executable, error) {
	if slices.ContainsFunc(steps, borrowsVariant) {
		// A model whose weights are all being learned has had no matrix to start the tuner.
		if err := b.tuneOnce(context.Background(), graph.F32); err != nil {
			return nil, err
		}
	}
	e := &executable{backend: b, workspace: newWorkspace()}
	for _, step := range steps {
		dispatches, err := b.dispatchesFor(&step, e.workspace)
		if err != nil {
			return nil, err
		}
		e.dispatches = append(e.dispatches, dispatches...)
	}
	if err := e.bind(); err != nil {
		e.Release()
		return nil, err
	}
	return e, nil
}

func (b *Backend) dispatchesFor(s *graph.Step, w *workspace) (all []dispatch, err error) {
	passes, err := b.passesOf(*s, w)
	if err != nil {
		return nil, err
	}
	for _, p := range passes {
		dispatches, err := b.dispatchesOf(p, s)
		if err != nil {
			if b.drop(p.variant, err) {
				return b.dispatchesFor(s, w)
			}
			return nil, err
		}
		all = append(all, dispatches...)
	}
	return all, nil
}

func (b *Backend) dispatchesOf(p pass, origin *graph.Step) ([]dispatch, error) {
	s, k := p.Step, p.kernel
	if k.columns > maxGrid {
		return nil, fmt.Errorf("a row of %d channels is too wide for WebGPU; use --device cpu", s.Out.Channels)
	}
	k.source = cmp.Or(k.source, s.Out.End, s.Out.Axis)
	pipeline, operands, err := b.pipelineFor(s, k)
	if err != nil {
		return nil, err
	}
	bound := append([]graph.Operand{s.Out}, operands...)
	whole := dispatch{kernel: k, step: origin, out: s.Out, limit: b.sizing.rowsPerDispatch(k, s.Out), share: 1, pipeline: pipeline, arguments: argumentsOf(s, k, bound)}
	for _, o := range bound {
		whole.buffers = append(whole.buffers, o.Buffer.(buffer).raw)
	}

	var all []dispatch
	for _, d := range byShard(whole, s.Matrix) {
		for ; d.firstRow < s.Out.Axis.Capacity(); d.firstRow += d.limit {
			d.arguments[firstRowWord] = uint32(d.firstRow)
			all = append(all, d)
		}
	}
	return all, nil
}

func byShard(whole dispatch, weight graph.Resource) []dispatch {
	m, weighted := weight.(*matrix)
	if !weighted {
		return []dispatch{whole}
	}
	parts := make([]dispatch, len(m.shards))
	for i, s := range m.shards {
		d := whole
		d.buffers = append(slices.Clone(whole.buffers), s.buffer)
		d.arguments[firstPanelWord], d.arguments[panelsWord] = uint32(s.firstPanel), uint32(s.panels)
		d.share = float64(s.panels) / float64(m.Panels())
		if d.columns == 0 {
			d.columns = pack.CeilDiv(s.panels*panelQuads, d.groupQuads)
		}
		parts[i] = d
	}
	return parts
}

// rowsPerDispatch cuts a step that is too long for one dispatch into equal parts.
func (z sizing) rowsPerDispatch(k kernel, result graph.Operand) int {
	groups := pack.CeilDiv(result.Axis.Capacity(), k.groupRows)
	work := float64(result.Items*groups*k.groupRows) * (k.rowFLOPs + k.sourceFLOPs*float64(k.source.Capacity()))
	parts := max(int(work/min(z.dispatchFLOPs, k.flops*submissionTime.Seconds()))+1, pack.CeilDiv(groups, maxGrid))
	return pack.CeilDiv(groups, parts) * k.groupRows
}

// bind makes the scratch and uniform buffers and every bind group, once for all runs.
func (e *executable) bind() (err error) {
	if err := e.workspace.allocate(e.backend); err != nil {
		return err
	}
	for _, d := range e.dispatches {
		for _, axis := range []*graph.Axis{d.out.Axis, d.source} {
			if !slices.Contains(e.axes, axis) {
				e.axes = append(e.axes, axis)
			}
		}
	}
	words := e.appendArguments(make([]uint32, len(e.axes)*slotWords))
	if e.uniforms, err = e.backend.device.allocate(4 * len(words)); err != nil {
		return err
	}
	if err := e.uniforms.Write(0, pack.Cast[byte](words)); err != nil {
		return err
	}
	slot := func(index int) driver.Range {
		return driver.Range{Buffer: e.uniforms.Buffer, Offset: index * slotBytes, Size: slotBytes}
	}
	for i := range e.dispatches {
		d := &e.dispatches[i]
		ranges := []driver.Range{slot(len(e.axes) + i), slot(slices.Index(e.axes, d.out.Axis)), slot(slices.Index(e.axes, d.source))}
		for _, raw := range d.buffers {
			ranges = append(ranges, driver.Range{Buffer: raw.Buffer})
		}
		call, err := d.pipeline.Bind(ranges)
		if err != nil {
			return err
		}
		d.call = call
	}
	return nil
}

func (e *executable) appendArguments(words []uint32) []uint32 {
	for i := range e.dispatches {
		words = append(words, e.dispatches[i].arguments[:]...)
	}
	return words
}
