// Package f5 is the acoustic model of F5-TTS and E2-TTS: a transformer that
// continues a reference mel spectrogram so that it says a given text, and the
// flow-matching sampler that drives it.
package f5

import (
	"context"
	"errors"

	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/weights"
)

var errClosed = errors.New("the model is closed")

// Config holds what a checkpoint's tensors do not tell. The zero value is
// F5TTS_v1 with f16 weights.
type Config struct {
	// Precision leaves quantised weights as they are stored, unless it is F32.
	Precision graph.Precision
	// NoEMA takes the raw weights of a training checkpoint, not their average.
	NoEMA bool
	// UnmaskedText lets the filler after the text through the text blocks, as
	// the older F5TTS_Base does.
	UnmaskedText bool
	// RotaryHeads is how many heads have rotary positions: 1 in the older
	// F5TTS_Base and in E2-TTS. Zero means all.
	RotaryHeads int
	// LoRA, if set, is added to the weights as they are read, before any rounding.
	LoRA *LoRA
}

// A Model is a checkpoint on a back end. It is not safe for concurrent use.
type Model struct {
	net         network
	trunk       *trunk
	sizes       weights.Sizes
	frequencies []float32
	config      Config

	backend     graph.Backend
	session     *graph.Session
	workspace   *workspace
	modulations map[float32][]float32
}

// Load streams a checkpoint to the back end. The file must stay open until the
// model is closed, because each new schedule reads part of it.
func Load(ctx context.Context, backend graph.Backend, file *weights.File, config Config) (*Model, error) {
	m := &Model{config: config}
	if _, _, err := m.read(file); err != nil {
		return nil, err
	}
	return m.upload(ctx, backend)
}

// Seeded returns a model of the published Base shape with random weights, for
// benchmarks. What it generates is noise.
func Seeded(ctx context.Context, backend graph.Backend, precision graph.Precision) (*Model, error) {
	m := &Model{config: Config{Precision: precision}}
	base := dit{Blocks: make([]ditBlock, 22), trunk: trunk{Text: textEmbedding{Blocks: make([]textBlock, 4)}}}
	err := m.bind(weights.Seeded(&base, weights.Sizes{
		"D": 1024, "Inner": 1024, "FF": 2048, "Time": 256, "Bands": 100, "Input": 712, "Group": 64, "Taps": 31,
		"Rows": 2546, "T": 512, "TextFF": 1024, "TextTaps": 7,
	}), false)
	if err != nil {
		return nil, err
	}
	return m.upload(ctx, backend)
}

// upload compiles for a short chunk, so that a device that cannot hold the
// weights fails now.
func (m *Model) upload(ctx context.Context, backend graph.Backend) (*Model, error) {
	m.backend, m.session = backend, graph.NewSession(backend, m.config.Precision)
	m.modulations = map[float32][]float32{}
	if err := m.reserve(ctx, 1, 1, 2); err != nil {
		m.Close()
		return nil, err
	}
	return m, nil
}

// Bands returns the number of values in a mel frame.
func (m *Model) Bands() int { return m.sizes["Bands"] }

// VocabularySize returns the number of tokens that the model has embeddings for.
func (m *Model) VocabularySize() int { return m.sizes["Rows"] - 1 }

// FLOPs returns the arithmetic in the matrix products, convolutions and
// attention of one branch of one evaluation.
func (m *Model) FLOPs(frames int) float64 {
	s := m.sizes
	block := 4*s["D"]*s["Inner"] + 2*s["D"]*s["FF"] + 2*s["Inner"]*frames
	ends := 2*s["Bands"]*s["D"] + 2*s["D"]*s["Group"]*s["Taps"]
	joins := m.trunk.skips * 2 * s["D"] * s["D"]
	return 2 * float64(frames) * float64(len(m.trunk.blocks)*block+joins+ends)
}

// Close frees the model's memory on the device.
func (m *Model) Close() {
	if m.session != nil {
		m.session.Close()
	}
	m.session, m.workspace, m.modulations = nil, nil, nil
}
