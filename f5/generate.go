package f5

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/syrinx/syrinx/graph"
)

// MaxFrames is the longest chunk, reference included: 87 s. The published
// models were trained on 30 s at most.
const MaxFrames = 8192

// MaxBatch is the most chunks in one batch.
const MaxBatch = graph.MaxItems / 2

// A Request is one chunk to generate. Mels are [frames, bands], row by row.
type Request struct {
	// Reference is the mel of the voice, which the result continues.
	Reference []float32
	// Regenerate, unless it is empty, has an element for each frame of Reference.
	// Frames where it is true are hidden from the network and generated anew.
	Regenerate []bool
	// Tokens are the vocabulary ids of the reference's words and the new ones.
	Tokens []int32
	// Noise is where the flow starts. It has the size of the result.
	Noise   []float32
	Sampler Sampler
	// Progress, if set, is called with 0 before the first evaluation of the
	// network, and with the number finished after each.
	Progress func(evaluations int)
}

// Generate returns the reference mel, with any frames regenerated, followed by
// that of the new speech.
func (m *Model) Generate(ctx context.Context, r Request) ([]float32, error) {
	mels, err := m.GenerateBatch(ctx, []Request{r})
	if err != nil {
		return nil, err
	}
	return mels[0], nil
}

// GenerateBatch is [Model.Generate] for chunks that share each evaluation of the
// network, and so must have one sampler. They do not affect each other. Each
// takes the memory of the longest.
func (m *Model) GenerateBatch(ctx context.Context, batch []Request) ([][]float32, error) {
	if m.session == nil {
		return nil, errClosed
	}
	if err := m.validateBatch(batch); err != nil {
		return nil, err
	}
	evaluations := batch[0].Sampler.evaluations()
	times := make([]float32, len(evaluations))
	for i, e := range evaluations {
		times[i] = e.time
	}
	if err := m.begin(ctx, times, batch...); err != nil {
		return nil, err
	}
	report := func(done int) {
		for _, r := range batch {
			if r.Progress != nil {
				r.Progress(done)
			}
		}
	}
	report(0)
	for i, e := range evaluations {
		if err := m.workspace.evaluate(ctx, e, m.modulations[e.time]); err != nil {
			return nil, err
		}
		report(i + 1)
	}
	mels, err := m.frames(m.workspace.state)
	for i, mel := range mels {
		batch[i].copyKept(mel, m.Bands())
	}
	return mels, err
}

// begin readies the workspace to evaluate a batch at any of the times.
func (m *Model) begin(ctx context.Context, times []float32, batch ...Request) error {
	if err := m.modulate(ctx, times); err != nil {
		return err
	}
	if err := m.reserve(ctx, len(batch), slices.Max(m.lengths(batch)), batch[0].Sampler.Branches()); err != nil {
		return err
	}
	return m.workspace.begin(ctx, m, batch...)
}

// lengths returns the rows that each chunk takes.
func (m *Model) lengths(batch []Request) []int {
	lengths := make([]int, len(batch))
	for i, r := range batch {
		lengths[i] = m.trunk.lead + len(r.Noise)/m.Bands()
	}
	return lengths
}

// frames reads each chunk's mel without its leading rows.
func (m *Model) frames(v *graph.Variable) ([][]float32, error) {
	values, err := v.Read()
	if err != nil {
		return nil, err
	}
	mels := make([][]float32, v.Items())
	for i := range mels {
		end := v.Axis().Length(i) * m.Bands()
		mels[i], values = values[m.trunk.lead*m.Bands():end:end], values[end:]
	}
	return mels, nil
}

// copyKept copies to their places in mel the frames of the reference that are not to be regenerated.
func (r Request) copyKept(mel []float32, bands int) {
	for frame := range len(r.Reference) / bands {
		if len(r.Regenerate) == 0 || !r.Regenerate[frame] {
			copy(mel[frame*bands:], r.Reference[frame*bands:][:bands])
		}
	}
}

func (m *Model) validateBatch(batch []Request) error {
	if len(batch) < 1 || len(batch) > MaxBatch {
		return fmt.Errorf("a batch must have 1 to %d chunks, not %d", MaxBatch, len(batch))
	}
	for _, r := range batch {
		if err := m.validate(r); err != nil {
			return err
		}
		if r.Sampler != batch[0].Sampler {
			return errors.New("the chunks of a batch must have the same sampler")
		}
	}
	return nil
}

func (m *Model) validate(r Request) error {
	switch frames := len(r.Noise) / m.Bands(); {
	case len(r.Noise)%m.Bands() != 0 || len(r.Reference)%m.Bands() != 0:
		return fmt.Errorf("the noise and the reference must be whole frames of %d bands", m.Bands())
	case len(r.Regenerate) > 0 && len(r.Regenerate) != len(r.Reference)/m.Bands():
		return fmt.Errorf("%d frames are marked as kept or regenerated, but the reference has %d", len(r.Regenerate), len(r.Reference)/m.Bands())
	case frames < 1 || frames > MaxFrames:
		return fmt.Errorf("a chunk must have 1 to %d frames, not %d", MaxFrames, frames)
	case len(r.Reference) > len(r.Noise) || len(r.Tokens) > frames:
		return fmt.Errorf("%d frames cannot hold %d tokens and %d frames of reference", frames, len(r.Tokens), len(r.Reference)/m.Bands())
	}
	for _, token := range r.Tokens {
		if token < 0 || int(token) >= m.VocabularySize() {
			return fmt.Errorf("token %d is outside the model's vocabulary of %d", token, m.VocabularySize())
		}
	}
	return r.Sampler.Validate()
}
