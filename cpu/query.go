package cpu

import (
	"math"
	"slices"

	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/internal/pack"
)

const (
	// fewQueries would leave most of a panel's lanes empty.
	fewQueries = 4
	// spanKeys is a multiple of every panel. It does not depend on the number of
	// threads, so that results do not.
	spanKeys = 64
)

func (b *Backend) hasFewQueries(s *graph.Step, op graph.Attention) bool {
	for item := range s.Out.Items {
		if s.Out.Axis.Length(item) > fewQueries {
			return false
		}
	}
	return len(s.In) == 3 && op.HeadSize%b.lanes == 0
}

// A keySpan is a task: some of the keys of one query, for all heads, so that it reads whole rows.
type keySpan struct {
	item, row   int
	first, keys int
}

// keySpans returns those of each query in turn.
func keySpans(s *graph.Step, op graph.Attention) (spans []keySpan) {
	for item := range s.Out.Items {
		keys, rows := s.In[1].Axis.Length(item), s.Out.Axis.Length(item)
		for row := range rows {
			first, end := op.Visible(row+keys-rows, keys)
			for ; first < end; first += spanKeys {
				spans = append(spans, keySpan{item, row, first, min(spanKeys, end-first)})
			}
		}
	}
	return spans
}

// partialSums are each span's softmax by itself.
type partialSums struct {
	weighted      []float32 // [span × channel]
	peaks, totals []float32 // [head × span]
	spans         int
}

// attendFew shares the keys between threads, and then joins each query's spans.
func (b *Backend) attendFew(s *graph.Step, op graph.Attention) {
	spans, width := keySpans(s, op), s.Out.Channels
	sums, statistics := len(spans)*width, len(spans)*width/op.HeadSize
	scratch := aligned(&b.partial, sums+2*statistics)
	p := partialSums{scratch[:sums], scratch[sums:], scratch[sums+statistics:], len(spans)}
	b.pool.each(len(spans), func(w *worker, task int) { b.attendSpan(w, s, op, spans[task], task, p) })

	first := 0
	for _, t := range rowBlocks(s.Out, 1, 1) {
		end := first
		for end < len(spans) && spans[end].item == t.item && spans[end].row == t.row {
			end++
		}
		out := at(s.Out, t.item, t.row)[:width]
		clear(out)
		if end > first {
			b.joinSpans(out, op.HeadSize, p, first, end-first)
		}
		b.finish(s, t)
		first = end
	}
}

func (b *Backend) attendSpan(w *worker, s *graph.Step, op graph.Attention, span keySpan, index int, p partialSums) {
	q, k, v, size := s.In[0], s.In[1], s.In[2], op.HeadSize
	scratch := aligned(&w.weights, spanKeys+3*b.panel)
	padded, lanes := scratch[:pack.RoundUp(span.keys, b.panel)], scratch[spanKeys:]
	scores, peaks, totals, unused := padded[:span.keys], lanes[:b.panel], lanes[b.panel:2*b.panel], lanes[2*b.panel:]
	weighted := p.weighted[index*q.Channels:][:q.Channels]
	clear(weighted)
	queries, keys, values := at(q, span.item, span.row), at(k, span.item, span.first), at(v, span.item, span.first)
	sharing, scale := q.Channels/k.Channels, float32(math.Log2E/math.Sqrt(float64(size)))
	for head := range q.Channels / size {
		keyColumn := head / sharing * size
		b.dotRows(scores, queries[head*size:], keys[keyColumn:], k.RowStride, span.keys, size)
		b.standardize(scores, scores, span.keys, 0, scale)
		b.capScores(scores, op)

		// The lanes of a panel's softmax make a single one if they start from the same peak.
		fill(padded[span.keys:], noPeak)
		peak := b.largest(padded, len(padded))
		fill(peaks, peak)
		clear(lanes[b.panel:])
		b.softmax(padded, len(padded)/b.panel, peaks, totals, unused, 1)
		p.peaks[head*p.spans+index] = peak
		p.totals[head*p.spans+index], _ = b.moments(totals, b.panel, 0)
		b.addRows(weighted[head*size:], scores, values[keyColumn:], v.RowStride, span.keys, size)
	}
}

func (b *Backend) joinSpans(out []float32, size int, p partialSums, first, count int) {
	for head := range len(out) / size {
		shares, totals := p.peaks[head*p.spans+first:][:count], p.totals[head*p.spans+first:]
		peak, total := slices.Max(shares), float32(0)
		for i, own := range shares {
			shares[i] = float32(math.Exp(math.Ln2 * float64(max(own-peak, -100))))
			total += shares[i] * totals[i]
		}
		sum := out[head*size:]
		b.addRows(sum, shares, p.weighted[first*len(out)+head*size:], len(out), count, size)
		b.standardize(sum, sum, size, 0, 1/total)
	}
}

func fill(values []float32, value float32) {
	for i := range values {
		values[i] = value
	}
}
