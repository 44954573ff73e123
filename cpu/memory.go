package cpu

import (
	"context"
	"fmt"
	"unsafe"

	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/internal/pack"
)

// memory is a block that may lie outside the Go heap.
type memory struct {
	bytes []byte
	free  func()
}

func (m *memory) Release() {
	if m.free != nil {
		m.free()
	}
	*m = memory{}
}

// count keeps track of the bytes that are live.
func (b *Backend) count(block memory, err error) (memory, error) {
	if err != nil {
		return memory{}, err
	}
	bytes := len(block.bytes)
	b.liveBytes += bytes
	b.peakBytes = max(b.peakBytes, b.liveBytes)
	return memory{block.bytes, func() {
		b.liveBytes -= bytes
		block.Release()
	}}, nil
}

func allocateOnHeap(bytes int) []byte {
	const cacheLine = 64
	block := make([]byte, bytes+cacheLine)
	skip := -uintptr(unsafe.Pointer(unsafe.SliceData(block))) % cacheLine
	return block[skip:][:bytes:bytes]
}

type buffer struct{ memory }

// NewBuffer implements [graph.Backend].
func (b *Backend) NewBuffer(values int) (graph.Buffer, error) {
	m, err := b.count(allocate(4 * values))
	if err != nil {
		return nil, err
	}
	return &buffer{m}, nil
}

func (b *buffer) values() []float32 { return pack.Cast[float32](b.bytes) }

func (b *buffer) span(offset, count int) ([]float32, error) {
	if offset < 0 || offset+count > len(b.values()) {
		return nil, fmt.Errorf("values %d to %d are outside a buffer of %d", offset, offset+count, len(b.values()))
	}
	return b.values()[offset:][:count], nil
}

func (b *buffer) Write(offset int, values []float32) error {
	span, err := b.span(offset, len(values))
	copy(span, values)
	return err
}

func (b *buffer) Read(offset int, dst []float32) error {
	span, err := b.span(offset, len(dst))
	copy(dst, span)
	return err
}

// at returns an operand's memory from the start of a row onwards.
func at(o graph.Operand, item, row int) []float32 {
	return o.Buffer.(*buffer).values()[o.Index(item, row):]
}

type matrix struct {
	pack.Layout
	memory
	strides int // of taps, if it is stored for Winograd's method
}

// NewMatrix implements [graph.Backend].
func (b *Backend) NewMatrix(ctx context.Context, source graph.Matrix) (graph.Resource, error) {
	layout := pack.Layout{Matrix: source, Width: b.panel, InputMultiple: 1, Unsigned: b.unsigned}
	if b.suitsWinograd(source) {
		m, err := b.newWinogradMatrix(ctx, layout)
		if err != nil {
			return nil, err
		}
		return m, nil
	}
	block, err := b.count(b.slabs.allocate(layout.Panels() * layout.PanelBytes()))
	if err != nil {
		return nil, err
	}
	if err := layout.Fill(ctx, block.bytes, 0, b.pool.size()); err != nil {
		block.Release()
		return nil, err
	}
	return &matrix{Layout: layout, memory: block}, nil
}

// column returns the first output of a panel.
func (m *matrix) column(panel int) int {
	return panel/m.GroupPanels()*m.Outputs + panel%m.GroupPanels()*m.Width
}

func (m *matrix) panel(index int) []byte { return m.bytes[index*m.PanelBytes():][:m.PanelBytes()] }
