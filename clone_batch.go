package syrinx

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/syrinx/syrinx/cpu"
	"github.com/syrinx/syrinx/f5"
	"github.com/syrinx/syrinx/gpu"
	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/internal/nn"
	"github.com/syrinx/syrinx/vocoder"
)

// maxSpread is the most that the longest chunk of a batch may be of the shortest.
const maxSpread = 1.5

// A cloneJob is one chunk for the cloner, and then what became of it.
type cloneJob struct {
	f5.Request
	ref       *reference
	refTokens []int32
	first     int // frame of the result

	mel, samples []float32
	err          error
}

func (j *cloneJob) frames() int { return len(j.Noise) / vocoder.Bands }

// batchFramesOn lets a GPU's batch take the memory of the longest single chunk. On a CPU one chunk keeps every core busy.
func batchFramesOn(backend graph.Backend) int64 {
	if _, isCPU := backend.(*cpu.Backend); isCPU {
		return 0
	}
	return f5.MaxFrames
}

// chooseBatch returns the first job, with as many as fit of those nearest to it in length.
func chooseBatch(jobs []*cloneJob, room int) []*cloneJob {
	first, others := jobs[0], slices.Clone(jobs[1:])
	distance := func(j *cloneJob) int { return max(j.frames()-first.frames(), first.frames()-j.frames()) }
	slices.SortStableFunc(others, func(a, b *cloneJob) int { return cmp.Compare(distance(a), distance(b)) })
	batch, shortest, longest := []*cloneJob{first}, first.frames(), first.frames()
	for _, j := range others {
		low, high := min(shortest, j.frames()), max(longest, j.frames())
		fits := len(batch) < f5.MaxBatch && (len(batch)+1)*nn.Capacity(high) <= room
		if fits && j.Sampler == first.Sampler && float64(high) <= maxSpread*float64(low) {
			batch, shortest, longest = append(batch, j), low, high
		}
	}
	return batch
}

// clone carries out jobs in one batch. If that fails it halves the batch, so that a job's error is its own.
func (e *Engine) clone(ctx context.Context, jobs ...*cloneJob) {
	err := e.onDevice(ctx, func(ctx context.Context) error { return e.cloner.Load().speak(ctx, jobs, e.notify) })
	switch half := len(jobs) / 2; {
	case err == nil:
	case half == 0:
		jobs[0].err = err
	default:
		if errors.Is(err, gpu.ErrOutOfMemory) {
			longest := slices.MaxFunc(jobs, func(a, b *cloneJob) int { return cmp.Compare(a.frames(), b.frames()) })
			e.batchFrames.Store(int64(half * nn.Capacity(longest.frames())))
		}
		e.clone(ctx, jobs[:half]...)
		e.clone(ctx, jobs[half:]...)
	}
}

func (c *cloner) speak(ctx context.Context, jobs []*cloneJob, notify func(string)) error {
	if err := c.findVariant(ctx, jobs[0].ref.mel, jobs[0].refTokens, notify); err != nil {
		return err
	}
	batch := make([]f5.Request, len(jobs))
	for i, j := range jobs {
		batch[i] = j.Request
	}
	mels, err := c.model.GenerateBatch(ctx, batch)
	if err != nil {
		return err
	}
	for i, j := range jobs {
		j.mel = mels[i][j.first*vocoder.Bands:]
		if j.samples, err = c.vocode(ctx, j.mel, j.ref.OutputGain); err != nil {
			return err
		}
	}
	return nil
}
