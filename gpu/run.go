package gpu

import (
	"context"
	"fmt"
	"time"

	"github.com/syrinx/syrinx/gpu/internal/driver"
	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/internal/pack"
)

const (
	// submissionTime is what a submission aims at: half of the 0.5 s that keeps
	// a desktop responsive and its watchdog quiet.
	submissionTime = 250 * time.Millisecond
	// firstBudget is the work in a submission before any has been timed.
	firstBudget = 2e9
	// A budget grows at most this much at once, since work differs in speed.
	budgetGrowth = 4
)

type executable struct {
	backend    *Backend
	dispatches []dispatch
	axes       []*graph.Axis
	uniforms   *meteredBuffer
	workspace  *workspace
	budget     float64 // FLOPs per submission
	started    time.Time
}

func (e *executable) Release() {
	for _, d := range e.dispatches {
		if d.call != nil {
			d.call.Release()
		}
	}
	if e.uniforms != nil {
		e.uniforms.Release()
	}
	e.workspace.release()
}

// writeUniforms tells the kernels the axes' present lengths, and what follows from them.
func (e *executable) writeUniforms() error {
	words := make([]uint32, 0, len(e.axes)*slotWords)
	for _, axis := range e.axes {
		for item := range graph.MaxItems {
			words = append(words, uint32(axis.Length(item)))
		}
	}
	changed := false
	for i := range e.dispatches {
		changed = e.dispatches[i].followSlicing() || changed
	}
	if changed {
		words = e.appendArguments(words)
	}
	return e.uniforms.Write(0, pack.Cast[byte](words))
}

func (e *executable) Run(ctx context.Context) error {
	if err := e.writeUniforms(); err != nil {
		return err
	}
	if e.budget == 0 {
		e.budget = firstBudget
	}
	e.started = time.Now()
	var batch []*dispatch
	var batchWork float64
	for i := range e.dispatches {
		grid, work := e.dispatches[i].now()
		if grid[1] == 0 {
			continue
		}
		if len(batch) > 0 && batchWork+work > e.budget {
			if err := e.submit(ctx, batch, batchWork); err != nil {
				return err
			}
			batch, batchWork = batch[:0], 0
		}
		batch, batchWork = append(batch, &e.dispatches[i]), batchWork+work
	}
	return e.submit(ctx, batch, batchWork)
}

// submit runs a batch, and sizes later ones from the time that it took.
func (e *executable) submit(ctx context.Context, batch []*dispatch, work float64) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	start := time.Now()
	err := e.execute(batch)
	e.budget = nextBudget(e.budget, work, time.Since(start))
	return err
}

func (e *executable) execute(batch []*dispatch) error {
	calls := make([]driver.Dispatch, len(batch))
	for i, d := range batch {
		calls[i] = d.onGrid()
	}
	if e.backend.record == nil {
		return e.backend.device.Run(calls)
	}
	submitted := time.Since(e.started)
	spans, err := e.backend.device.Time(calls)
	for i, span := range spans {
		e.backend.record(graph.Timing{Step: batch[i].step, Kernel: batch[i].variant, Start: submitted + span.Start, Duration: span.Duration})
	}
	return err
}

// Profile implements [graph.Measurable].
func (b *Backend) Profile(record func(graph.Timing)) error {
	if record != nil && !b.adapter.Features.Timestamps {
		return fmt.Errorf("%s has no timestamp queries", b.Name())
	}
	b.record = record
	return nil
}

func nextBudget(budget, work float64, took time.Duration) float64 {
	fits := work * float64(submissionTime) / float64(max(took, 1))
	if took < submissionTime {
		// A quick batch may have been small and mostly overhead, so it lowers nothing.
		return min(max(fits, budget), budgetGrowth*budget)
	}
	return max(fits, 1)
}

func (d *dispatch) onGrid() driver.Dispatch {
	grid, _ := d.now()
	return driver.Dispatch{Call: d.call, Grid: grid}
}

// now returns the grid and the work at the axes' present lengths.
func (d *dispatch) now() (grid [3]int, flops float64) {
	longest := 0
	for item := range d.out.Items {
		rows := min(max(d.out.Axis.Length(item)-d.firstRow, 0), d.limit)
		longest = max(longest, rows)
		flops += float64(rows) * d.share * (d.rowFLOPs + d.sourceFLOPs*float64(d.source.Length(item)))
	}
	if d.slicing != nil {
		flops *= float64(d.slicing.depth()) / float64(d.slicing.fullDepth())
	}
	return [3]int{d.columns, pack.CeilDiv(longest, d.groupRows), d.out.Items}, flops
}
