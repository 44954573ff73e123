package gpu

import "github.com/syrinx/syrinx/graph"

// The buffers of a workspace. A pass may not read the one that it writes.
const (
	packedScratch = iota
	transposedScratch
	partialScratch
	scratchCount
)

// A workspace holds what one pass of a step leaves for the next, so all the
// steps of a program share it. Its buffers get their memory last, when the most
// that any step needs is known, and none if no step uses them.
type workspace struct {
	buffers [scratchCount]meteredBuffer
	values  [scratchCount]int
	axes    map[int]*graph.Axis
}

func newWorkspace() *workspace { return &workspace{axes: map[int]*graph.Axis{}} }

func (w *workspace) reserve(which, values int) *meteredBuffer {
	w.values[which] = max(w.values[which], values)
	return &w.buffers[which]
}

// tensor lays one out in a buffer.
func (w *workspace) tensor(which, items int, axis *graph.Axis, channels int) graph.Operand {
	stride := 4 * quadsOf(channels)
	o := graph.Operand{RowStride: stride, ItemStride: stride * axis.Capacity(), Items: items, Channels: channels, Axis: axis}
	o.Buffer = buffer{w.reserve(which, items*o.ItemStride)}
	return o
}

// filled returns an axis whose rows are all in use.
func (w *workspace) filled(rows int) *graph.Axis {
	if w.axes[rows] == nil {
		w.axes[rows] = graph.NewAxis(rows)
	}
	return w.axes[rows]
}

func (w *workspace) allocate(b *Backend) error {
	for i, values := range w.values {
		if values == 0 {
			continue
		}
		raw, err := b.device.allocate(4 * (values + b.sizing.guardValues))
		if err != nil {
			return err
		}
		w.buffers[i] = *raw
	}
	return nil
}

func (w *workspace) release() {
	for i := range w.buffers {
		if w.buffers[i].Buffer != nil {
			w.buffers[i].Release()
		}
	}
}

func quadsOf(channels int) int { return (channels + 3) / 4 }
