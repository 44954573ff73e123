package cpu

import (
	"math"

	"github.com/syrinx/syrinx/graph"
)

func clearTile(o graph.Operand, t tile) {
	clear(at(o, t.item, t.row)[:(t.rows-1)*o.RowStride+t.columns])
}

func (b *Backend) assembleRows(s *graph.Step, t tile, op *graph.Assemble) {
	clearTile(s.Out, t)
	for i, piece := range s.In {
		p := op.At[i]
		row, column := max(t.row, p.Row), max(0, p.Channel)
		rows, columns := min(t.row+t.rows, p.Row+piece.Axis.Capacity())-row, min(t.columns, p.Channel+piece.Channels)-column
		if rows <= 0 || columns <= 0 {
			continue
		}
		// A vector that ran past the piece would spoil its neighbour.
		to, from, whole := at(s.Out, t.item, row)[column:], at(piece, t.item, row-p.Row)[column-p.Channel:], b.wholeVectors(columns)
		if whole > 0 {
			b.add(to, s.Out.RowStride, from, piece.RowStride, rows, whole)
		}
		if whole < columns {
			portable.add(to[whole:], s.Out.RowStride, from[whole:], piece.RowStride, rows, columns-whole)
		}
	}
}

// eachTap clears the row, and visits the rows in use that lie round it.
func (r rowTask) eachTap(taps, dilation int, visit func(tap int, in []float32)) {
	clear(r.out)
	x := r.step.In[0]
	for tap := range taps {
		if row := r.row + (tap-taps/2)*dilation; row >= 0 && row < x.Axis.Length(r.item) {
			visit(tap, at(x, r.item, row)[:x.Channels])
		}
	}
}

func spreadRow(r rowTask, op graph.Spread) {
	r.eachTap(op.Taps, op.Dilation, func(tap int, in []float32) {
		for channel, value := range in {
			r.out[channel*op.Taps+tap] = value
		}
	})
}

func collectRow(r rowTask, op graph.Collect) {
	r.eachTap(op.Taps, -op.Dilation, func(tap int, in []float32) {
		for channel := range r.out {
			r.out[channel] += in[channel*op.Taps+tap]
		}
	})
}

func entryOf(table graph.Operand, index int) int { return min(max(index, 0), table.Axis.Capacity()-1) }

// scatter has each task look through all the rows for those of its own entries.
func (b *Backend) scatter(s *graph.Step, op graph.Scatter) {
	type source struct{ entry, index int }
	var sources []source
	indices, rows := s.In[0], s.In[1]
	for item := range op.Items {
		for row := range indices.Axis.Length(item) {
			sources = append(sources, source{entryOf(s.Out, int(int32(math.Float32bits(at(indices, item, row)[0])))), rows.Index(item, row)})
		}
	}
	values := rows.Buffer.(*buffer).values()
	b.byRows(s, func(s *graph.Step, t tile) {
		clearTile(s.Out, t)
		for _, from := range sources {
			if from.entry >= t.row && from.entry < t.row+t.rows {
				b.add(at(s.Out, 0, from.entry), 0, values[from.index:], 0, 1, t.columns)
			}
		}
	})
}

// inputBlocks is rowBlocks for an input, which may store fewer items than it has.
func inputBlocks(o graph.Operand, items, limit int) []tile {
	o.Items = items
	return rowBlocks(o, limit, 1)
}

// addSummands adds a tile of what a sum adds up to dst.
func (b *Backend) addSummands(dst []float32, dstRow int, s *graph.Step, t tile) {
	x := s.In[0]
	if len(s.In) == 1 {
		b.add(dst, dstRow, at(x, t.item, t.row), x.RowStride, t.rows, t.columns)
		return
	}
	b.addProduct(dst, dstRow, at(x, t.item, t.row), x.RowStride, at(s.In[1], t.item, t.row), s.In[1].RowStride, t.rows, t.columns)
}

func (b *Backend) sumRows(s *graph.Step, op graph.SumRows) {
	if s.Out.Axis == s.In[0].Axis {
		b.byRows(s, func(s *graph.Step, t tile) {
			clearTile(s.Out, t)
			for part := t; part.item < op.Items; part.item += s.Out.Items {
				if part.rows = min(t.rows, s.Out.Axis.Length(part.item)-t.row); part.rows > 0 {
					b.addSummands(at(s.Out, t.item, t.row), s.Out.RowStride, s, part)
				}
			}
		})
		return
	}
	const blockRows = 64 // whatever the number of threads, so that results do not depend on it
	blocks, stride := inputBlocks(s.In[0], op.Items, blockRows), b.RowStride(s.Out.Channels)
	partial := aligned(&b.partial, len(blocks)*stride)
	b.pool.each(len(blocks), func(_ *worker, task int) {
		sums := partial[task*stride:][:stride]
		clear(sums)
		b.addSummands(sums, 0, s, blocks[task])
	})
	b.byRows(s, func(s *graph.Step, t tile) {
		clearTile(s.Out, t)
		for i, block := range blocks {
			if block.item%s.Out.Items == t.item {
				b.add(at(s.Out, t.item, 0), 0, partial[i*stride:], 0, 1, t.columns)
			}
		}
	})
}
