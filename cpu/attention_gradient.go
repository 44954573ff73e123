package cpu

import (
	"math"

	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/internal/pack"
)

// A keyHead is the task of one head of keys and the heads of queries that it
// serves. It takes a panel of queries at a time, and works on transposes, as
// attention does. Its memory grows with the length, not with its square.
type keyHead struct {
	*Backend
	step         *graph.Step
	op           graph.Attention
	item, column int // of the keys
	length       int
	scale        float32

	dKeys, dValues        []float32 // [panel of channels][key × panel]
	weights, dScores, raw []float32 // [visible key × panel]
	across                []float32 // [head × panel]
	square                []float32 // [panel × panel]
	peaks, totals         []float32
}

func (b *Backend) attentionGradient(s *graph.Step, op graph.Attention) {
	q, k, size := s.In[0], s.In[1], op.HeadSize
	keyHeads, served := k.Channels/size, q.Channels/k.Channels
	b.pool.each(s.Out.Items*keyHeads, func(w *worker, task int) {
		h := b.newKeyHead(w, s, op, task/keyHeads, task%keyHeads*size)
		for head := range served {
			for row := 0; row < h.length; row += b.panel {
				h.addQueries(tile{row: row, rows: min(b.panel, h.length-row), column: h.column*served + head*size})
			}
		}
		h.store(h.dKeys, q.Channels)
		h.store(h.dValues, q.Channels+k.Channels)
	})
	if len(s.Epilogue) > 0 {
		b.byRows(s, func(*graph.Step, tile) {})
	}
}

func (b *Backend) newKeyHead(w *worker, s *graph.Step, op graph.Attention, item, column int) *keyHead {
	h := &keyHead{Backend: b, step: s, op: op, item: item, column: column, length: s.Out.Axis.Length(item)}
	h.scale = float32(1 / math.Sqrt(float64(op.HeadSize)))
	sums := pack.CeilDiv(op.HeadSize, b.panel) * h.length
	free := aligned(&w.inputs, (2*sums+3*h.length+op.HeadSize+b.panel+2)*b.panel)
	take := func(rows int) (part []float32) {
		part, free = free[:rows*b.panel], free[rows*b.panel:]
		return part
	}
	clear(free[:2*sums*b.panel])
	h.dKeys, h.dValues = take(sums), take(sums)
	h.weights, h.dScores, h.raw = take(h.length), take(h.length), take(h.length)
	h.across, h.square, h.peaks, h.totals = take(op.HeadSize), take(b.panel), take(1), take(1)
	return h
}

func (h *keyHead) addQueries(t tile) {
	q, k, v, dy := h.step.In[0], h.step.In[1], h.step.In[2], h.step.In[4]
	first, _ := h.op.Visible(t.row, h.length)
	_, end := h.op.Visible(t.row+t.rows-1, h.length)
	keys, width, size := end-first, h.panel, h.op.HeadSize
	weights, dScores := h.weights[:keys*width], h.dScores[:keys*width]

	h.against(weights, k, first, q, t, h.scale*math.Log2E)
	if h.op.Softcap > 0 {
		inverse := 1 / (h.op.Softcap * math.Log2E)
		h.ramp(h.raw, 0, weights, 0, 1, len(weights), inverse, inverse)
	}
	h.normalize(weights, t.row-first)

	// The gradient of a softmax is p·(dp − Σ p·dp).
	h.against(dScores, v, first, dy, t, 1)
	expected := h.totals
	clear(expected)
	h.addProduct(expected, 0, weights, width, dScores, width, keys, width)
	h.ramp(expected, 0, expected, 0, 1, width, -1, -1)
	h.add(dScores, width, expected, 0, keys, width)
	h.multiply(dScores, 0, weights, 0, 1, len(weights))
	if h.op.Softcap > 0 {
		h.tanhSlope(dScores, 0, h.raw, 0, 1, len(weights))
	}

	h.addToKeys(h.dValues[first*width:], weights, dy, t, 1)
	h.addToKeys(h.dKeys[first*width:], dScores, q, t, h.scale)
	h.gemm(h.across, width, at(k, h.item, first)[h.column:], 1, k.RowStride, dScores, size, keys, false)
	for lane := range t.rows {
		out := at(h.step.Out, h.item, t.row+lane)[t.column:][:size]
		for channel := range out {
			out[channel] = h.across[channel*width+lane] * h.scale
		}
	}
}

// against sets dst to the scaled products of rows of keys, from first on, with a panel of queries.
func (h *keyHead) against(dst []float32, keys graph.Operand, first int, queries graph.Operand, t tile, scale float32) {
	size := h.op.HeadSize
	h.gemm(h.across, h.panel, at(queries, h.item, t.row)[t.column:], 1, queries.RowStride, h.diagonal(h.square, scale), size, t.rows, false)
	h.gemm(dst, h.panel, at(keys, h.item, first)[h.column:], keys.RowStride, 1, h.across, len(dst)/h.panel, size, false)
}

// normalize turns scores into probabilities.
func (h *keyHead) normalize(scores []float32, position int) {
	h.capAndMask(scores, h.op, position)
	fill(h.peaks, noPeak)
	clear(h.totals)
	h.softmax(scores, len(scores)/h.panel, h.peaks, h.totals, h.across, 1)
	// The softmax leaves hidden keys a weight so small that its products would be slow denormals.
	hide(scores, h.op, h.panel, position, 0)
	for lane, total := range h.totals {
		h.totals[lane] = 1 / total
	}
	h.multiply(scores, h.panel, h.totals, 0, len(scores)/h.panel, h.panel)
}

// addToKeys adds shares, which are [key × query], times the scaled rows of a panel of queries.
func (h *keyHead) addToKeys(sums, shares []float32, queries graph.Operand, t tile, scale float32) {
	for channel := 0; channel < h.op.HeadSize; channel += h.panel {
		h.ramp(h.square, h.panel, at(queries, h.item, t.row)[t.column+channel:], queries.RowStride, t.rows, h.panel, scale, scale)
		h.gemm(sums[channel*h.length:], h.panel, shares, h.panel, 1, h.square, len(shares)/h.panel, t.rows, true)
	}
}

func (h *keyHead) store(sums []float32, section int) {
	for key := range h.length {
		out := at(h.step.Out, h.item, key)[section+h.column:][:h.op.HeadSize]
		for channel := 0; channel < len(out); channel += h.panel {
			copy(out[channel:], sums[channel*h.length+key*h.panel:][:h.panel])
		}
	}
}
