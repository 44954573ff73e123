package cpu

import (
	"math"

	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/internal/pack"
)

const (
	taskQueries = 256 // that share each block of keys while it is in the cache
	blockKeys   = 144

	// noPeak is below every score, yet subtracts from itself without a NaN.
	noPeak = -1e30
)

// attention works on transposes, Sᵀ = K·Qᵀ and Oᵀ = Vᵀ·Pᵀ. Keys and values are
// then the operand that gemm reads in place, and each query has a lane to itself.
func (b *Backend) attention(s *graph.Step, op graph.Attention) {
	if b.hasFewQueries(s, op) {
		b.attendFew(s, op)
		return
	}
	heads := s.Out.Channels / op.HeadSize
	blocks := b.queryBlocks(s.Out, heads)
	// An epilogue works in whole vectors, which must not reach into another task's head.
	together := 1
	if op.HeadSize%b.lanes != 0 {
		together = heads
	}
	b.pool.each(len(blocks)*heads/together, func(w *worker, task int) {
		t, first := blocks[task%len(blocks)], task/len(blocks)*together
		for head := first; head < first+together; head++ {
			b.attendHead(w, s, op, t, head)
		}
		t.column, t.columns = first*op.HeadSize, together*op.HeadSize
		b.finish(s, t)
	})
}

// queryBlocks cuts the queries finer when that gives every thread a few tasks.
func (b *Backend) queryBlocks(out graph.Operand, heads int) []tile {
	const leastTasksPerThread, leastQueries = 4, 64
	queries := 0
	for item := range out.Items {
		queries += heads * out.Axis.Length(item)
	}
	return rowBlocks(out, min(max(queries/(leastTasksPerThread*b.pool.size()), leastQueries), taskQueries), b.panel)
}

// A queryPanel is the state of the online softmax for one panel of queries.
type queryPanel struct {
	queries, weighted []float32 // [head × panel]
	peaks, totals     []float32
}

func (b *Backend) attendHead(w *worker, s *graph.Step, op graph.Attention, t tile, head int) {
	q, k, v := s.In[0], s.In[1], s.In[2]
	size, width := op.HeadSize, b.panel
	panels, panelValues := pack.CeilDiv(t.rows, width), 2*(size+1)*width
	state, scores := aligned(&w.inputs, panels*panelValues), aligned(&w.weights, blockKeys*width)
	panel := func(index int) queryPanel {
		p := state[index*panelValues:]
		return queryPanel{p, p[size*width:], p[2*size*width:], p[(2*size+1)*width:]}
	}

	diagonal := b.diagonal(scores, float32(math.Log2E/math.Sqrt(float64(size))))
	clear(state)
	for index := range panels {
		p, queries := panel(index), at(q, t.item, t.row+index*width)[head*size:]
		b.gemm(p.queries, width, queries, 1, q.RowStride, diagonal, size, min(width, t.rows-index*width), false)
		fill(p.peaks[:width], noPeak)
	}

	keyCount, keyColumn := k.Axis.Length(t.item), head/(q.Channels/k.Channels)*size
	position := t.row + keyCount - q.Axis.Length(t.item)
	for block := 0; block < keyCount; block += blockKeys {
		for index := range panels {
			p, start := panel(index), position+index*width
			first, _ := op.Visible(start, keyCount)
			_, end := op.Visible(start+width-1, keyCount)
			first, end = max(first, block), min(end, block+blockKeys)
			if first >= end {
				continue
			}
			keys := end - first
			b.gemm(scores, width, at(k, t.item, first)[keyColumn:], k.RowStride, 1, p.queries, keys, size, false)
			terms := band{s.In[3:], width, start - first, keys}
			b.addKeyTerms(w, terms, scores, p.queries)
			b.capAndMask(scores[:keys*width], op, start-first)
			b.softmax(scores, keys, p.peaks, p.totals, p.weighted, size)
			b.gemm(p.weighted, width, at(v, t.item, first)[keyColumn:], 1, v.RowStride, scores, size, keys, true)
			b.addValueTerms(w, terms, p.weighted, scores)
		}
	}

	for i := range t.rows {
		p, lane := panel(i/width), i%width
		share, out := 1/p.totals[lane], at(s.Out, t.item, t.row+i)[head*size:][:size]
		for channel := range out {
			out[channel] = p.weighted[channel*width+lane] * share
		}
	}
}

// capScores may run on to the end of the last vector.
func (b *Backend) capScores(scores []float32, op graph.Attention) {
	if limit := op.Softcap * math.Log2E; limit > 0 {
		b.softcap(scores, 0, 1, len(scores), limit, 1/limit)
	}
}

// capAndMask adjusts a block of scores, [keys × panel] in base 2, whose first
// query has the given position among its keys.
func (b *Backend) capAndMask(scores []float32, op graph.Attention, position int) {
	b.capScores(scores, op)
	hide(scores, op, b.panel, position, float32(math.Inf(-1)))
}

func hide(scores []float32, op graph.Attention, width, position int, hidden float32) {
	if !op.Causal && op.Window <= 0 {
		return
	}
	keys := len(scores) / width
	for lane := range width {
		first, end := op.Visible(position+lane, keys)
		for key := range min(first, keys) {
			scores[key*width+lane] = hidden
		}
		for key := max(end, 0); key < keys; key++ {
			scores[key*width+lane] = hidden
		}
	}
}
