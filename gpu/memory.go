package gpu

import (
	"context"
	"runtime"

	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/internal/pack"
)

const (
	// These are built into the kernels.
	panelWidth   = 64
	panelQuads   = panelWidth / 4
	stagedInputs = 32

	// uploadBytes bounds the weights that are on the host at any time.
	uploadBytes = 32 << 20
)

type buffer struct{ raw *meteredBuffer }

// NewBuffer implements [graph.Backend].
func (b *Backend) NewBuffer(values int) (graph.Buffer, error) {
	raw, err := b.device.allocate(4 * values)
	if err != nil {
		return nil, err
	}
	return buffer{raw}, nil
}

func (b buffer) Release() { b.raw.Release() }

func (b buffer) Write(offset int, values []float32) error {
	return b.raw.Write(4*offset, pack.Cast[byte](values))
}

func (b buffer) Read(offset int, dst []float32) error {
	return b.raw.Read(4*offset, pack.Cast[byte](dst))
}

// A matrix is cut between panels into shards that each fit a binding.
type matrix struct {
	pack.Layout
	shards []shard
}

type shard struct {
	buffer             *meteredBuffer
	firstPanel, panels int
}

func layoutOf(m graph.Matrix) pack.Layout {
	return pack.Layout{Matrix: m, Width: panelWidth, InputMultiple: stagedInputs}
}

// shardPanels returns the most panels in a shard of about that size.
func shardPanels(l pack.Layout, bytes int) int {
	return min(max(bytes/l.PanelBytes(), 1), maxGrid/panelQuads)
}

func (m *matrix) Release() {
	for _, s := range m.shards {
		s.buffer.Release()
	}
}

// NewMatrix implements [graph.Backend]. The first time that a device meets a
// precision, its kernels are tuned.
func (b *Backend) NewMatrix(ctx context.Context, source graph.Matrix) (graph.Resource, error) {
	if err := b.tuneOnce(ctx, source.Precision); err != nil {
		return nil, err
	}
	m := &matrix{Layout: layoutOf(source)}
	most := shardPanels(m.Layout, b.sizing.shardBytes)
	for first := 0; first < m.Panels(); first += most {
		if err := b.addShard(ctx, m, first, min(most, m.Panels()-first)); err != nil {
			m.Release()
			return nil, err
		}
	}
	return m, nil
}

func (b *Backend) addShard(ctx context.Context, m *matrix, first, panels int) error {
	size := m.PanelBytes()
	raw, err := b.device.allocate(panels * size)
	if err != nil {
		return err
	}
	m.shards = append(m.shards, shard{raw, first, panels})

	most := min(max(uploadBytes/size, 1), panels)
	chunk := make([]byte, most*size)
	for done := 0; done < panels; done += most {
		chunk = chunk[:min(most, panels-done)*size]
		if err := m.Fill(ctx, chunk, first+done, runtime.GOMAXPROCS(0)); err != nil {
			return err
		}
		if err := raw.Write(done*size, chunk); err != nil {
			return err
		}
		// The driver holds its copy of the chunk until the next submission.
		if err := b.device.Run(nil); err != nil {
			return err
		}
	}
	return nil
}
