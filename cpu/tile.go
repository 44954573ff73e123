package cpu

import (
	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/internal/pack"
)

// A tile is the part of a step's output that one task computes.
type tile struct {
	item            int
	row, rows       int
	column, columns int
}

// rowBlocks cuts each item into blocks of about equal height: at most the
// limit, and a multiple of the unit but for the last.
func rowBlocks(out graph.Operand, limit, unit int) []tile {
	var blocks []tile
	for item := range out.Items {
		length := out.Axis.Length(item)
		units := pack.CeilDiv(length, unit)
		count := pack.CeilDiv(units, max(limit/unit, 1))
		for i := range count {
			row, end := units*i/count*unit, min(units*(i+1)/count*unit, length)
			blocks = append(blocks, tile{item: item, row: row, rows: end - row, columns: out.Channels})
		}
	}
	return blocks
}

// finish applies the step's epilogue to a tile while it is still in the cache.
func (b *Backend) finish(s *graph.Step, t tile) {
	x, xRow := at(s.Out, t.item, t.row)[t.column:], s.Out.RowStride
	for _, stage := range s.Epilogue {
		switch stage.Kind {
		case graph.Add, graph.Multiply:
			b.combine(x, xRow, stage, t)
		case graph.Rotate:
			b.rotateHeads(x, xRow, stage, t)
		case graph.SiLU:
			b.silu(x, xRow, t.rows, t.columns)
		case graph.GELU:
			b.gelu(x, xRow, t.rows, t.columns)
		case graph.GELUTanh:
			b.geluTanh(x, xRow, t.rows, t.columns)
		case graph.Mish:
			b.mish(x, xRow, t.rows, t.columns)
		case graph.Sigmoid:
			b.sigmoid(x, xRow, t.rows, t.columns)
		case graph.Tanh:
			b.tanh(x, xRow, t.rows, t.columns)
		case graph.LeakyReLU:
			b.ramp(x, xRow, x, xRow, t.rows, t.columns, 1, stage.Slope)
		case graph.SquaredReLU:
			b.ramp(x, xRow, x, xRow, t.rows, t.columns, 1, 0)
			b.multiply(x, xRow, x, xRow, t.rows, t.columns)
		case graph.Reciprocal:
			reciprocals(stage.Slope)(x, xRow, t.rows, t.columns)
		case graph.Derivative:
			b.chain(x, xRow, stage, t)
		}
	}
}

func (b *Backend) combine(x []float32, xRow int, stage graph.Stage, t tile) {
	y, yRow := at(stage.Operand, t.item, t.row), stage.Operand.RowStride
	switch {
	case stage.Operand.Channels == 1 && yRow == 0 && stage.Kind == graph.Multiply:
		b.ramp(x, xRow, x, xRow, t.rows, t.columns, y[0], y[0])
	case stage.Operand.Channels == 1 && t.column+t.columns > 1:
		for row := range t.rows {
			centre, scale := -y[row*yRow], float32(1)
			if stage.Kind == graph.Multiply {
				centre, scale = 0, y[row*yRow]
			}
			b.standardize(x[row*xRow:], x[row*xRow:], t.columns, centre, scale)
		}
	case stage.Kind == graph.Add:
		b.add(x, xRow, y[t.column:], yRow, t.rows, t.columns)
	default:
		b.multiply(x, xRow, y[t.column:], yRow, t.rows, t.columns)
	}
}

func (b *Backend) rotateHeads(x []float32, xRow int, stage graph.Stage, t tile) {
	angles, head := at(stage.Operand, t.item, t.row), stage.Operand.Channels
	for done := 0; done < t.columns; {
		within := (t.column + done) % head
		width := min(head-within, t.columns-done)
		if stage.Rotation.Turns(t.column + done) {
			rotate := b.rotate
			if width%b.lanes != 0 {
				rotate = rotatePortable // a whole vector would reach into the next head
			}
			rotate(x[done:], xRow, angles[within:], stage.Operand.RowStride, t.rows, width)
		}
		done += width
	}
}
