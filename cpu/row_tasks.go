package cpu

import (
	"math"

	"github.com/syrinx/syrinx/graph"
)

// A rowTask is one row of a step's result.
type rowTask struct {
	*worker
	step      *graph.Step
	item, row int
	out       []float32
}

func (r rowTask) in(index int) []float32 {
	return at(r.step.In[index], r.item, r.row)[:r.step.In[index].Channels]
}

func (r rowTask) integer(index int) int { return int(int32(math.Float32bits(r.in(index)[0]))) }

// eachRow is byRows for operations whose input may be much wider than their result.
func (b *Backend) eachRow(s *graph.Step, compute func(rowTask)) {
	blocks := rowBlocks(s.Out, blockValues/max(s.Out.Channels, s.In[0].Channels), 1)
	b.pool.each(len(blocks), func(w *worker, task int) {
		t := blocks[task]
		for row := t.row; row < t.row+t.rows; row++ {
			compute(rowTask{w, s, t.item, row, at(s.Out, t.item, row)[:t.columns]})
		}
		b.finish(s, t)
	})
}

// wholeVectors returns how many of a row's values kernels can take without running past its end.
func (b *Backend) wholeVectors(count int) int { return count - count%b.lanes }

func (b *Backend) exactDot(w *worker, x, y []float32) float32 {
	whole, sum := b.wholeVectors(len(x)), aligned(&w.band, 1)
	if sum[0] = 0; whole > 0 {
		b.dotRows(sum, x, y, 0, 1, whole)
	}
	for i := whole; i < len(x); i++ {
		sum[0] += x[i] * y[i]
	}
	return sum[0]
}

func (b *Backend) exactLargest(x []float32) float32 {
	whole, peak := b.wholeVectors(len(x)), x[0]
	if whole > 0 {
		peak = b.largest(x, whole)
	}
	for _, value := range x[whole:] {
		peak = max(peak, value)
	}
	return peak
}

// shiftedExponentials sets dst to e to the power of x − peak.
func (b *Backend) shiftedExponentials(dst, x []float32) (peak, sum float32) {
	peak, whole := b.exactLargest(x), b.wholeVectors(len(x))
	if whole > 0 {
		sum = b.exponentials(dst, x, whole, peak)
	}
	return peak, sum + portable.exponentials(dst[whole:], x[whole:], len(x)-whole, peak)
}

// probabilities sets dst to a softmax that adds up to the total.
func (b *Backend) probabilities(dst, x []float32, total float32) {
	_, sum := b.shiftedExponentials(dst, x)
	b.standardize(dst, dst, len(x), 0, total/sum)
}

func (b *Backend) crossEntropy(r rowTask) {
	clear(r.out)
	if x, target := r.in(0), r.integer(1); target >= 0 && target < len(x) {
		peak, sum := b.shiftedExponentials(aligned(&r.inputs, len(x)), x)
		r.out[0], r.out[1] = peak-x[target]+float32(math.Log(float64(sum))), 1
	}
}

func (b *Backend) crossEntropyGradient(r rowTask) {
	target, scale := r.integer(1), r.in(2)[0]
	if target < 0 || target >= len(r.out) {
		clear(r.out)
		return
	}
	b.probabilities(r.out, r.in(0), scale)
	r.out[target] -= scale
}

func (b *Backend) sumChannels(r rowTask) {
	if len(r.step.In) > 1 {
		r.out[0] = b.exactDot(r.worker, r.in(0), r.in(1))
		return
	}
	r.out[0], _ = b.exactMoments(r.in(0), 0)
}

func (b *Backend) normGradient(r rowTask, norm graph.Norm) {
	x, dy, count := r.in(0), r.in(1), len(r.out)
	centre, scale := b.normScale(x, norm)
	b.standardize(r.out, x, count, centre, scale)
	along := b.exactDot(r.worker, r.out, dy) / float32(count)
	if norm.Kind == graph.MeanNorm {
		b.standardize(r.out, dy, count, along, scale)
		return
	}
	b.blend(r.out, 0, dy, 0, 1, count, -along*scale, scale)
	if norm.Kind == graph.LayerNorm {
		drift, _ := b.exactMoments(dy, 0)
		b.standardize(r.out, r.out, count, scale*drift/float32(count), 1)
	}
}

func choose(out, scores []float32, count int) {
	clear(out)
	for range count {
		best := -1
		for i, score := range scores {
			if out[i] == 0 && (best < 0 || score > scores[best]) {
				best = i
			}
		}
		out[best] = 1
	}
}

func (b *Backend) fakeQuantize(out, x []float32, op graph.FakeQuantize) {
	const (
		leastScale = 1e-12
		rounder    = 0x1.8p23 // adding it leaves no bits for a fraction
	)
	b.ramp(out, 0, x, 0, 1, len(x), 1, -1)
	scale, most := b.exactLargest(out)/127, float32(127)
	if op.Ternary {
		sum, _ := b.exactMoments(out, 0)
		scale, most = sum/float32(len(x)), 1
	}
	scale = max(scale, leastScale)
	for i, value := range x {
		out[i] = scale * (float32(min(max(value/scale, -most), most)+rounder) - rounder)
	}
}
